"""Faulty engines must be caught, and right ones must not be, at any depth."""

import sys
from contextlib import contextmanager

import numpy as np
import pytest
from conftest import network, save_network

import scalar
import vectorized

both = pytest.mark.parametrize(
    "engine", [scalar, vectorized], ids=["scalar", "vectorized"]
)
DEEP = [3, *[2] * 23, 3]


@pytest.fixture
def compare(run):
    def compare(thetas, X, y, *options):
        path = save_network("given.mat", thetas, X, y)
        return run("compare", "--data", path, *options)

    return compare


@contextmanager
def planted(engine, name, fault):
    """Replace a function everywhere in its engine by fault(right, *args)."""
    right = getattr(engine, name)
    with pytest.MonkeyPatch.context() as patch:
        for part in (
            "",
            ".forward_propagation",
            ".cost_function",
            ".backpropagation",
        ):
            module = sys.modules[engine.__name__ + part]
            if hasattr(module, name):
                patch.setattr(module, name, lambda *args: fault(right, *args))
        yield


def each_number(change):
    def changed(value):
        if isinstance(value, dict):
            return {key: changed(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [changed(item) for item in value]
        return change(value)

    return lambda right, *args: changed(right(*args))


def one_layer_early(right, thetas, *rest):
    """This is right for the last layer alone, so only a whole run shows it."""
    return right(thetas[:-1] or thetas, *rest)


def first_gradient_zero(right, thetas, X, y, lam):
    """It keeps its penalty, which is far larger than the part that is lost."""
    grads = right(thetas, X, y, lam)
    data = right(thetas, X, y, 0)[0]
    return [np.array(grads[0]) - np.array(data), *grads[1:]]


def smallest_output(_, thetas, X):
    thetas = [np.array(theta) for theta in thetas]
    z, a = vectorized.forward(thetas, np.array(X).T)
    return z[len(thetas) + 1].argmin(axis=0) + 1


def biases_penalised(right, thetas, X, y, lam):
    grads = [np.array(grad) for grad in right(thetas, X, y, lam)]
    for grad, theta in zip(grads, thetas):
        grad[:, 0] += lam / len(X) * np.array(theta)[:, 0]
    return grads


ANYWHERE = {
    "slightly large": each_number(lambda v: v * (1 + 1e-8)),
    "zero": each_number(lambda v: v * 0),
    "NaN": each_number(lambda v: v * np.nan),
    "None": lambda right, *args: None,
    "raises": lambda right, *args: 1 / 0,
}
PARTICULAR = {
    "forward": {"early": one_layer_early},
    "hypothesis": {"early": one_layer_early},
    "predict": {"early": one_layer_early, "argmin": smallest_output},
    "penalty": {"early": one_layer_early},
    "cost": {"no penalty": lambda right, *args: right(*args[:-1], 0)},
    "gradients": {"first": first_gradient_zero, "bias": biases_penalised},
}


def found_in(compare, engine, name, faults, given, lam=1):
    """For each fault, the network that showed it, if one did."""
    places = {}
    for kind, fault in faults.items():
        with planted(engine, name, fault):
            result = compare(*given, "--lambda", lam, "--json")
        if result.status == 1 and result.json["agree"] is False:
            built_in = "built-in" in result.json["disagreement"]
            places[kind] = "built-in" if built_in else "given"
    return places


@both
@pytest.mark.parametrize("name", scalar.__all__)
def test_a_fault_in_any_function(compare, engine, name):
    given = network([3, 4], 5, scale=10)
    places = found_in(compare, engine, name, ANYWHERE, given)
    assert places.keys() == ANYWHERE.keys()
    # A network of two layers has no hidden errors.
    assert name == "hidden_errors" or set(places.values()) == {"given"}


@both
@pytest.mark.parametrize("name", scalar.__all__)
def test_a_small_fault_at_25_layers(compare, engine, name):
    faults = {"large": ANYWHERE["slightly large"]} | PARTICULAR.get(name, {})
    given = network(DEEP, 2, seed=1, scale=0.05)
    places = found_in(compare, engine, name, faults, given)
    assert places == dict.fromkeys(faults, "given")


@both
@pytest.mark.parametrize("name", ["predict", "cost", "gradients"])
def test_weights_of_zero_hide_no_fault(compare, engine, name):
    given = network([3, 3, 3], 5, scale=0)
    places = found_in(compare, engine, name, PARTICULAR[name], given, lam=0)
    assert places.keys() == PARTICULAR[name].keys()


@both
def test_faults_that_only_other_networks_show(compare, engine):
    def always_one(right, thetas, X):
        return np.maximum(right(thetas, X), 1)

    def from_h(right, thetas, X):
        """It goes wrong only when two outputs both round to 1, or to 0."""
        H = np.array(engine.hypothesis(thetas, X))
        return H.argmax(axis=1) + 1 if H.shape[1] > 1 else right(thetas, X)

    faults = {"one": always_one, "from h": from_h}
    places = found_in(compare, engine, "predict", faults, network([3, 4], 5))
    assert places == dict.fromkeys(faults, "built-in")


@pytest.mark.parametrize("scale", [0, 1e-200, 1e-6, 1, 30, 700, 1e6, 1e30])
@pytest.mark.parametrize("depth", [2, 25])
def test_right_engines_agree(compare, scale, depth):
    rng = np.random.default_rng([depth, int(min(scale, 999))])
    given = network(rng.integers(1, 13, depth), 4, scale=scale)
    result = compare(*given, "--lambda", 1, "--gradients", "--json")
    assert (result.status, result.json["agree"]) == (0, True)


def test_a_right_function_that_rounds_differently_agrees(run):
    def by_rows(_, thetas, a):
        for theta in thetas:
            a = vectorized.sigmoid(np.insert(a, 0, 1, axis=1) @ theta.T)
        return a

    with planted(vectorized, "hypothesis", by_rows):
        assert run("compare", "--limit", 10, "--json").json["agree"] is True


@both
def test_the_fault_is_located(compare, engine):
    def nudged(right, theta, a):
        z = right(theta, a)
        if len(theta) == 4:
            z[2] += 1e-12
        return z

    with planted(engine, "weighted_input", nudged):
        result = compare(*network([3, 2, 4, 2], 5))
    assert "first in z(3) at layer 3, unit 3, example 1: scalar." in result.text


@both
def test_a_fault_outside_the_sample(compare, engine):
    thetas, X, y = network([300, 200, 2], 20)

    def wrong_for_the_first(right, thetas, x):
        z, a = right(thetas, x)
        z[2][0] += 1e-9 * (x[0] == X[0, 0])
        return z, a

    with planted(engine, "forward", wrong_for_the_first):
        result = compare(thetas, X, y)
    assert "Rows with 8 examples cover a sample" in result.text
    assert "z(2) at layer 2, unit 1, example 1:" in result.text


def test_matrices_that_change_the_weights_are_a_fault(compare):
    def without_biases(right, thetas):
        thetas[0][:, 0] = 0
        return right(thetas)

    with planted(vectorized, "penalty", without_biases):
        result = compare(*network([3, 2], 5))
    assert result.status == 1 and "read-only" in result.text


@both
def test_argmin_is_no_tie_in_a_deep_network(compare, engine):
    with planted(engine, "predict", smallest_output):
        result = compare(*network([30] * 25, 3, scale=3), "--json")
    assert result.status == 1 and result.json["agree"] is False
    assert result.json["ties"] == []
    assert f"{engine.__name__}.predict" in result.json["disagreement"]


def test_an_engine_that_raises_is_named(compare, monkeypatch):
    monkeypatch.setattr(scalar.cost_function, "log1p", lambda x: x / 0)
    result = compare(*network([2, 2], 3), "--ladder")
    assert result.status == 1 and "Method" not in result.out
    assert "scalar.log_sigmoid, which failed with ZeroDivision" in result.text


def test_a_tie_is_reported_and_is_no_fault(compare):
    # In float64, 0.1 + 0.2 is slightly more than 0.3.
    given = [np.array([[0.1, 0.2], [0.3, 0.0], [-5, 0]])], [[1.0]], [1]

    def second(right, thetas, X):
        return right(thetas, X) + (len(X) == 1)

    with planted(vectorized, "predict", second):
        result = compare(*given)
    assert result.status == 0
    assert "A tie between outputs changes 1 of the predictions" in result.text


def test_growing_gaps_are_called_neither_a_fault_nor_a_tie(compare):
    # The loops lose the tiny bias, as they add it to 16 first. Each later
    # layer stretches that gap 20 times.
    first = np.array([[-5e-16, 16, -16], [0, 0, 0]])
    stretch = np.array([[-40.0, 80, 0], [-40, 0, 80]])
    result = compare([first, *[stretch] * 23], [[1.0, 1.0]], [1])
    assert result.status == 0 and "changes 1 of the predictions" in result.text
    assert "makes small gaps grow" in result.text and "tie" not in result.text


def test_a_bound_too_wide_to_tell_is_not_agreement(compare):
    # The loops add the bias to 1e20 and lose it. The matrices add it last.
    given = [np.array([[5, 1e20, -1e20], [1, 0, 0]])], [[1.0, 1.0]], [1]
    result = compare(*given, "--json")
    assert result.status == 0
    assert (result.json["agree"], result.json["ties"]) == (None, [])
    assert "cannot show that the engines agree" in compare(*given).text
    with planted(scalar, "predict", lambda *_: [1]):
        assert compare(*given).status == 1


@pytest.mark.parametrize("weight, status", [(-0.3, 0), (-0.3 + 1e-12, 1)])
def test_a_single_output_ties_only_at_zero(compare, weight, status):
    def zero(right, thetas, X):
        return right(thetas, X) * (len(X) > 1)

    with planted(vectorized, "predict", zero):
        result = compare([np.array([[0.1, 0.2, weight]])], [[1.0, 1.0]], [1])
    assert result.status == status
