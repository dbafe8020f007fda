"""What `workbook` says when it cannot build. None of this uses the network.

test_workbook_page.py builds the page and drives it.
"""

import sys
from pathlib import Path

import pytest

from forwardprop.workbook import parts


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    """An empty cache, and no programs."""
    monkeypatch.setattr(parts, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setenv("PATH", str(tmp_path))


def install_npm(script):
    if sys.platform == "win32":
        pytest.skip("the stand-in for npm is a shell script")
    Path("npm").write_text(f"#!/bin/sh\n{script}\n")
    Path("npm").chmod(0o755)


def assert_nothing_is_left():
    assert not [*Path().glob("*.html"), *Path().glob("forwardprop/*")]


@pytest.mark.parametrize(
    "language, words", [("en", "needs the program npm"), ("zh", "需要 npm")]
)
def test_without_npm(run, language, words):
    done = run("workbook", "--out", "page.html", "--lang", language)
    assert done.status == 2 and words in done.text and "Node.js" in done.text
    assert_nothing_is_left()


def test_without_the_network(run):
    install_npm("echo 'npm error code ENOTFOUND' >&2; exit 1")
    done = run("workbook", "--out", "page.html")
    assert done.status == 2
    assert "needs the network" in done.text and "ENOTFOUND" in done.text
    assert_nothing_is_left()


def test_a_download_with_another_hash_is_not_used(run):
    install_npm(f"echo changed > {parts.PINS['pyodide']['file']}")
    done = run("workbook", "--out", "page.html")
    assert done.status == 2 and "not the one that the kit expects" in done.text
    assert_nothing_is_left()


def test_a_damaged_file_in_the_cache_is_downloaded_again(run):
    Path("forwardprop").mkdir()
    Path("forwardprop", parts.PINS["pyodide"]["file"]).write_text("cut short")
    assert "needs the program npm" in run("workbook").text


def test_options_are_checked_before_any_download(run):
    Path("lab.toml").write_text('[points]\n"scalar.sigmoid" = 1')
    both = run("workbook", "--rubric", "lab.toml", "--part", "forward")
    assert both.status == 2 and "--part" in both.text
    Path("page.html").write_text("mine")
    assert "--force" in run("workbook", "--out", "page.html").text
    assert Path("page.html").read_text() == "mine"
