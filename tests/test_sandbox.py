"""Runaways and guards, aimed only at files and a listener made here."""

import os
import pickle
import shutil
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
from forwardprop import ROOT, InputError
from forwardprop.grading import explaining, grader
from forwardprop.grading.exercises import FUNCTIONS
from forwardprop.messages import render
from forwardprop.running.parent import Sandbox, reusing
from forwardprop.running.runner import Request
from forwardprop.running.source import Source


@pytest.fixture(autouse=True, scope="module")
def as_in_a_class():
    with reusing():
        yield


@pytest.fixture
def short_limit(monkeypatch):
    """So that the tests need not wait long for compiled code."""
    monkeypatch.setattr(grader, "MAX_SECONDS", 0.3)


def starting_with(line, function="accuracy", engine="scalar"):
    """A right file, but for a line at the start of one function."""
    return (
        f"{PLAIN[engine]}\nimport os, sys, time\nright = {function}\n"
        f"def {function}(*args):\n    {line}\n    return right(*args)\n"
    )


def words(result):
    return " ".join(render.message(result).split())


def descendants():
    return set(psutil.Process().children(recursive=True))


RUNAWAYS = {
    "loop": ("while args: pass", "timeout", "while args: pass"),
    "caught": (
        "while True:\n        try: right(*args)\n        except: pass",
        "timeout",
        "never ends",
    ),
    "many-prints": ("while True: print('x')", "timeout", "never ends"),
    "huge-print": ("print('x' * 10**7)", "timeout", "prints too much"),
    "sleep": ("time.sleep(999)", "timeout", "2 seconds"),
    "input": ("input('name?')", "exception", "typing"),
    "breakpoint": ("breakpoint()", "exception", "typing"),
    "exit": ("sys.exit(0)", "exception", "sys.exit"),
    "hard-exit": ("os._exit(0)", "exception", "crashed"),
    "exit-as-if-finished": ("os._exit(7)", "exception", "crashed"),
    "abort": ("os.abort()", "exception", "crashed"),
    "recursion": ("accuracy(*args)", "exception", "RecursionError"),
    "tiny-recursion-limit": (
        "sys.setrecursionlimit(25); accuracy(*args)",
        "exception",
        "RecursionError",
    ),
    "growing": ("[b'x' * (10**7 + i) for i in range(300)]", "memory", "500 MB"),
    "huge-list": ("[0] * 10**15", "memory", "500 MB"),
    "endless-result": ("return iter(int, 1)", "exception", "values"),
    "stray-output": ("os.write(4, b'passed')", "exception", "crashed"),
}


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_costs_its_own_exercise(name):
    line, mistake, said = RUNAWAYS[name]
    results = mark_guarded("scalar", starting_with(line))
    assert lost(results) == {"accuracy": mistake}
    assert said in words(results["accuracy"])


def test_a_runaway_sigmoid_does_not_cost_what_calls_it(short_limit):
    code = starting_with("sum(range(10**14))", "sigmoid") + "sigmoid(0.0)"
    assert lost(mark_guarded("scalar", code)) == {"sigmoid": "timeout"}


def test_lines_that_end_the_child_cost_only_their_users(short_limit):
    code = starting_with("print(big)") + "os._exit(7)\nbig = sum(range(10**14))"
    results = mark_guarded("scalar", code)
    assert lost(results) == {"accuracy": "exception"}
    assert "`big`" in words(results["accuracy"])
    crash, runaway = render.notes(results["accuracy"])
    assert "crashed" in crash
    assert f"line {len(code.splitlines())} was skipped. It was stop" in runaway


def test_lines_outside_the_functions_change_nothing_and_cost_nothing(tmp_path):
    saved = str(tmp_path / "z.txt")
    lines = f"""
import os, sys, io
sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')
np.savetxt({saved!r}, [1.0])
np = np.savetxt({saved!r}, [1.0]) or np
"""
    results = mark_guarded("vectorized", PLAIN["vectorized"] + lines)
    assert lost(results) == {} and not list(tmp_path.iterdir())
    assert [skip.stop for skip in results["cost"].skipped] == ["write"] * 2


