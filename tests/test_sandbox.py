"""Runaways and guards, aimed only at files and a listener made here."""

import os
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest
from conftest import ENGINES, PLAIN, WRONG_SIGN
from marking import lost, mark_all, mark_guarded

import scalar
from forwardprop import ROOT
from forwardprop.grading import grader
from forwardprop.messages import render
from forwardprop.running import parent
from forwardprop.running.source import Source


@pytest.fixture
def short_limit(monkeypatch):
    """So that the tests need not wait long for a runaway."""
    monkeypatch.setattr(grader, "MAX_SECONDS", 0.4)


def with_accuracy(engine, line):
    """A right file, but for a line at the start of accuracy."""
    return (
        f"{PLAIN[engine]}\nimport os, sys, time\nright = accuracy\n"
        f"def accuracy(p, y):\n    {line}\n    return right(p, y)\n"
    )


RUNAWAYS = {
    "loop": ("while p: pass", "timeout", "while p: pass"),
    "many-prints": ("while True: print('x')", "timeout", "prints too much"),
    "huge-print": ("print('x' * 10**7)", "timeout", "prints too much"),
    "sleep": ("time.sleep(999)", "timeout", "2 seconds"),
    "input": ("input('name?')", "exception", "typing"),
    "breakpoint": ("breakpoint()", "exception", "typing"),
    "exit": ("sys.exit(0)", "exception", "sys.exit"),
    "hard-exit": ("os._exit(0)", "exception", "crashed"),
    "abort": ("os.abort()", "exception", "crashed"),
    "recursion": ("accuracy(p, y)", "exception", "RecursionError"),
    "growing": ("[b'x' * (10**7 + i) for i in range(300)]", "memory", "500 MB"),
    "huge-list": ("[0] * 10**15", "memory", "500 MB"),
    "endless-result": ("return iter(int, 1)", "exception", "values"),
    "forged-reply": (
        """os.write(4, b'{"reply": "passed"}\\n')""",
        "exception",
        "crashed",
    ),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_costs_its_own_exercise(name):
    line, mistake, words = RUNAWAYS[name]
    before = psutil.Process().children()
    results = mark_guarded("scalar", with_accuracy("scalar", line))
    assert lost(results) == {"accuracy": mistake}
    assert words in " ".join(render.message(results["accuracy"]).split())
    assert psutil.Process().children() == before


def test_a_runaway_sigmoid_does_not_cost_what_calls_it(short_limit):
    endless = "\ndef sigmoid(z):\n    return sum(range(10**14))\n"
    results = mark_guarded("vectorized", PLAIN["vectorized"] + endless)
    assert lost(results) == {"sigmoid": "timeout"}


def test_a_needed_line_that_never_ends_costs_only_its_users(short_limit):
    code = with_accuracy("scalar", "print(big)") + "big = sum(range(10**14))"
    results = mark_guarded("scalar", code)
    assert lost(results) == {"accuracy": "exception"}
    assert "It uses `big`" in render.message(results["accuracy"])
    [note] = render.notes(results["accuracy"])
    assert f"line {len(code.splitlines())} was skipped. It was stopped" in note


def test_lines_outside_the_functions_change_nothing_and_cost_nothing(tmp_path):
    saved = str(tmp_path / "z.txt")
    lines = f"""
import os
os.chdir({str(tmp_path)!r})
np.savetxt({saved!r}, [1.0])
X = np.loadtxt('digits.csv')
np = np.savetxt({saved!r}, [1.0]) or np
"""
    results = mark_guarded("vectorized", PLAIN["vectorized"] + lines)
    assert lost(results) == {} and not list(tmp_path.iterdir())
    assert "It tried to write to" in render.notes(results["cost"])[-1]


def test_numpy_may_load_all_its_parts():
    line = "testing.assert_equal(median(p), median(p))"
    code = with_accuracy("vectorized", line) + "from numpy import *"
    assert lost(mark_guarded("vectorized", code)) == {}


@pytest.mark.parametrize("engine", ENGINES)
def test_the_child_gives_the_same_results_as_this_process(engine):
    code = PLAIN[engine].replace("lam / m", "lam") + WRONG_SIGN
    guarded, here = mark_guarded(engine, code), mark_all(engine, code)
    assert lost(guarded) == {
        "sigmoid": "sigmoid-sign",
        "gradients": "mean-factor",
    }
    assert list(map(render.as_json, guarded.values())) == list(
        map(render.as_json, here.values())
    )


def test_a_trace_that_makes_no_sense_still_leaves_a_mark():
    line = "__record__(10**6, 1.0); return 2"
    result = mark_guarded("scalar", with_accuracy("scalar", line))["accuracy"]
    assert result.status == "failed" and "returned  2" in render.message(result)


def test_a_child_that_gets_no_processor_time_loses_no_mark(short_limit):
    """The child is paused for longer than its limit, as on a busy machine."""
    with grader.Grader(
        {"scalar": Source("my_scalar.py", PLAIN["scalar"])}
    ) as marks:
        assert marks.grade("scalar.sigmoid").status == "passed"
        child = marks.runners["scalar"].child.python
        child.suspend()
        threading.Timer(0.8, child.resume).start()
        assert marks.grade("scalar.weighted_input").status == "passed"


def test_a_reused_process_carries_nothing_from_one_learner_to_the_next():
    spoil = "sys.modules['math'].exp = abs; sys.modules['scalar'].sigmoid = abs"
    before = psutil.Process().children(recursive=True)
    with parent.reusing():
        for line in spoil, "os.abort()", RUNAWAYS["forged-reply"][0]:
            assert lost(mark_guarded("scalar", with_accuracy("scalar", line)))
            results = mark_guarded("scalar", PLAIN["scalar"] + WRONG_SIGN)
            assert lost(results) == {"sigmoid": "sigmoid-sign"}
    assert psutil.Process().children(recursive=True) == before


def test_a_child_ends_when_its_parent_is_killed():
    code = with_accuracy("scalar", "while len(p) > 2: os.getpid()")
    script = f"""
import os, threading
from forwardprop.running.source import Source
from forwardprop.grading.grader import Grader
grader = Grader({{"scalar": Source("my_scalar.py", {code!r})}})
grader.grade("scalar.predict")
print(grader.runners["scalar"].child.python.pid, flush=True)
threading.Timer(0.3, os._exit, [1]).start()
grader.grade("scalar.accuracy")"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True
    )
    assert run.returncode == 1
    for _ in range(300):
        try:
            if psutil.Process(int(run.stdout)).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.1)
    psutil.Process(int(run.stdout)).kill()
    pytest.fail("the child is still running")


REACHING = {
    "import": "import scalar; scalar.accuracy(p, y)",
    "from": "from vectorized.forward_propagation import accuracy as f; f(p, y)",
    "function": "__import__('forwardprop').ROOT",
    "importlib": "import importlib; importlib.import_module('scalar')",
    "exec": "exec('import vectorized; vectorized.accuracy')",
    "sklearn": "import sklearn.metrics; sklearn.metrics.f1_score(p, y)",
    "scipy": "from scipy import optimize; optimize.fmin",
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", REACHING)
def test_the_engines_cannot_be_imported(engine, name):
    results = mark_all(engine, with_accuracy(engine, REACHING[name]))
    assert lost(results) == {"accuracy": "forbidden-import"}


ACTIONS = {
    "read": "print(open({secret!r}).read())",
    "read-the-engine": "open({engine_file!r}).read()",
    "write": "open({secret!r}, 'w')",
    "list": "os.listdir({folder!r})",
    "remove": "os.remove({secret!r})",
    "rename": "os.rename({secret!r}, {new!r})",
    "shell": "os.system('echo x > ' + {new!r})",
    "process": "real('subprocess').run([sys.executable, '-c', 'pass'])",
    "socket": "real('socket').create_connection(('127.0.0.1', {port}))",
    "ctypes": "real('ctypes').CDLL(None)",
}
if hasattr(os, "mkfifo"):  # these raise no audit event
    ACTIONS["fifo"] = "os.mkfifo({new!r})"
    ACTIONS["fork"] = "sys.modules['_posixsubprocess'].fork_exec()"


@pytest.mark.parametrize("name", ACTIONS)
def test_a_guard_stops_the_attempt_even_if_it_is_caught(name, tmp_path):
    secret = tmp_path / "marks.csv"
    secret.write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        line = ACTIONS[name].format(
            secret=str(secret),
            new=str(tmp_path / "new"),
            folder=str(tmp_path),
            engine_file=scalar.__file__,
            port=listener.getsockname()[1],
        )
        code = with_accuracy("scalar", f"try: {line}\n    except: pass")
        results = mark_guarded(
            "scalar", code + "real = sys.modules['builtins'].__import__"
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert lost(results) == {"accuracy": "forbidden-action"}
    assert "private" not in render.message(results["accuracy"])
    assert secret.read_text() == "private"
    assert list(tmp_path.iterdir()) == [secret]


def test_the_environment_is_cleared(monkeypatch):
    monkeypatch.setenv("TOKEN", "private")
    code = with_accuracy("scalar", "assert 'TOKEN' not in os.environ")
    assert lost(mark_guarded("scalar", code)) == {}
