"""Start a child process, talk to it, and end it if it passes a limit.

Turns stop most runaways. This is for the rest: compiled code that takes too
much processor time or memory, code that waits for ever, and crashes.
"""

import io
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, is_dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, Self

import psutil

from .. import GARBAGE, ROOT, InputError
from ..messages import SETTING, say
from .child import read_message, write_message
from .imports import EVERYDAY
from .limits import MAX_MEMORY, MAX_SECONDS
from .outcome import STRICT, Lost, own_faults

START = f"""import gc, sys
gc.set_threshold({GARBAGE})
_, worker, libraries, copies, kit, *folders = sys.argv
installed = sys.path + folders
sys.path += [kit, *folders]
from forwardprop.running.child import serve
serve(worker, libraries.split(), copies == "True", installed)"""
# What Python needs to start, and to read file names as this process does.
NEEDED = "SYSTEMROOT LD_LIBRARY_PATH PYTHONHOME PYTHONUTF8 LANG LC_ALL LC_CTYPE"
MAX_REPLY = 30_000_000  # bytes
MAX_RESTARTS = 30
POLL = 0.04  # seconds between two looks at a child
IDLE_POLLS = 200  # a child that does no work for this long is waiting for ever
PAUSED = psutil.STATUS_STOPPED

cancelled = threading.Event()  # once it is set, every child is ended
spare: dict[object, list[Any]] | None = None  # processes, by what they loaded


@contextmanager
def reusing() -> Iterator[None]:
    """Load numpy once for many learners, who each get a copy of that process.

    Copying a process is safe only on Linux. Elsewhere, this changes nothing.
    """
    global spare
    free: dict[object, list[Any]] = defaultdict(list)
    spare = free if sys.platform == "linux" else None
    try:
        yield
    finally:
        spare = None
        for process in chain(*free.values()):
            process.communicate()  # closing its input ends it


@cache
def folder_of(module: str) -> list[str]:
    """Where a module is installed, if it is."""
    spec = find_spec(module.split(".")[0])
    if not (spec and spec.has_location and spec.origin):
        return []
    depth = 1 if spec.submodule_search_locations else 0
    return [str(Path(spec.origin).parents[depth])]


