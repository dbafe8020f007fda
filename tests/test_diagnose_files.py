"""forwardprop diagnose: a program's own modules and data, and the command."""

import json
import socket
import textwrap
from pathlib import Path

import numpy as np
import pytest
from diagnosing import COST, SMALL, Diagnosed, changed, program
from downloads import saved

from forwardprop import ROOT
from forwardprop.diagnose.command import diagnose
from forwardprop.diagnose.project import collect


def test_a_module_may_import_a_name_from_its_package():
    Path("net").mkdir()
    Path("net/__init__.py").write_text("RATE = 0.1")
    code = changed(SMALL, "0.1 * g", "RATE * g")
    Path("net/training.py").write_text(f"from . import RATE\n{code}")
    found = Diagnosed("import net.training")
    assert found.verdict == "right"
    assert not any(entry["remarks"] for entry in found.entries.values())


def test_a_package_may_import_its_own_modules():
    Path("net").mkdir()
    Path("net/__init__.py").write_text("from . import rates")
    Path("net/rates.py").write_text("RATE = 0.1")
    found = Diagnosed("import net\nprint(net.rates.RATE)\n1 / 0")
    assert found.lines == [3]  # so the import did not stop it


def test_a_network_in_a_module_that_is_not_found():
    found = Diagnosed("from nets import Net\nNet(2, 3).train()")
    assert found.verdict == "not-run" and "the module nets" in found.text


def test_a_message_calls_a_helper_by_its_files_name():
    Path("tools.py").write_text("def slope(a): return 1 - a**2")
    found = Diagnosed("import tools\ntools.slop(1)")
    assert "module 'tools.py' has no attribute 'slop'" in found.text


@pytest.mark.parametrize("folder", ["/kaggle/input/", "C:\\Users\\me\\"])
def test_a_file_from_another_machine_is_read_beside_the_program(folder):
    line = f"np.loadtxt({folder + 'rows.txt'!r})"
    code = changed(SMALL, "np.random.randn(12, 3)", line)
    assert Diagnosed(code).verdict == "not-run"
    np.savetxt("rows.txt", np.random.default_rng(0).normal(size=(12, 3)))
    found = Diagnosed(code)
    assert found.verdict == "right" and "rows.txt beside" in found.text


@pytest.mark.parametrize("bar", ["trange(9999)", "tqdm(range(9999), 'steps')"])
def test_a_progress_bar_has_its_methods(bar):
    loop = f"from tqdm import tqdm, trange\nbar = {bar}\nfor _ in bar:"
    edit = "for _ in range(60000):", f"{loop}\n    bar.set_description('on')"
    assert Diagnosed(changed(program("flat.py"), *edit)).verdict == "right"


def test_a_module_in_a_folder_with_no_init_file():
    Path("parts").mkdir()
    Path("parts/curves.py").write_text("def slope(a): return 1 - a**2")
    code = changed(SMALL, "* slope(a)", "* curves.slope(a)")
    assert Diagnosed(f"from parts import curves\n{code}").verdict == "right"


def test_a_long_table_is_read_whole_if_its_start_leaves_no_training():
    np.savetxt("long.csv", np.random.default_rng(0).normal(size=(30_000, 3)))
    reads = "X = np.loadtxt('long.csv')[2000:2012]"
    code = changed(SMALL, "X = np.random.randn(12, 3)", reads)
    code = changed(code, "range(500)", "range(len(X))")
    code += "forward(np.ones((2, 3)))"
    found = Diagnosed(changed(code, "1 - a**2", "1 - a"))
    assert found.verdict == "wrong"


def test_a_notebook_with_a_helper_in_a_sibling_folder(run):
    Path("tools").mkdir(), Path("work").mkdir()
    helper, _, rest = program("flat.py").partition("inputs =")
    Path("tools/curves.py").write_text(helper)
    rest = changed("inputs =" + rest, " * g_slope(middle)", "")
    cells = ["%matplotlib inline\nfrom curves import *", rest]
    book = [{"cell_type": "code", "source": cell} for cell in cells]
    Path("work/a.ipynb").write_text(json.dumps({"cells": book}))
    result = run("diagnose", "work", "--json")
    (entry,) = [e for e in result.json["functions"] if e["findings"]]
    assert (result.status, result.json["verdict"]) == (1, "wrong")
    assert entry["findings"] == [
        {
            "step": "hidden-error",
            "layer": 2,
            "line": 10,
            "lines": [10, 12],
            "mistake": "derivative-missing",
            "cell": 2,
        }
    ]


