"""The child process: it does what its parent asks, under the guard.

Each message is a pickle, after four bytes that give its length.
"""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from time import sleep
from typing import IO, Any, NoReturn

from .. import GARBAGE
from . import guard
from .imports import EVERYDAY
from .limits import Stop

SPARE_SECONDS = 6  # after its parent's limit, a child ends itself
FINISHED = 7  # the exit status when the parent needs nothing more
MAX_MESSAGE = 2**32 - 1  # bytes


def write_message(pipe: IO[bytes], message: object) -> None:
    data = pickle.dumps(message)
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()


def read_message(pipe: IO[bytes], most: int = MAX_MESSAGE) -> bytes:
    """Nothing, if the pipe is closed or the message is too long."""
    size = int.from_bytes(pipe.read(4))
    return pipe.read(size if size <= most else 0)


class Server:
    """Answers the requests that a parent.Sandbox sends."""

    def __init__(self) -> None:
        """The pipes are moved, so that input() and print() cannot use them."""
        self.requests = open(os.dup(0), "rb")  # noqa: SIM115
        self.replies = open(os.dup(1), "wb")  # noqa: SIM115
        for stream in 0, 1:
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        self.lock, self.busy = threading.Lock(), False

    def send(self, kind: str, value: object = None) -> None:
        """The kinds are "reply", "fault", "alive" and "at" (a statement)."""
        try:
            with self.lock:
                write_message(self.replies, (kind, value))
        except OSError:  # the parent is gone
            os._exit(0)

    def receive(self) -> Any:
        self.busy = False
        data = read_message(self.requests)
        if not data:  # the parent is gone
            os._exit(0)
        self.busy = True
        return pickle.loads(data)

    def heartbeat(self, seconds: float) -> NoReturn:
        """End this process if its parent is killed, whatever it is doing.

        Writing to a dead parent fails. Compiled code can keep this thread from
        running at all, and then a timer ends the process. That timer counts
        processor time, or on Windows the time that the computer is awake.
        """
        while True:
            if sys.platform == "win32":
                faulthandler.dump_traceback_later(seconds, exit=True, file=2)
            else:
                signal.setitimer(signal.ITIMER_PROF, seconds)
            sleep(0.5)
            if self.busy:
                self.send("alive")

    def serve(
        self,
        worker_name: str,
        libraries: list[str],
        copies: bool,
        installed: list[str],
    ) -> NoReturn:
        """Make the worker that the parent names, then call its methods."""
        module, name = worker_name.split(":")
        gc.set_threshold(GARBAGE)
        for library in libraries + (EVERYDAY if copies else []):
            with suppress(Exception):  # the learner's own import will show it
                import_module(library)
        make_worker = getattr(import_module(module), name)
        if "numpy" in sys.modules:  # long prints are slow, and are cut anyway
            sys.modules["numpy"].set_printoptions(threshold=24, edgeitems=2)
        if sys.platform != "win32":
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # no core dumps
        if copies:
            fork_copies()
        args, fatal, seconds, readable, cwd = self.receive()
        os.chdir(cwd)
        worker = make_worker(*args)
        worker.fatal = fatal
        worker.announce = lambda statement: self.send("at", statement)
        timer = [seconds + SPARE_SECONDS]
        threading.Thread(target=self.heartbeat, args=timer, daemon=True).start()
        Stop.listeners.append(lambda stop: None)  # here, all code is watched
        guard.install(installed + readable)
        self.send("reply", os.getpid())  # it may not be the one first started
        while request := self.receive():
            method, args = request
            try:
                self.send("reply", getattr(worker, method)(*args))
            except Exception as error:
                lines = traceback.walk_tb(error.__traceback__)
                calls = [f"{frame.f_code} line {n}" for frame, n in lines]
                self.send("fault", "\n".join([*calls, repr(error)]))
        self.send("reply")
        os._exit(FINISHED)


def fork_copies() -> None:
    """Return in a new copy of this process, each time that a copy finishes.

    This process never sees a learner's code, so every copy starts clean.
    """
    gc.freeze()  # so that the copies share more memory
    if sys.platform == "linux":
        while copy := os.fork():
            if os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1]) != FINISHED:
                os._exit(0)
