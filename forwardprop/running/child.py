"""The child process: it does what its parent asks, under the guard.

Each message is a pickle, after four bytes that give its length.
"""

import faulthandler
import gc
import os
import pickle
import signal
import sys
from contextlib import suppress
from importlib import import_module
from traceback import walk_tb
from typing import IO, NoReturn

from . import guard
from .limits import Stop


def write_message(pipe: IO[bytes], message: object) -> None:
    data = pickle.dumps(message)
    with suppress(OSError):  # the other end is gone, as the next read will show
        pipe.write(len(data).to_bytes(4) + data)
        pipe.flush()


def read_message(pipe: IO[bytes], most: int = 2**32) -> bytes:
    """Nothing, if the pipe is closed or the message has over `most` bytes."""
    size = int.from_bytes(pipe.read(4))
    return pipe.read(size if size <= most else 0)


def serve(
    worker_name: str, libraries: list[str], copies: bool, installed: list[str]
) -> NoReturn:
    """Make the worker that the parent names, and then call its methods."""
    # The pipes are moved, so that input() and print() cannot use them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in 0, 1:
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    module, _, name = worker_name.partition(":")
    prepare([module, *libraries])
    if copies:
        fork_copies()
    write_message(replies, ("started", os.getpid()))
    args, fatal, seconds, readable, cwd = pickle.loads(read_message(requests))

    def announce(statement: object) -> None:
        set_alarm(seconds)
        write_message(replies, ("at", statement))

    os.chdir(cwd)
    worker = getattr(import_module(module), name)(*args)
    worker.fatal, worker.announce = fatal, announce
    Stop.listeners.append(lambda stop: None)  # here, all code is watched
    guard.install(installed + readable)
    write_message(replies, ("ready", None))
    while request := read_message(requests):
        set_alarm(seconds)
        method, args = pickle.loads(request)
        try:
            write_message(replies, ("reply", getattr(worker, method)(*args)))
        except Exception as error:  # a usual traceback would have to read files
            calls = list(walk_tb(error.__traceback__))
            write_message(replies, ("fault", f"{error!r} in {calls}"))
        set_alarm(0)
    os._exit(0)


def prepare(libraries: list[str]) -> None:
    """Do the slow work before the limits apply, and once for all copies."""
    for library in libraries:
        with suppress(Exception):  # the learner's own import will show it
            name = library.removesuffix(".*")
            __import__(name, fromlist=[] if name == library else ["*"])
    if "numpy" in sys.modules:  # long prints are slow, and are cut anyway
        sys.modules["numpy"].set_printoptions(threshold=24, edgeitems=2)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # no core dumps


def fork_copies() -> None:
    """Return in a new copy of this process, each time that a copy is killed.

    This process never sees a learner's code, so every copy starts clean.
    """
    gc.freeze()  # so that the copies share more memory
    while sys.platform == "linux" and os.fork():
        if os.waitstatus_to_exitcode(os.wait()[1]) != -signal.SIGKILL:
            os._exit(0)


def set_alarm(limit: float) -> None:
    """End this process far past its limit, in case its parent was killed."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, 3 * limit)  # processor time
    elif limit:  # Windows has only a clock, so it waits much longer
        faulthandler.dump_traceback_later(30 * limit, exit=True, file=2)
    else:
        faulthandler.cancel_dump_traceback_later()
