"""Keep learners' code from files, processes and the network, by audit hook.

This stops accidents and simple attempts. docs/instructors.md has its limits.
"""

import linecache
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from traceback import walk_stack
from typing import Any

from .. import ENGINES, ROOT
from .limits import Stop, is_learners

# The first entry that an audit event starts with says what it would do.
EVENTS = {
    "": "os.putenv os.unsetenv os.chdir os.walk",  # harmless
    "process": "subprocess. os.system os.exec os.fork os.posix_spawn os.spawn "
    "os.startfile os.kill signal. pty. webbrowser. _posixsubprocess "
    "_winapi.CreateProcess _winapi.OpenProcess",
    "network": "socket. syslog.",
    "files": "os. shutil. tempfile. sqlite3. mmap. fcntl. msvcrt. _winapi. "
    "winreg.",
    "escape": "ctypes. gc. resource. _thread.start sys.addaudithook "
    "cpython.PyInterpreterState_New",
}
# These functions raise no event of their own.
SILENT = {
    "posix": "mkfifo mknod",
    "os": "mkfifo mknod",
    "subprocess": "_fork_exec",
    "_posixsubprocess": "fork_exec",
}
# These modules could do anything without an event.
NATIVE = "_tkinter", "_dbm", "_gdbm", "readline", "_test"
# A library may look around the machine as it starts: numpy.testing even starts
# a process. And to show a syntax error, Python's compiler opens the file.
TRUSTED = "_find_and_load", "_find_spec", "compiled_statement"
WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


def refuse(action: str, what: object) -> None:
    """Stop the learner's code, but not what TRUSTED functions do for it."""
    if not Stop.listeners:  # no learner's code is being watched
        return
    for frame, _ in walk_stack(sys._getframe()):
        if is_learners(frame):
            break
        if frame.f_code.co_name in TRUSTED:
            return
    raise Stop(action, str(what))


def guarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **options: Any) -> Any:
        refuse("escape", name)
        return function(*args, **options)

    return call


@cache  # tracing raises thousands of harmless events
def action_of(event: str) -> str:
    for action, names in EVENTS.items():
        if event.startswith(tuple(names.split())):
            return action
    return ""


def real(path: Any) -> str:
    return os.path.normcase(os.path.realpath(os.fsdecode(path))) + os.sep


def install(folders: list[str]) -> None:
    """Watched code can now only read files, and only in these folders."""
    readable = tuple(map(real, folders))
    kit = tuple(real(ROOT / name) for name in [*ENGINES, "forwardprop"])
    messages = real(ROOT / "forwardprop" / "messages")

    def may_read(path: Any) -> bool:
        if isinstance(path, int):
            return False
        path = real(path or ".")
        if path.startswith(messages):
            return True
        return path.startswith(readable) and not path.startswith(kit)

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in ("open", "os.listdir", "os.scandir"):
            if event == "open" and args[2] & WRITES:
                refuse("write", args[0])
            elif not may_read(args[0]):
                refuse("read", args[0])
        elif event == "import" and args[0].startswith(NATIVE):
            raise ImportError(args[0])
        elif action := action_of(event):
            refuse(action, event)

    with suppress(ImportError):
        __import__("_posixsubprocess")
    for module, names in SILENT.items():
        for name in names.split():
            if function := getattr(sys.modules.get(module), name, None):
                setattr(sys.modules[module], name, guarded(name, function))
    # A traceback that the code prints must not try to read the kit's files.
    lines_of = linecache.updatecache
    vars(linecache)["updatecache"] = lambda path, *more: (
        lines_of(path, *more) if may_read(path) else []
    )
    sys.addaudithook(hook)
