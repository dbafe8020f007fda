"""The child process: it does what its parent asks, under the guard."""

import faulthandler
import json
import os
import sys
import threading
import time
from importlib import import_module
from time import sleep
from typing import Any, NoReturn

from . import guard
from .limits import MAX_SECONDS, Stop

STUCK = 8  # seconds in one call to compiled code, after which the child quits
FINISHED = 7  # the exit status when the parent needs nothing more


class Server:
    """Answers the requests that a parent.Child sends."""

    def __init__(self) -> None:
        """The pipes are moved, so that input() and print() cannot use them."""
        self.requests = open(os.dup(0), "rb")  # noqa: SIM115
        self.replies = open(os.dup(1), "wb")  # noqa: SIM115
        for stream in 0, 1:
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        self.lock = threading.Lock()
        self.busy, self.slept = False, 0.0

    def write(self, text: str) -> None:
        try:
            with self.lock:
                self.replies.write(text.encode() + b"\n")
                self.replies.flush()
        except OSError:  # the parent is gone
            os._exit(0)

    def send(self, **message: Any) -> None:
        self.write(json.dumps(message, default=vars))

    def receive(self) -> Any:
        self.busy = False
        line = self.requests.readline()
        if not line:  # the parent is gone
            os._exit(0)
        request = json.loads(line)
        self.busy, self.slept = True, 0.0
        return request

    def heartbeat(self) -> NoReturn:
        """End this process if its parent is killed, whatever it is doing.

        Writing to a dead parent fails. Compiled code can keep this thread from
        running at all, and then faulthandler's own timer ends the process.
        """
        while True:
            faulthandler.dump_traceback_later(STUCK, exit=True, file=2)
            sleep(0.5)
            if self.busy:
                self.write("")

    def count_sleep(self, seconds: float) -> None:
        """The time is counted, and nobody has to wait for it."""
        self.slept += seconds
        if self.slept > MAX_SECONDS:
            raise Stop("time")

    def serve(self, setup: dict[str, Any], readable: list[str]) -> NoReturn:
        """Make the worker that the parent names, then call its methods."""
        module, name = setup["worker"].split(":")
        for library in [*setup["libraries"], module]:
            import_module(library)
        if "numpy" in sys.modules:  # long prints are slow, and are cut anyway
            sys.modules["numpy"].set_printoptions(threshold=24, edgeitems=2)
        if setup["copies"]:
            fork_copies()
        worker = getattr(sys.modules[module], name)(*self.receive())
        worker.announce = lambda place: self.send(at=place)
        time.sleep = self.count_sleep  # type: ignore[assignment]
        threading.Thread(target=self.heartbeat, daemon=True).start()
        guard.install(readable)
        self.send(reply=os.getpid())  # it may not be the one that was started
        while request := self.receive():
            method, args = request
            self.send(reply=getattr(worker, method)(*args))
        self.send(reply=None)
        os._exit(FINISHED)


def fork_copies() -> None:
    """Return in a new copy of this process, each time that a copy finishes.

    This process never sees a learner's code, so every copy starts clean.
    """
    if sys.platform == "linux":
        while copy := os.fork():
            if os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1]) != FINISHED:
                os._exit(0)
