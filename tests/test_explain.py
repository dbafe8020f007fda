import math
import re

import pytest
from conftest import XNOR, network, save_network
from scipy.io import savemat


def sums(text):
    """Each printed sum's terms, and its z."""
    for block in text.split("Layer ")[1:]:
        *terms, z, _ = map(float, re.findall(r" = +(-?[\d.]+)$", block, re.M))
        yield terms, z


def test_the_whole_small_network(run):
    found = list(sums(run("explain").out))
    a = [1 / (1 + math.exp(-z)) for z in (1.3, -1.2, 1.35)]
    output = round(-0.5 + 1.2 * a[0] - 0.8 * a[1] + 0.6 * a[2], 6)
    assert [z for _, z in found] == [1.3, -1.2, 1.35, output]
    assert found[0][0] == [0.1, 0.2, 0.6, 0.4]


@pytest.mark.parametrize("layer, unit", [(2, 25), (3, 1)])
def test_a_digits_sum_adds_up(run, digits, layer, unit):
    out = run(
        "explain", "--example", 5000, "--layer", layer, "--unit", unit
    ).out
    [(terms, z)] = sums(out)
    assert len(terms) == 10 and sum(terms) == pytest.approx(z, abs=1e-9)
    assert sorted(terms[1:9], key=abs, reverse=True) == terms[1:9]
    assert "@@" in out and "vectorized" in out and out.isascii()
    assert max(map(len, out.splitlines())) <= 80
    if layer == 2:
        assert z == pytest.approx(
            digits.thetas[0][24] @ [1, *digits.X[-1]], abs=1e-6
        )


def test_a_users_network(run):
    savemat("xnor.mat", XNOR)
    out = run("explain", "--data", "xnor.mat", "--example", 4).out
    assert [z for _, z in sums(out)][:2] == [10, -30] and "predicts 1" in out


@pytest.mark.parametrize(
    "argv, words",
    [
        ("--example 0", "1 to 5000"),
        ("--layer 1", "2 to 3"),
        ("--layer 2 --unit 26", "1 to 25"),
        ("--unit -1", "1 to 10"),
        ("--backward --unit 26", "1 to 25"),
    ],
)
def test_an_index_out_of_range_gets_the_range(run, argv, words):
    result = run("explain", *argv.split())
    assert result.status == 2 and words in result.err


def numbers_after(start, text):
    """The last number on each line that holds `start`."""
    lines = [line for line in text.splitlines() if start in line]
    return [float(line.split()[-1]) for line in lines]


def test_the_small_network_backwards(run):
    out = run("explain", "--backward").out
    a = [1 / (1 + math.exp(-z)) for z in (1.3, -1.2, 1.35)]
    h = 1 / (1 + math.exp(0.5 - 1.2 * a[0] + 0.8 * a[1] - 0.6 * a[2]))
    errors = [v * (1 - v) * w * (h - 1) for v, w in zip(a, (1.2, -0.8, 0.6))]
    found = numbers_after("slope * total", out)
    assert found == pytest.approx(errors, abs=1e-6)
    assert "Theta1[1,3]" in out and "-0.0654853 * 2 = -0.130971" in out
    assert "from 0.391935 to 0.267755" in out  # as in the lesson


@pytest.mark.parametrize(
    "argv",
    ["--example 1234", "--example 1 --unit 25", "--layer 3", "--data deep.mat"],
)
def test_the_gradient_is_what_nudging_gives(run, argv):
    thetas, X, y = network([3, 12, 12, 12, 4], 8)
    thetas[0] /= 1000
    save_network("deep.mat", thetas, X * 1000, y)
    out = run("explain", "--backward", *argv.split()).out
    [line] = re.findall(r"= (\S+) \* (\S+) = (\S+)", out)
    delta, a, gradient = map(float, line)
    [nudged] = numbers_after("the difference", out)
    assert gradient != 0
    assert [delta * a, nudged] == pytest.approx([gradient] * 2, rel=1e-4)
    assert out.isascii() and max(map(len, out.splitlines())) <= 80


def test_backward_needs_a_label(run):
    thetas, X, _ = network([2, 3, 2], 4)
    data = save_network("f.mat", thetas, X, None)
    result = run("explain", "--backward", "--data", data)
    assert result.status == 2 and "--labels" in result.err


@pytest.mark.parametrize(
    "argv", ["", "--backward", "--example 1", "--backward --example 9"]
)
def test_chinese_has_the_same_numbers_in_columns_that_line_up(run, argv):
    english = run("explain", *argv.split()).out
    chinese = run("explain", *argv.split(), "--lang", "zh").out
    numbers = [re.findall(r"-?\d\.\d{6}", out) for out in (english, chinese)]
    assert numbers[0] == numbers[1] and len(numbers[0]) > 20
    results = re.findall(r"^.* = +-?\d+\.\d{6}$", chinese, re.M)
    columns = [line for line in results if line.startswith("   ")]
    assert {len(line.encode("gbk")) for line in columns} == {44}
    assert max(map(len, chinese.encode("gbk").splitlines())) <= 80
    prose = re.sub("forwardprop .*", "", chinese)
    assert not re.search(r"\b[a-z]{2,} [a-z]{2,}\b", prose)