class Replies(pickle.Unpickler):
    """A child is not trusted. It may send only data and the kit's records."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("forwardprop.") and "__" not in module:
            found = vars(import_module(module))[name]
            is_record = is_dataclass(found) or hasattr(found, "_fields")
            if is_record and found is not Sandbox:
                return found
        raise pickle.UnpicklingError(f"{module}.{name}")


@dataclass(eq=False)
class Sandbox:
    """A Program that works in a guarded child. Use it in a `with` block."""

    worker: str  # its class, as "module:name"
    args: Sequence[Any]
    libraries: Sequence[str] = ()  # loaded before the guard and the limits
    seconds: float = MAX_SECONDS  # on the processor, per request or statement
    memory: int = MAX_MEMORY
    threads: bool = False  # numpy may use every core
    modules: Sequence[str] = ()  # the child finds these, and numpy and scipy
    readable: Sequence[str | Path] = ()
    cwd: str | Path = Path(sys.base_prefix).anchor

    def __post_init__(self) -> None:
        self.fatal: dict[object, str] = {}  # statements that ended a child
        kind = self.worker, *self.libraries, None, *self.modules
        self.pool = None if spare is None or self.threads else spare[kind]
        self.start()

    def __enter__(self) -> Self:
        return self

    def close(self, *exception: object) -> None:
        """End the child. Inside `reusing`, a new copy takes its place."""
        self.ended.set()
        if self.python:
            self.watcher.join()
            if self.pool is not None and not (self.task or self.reason):
                with suppress(psutil.Error):
                    self.python.kill()
                    return self.pool.append(self.process)
        self.end("crash")
        with suppress(OSError), self.process:  # waits, and closes the pipes
            return None

    __exit__ = close

    def start(self) -> None:
        """It does not wait, so the child starts while this process works."""
        self.reason, self.ended = "", threading.Event()  # why it was ended
        # The process that runs the code. It may be a child of self.process.
        self.python: psutil.Process | None = None
        self.task: object = None  # a new object for each request or statement
        try:
            self.process = (self.pool or []).pop()
        except IndexError:
            self.process = self.new_process()

    def new_process(self) -> subprocess.Popen[bytes]:
        kept = [*NEEDED.split(), SETTING, STRICT]
        env = {name: os.environ[name] for name in kept if name in os.environ}
        env["PYTHONHASHSEED"] = "0"
        if not self.threads:
            env["OMP_NUM_THREADS"] = env["VECLIB_MAXIMUM_THREADS"] = "1"
        modules = "numpy", "scipy", *self.modules
        folders = dict.fromkeys(f for m in modules for f in folder_of(m))
        copies = self.pool is not None
        libraries = " ".join([*self.libraries, *(EVERYDAY if copies else [])])
        options = [self.worker, libraries, str(copies), str(ROOT), *folders]
        return subprocess.Popen(
            [sys.executable, "-SPc", START, *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=env,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def make_worker(self) -> None:
        readable = [os.path.abspath(path) for path in self.readable]
        setup = self.args, self.fatal, self.seconds, readable, str(self.cwd)
        _, pid = self.receive()  # so a copy that was killed cannot get `setup`
        write_message(self.process.stdin, setup)
        if self.receive()[0] != "ready":
            raise InputError(say("running.no-child", python=sys.executable))
        self.python = psutil.Process(pid)
        self.watcher = threading.Thread(target=self.watch, daemon=True)
        self.watcher.start()

    def ask(self, method: str, *args: Any) -> Any:
        """Call a method of the worker. It raises Lost if the child ends.

        If a top-level statement ends it, a new child skips that statement.
        """
        if self.reason:
            self.close()
            self.start()
        if not self.python:
            self.make_worker()
        write_message(self.process.stdin, (method, args))
        kind, value = "at", None
        while kind == "at":  # the child names each statement that it starts
            self.task, statement = object(), value
            kind, value = self.receive()
        self.task = None
        if kind == "reply":
            return value
        self.end("crash")
        if cancelled.is_set():
            raise KeyboardInterrupt
        if kind == "fault":
            with own_faults():
                raise RuntimeError(value)
        if statement in (None, *self.fatal) or len(self.fatal) >= MAX_RESTARTS:
            raise Lost(self.reason)
        self.fatal[statement] = self.reason
        return self.ask(method, *args)

    def receive(self) -> Any:
        with suppress(Exception):  # it has ended, or has sent nonsense
            data = read_message(self.process.stdout, MAX_REPLY)
            kind, value = Replies(io.BytesIO(data)).load()
            return kind, value
        return "lost", None

    def watch(self) -> None:
        """No clock is read, so a busy or sleeping machine changes no mark."""
        python: Any = self.python
        watched, at_start, before, idle = None, 0.0, 0.0, 0
        while not self.ended.wait(POLL):
            with suppress(psutil.Error):  # if it has ended, `ask` will see that
                task, used = self.task, sum(python.cpu_times()[:2])
                if task is None or task is not watched:
                    watched, at_start, idle = task, used, 0
                waits = used == before and python.status() != PAUSED
                idle = idle + 1 if waits else 0
                before, is_slow = used, used - at_start > self.seconds
                if python.memory_info().rss > self.memory:
                    self.end("memory")
                elif is_slow or idle > IDLE_POLLS or cancelled.is_set():
                    self.end("time")

    def end(self, reason: str) -> None:
        self.reason = self.reason or reason
        self.ended.set()
        with suppress(OSError, psutil.Error):
            if sys.platform != "win32" and self.process.returncode is None:
                os.killpg(self.process.pid, signal.SIGKILL)  # and its copies
            elif self.python:
                self.python.kill()
        self.process.kill()
