"""Keep learners' code from files, processes and the network, by audit hook.

This stops accidents and simple attempts. docs/instructors.md has its limits.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

# The first entry that an audit event starts with says what it would do.
EVENTS = {
    "": "os.putenv os.unsetenv",  # harmless
    "start or signal a process": "subprocess. os.system os.exec os.fork "
    "os.posix_spawn os.spawn os.startfile os.kill signal. pty. webbrowser. "
    "_posixsubprocess _winapi.CreateProcess _winapi.OpenProcess",
    "use the network": "socket. syslog.",
    "change files": "os. shutil. tempfile. sqlite3. mmap. fcntl. msvcrt. "
    "_winapi. winreg.",
    "get round the grader": "ctypes. gc. resource. _thread.start "
    "sys.addaudithook cpython.PyInterpreterState_New",
}
# These raise no event of their own.
SILENT = {
    "posix": "mkfifo mknod",
    "os": "mkfifo mknod",
    "subprocess": "_fork_exec",
    "_posixsubprocess": "fork_exec",
}
NATIVE = "_posixsubprocess _ctypes _tkinter _ssl _dbm _gdbm readline _test"


def install(readable: list[str], refuse: Callable[[str], NoReturn]) -> None:
    """From here on, files can only be read, and only within `readable`."""

    def real(path: Any) -> str:
        return os.path.normcase(os.path.realpath(os.fsdecode(path))) + os.sep

    roots = [real(folder) for folder in readable]
    events = [(act, tuple(names.split())) for act, names in EVENTS.items()]
    native = tuple(NATIVE.split())
    writes = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

    def may_read(path: Any) -> bool:
        path = real(path or ".")
        # Other packages, the kit included, can lie inside Python's own folder.
        inside = [path[len(root) :] for root in roots if path.startswith(root)]
        return any("-packages" not in rest for rest in inside)

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in ("open", "os.listdir", "os.scandir"):
            if event == "open" and args[2] & writes:
                refuse(f"write to {args[0]}")
            if isinstance(args[0], int) or not may_read(args[0]):
                refuse(f"read {args[0]}")
        elif event == "import":
            if args[0].startswith(native):
                refuse(f"load {args[0]}")
        else:
            for act, prefixes in events:
                if event.startswith(prefixes):
                    return refuse(f"{act} ({event})") if act else None

    with suppress(ImportError):  # numpy loads it late; disarm it now
        __import__("_posixsubprocess")
    for module, names in SILENT.items():
        for name in names.split():
            if hasattr(sys.modules.get(module), name):
                setattr(
                    sys.modules[module],
                    name,
                    lambda *args, name=name, **options: refuse(f"call {name}"),
                )
    if sys.platform != "win32":  # a second fence, and no core dumps
        import resource as r

        for limit in r.RLIMIT_CORE, r.RLIMIT_FSIZE, r.RLIMIT_NPROC:
            with suppress(OSError, ValueError):
                r.setrlimit(limit, (0, 0))
    sys.addaudithook(hook)