def test_a_program_reads_its_data_and_does_no_harm(run, tmp_path):
    pytest.importorskip("pandas")
    Path("keep.txt").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        code = changed(
            program("softmax.py"),
            'np.loadtxt("points.csv", delimiter=",", skiprows=1)',
            'pd.read_csv("points.csv"); table.plot(); table = np.array(table)',
            "import numpy as np",
            "import numpy as np, pandas as pd, os, urllib.request  # 神经网络",
        )
        code += f"""input("Press Enter")
np.savetxt("new.txt", X)
open("keep.txt", "w").write("lost")
os.remove("keep.txt")
urllib.request.urlopen("http://127.0.0.1:{port}/submit")
"""
        Path("own.py").write_bytes(f"# coding: gbk\n{code}".encode("gbk"))
        result = run("diagnose", "own.py")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert result.status == 0 and "4-6-3 network" in result.text
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["keep.txt", "own.py", "points.csv"]
    assert Path("keep.txt").read_text() == "mine"


def test_a_network_that_nothing_calls_gets_the_lines_to_add(run):
    code = program("one_at_a_time.py").partition("if __name__")[0]
    Path("own.py").write_text(code)
    result = run("diagnose", "own.py", "--json")
    assert (result.status, result.json["verdict"]) == (2, "not-run")
    assert "net = Net(sizes=...)" in result.json["notes"][0]
    assert "net.learn(batch=..., rate=...)" in result.json["notes"][0]


@pytest.mark.parametrize(
    "name, words",
    [
        ("none.py", "none.py"),
        ("a.m", "is not Python"),
        ("a.py", "No network was found"),
        ("empty", "no .py file"),
    ],
)
def test_bad_input_gets_a_plain_message(run, name, words):
    Path("empty").mkdir()
    Path("a.m").write_text("1;"), Path("a.py").write_text("print(1)")
    result = run("diagnose", name)
    assert result.status == 2 and words in result.text


def test_the_page_shows_real_output(run):
    code = changed(program("softmax.py"), " * (Z1 > 0)", "")
    Path("digits.py").write_text(code)
    page = (ROOT / "docs" / "diagnose.md").read_text("utf-8")
    shown = page.split("$ forwardprop diagnose digits.py\n")[1].split("```")[0]
    assert run("diagnose", "digits.py").out == shown


def test_a_library_is_found_after_the_kits_folder_has_changed(run):
    """Python then lists that folder again, which the guard must allow."""
    stale = "import sys\nfor f in sys.path_importer_cache.values():"
    stale += "\n    if hasattr(f, '_path_mtime'): f._path_mtime = -1\n"
    Path("own.py").write_text(f"{stale}import h5py\n{SMALL}")
    assert "needs the file" not in run("diagnose", "own.py").text


def test_a_module_of_ones_own_may_be_loaded_again(run):
    Path("net.py").write_text("def go():\n" + textwrap.indent(SMALL, "    "))
    code = "import importlib, net\nnet.go = 0\nimportlib.reload(net).go()"
    Path("own.py").write_text(code)
    result = run("diagnose", "own.py")
    assert result.status == 0 and "import" not in result.text


def test_an_import_may_start_at_the_top_of_the_project(run):
    folder = Path("top", "course", "week3")
    folder.mkdir(parents=True)
    (folder / "net.py").write_text(SMALL)
    (folder / "own.py").write_text("import course.week3.net")
    assert run("diagnose", folder / "own.py").status == 0


@pytest.mark.parametrize("file", ["forwardprop.py", "src/nn/__init__.py"])
def test_a_programs_own_module_is_found_first(run, file):
    module = file.removesuffix(".py").split("/")[:2][-1]
    saved(f"mine/{file}", SMALL)
    saved("mine/own.py", f"import sys\nsys.path += ['src']\nimport {module}")
    saved("another/nn.py", "1 / 0")
    for path in "mine", "mine/own.py":
        assert run("diagnose", path).status == 0


def test_a_copy_of_the_kit_nearby_is_not_run(run):
    saved("kit/forwardprop/__init__.py", "1 / 0")
    own = saved("mine/own.py", f"import forwardprop\n{SMALL}")
    assert run("diagnose", own).status == 0


def test_a_folder_is_searched_first_only_if_a_path_names_it(run):
    saved("top/common/tools.py", SMALL)
    saved("top/week3/old/tools.py", "1 / 0")
    code = "import sys\nsys.path += ['../common']\nimport tools  # an old one"
    assert run("diagnose", saved("top/week3/own.py", code)).status == 0


def test_an_import_may_have_a_space_after_its_dot(run):
    saved("mine/net/__init__.py", "from . layers import forward")
    saved("mine/net/layers.py", SMALL)
    assert run("diagnose", saved("mine/own.py", "import net")).status == 0


def test_an_activation_alone_is_not_offered_as_a_network_to_call():
    Path("own.py").write_text(COST[: COST.index("def ones")])
    (note,) = diagnose(collect(Path("own.py")))["notes"]
    assert note.startswith("No network was found")