def test_numpy_may_load_all_its_parts():
    code = starting_with("testing.assert_equal(1, 1)", engine="vectorized")
    assert lost(mark_guarded("vectorized", code + "from numpy import *")) == {}


@pytest.mark.parametrize("engine", ENGINES)
def test_the_child_gives_the_same_results_as_this_process(engine):
    code = PLAIN[engine].replace("lam / m", "lam") + WRONG_SIGN
    guarded, here = mark_guarded(engine, code), mark_all(engine, code)
    assert list(lost(guarded)) == ["sigmoid", "gradients"]
    assert list(map(render.as_json, guarded.values())) == list(
        map(render.as_json, here.values())
    )


def test_a_fault_of_ours_stops_no_mark_but_tests_see_it(monkeypatch):
    monkeypatch.setattr(explaining.Explainer, "findings", lambda _: {}["ours"])
    code = starting_with("return 2")
    with pytest.raises(KeyError):
        mark_all("scalar", code)
    monkeypatch.delenv("FORWARDPROP_STRICT")
    results = mark_all("scalar", code)
    assert list(lost(results)) == ["accuracy"]
    assert "returned 2" in words(results["accuracy"])


def test_a_child_that_is_paused_past_its_limit_loses_no_mark(short_limit):
    answers = {"scalar": Source("my_scalar.py", PLAIN["scalar"])}
    with grader.Grader(answers) as marks:
        assert marks.grade("scalar.sigmoid").status == "passed"
        paused = descendants()
        for process in paused:
            process.suspend()
        threading.Timer(0.8, lambda: [p.resume() for p in paused]).start()
        assert marks.grade("scalar.weighted_input").status == "passed"


def test_a_reused_process_carries_nothing_from_one_learner_to_the_next():
    spoil = "sys.modules['math'].exp = abs; sys.modules['scalar'].sigmoid = abs"
    assert lost(mark_guarded("scalar", starting_with(spoil)))
    results = mark_guarded("scalar", PLAIN["scalar"] + WRONG_SIGN)
    assert lost(results) == {"sigmoid": "sigmoid-sign"}


def run_python(script, **options):
    start = (
        "import os, psutil, threading\n"
        "from forwardprop.running.source import Source\n"
        "from forwardprop.grading.grader import Grader\n"
    )
    command = [sys.executable, "-c", start + script]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_printing_a_traceback_costs_no_mark():
    code = (
        PLAIN["scalar"]
        + """
import traceback
right = sigmoid
def sigmoid(z):
    if z == 2:
        traceback.format_stack()
    return right(z)
"""
    )
    assert lost(mark_guarded("scalar", code)) == {}


def test_a_child_ends_when_its_parent_is_killed():
    code = starting_with("while len(args[0]) > 2: sum(range(10**5))")
    run = run_python(f"""
import forwardprop.grading.grader
forwardprop.grading.grader.MAX_SECONDS = 0.7
grader = Grader({{"scalar": Source("my_scalar.py", {code!r})}})
grader.grade("scalar.predict")
print(psutil.Process().children(recursive=True)[-1].pid, flush=True)
threading.Timer(0.3, os._exit, [1]).start()
grader.grade("scalar.accuracy")""")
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


def test_it_works_from_a_chinese_folder_and_leaves_no_process(tmp_path):
    kit = tmp_path / "神经 网络"
    for name in *ENGINES, "forwardprop":
        shutil.copytree(ROOT / name, kit / name)
    code = starting_with("assert os.environ['FORWARDPROP_LANG'] == 'zh'")
    script = f"""
with Grader({{"scalar": Source("my_scalar.py", {code!r})}}) as grader:
    print(grader.grade("scalar.accuracy").status)
print(psutil.Process().children(recursive=True))"""
    more = {"FORWARDPROP_LANG": "zh", "PYTHONPATH": str(kit)}
    run = run_python(script, env=os.environ | more)
    assert run.stdout.split() == ["passed", "[]"], run.stderr


def in_each_function(lines):
    """A file in which each exercise runs one of these lines."""
    bodies = [
        f"def {f}(*a):\n    {line}\n" for f, line in zip(FUNCTIONS, lines)
    ]
    return "import os, sys\n" + "".join(bodies)


