"""Time each command on a small input and on a large one.

    python benchmarks/each_command.py

Each time is the least of three runs, or a single run if it is slow.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from contextlib import chdir
from pathlib import Path
from time import perf_counter

import numpy as np

from forwardprop import ENGINES, ROOT, console
from forwardprop.files import digits

SLOW = 3  # seconds
COMMANDS = [
    "python -c import+numpy",
    "forwardprop --help",
    "forwardprop compare --limit 50",
    "forwardprop compare",
    "forwardprop compare --gradients",
    "forwardprop explain",
    "forwardprop explain --data large.csv --example 1 --backward",
    "forwardprop lesson",
    "forwardprop lesson --data large.csv",
    "forwardprop start right",
    "forwardprop hint scalar.cost 3",
    "pytest right",
    "pytest wrong",
    "forwardprop check right",
    "forwardprop check wrong",
    "forwardprop check right --digits",
    "forwardprop diagnose small.py",
    "forwardprop diagnose large.py",
    "forwardprop workbook --force",
    "forwardprop gradescope --out autograder.zip --force",
    "forwardprop train --data points.csv --out w.mat --force",
    "forwardprop train --out w.mat --force",
]
# It would train on 60,000 digits for about an hour.
LARGE_PROGRAM = """import numpy as np
table = np.loadtxt("large.csv", delimiter=",")
X, Y = table[:, 1:] / 255, np.eye(10)[table[:, 0].astype(int)]
W1, W2 = np.random.randn(784, 100) / 28, np.random.randn(100, 10) / 10
for step in range(10000):
    A = np.maximum(X @ W1, 0)
    E = np.exp(A @ W2)
    D2 = (E / E.sum(axis=1, keepdims=True) - Y) / len(X)
    D1 = D2 @ W2.T * (A > 0)
    W1, W2 = W1 - 0.1 * X.T @ D1, W2 - 0.1 * A.T @ D2
"""


def seconds_of(command: str) -> float:
    program, *args = (word.replace("+", " ") for word in command.split())
    start = perf_counter()
    done = subprocess.run(
        [Path(sys.executable).with_name(program), *args], capture_output=True
    )
    if done.returncode != int("wrong" in args):
        sys.exit(f"{command} failed: {done.stdout + done.stderr!r}")
    return perf_counter() - start


def write_inputs() -> None:
    """In `wrong`, each file's gradients lack the division by m."""
    for folder in "right", "wrong":
        seconds_of(f"forwardprop start ./{folder}")
        for engine in ENGINES:
            styles = ROOT / "tests" / "answers" / f"right_{engine}.toml"
            code = tomllib.loads(styles.read_text("utf-8"))["plain"]
            if folder == "wrong":
                before, name, after = code.partition("def gradients")
                code = before + name + after.replace("/ m", "", 1)
            Path(folder, f"my_{engine}.py").write_text(code, "utf-8")
    shutil.copy(ROOT / "tests/programs/softmax.py.txt", "small.py")
    shutil.copy(ROOT / "tests/programs/points.csv", "points.csv")
    Path("large.py").write_text(LARGE_PROGRAM)
    with np.load(digits.IMAGES) as file:
        table = np.c_[file["digits"], file["images"].reshape(-1, 784)]
    table = np.random.default_rng(0).permutation(np.tile(table, (12, 1)))
    np.savetxt("large.csv", table, "%d", ",")


def main() -> None:
    write_inputs()
    rows = [["Command", "Seconds"]]
    for command in COMMANDS:
        times = [seconds_of(command)]
        if times[0] < SLOW:
            times += [seconds_of(command), seconds_of(command)]
        rows.append([command.replace("+", " "), f"{min(times):.2f}"])
    print(console.table(rows, numbers=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        main()
