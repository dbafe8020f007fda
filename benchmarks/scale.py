"""Time whole commands at two sizes, and watch their memory.

python benchmarks/scale.py compare   # 5,000 and 50,000 examples
python benchmarks/scale.py grade     # 100 and 1,000 submissions
"""

import subprocess
import sys
import tempfile
import time
import timeit
import tomllib
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from scipy.io import savemat

from forwardprop import ROOT
from forwardprop.files import digits

ANSWERS = ROOT / "tests" / "answers"
RUNAWAYS = [
    "while True: print(z)",
    "while True: pass",
    "sum(range(10**14))",
    "[b'x' * (10**7 + i) for i in range(999)]",
    "input()",
]


def measure(name: str, *argv: str | Path) -> float:
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "forwardprop", *argv]
    quiet = subprocess.DEVNULL
    process = psutil.Popen(command, stdout=quiet, stderr=quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        sys.exit(f"{name} failed")
    seconds = time.perf_counter() - start
    print(f"{name}: {seconds:.1f} s, {peak / 1e6:.0f} MB")
    return seconds


def numpy_import() -> float:
    """A unit of time that can be compared between machines."""
    command = [sys.executable, "-c", "import numpy"]
    return min(timeit.repeat(lambda: subprocess.run(command), number=1))


def compare(folder: Path) -> None:
    X, y = digits.course_digits()
    with np.load(digits.IMAGES) as file:
        table = np.c_[file["digits"], file["images"].reshape(-1, 784)]
    mat, csv = folder / "digits.mat", folder / "digits.csv"
    for n in 1, 10:
        savemat(mat, {"X": np.tile(X, (n, 1)), "y": np.tile(y, n)})
        np.savetxt(csv, np.tile(table, (n, 1)), "%d", ",")
        for path in mat, csv:
            name = f"{n * len(X)} examples, {path.suffix}"
            measure(name, "compare", "--data", path)


def grade(folder: Path) -> None:
    """Every style in turn; half have mistakes, and one in 20 runs away."""
    for count in 100, 1000:
        for engine in "scalar", "vectorized":
            right, wrong = (
                tomllib.loads((ANSWERS / name).read_text(encoding="utf-8"))
                for name in (f"right_{engine}.toml", f"wrong_{engine}.toml")
            )
            for i in range(count):
                source = list(right.values())[i % len(right)]
                if i % 2:
                    mistake = wrong["answer"][i * 7 % len(wrong["answer"])]
                    source = f"{right['plain']}\n{mistake['code']}"
                if i % 20 == 0:
                    source += f"\ndef sigmoid(z):\n    {RUNAWAYS[i // 20 % 5]}"
                student = folder / str(count) / f"student{i}"
                student.mkdir(parents=True, exist_ok=True)
                (student / f"my_{engine}.py").write_text(source, "utf-8")
        path, out = folder / str(count), folder / f"marks{count}"
        seconds = measure(f"{count} submissions", "grade", path, "--out", out)
        each = seconds / count / numpy_import()
        print(f"  each takes {each:.2f} times as long as importing numpy")


if __name__ == "__main__":
    if sys.argv[1:] not in (["compare"], ["grade"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        {"compare": compare, "grade": grade}[sys.argv[1]](Path(scratch))
