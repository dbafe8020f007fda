"""Start a child for an answer file, talk to it, and kill it if it runs away."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from inspect import signature
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
import psutil

from ... import ROOT, InputError
from ..causes import STOPS
from . import MAX_MEMORY, MAX_SECONDS, MAX_VALUES, arguments, plain

START = """import sys
_, engine, libraries, *homes = sys.argv
sys.path += homes
from forwardprop.grading.sandbox.child import Child
Child(engine).serve(libraries.split(), homes)"""
PATIENCE = 120  # seconds on the clock for anything, however busy the machine
POLL = 0.04

cancelled = threading.Event()  # once set, every child is killed


@dataclass
class Outcome:
    value: Any = None
    error: str = ""  # the exception's name
    stop: str = ""  # one of STOPS, if the child did not survive
    text: str = ""  # more about the error or the stop
    line: int = 0  # in the learner's file
    printed: str = ""
    changed: bool = False  # the arguments
    warned: bool = False
    lines: int = 0  # executed
    seconds: float = 0.0

    def __post_init__(self) -> None:
        """The child is not trusted, so check what it sent."""
        for name, kind in self.__annotations__.items():
            if name != "value" and type(getattr(self, name)) is not kind:
                raise TypeError(name)
        if self.stop and self.stop not in STOPS:
            raise ValueError(self.stop)

    @property
    def mistake(self) -> str:
        """What to call a stop or an error, without looking any further."""
        return STOPS[self.stop][0] if self.stop else "exception"


class Sandbox:
    """One learner's file. A new child takes over whenever one is lost."""

    def __init__(self, engine: str, source: str, trial: bool = False) -> None:
        """A trial on the real digits gets more time, and every thread."""
        self.engine, self.source, self.trial = engine, source, trial
        self.stand_ins: list[str] = []
        self.scratch = tempfile.TemporaryDirectory(
            prefix="forwardprop-", ignore_cleanup_errors=True
        )
        self.start()

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()
        self.scratch.cleanup()

    def start(self) -> None:
        needed = "SYSTEMROOT", "LD_LIBRARY_PATH"  # for Python to start at all
        env = {name: os.environ[name] for name in needed if name in os.environ}
        env["PYTHONHASHSEED"] = "0"
        if not self.trial:
            env["OMP_NUM_THREADS"] = env["VECLIB_MAXIMUM_THREADS"] = "1"
        specs = find_spec("numpy"), find_spec("scipy")
        homes = [Path(s.origin).parents[1] for s in specs if s and s.origin]
        libraries = ""
        if self.engine == "vectorized":  # scipy is slow to load
            libraries = "numpy" + " scipy.special" * ("scipy" in self.source)
        given = [self.engine, libraries, *map(str, [ROOT, *homes])]
        self.process = subprocess.Popen(
            [sys.executable, "-SPBc", START, *given],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.scratch.name,
            env=env,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self.child: psutil.Process | None = None
        self.verdict = "crash"
        self.request: object = None  # the one under way
        self.messages, self.ended = 0, threading.Event()
        self.watcher = threading.Thread(target=self.watch, daemon=True)
        self.watcher.start()

    def kill(self) -> None:
        self.end()
        self.process.wait()
        self.watcher.join()
        with suppress(OSError), self.process:  # closes the pipes
            pass

    def end(self) -> None:
        self.ended.set()
        self.process.kill()
        if self.child:
            with suppress(psutil.Error):
                self.child.kill()

    def watch(self) -> None:
        """Time is counted so that a busy machine changes no mark: only while
        the child has the processor, or sleeps with nobody waiting on us."""
        watched, messages = None, 0
        began = start = used = asleep = 0.0
        limit = 30 if self.trial else MAX_SECONDS
        while not self.ended.wait(POLL):
            request, child = self.request, self.child
            with suppress(psutil.Error):
                before, used = used, sum(child.cpu_times()[:2]) if child else 0
                if request is not watched or request is None:
                    watched, began = request, monotonic()
                    start, asleep = used, 0
                elif child and messages == self.messages:
                    # Windows calls every process running, so there ask the CPU.
                    idle = psutil.WINDOWS and used == before
                    asleep += POLL * (idle or child.status() == "sleeping")
                messages = self.messages
                late = monotonic() - began > PATIENCE or cancelled.is_set()
                if child and child.memory_info().rss > MAX_MEMORY:
                    self.verdict = "memory"
                elif late or max(used - start, asleep) > limit:
                    self.verdict = "time"
            if self.verdict != "crash":
                self.end()

    def exchange(self, message: dict[str, Any]) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()
        reply = self.process.stdout.readline(40 * MAX_VALUES)
        self.messages += 1
        return dict(json.loads(reply))

    def ask(self, **request: Any) -> Outcome:
        self.request = request
        try:
            reply = self.exchange(request)
            while reply.get("ask") in self.stand_ins:
                reply = self.exchange(self.stand_in(**reply))
            outcome = Outcome(**reply)
        except (OSError, ValueError, TypeError, RecursionError):
            outcome = Outcome(stop=self.verdict)
        self.request = None
        if cancelled.is_set():
            raise KeyboardInterrupt
        if outcome.stop:
            self.kill()
        return outcome

    def stand_in(self, ask: str, args: Any, options: Any) -> dict[str, Any]:
        right = getattr(import_module(self.engine), ask)
        try:
            named = signature(right).bind(*args, **options).arguments
            with np.errstate(all="ignore"):
                return {"value": plain(right(**arguments(self.engine, named)))}
        except Exception as error:
            return {"error": f"{ask} cannot take what it was given ({error})"}

    def load(self, functions: list[str], stand_ins: list[str]) -> Outcome:
        """Run the file, with right functions in the place of `stand_ins`.

        The outcome's value says which of `functions` it defines.
        """
        if self.process.poll() is not None:
            self.kill()
            self.start()
        if self.child is None:
            self.request = self.source
            try:
                hello = self.exchange({"source": self.source})
            except (OSError, ValueError):
                raise InputError(
                    f"the grader could not start {sys.executable}. Install "
                    "the kit again, in a new virtual environment."
                ) from None
            self.request = None
            self.child = psutil.Process(hello["pid"])
        self.stand_ins = stand_ins
        return self.ask(functions=functions, stand_ins=stand_ins)

    def call(
        self, name: str, args: Any, count: bool = False, repeat: int = 1
    ) -> Outcome:
        """Counting lines is slow. With `repeat`, the time is a median."""
        watch = not self.trial  # for changes to the arguments
        return self.ask(
            call=name, args=args, count=count, repeat=repeat, watch=watch
        )
