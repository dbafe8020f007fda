"""Get the packages in parts.toml, through the user's own npm and pip."""

import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

from platformdirs import user_cache_path

from .. import InputError, saving
from ..messages import say

PINS = tomllib.loads(Path(__file__).with_name("parts.toml").read_text("utf-8"))


def is_intact(path: Path, pin: dict[str, str]) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    return sha256(content).hexdigest() == pin["sha256"]


def download(path: Path, pin: dict[str, str]) -> None:
    program = sys.executable if pin["program"] == "pip" else shutil.which("npm")
    if not program:
        raise InputError(say("workbook.no-npm"))
    print(say("workbook.downloading", **pin), flush=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    with saving.draft_of(path) as draft:
        command = [program, *pin["arguments"].split()]
        done = subprocess.run(command, cwd=draft.parent, capture_output=True)
        if done.returncode:
            why = done.stderr.decode(errors="replace").strip()
            raise InputError(say("workbook.no-download", why=why, **pin))
        if not is_intact(draft, pin):
            raise InputError(say("workbook.wrong-hash", **pin))


def files_of(part: str) -> dict[str, bytes]:
    """The files that the page needs from one package, by name."""
    pin = PINS[part]
    path = user_cache_path("forwardprop") / pin["file"]
    if not is_intact(path, pin):
        download(path, pin)
    wanted = re.compile(pin["files"]).fullmatch
    if pin["program"] == "pip":
        with ZipFile(path) as wheel:
            return {n: wheel.read(n) for n in filter(wanted, wheel.namelist())}
    with tarfile.open(path) as tar:
        found = {n: tar.extractfile(n) for n in filter(wanted, tar.getnames())}
        return {name: file.read() for name, file in found.items() if file}