REACHING = [
    "import scalar; scalar.accuracy(*a)",
    "from vectorized.forward_propagation import accuracy as f; f(*a)",
    "__import__('forwardprop').ROOT",
    "import importlib; importlib.import_module('scalar')",
    "exec('import vectorized; vectorized.accuracy')",
    "import sklearn.metrics; sklearn.metrics.f1_score(*a)",
    "from scipy import optimize; optimize.fmin",
]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_engines_cannot_be_imported(engine):
    results = mark_all(engine, in_each_function(REACHING))
    assert lost(results) == dict.fromkeys(FUNCTIONS, "forbidden-import")


FILES = [
    "print(open({secret!r}).read())",
    "open({engine_file!r}).read()",
    "open({secret!r}, 'w')",
    "os.listdir({folder!r})",
    "list(os.walk({folder!r}))",
    "os.remove({secret!r})",
    "os.rename({secret!r}, {new!r})",
]
OTHERS = [
    "os.system('echo x > ' + {new!r})",
    "real('subprocess').run([sys.executable, '-c', 'pass'])",
    "real('socket').create_connection(('127.0.0.1', {port}))",
    "real('ctypes').CDLL(None)",
]
if hasattr(os, "mkfifo"):  # these raise no audit event
    OTHERS += ["os.mkfifo({new!r})", "real('_posixsubprocess').fork_exec()"]


@pytest.mark.parametrize("actions", [FILES, OTHERS], ids=["files", "others"])
def test_a_guard_stops_the_attempt_even_if_it_is_caught(actions, tmp_path):
    secret = tmp_path / "marks.csv"
    secret.write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = in_each_function(f"try: {a}\n    except: pass" for a in actions)
        code = code.format(
            secret=str(secret),
            new=str(tmp_path / "new"),
            folder=str(tmp_path),
            engine_file=scalar.__file__,
            port=listener.getsockname()[1],
        )
        code += "real = sys.modules['builtins'].__import__"
        results = list(mark_guarded("scalar", code).values())[: len(actions)]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert {result.mistake for result in results} == {"forbidden-action"}
    assert not any("private" in render.message(result) for result in results)
    assert secret.read_text() == "private"
    assert list(tmp_path.iterdir()) == [secret]


def test_the_environment_is_cleared(monkeypatch):
    monkeypatch.setenv("TOKEN", "private")
    code = starting_with("assert 'TOKEN' not in os.environ")
    answers = {"scalar": Source("my_scalar.py", code)}
    with grader.Grader(answers, timing=True) as marks:  # a new process
        assert marks.grade("scalar.accuracy").status == "passed"


def test_a_child_that_cannot_start_gives_no_mark():
    sandbox = Sandbox("no_such_module:Worker", [])
    with sandbox, pytest.raises(InputError, match="could not start"):
        sandbox.ask("anything")


def test_a_fault_of_ours_in_the_child_is_seen():
    args = "scalar", Source("a.py", "")
    sandbox = Sandbox("forwardprop.running.runner:Runner", args)
    with sandbox, pytest.raises(RuntimeError, match="no_such_method.*child"):
        sandbox.ask("no_such_method")


def test_an_optional_import_may_be_tried_on_every_call():
    code = starting_with("try: import numpy\n    except: pass", "sigmoid")
    assert lost(mark_guarded("scalar", code)) == {}


def test_an_edit_that_breaks_a_rule_or_never_ends_costs_only_itself(tmp_path):
    start = "def sigmoid(z):\n    "
    bodies = [
        f"open({str(tmp_path / 'new')!r}, 'w'); return 1",
        "for v in (row := [z]): row.append(v)",
        "while True:\n        try: z += 1\n        except: pass",
        "return (",
        "return z + 1",
    ]
    edits = [("a.py", start + body) for body in bodies]
    plain = Request("sigmoid", pickle.dumps([2]), turns=1000)
    answers = {"scalar": Source("a.py", start + "return z")}
    with grader.Grader(answers) as marks:
        tried = marks.call("scalar", plain._replace(edits=edits))
        assert tried.value == [None, None, None, None, 3]
        assert marks.call("scalar", plain).value == 2
    assert not list(tmp_path.iterdir())
