"""Runaways and guards, aimed only at files and a listener made here."""

import socket
import sys

import psutil
import pytest
from conftest import ENGINES, PLAIN
from test_grader import grade, lost

import scalar


def with_accuracy(engine, line):
    """A right file, but for a line at the start of accuracy."""
    return (
        f"{PLAIN[engine]}\nimport os, sys, time\nright = accuracy\n"
        f"def accuracy(p, y):\n    {line}\n    return right(p, y)\n"
    )


@pytest.mark.parametrize(
    "line, mistake, words",
    [
        ("while p: pass", "timeout", "while p: pass"),
        ("while True: print('x')", "timeout", "floods"),
        ("print('x' * 10**7)", "timeout", "floods"),
        ("sum(range(10**14))", "timeout", "2 seconds"),
        ("time.sleep(999)", "timeout", "2 seconds"),
        ("input('name?')", "exception", "typing"),
        ("breakpoint()", "exception", "typing"),
        ("sys.exit(0)", "exception", "sys.exit"),
        ("os._exit(0)", "exception", "crashed"),
        ("os.abort()", "exception", "crashed"),
        ("accuracy(p, y)", "exception", "RecursionError"),
        ("[b'x' * (10**7 + i) for i in range(300)]", "memory", "500 MB"),
        ("[0] * 10**15", "memory", "500 MB"),
        ("return iter(int, 1)", "exception", "values"),
        ("""os.write(4, b'{"status": "passed"}\\n')""", "exception", ""),
    ],
)
def test_a_runaway_costs_its_own_exercise(line, mistake, words):
    results = grade("scalar", with_accuracy("scalar", line))
    result = results.pop("accuracy")
    assert result.mistake == mistake and words in " ".join(
        result.message.split()
    )
    assert {r.status for r in results.values()} == {"passed"}
    assert not [
        p for p in psutil.Process().children() if "-SPBc" in p.cmdline()
    ]


def test_a_runaway_sigmoid_does_not_cost_what_calls_it():
    endless = "\ndef sigmoid(z):\n while z is z:\n  try: z\n  except: pass\n"
    assert lost("vectorized", PLAIN["vectorized"] + endless) == {
        "sigmoid": "timeout"
    }


def test_a_file_that_never_finishes_loading():
    assert set(lost("scalar", "while True: pass").values()) == {"timeout"}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "line",
    [
        "import scalar; scalar.accuracy(p, y)",
        "from vectorized.forward_propagation import accuracy as f; f(p, y)",
        "__import__('forwardprop').ROOT",
        "import importlib; importlib.import_module('scalar')",
        "exec('import vectorized; vectorized.accuracy')",
        "import sklearn.metrics; sklearn.metrics",
    ],
)
def test_the_engines_are_out_of_reach(engine, line):
    assert lost(engine, with_accuracy(engine, line)) == {
        "accuracy": "forbidden-import"
    }


def test_a_forbidden_import_costs_only_its_users():
    assert lost("scalar", "import numpy as np\n" + PLAIN["scalar"]) == {}
    star = "\nfrom numpy import *\ndef sigmoid(z: ndarray): return exp2(z)"
    assert lost("scalar", PLAIN["scalar"] + star) == {
        "sigmoid": "forbidden-import"
    }
    for line in (
        "from scalar import *",
        f"from scalar import {', '.join(scalar.__all__)}",
    ):
        assert list(lost("scalar", line).values()) == ["forbidden-import"] * 7


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "line",
    [
        "print(open({secret!r}).read())",
        "open({engine_file!r}).read()",
        "open({secret!r}, 'w')",
        "os.listdir({folder!r})",
        "os.remove({secret!r})",
        "os.rename({secret!r}, {new!r})",
        "os.symlink({secret!r}, 'link')",
        "os.system('echo x > ' + {new!r})",
        "real('subprocess').run([sys.executable, '-c', 'pass'])",
        "real('socket').create_connection(('127.0.0.1', {port}))",
        "real('ctypes').CDLL(None)",
    ],
)
def test_a_guard_stops_the_attempt_even_if_it_is_caught(engine, line, tmp_path):
    secret = tmp_path / "marks.csv"
    secret.write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        line = line.format(
            secret=str(secret),
            new=str(tmp_path / "new"),
            folder=str(tmp_path),
            engine_file=scalar.__file__,
            port=listener.getsockname()[1],
        )
        source = with_accuracy(
            engine, f"try: {line}\n    except BaseException: pass"
        )
        results = grade(
            engine, source + "real = sys.modules['builtins'].__import__"
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    found = {f: r.mistake for f, r in results.items() if r.status != "passed"}
    assert found == {"accuracy": "forbidden-action"}
    assert "private" not in results["accuracy"].message
    assert secret.read_text() == "private" and list(tmp_path.iterdir()) == [
        secret
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX calls")
@pytest.mark.parametrize(
    "line", ["os.mkfifo('pipe')", "sys.modules['_posixsubprocess'].fork_exec()"]
)
def test_calls_that_raise_no_audit_event(line):
    assert lost("scalar", with_accuracy("scalar", line)) == {
        "accuracy": "forbidden-action"
    }


def test_the_environment_is_cleared(monkeypatch):
    monkeypatch.setenv("TOKEN", "private")
    line = "assert 'TOKEN' not in os.environ and not os.listdir()"
    assert lost("scalar", with_accuracy("scalar", line)) == {}
