"""Run the installed kit's main commands, as a learner and an instructor would.

.ci/run copies this file and the right answers to an empty folder, and runs it
there with the Python that is being tested.
"""

import json
import os
import platform
import subprocess
import sys
import sysconfig
import time
import tomllib
from pathlib import Path

SCRIPTS = Path(sysconfig.get_path("scripts"))
RUNAWAY = "\ndef accuracy(p, y):\n    while True:\n        pass\n"


def run(command: str, says: str = "", status: int = 0, cwd: str = ".") -> None:
    """Stop unless the command prints `says` and exits with `status`."""
    program, *args = command.split()
    start = time.monotonic()
    done = subprocess.run(
        [SCRIPTS / program, *args],
        cwd=cwd,
        input=b"",
        capture_output=True,
        timeout=600,
        env=os.environ | {"FORWARDPROP_STRICT": "1"},  # show our own faults
    )
    output = (done.stdout + done.stderr).decode("ascii", "backslashreplace")
    if done.returncode != status or says not in output or "Traceback" in output:
        sys.exit(
            f"{output}\nFAILED: {command} exited with {done.returncode}. "
            f"It should exit with {status} and print {says!r}."
        )
    print(f"ok {time.monotonic() - start:5.1f} s  {command!a}", flush=True)


def write_answers(folder: str, scalar_ending: str = "") -> None:
    """Right answers. The matrices start with a star import, as many do."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for engine, before, after in [
        ("scalar", "", scalar_ending),
        ("vectorized", "from numpy import *\n", ""),
    ]:
        styles = tomllib.loads(Path(f"right_{engine}.toml").read_text("utf-8"))
        source = before + styles["plain"] + after
        Path(folder, f"my_{engine}.py").write_text(source, "utf-8")


def as_a_reader() -> None:
    run("forwardprop --version", "forwardprop")
    run("forwardprop compare", "97.68%")
    run("forwardprop compare --limit 50 --gradients --ladder", "engines agree")
    run("forwardprop lesson", "Wrote lesson.html")
    run("forwardprop explain")
    run("forwardprop train --out mine.mat --iterations 10", "mine.mat")
    run("forwardprop compare --weights mine.mat --limit 50", "engines agree")


def as_a_learner() -> None:
    run("forwardprop start exercises")
    run("forwardprop hint scalar.sigmoid")
    run("pytest", "Score: 0/100", status=1, cwd="exercises")
    write_answers("exercises", RUNAWAY)
    run("pytest", "Score: 93/100", status=1, cwd="exercises")
    write_answers("exercises")
    run("pytest", "Score: 100/100", cwd="exercises")
    run("forwardprop check exercises --digits", "97.68%")
    run("forwardprop diagnose exercises/my_vectorized.py", "gradients")
    run("forwardprop diagnose softmax.py", "ReLU")
    slip = Path("softmax.py").read_text("utf-8").replace(" * (Z1 > 0)", "")
    Path("slip.py").write_text(slip, "utf-8")
    run("forwardprop diagnose slip.py --json", "derivative-missing", status=1)


def with_a_table_in_doubt() -> None:
    """Paste the command that the question offers into the system's shell."""
    rows = [f"{907 * i % 1009},{i % 7 / 3},{i % 2}\n" for i in range(40)]
    Path("my parts.csv").write_text("".join(rows))
    command = ["train", "--data", "my parts.csv", "--out", "parts.mat"]
    asked = subprocess.run(
        [SCRIPTS / "forwardprop", *command],
        input="",
        capture_output=True,
        text=True,
        env=os.environ | {"PROMPT": "$P$G"},  # as cmd sets it
    )
    lines = asked.stderr.splitlines()
    offer = next(line for line in lines if line.endswith("--ignore 1"))
    subprocess.run(
        offer, shell=True, check=True, input=b"", capture_output=True
    )
    if not Path("parts.mat").exists():
        sys.exit(f"FAILED: {offer} wrote no weights.")


def in_chinese() -> None:
    run("forwardprop start 练习 --lang zh")
    write_answers("练习", RUNAWAY)
    run("pytest", "93/100", status=1, cwd="练习")
    run("forwardprop compare --limit 5 --lang zh", "vectorized")


def as_an_instructor() -> None:
    write_answers("class/ann")
    write_answers("class/bob", RUNAWAY)
    run("forwardprop grade class --out marks")
    results = json.loads(Path("marks/results.json").read_text("utf-8"))
    scores = {row["name"]: row["score"] for row in results["students"]}
    if scores != {"ann": 100, "bob": 93}:
        sys.exit(f"FAILED: ann should score 100 and bob 93, not {scores}.")


if __name__ == "__main__":
    user = f", user id {os.getuid()}" if os.name == "posix" else ""
    print(f"Python {platform.python_version()} on {platform.system()}{user}")
    as_a_reader()
    as_a_learner()
    as_an_instructor()
    with_a_table_in_doubt()
    in_chinese()
