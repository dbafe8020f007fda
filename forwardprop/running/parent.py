"""Start a child process, talk to it, and end it if it passes a limit.

Turns stop most runaways. This is for the rest: compiled code that takes too
much processor time or memory, code that waits for ever, and crashes.
"""

import gc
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
from pathlib import Path
from typing import Any, Self

import psutil

from .. import GARBAGE, ROOT, InputError
from ..messages import SETTING, say
from .child import read_message, write_message
from .limits import MAX_MEMORY, MAX_SECONDS
from .outcome import STRICT, Lost, own_faults

START = """import sys
_, worker, libraries, copies, kit, *folders = sys.argv
installed = sys.path + folders
sys.path += [kit, *folders]
from forwardprop.running.child import Server
Server().serve(worker, libraries.split(), copies == "True", installed)"""
# What Python needs to start, and to read file names as this process does.
NEEDED = "SYSTEMROOT LD_LIBRARY_PATH PYTHONHOME PYTHONUTF8 LANG LC_ALL LC_CTYPE"
MAX_REPLY = 30_000_000  # bytes
MAX_RESTARTS = 30
POLL = 0.04  # seconds between two looks at a child
IDLE_POLLS = 200  # a child that does no work for this long is waiting for ever
PAUSED = psutil.STATUS_STOPPED

Process = subprocess.Popen[bytes]
cancelled = threading.Event()  # once it is set, every child is ended
spare: dict[object, list[Process]] | None = None  # free, by what they loaded


@contextmanager
def reusing() -> Iterator[None]:
    """Load numpy once for many learners, who each get a copy of that process.

    Copying a process is safe only on Linux. Elsewhere, this changes nothing.
    """
    global spare
    spare = defaultdict(list) if sys.platform == "linux" else None
    usual = gc.get_threshold()
    gc.set_threshold(GARBAGE)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
        free = list(spare.values()) if spare else []
        spare = None
        for processes in free:
            for process in processes:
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
        self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> None:
        # With `copies`, self.process only forks: see child.fork_copies.
        self.copies = spare is not None and not self.threads
        self.kind = self.worker, *self.libraries, None, *self.modules
        self.reason = ""  # why the child was ended
        # The process that runs the code. It may be a child of self.process.
        self.python: psutil.Process | None = None
        self.task: object = None  # a new object for each request or statement
        free = spare[self.kind] if spare and self.copies else []
        try:
            self.process = free.pop()  # another thread may take the last one
        except IndexError:
            self.process = self.new_process()
        self.ended = threading.Event()
        self.watcher = threading.Thread(target=self.watch, daemon=True)
        self.watcher.start()

    def new_process(self) -> Process:
        kept = [*NEEDED.split(), SETTING, STRICT]
        env = {name: os.environ[name] for name in kept if name in os.environ}
        env["PYTHONHASHSEED"] = "0"
        if not self.threads:
            env["OMP_NUM_THREADS"] = env["VECLIB_MAXIMUM_THREADS"] = "1"
        modules = "numpy", "scipy", *self.modules
        folders = dict.fromkeys(f for m in modules for f in folder_of(m))
        loads = self.worker, " ".join(self.libraries), str(self.copies)
        return subprocess.Popen(
            [sys.executable, "-SPc", START, *loads, ROOT, *folders],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=env,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def ask(self, method: str, *args: Any) -> Any:
        """Call a method of the worker. It raises Lost if the child ends.

        If a top-level statement ends it, a new child skips that statement.
        """
        while True:
            if self.ended.is_set():
                self.start()
            if self.python is None:
                self.python = self.make_worker()
            try:
                return self.exchange((method, args))
            except Lost as lost:
                if not self.statement or len(self.fatal) >= MAX_RESTARTS:
                    raise
                if self.statement in self.fatal:
                    raise
                self.fatal[self.statement] = lost.reason

    def make_worker(self) -> psutil.Process:
        readable = [os.path.abspath(path) for path in self.readable]
        setup = self.args, self.fatal, self.seconds, readable, str(self.cwd)
        try:
            return psutil.Process(self.exchange(setup))
        except Lost:
            raise InputError(
                say("running.no-child", python=sys.executable)
            ) from None

    def send(self, message: object) -> None:
        assert self.process.stdin
        with suppress(OSError):  # it has ended, as the next read will show
            write_message(self.process.stdin, message)

    def receive(self) -> tuple[str, Any]:
        assert self.process.stdout
        with suppress(Exception):  # it has ended, or has sent nonsense
            data = read_message(self.process.stdout, MAX_REPLY)
            kind, value = Replies(io.BytesIO(data)).load()
            return kind, value
        return "lost", None

    def exchange(self, request: object) -> Any:
        """Send a request and wait for its reply, noting each statement."""
        self.task, self.statement = object(), None
        self.send(request)
        kind, value = self.receive()
        while kind in ("alive", "at"):
            if kind == "at":
                self.task, self.statement = object(), value
            kind, value = self.receive()
        self.task = None
        if kind == "reply":
            return value
        self.end("crash")
        self.close()
        if cancelled.is_set():
            raise KeyboardInterrupt
        if kind == "fault":
            with own_faults():
                raise RuntimeError(value)
        raise Lost(self.reason)

    def watch(self) -> None:
        """No clock is read, so a busy or sleeping machine changes no mark."""
        watched, at_start, before, idle = None, 0.0, 0.0, 0
        while not self.ended.wait(POLL):
            task, python = self.task, self.python
            if cancelled.is_set():
                self.end("time")
            if not (task and python):
                continue
            try:
                used = sum(python.cpu_times()[:2])
                if task is not watched:
                    watched, at_start, idle = task, used, 0
                waits = used == before and python.status() != PAUSED
                before, idle = used, idle + 1 if waits else 0
                if python.memory_info().rss > self.memory:
                    self.end("memory")
                elif used - at_start > self.seconds or idle > IDLE_POLLS:
                    self.end("time")
            except psutil.NoSuchProcess:
                self.end("crash")
            except psutil.Error:
                pass  # look again next time

    def end(self, reason: str) -> None:
        self.reason = self.reason or reason
        self.ended.set()
        with suppress(OSError, psutil.Error):
            if sys.platform != "win32" and self.process.returncode is None:
                os.killpg(self.process.pid, signal.SIGKILL)  # and its copies
            elif self.python:
                self.python.kill()
        self.process.kill()

    def close(self) -> None:
        """End the child. Inside `reusing`, a new copy takes its place."""
        if self.copies and self.python and not (self.reason or self.task):
            self.copies = False
            self.ended.set()
            self.watcher.join()
            self.send(None)
            if self.receive()[0] == "reply" and spare is not None:
                spare[self.kind].append(self.process)
                return
        self.end("crash")
        self.watcher.join()
        with suppress(OSError), self.process:  # waits, and closes the pipes
            pass
