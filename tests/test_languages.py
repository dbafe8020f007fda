"""Every language says everything, and Chinese text is laid out by its width."""

import ast
import os
import re
import subprocess
import sys
from string import Formatter

import pytest

from forwardprop import ROOT, cli, console, messages

TOPICS = sorted({file.stem for file in messages.HERE.glob("*/*.toml")})
OTHERS = [name for name in messages.languages() if name != "en"]


def placeholders(sentence):
    braces = {name for _, name, _, _ in Formatter().parse(sentence)} - {None}
    return braces | set(re.findall(r"%(?:\(\w+\))?[sr]\b", sentence))


@pytest.mark.parametrize("language", OTHERS)
@pytest.mark.parametrize("topic", TOPICS)
def test_no_sentence_or_placeholder_is_missing(topic, language):
    english, other = (
        {
            name: placeholders(sentence)
            for name, sentence in messages.sentences(topic, each).items()
        }
        for each in ("en", language)
    )
    assert other == english


@pytest.mark.parametrize("topic", TOPICS)
def test_the_chinese_is_translated(topic):
    for name, sentence in messages.sentences(topic, "zh").items():
        is_chinese = re.search("[\u4e00-\u9fff]", sentence)
        assert is_chinese or not re.search("([a-z]+ ){5}", sentence), name


def test_every_key_in_the_code_is_in_the_catalogue():
    keys = [
        node.args[0].value
        for file in (ROOT / "forwardprop").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "say"
        and isinstance(node.args[0], ast.Constant)
    ]
    missing = [
        key
        for key in keys
        if key.split(".", 1)[1]
        not in messages.sentences(key.split(".")[0], "en")
    ]
    assert len(keys) > 100 and missing == []


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_help_is_in_chinese(run, command):
    result = run(command, "--help", "--lang", "zh")
    assert result.status == 0 and result.out.startswith("用法：forwardprop ")
    assert not re.search(r"\b(the|of|to|is)\s", result.out)
    for option in re.split(r"\n  (?=-)", result.out)[1:]:
        assert re.search("[\u4e00-\u9fff]", option), "it has no help"


def test_the_option_wins_over_the_setting(run, monkeypatch):
    monkeypatch.setenv("FORWARDPROP_LANG", "zh_CN.UTF-8")
    assert "不是 1 到" in run("compare", "--limit", "x").err
    assert "whole number" in run("--lang=EN", "compare", "--limit", "x").err
    assert run("compare", "--lang", "fr").status == 2


def test_chinese_lines_are_broken_and_no_mark_starts_one():
    text = "前向传播（forward propagation）很简单，" * 12
    for columns in range(30, 40):
        lines = console.wrap(text, columns=columns).splitlines()
        assert all(len(line.encode("gbk")) <= columns for line in lines)
        assert not any(line[0] in "，）" or line[-1] == "（" for line in lines)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_chinese_punctuation_is_kept_as_it_is_written():
    assert console.wrap("不对。 请检查。") == "不对。请检查。"
    assert console.ascii_formula("tⱼ = 1（j = y），") == "t_j = 1（j = y），"


def test_a_table_lines_up_on_a_gbk_console_in_a_chinese_folder(tmp_path):
    (tmp_path / "练习").mkdir()
    out = subprocess.check_output(
        [sys.executable, ROOT / "compare.py", "--limit", "5", "--lang", "zh"],
        env=os.environ | {"PYTHONIOENCODING": "gbk"},
        cwd=tmp_path / "练习",
    )
    # In GBK, a character takes as many bytes as it takes columns.
    assert len({len(line) for line in out.splitlines()[2:6]}) == 1
    assert "两个引擎一致" in out.decode("gbk")
