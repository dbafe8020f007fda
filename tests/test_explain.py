import math
import re

import pytest
from conftest import XNOR
from scipy.io import savemat


def sums(text):
    """Each printed sum's terms, and its z."""
    for block in text.split("Layer ")[1:]:
        *terms, z, _ = map(float, re.findall(r" = +(-?[\d.]+)$", block, re.M))
        yield terms, z


def test_the_whole_tiny_network(run):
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
    ],
)
def test_an_index_out_of_range_gets_the_range(run, argv, words):
    result = run("explain", *argv.split())
    assert result.status == 2 and words in result.err
