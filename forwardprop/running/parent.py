"""Start a child process, talk to it, and end it if it passes a limit."""

import json
import os
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from time import monotonic
from typing import Any

import psutil

from .. import ROOT, InputError
from .limits import MAX_MEMORY
from .source import Place

START = """import json, sys
_, setup, kit, *folders = sys.argv
readable = sys.path + folders
sys.path += [kit, *folders]
from forwardprop.running.child import Server
Server().serve(json.loads(setup), readable)"""
MAX_REPLY = 30_000_000  # bytes
PATIENCE = 120  # seconds on the clock for one request, however busy the machine
POLL = 0.04  # seconds between two looks at a child

cancelled = threading.Event()  # once it is set, every child is ended
# Inside `reusing`: processes that are free, by the command that started them.
spare: dict[tuple[str, ...], list[subprocess.Popen[bytes]]] | None = None


@contextmanager
def reusing() -> Iterator[None]:
    """Load numpy once for many learners, who each get a copy of that process.

    Copying a process is safe only on Linux. Elsewhere, this changes nothing.
    """
    global spare
    spare = defaultdict(list) if sys.platform == "linux" else None
    try:
        yield
    finally:
        free = list(spare.values()) if spare else []
        spare = None
        for processes in free:
            for process in processes:
                process.communicate()  # closing its input ends it


class Lost(Exception):
    """The child ended. `reason` is one of limits.STOPS."""

    def __init__(self, reason: str, place: Place | None) -> None:
        self.reason = reason
        self.place = place  # the last top-level statement that it started


@cache
def folder_of(module: str) -> list[str]:
    """Where a module is installed, if it is."""
    spec = find_spec(module.split(".")[0])
    if not (spec and spec.has_location and spec.origin):
        return []
    depth = 1 if spec.submodule_search_locations else 0
    return [str(Path(spec.origin).parents[depth])]


def start(command: Sequence[str], threads: bool) -> subprocess.Popen[bytes]:
    needed = "SYSTEMROOT", "LD_LIBRARY_PATH"  # for Python to start at all
    env = {name: os.environ[name] for name in needed if name in os.environ}
    env["PYTHONHASHSEED"] = "0"
    if not threads:
        env["OMP_NUM_THREADS"] = env["VECLIB_MAXIMUM_THREADS"] = "1"
    return subprocess.Popen(
        [sys.executable, "-SPc", START, *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=Path(sys.base_prefix).anchor,  # it needs no folder of its own
        env=env,
        start_new_session=True,  # Ctrl-C is for the parent to handle
    )


class Child:
    """A process that holds one worker, such as a Runner."""

    def __init__(
        self,
        worker: str,
        args: Sequence[Any],
        libraries: Sequence[str],
        seconds: float,
        threads: bool = False,
        modules: Sequence[str] = (),
    ) -> None:
        """A request may use `seconds` of processor time. `libraries` are loaded
        before that clock starts. `threads` lets numpy use every core. The
        child can find numpy, scipy and these `modules`."""
        self.args, self.copies = args, spare is not None and not threads
        setup = {
            "worker": worker,
            "libraries": libraries,
            "copies": self.copies,
        }
        folders = [
            f for m in ["numpy", "scipy", *modules] for f in folder_of(m)
        ]
        self.command = json.dumps(setup), str(ROOT), *dict.fromkeys(folders)
        try:
            self.process = (spare or {})[self.command].pop()
        except (KeyError, IndexError):
            self.process = start(self.command, threads)
        self.seconds, self.reason = seconds, "crash"
        # The process that runs the code. It may be a child of self.process.
        self.python: psutil.Process | None = None
        self.task: object = None  # a new object for each request or statement
        self.ended = threading.Event()
        self.watcher = threading.Thread(target=self.watch, daemon=True)
        self.watcher.start()

    def ask(self, method: str, *args: Any) -> Any:
        """Call a method of the worker."""
        if self.python is None:
            try:
                self.python = psutil.Process(self.exchange(self.args))
            except Lost:
                raise InputError(
                    f"the grader could not start {sys.executable}. Install "
                    "the kit again, in a new virtual environment."
                ) from None
        return self.exchange([method, args])

    def exchange(self, request: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        self.task, place = object(), None
        try:
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
            while line := self.process.stdout.readline(MAX_REPLY):
                if line.strip():  # an empty line is the child's heartbeat
                    message = json.loads(line)
                    if "reply" in message:
                        return message["reply"]
                    self.task, place = object(), Place(*message["at"])
        except (OSError, ValueError, TypeError, KeyError, RecursionError):
            pass  # the child has ended, or has sent nonsense
        finally:
            self.task = None
        self.end(self.reason)
        self.close()
        if cancelled.is_set():
            raise KeyboardInterrupt
        raise Lost(self.reason, place)

    def watch(self) -> None:
        """Only processor time counts, so a busy machine changes no mark."""
        watched, clock_start, cpu_start = None, 0.0, 0.0
        while not self.ended.wait(POLL):
            task, python = self.task, self.python
            with suppress(psutil.Error):
                used = sum(python.cpu_times()[:2]) if python else 0
                if task is not watched or task is None:
                    watched, clock_start, cpu_start = task, monotonic(), used
                waited = monotonic() - clock_start
                late = waited > PATIENCE or cancelled.is_set()
                if python and python.memory_info().rss > MAX_MEMORY:
                    self.end("memory")
                elif late or used - cpu_start > self.seconds:
                    self.end("time")

    def end(self, reason: str) -> None:
        self.reason = reason
        self.ended.set()
        self.process.kill()
        if self.python:
            with suppress(psutil.Error):
                self.python.kill()

    def close(self) -> None:
        """End the child. Inside `reusing`, a new copy takes its place."""
        if self.copies and self.python and not self.ended.is_set():
            with suppress(Lost):
                self.exchange(None)
                self.ended.set()
                self.watcher.join()
                if spare is not None and self.process.poll() is None:
                    spare[self.command].append(self.process)
                    return
        self.end(self.reason)
        self.watcher.join()
        with suppress(OSError), self.process:  # waits, and closes the pipes
            pass
