"""Each engine against things other than its twin."""

import ast
import inspect
import math
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from conftest import XNOR, network
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neural_network import MLPClassifier

import scalar
import vectorized
from forwardprop import ROOT
from forwardprop.files import load

both = pytest.mark.parametrize(
    "engine", [scalar, vectorized], ids=["scalar", "vectorized"]
)
shapes = st.lists(st.integers(1, 5), min_size=2, max_size=5)


def call(engine, name, *args):
    """Give each engine its own kind of container."""

    def listed(arg):
        if isinstance(arg, list):
            return [listed(item) for item in arg]
        return arg.tolist() if isinstance(arg, np.ndarray) else arg

    args = [listed(arg) for arg in args] if engine is scalar else args
    before = pickle.dumps(args)
    result = getattr(engine, name)(*args)
    assert pickle.dumps(args) == before, "it changed its arguments"
    return result


@both
def test_a_network_worked_by_hand(engine):
    # g(log 3) = 3/4 and g(-log 3) = 1/4, so z = -1 + 4 (3/4) - 8 (1/4) = 0.
    t = math.log(3)
    thetas = [np.array([[-t, t], [t, -t]]), np.array([[-1.0, 4, -8]])]
    X, y = np.array([[2.0]]), np.array([1])
    assert np.allclose(call(engine, "hypothesis", thetas, X), [[0.5]])
    assert call(engine, "cost", thetas, X, y, 2) == pytest.approx(
        math.log(2) + 2 * t * t + 80
    )
    first, second = call(engine, "gradients", thetas, X, y, 0)
    assert np.allclose(second, [[-1 / 2, -3 / 8, -1 / 8]])
    assert np.allclose(first, [[-3 / 8, -3 / 4], [3 / 4, 3 / 2]])


@both
def test_a_single_output_predicts_zero_or_one(engine):
    thetas = [XNOR["Theta1"], XNOR["Theta2"]]
    assert list(call(engine, "predict", thetas, XNOR["X"])) == [1, 0, 0, 1]
    assert (
        list(call(engine, "predict", [np.zeros((1, 3))], XNOR["X"])) == [1] * 4
    )


@pytest.fixture(scope="module")
def course(shared):
    return load(weights=shared / "course" / "ex3weights.mat")


@both
def test_the_courses_outputs_for_the_first_digit(engine, course):
    [h] = np.array(call(engine, "hypothesis", course.thetas, course.X[:1]))
    assert h[[0, 1, 2, 9]] == pytest.approx(
        [1.126615302e-4, 1.741278557e-3, 2.52696959e-3, 0.995734012]
    )


def test_the_published_figures(course):
    thetas, X, y = course.thetas, course.X, course.y
    assert vectorized.accuracy(vectorized.predict(thetas, X), y) == 0.9752
    for lam, J in (0, 0.2876291651613189), (1, 0.38376985909092365):
        assert vectorized.cost(thetas, X, y, lam) == pytest.approx(J, 1e-12)
    grad = vectorized.gradients(thetas, X, y, 0)[0]
    published = [0.000061871, 0.000093880, -0.000192594, -0.000168495]
    assert grad[:4, 0] == pytest.approx(published, abs=5e-10)


@both
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_gives_the_same_outputs_and_cost(engine):
    _, X, y = network([5, 4], 30)
    T = np.eye(4)[y - 1]
    model = MLPClassifier(
        (6, 3), "logistic", solver="lbfgs", alpha=0.7, max_iter=9
    )
    model.set_params(random_state=0).fit(X, T)
    thetas = [np.c_[b, W.T] for b, W in zip(model.intercepts_, model.coefs_)]
    H = call(engine, "hypothesis", thetas, X)
    assert np.allclose(H, model.predict_proba(X), rtol=1e-12, atol=0)
    assert call(engine, "cost", thetas, X, y, 0.7) == pytest.approx(
        model.loss_, 1e-10
    )


@both
@given(layers=shapes, m=st.integers(1, 4), lam=st.sampled_from([0, 2.5]))
def test_gradients_match_finite_differences(engine, layers, m, lam):
    thetas, X, y = network(layers, m)
    way, _, _ = network(layers, m, seed=1)
    J = [
        call(
            engine, "cost", [t + e * w for t, w in zip(thetas, way)], X, y, lam
        )
        for e in (1e-6, -1e-6)
    ]
    grads = call(engine, "gradients", thetas, X, y, lam)
    assert [np.shape(grad) for grad in grads] == [t.shape for t in thetas]
    slope = sum(np.sum(grad * w) for grad, w in zip(grads, way))
    assert slope == pytest.approx((J[0] - J[1]) / 2e-6, abs=1e-6)


@both
@pytest.mark.filterwarnings("error")
def test_extreme_z(engine):
    for z, a in (-1e308, 0), (-1000.0, 0), (1000.0, 1), (math.inf, 1):
        assert engine.sigmoid(z) == a
    assert engine.sigmoid(-700.0) == pytest.approx(math.exp(-700), 1e-15, abs=0)
    X, y = np.array([[1.0]]), np.array([1])
    for sign, label in (1, 2), (-1, 1):  # both h are exactly 1, or exactly 0
        thetas = [sign * np.array([[0.0, 1000], [0, 2000]])]
        assert list(call(engine, "predict", thetas, X)) == [label]
        assert call(engine, "cost", thetas, X, y, 0) == 1000 * label
        assert np.isfinite(call(engine, "gradients", thetas, X, y, 0)).all()


@both
def test_sizes_that_do_not_fit_raise(engine):
    thetas, X, y = network([3, 4, 2], 5)
    for name, *args in [
        ("hypothesis", thetas, X[:, :2]),
        ("hypothesis", thetas, np.c_[X, X]),
        ("predict", thetas[::-1], X),
        ("accuracy", y[:1], y),
        ("cost", thetas, X, y[:1], 0),
        ("cost", thetas, X, y * 0, 0),
        ("gradients", thetas, X, y[:1], 0),
        ("gradients", thetas, X, y + 2, 0),
        ("descent_step", thetas, thetas[:1], 1),
        ("descent_step", thetas, [theta[:, :1] for theta in thetas], 1),
    ]:
        with pytest.raises(ValueError):
            call(engine, name, *args)


def test_labels_may_be_a_column_of_bytes():
    thetas, X, y = network([3, 4], 6)
    column = y[:, None].astype(np.uint8)
    assert vectorized.accuracy(y, column) == 1
    assert vectorized.cost(thetas, X, column, 1) == vectorized.cost(
        thetas, X, y, 1
    )


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_square_np_matrices_give_what_arrays_give():
    thetas, X, y = network([3, 3, 3], 3)
    z, a = vectorized.forward(thetas, X.T)
    t = vectorized.target(y, 3)

    def every_result(kind):
        Thetas, A = (
            [kind(theta) for theta in thetas],
            {l: kind(a[l]) for l in a},
        )
        return [
            vectorized.hypothesis(Thetas, kind(X)),
            vectorized.predict(Thetas, kind(X)),
            vectorized.loss(kind(z[3]), kind(t)),
            vectorized.cost(Thetas, kind(X), kind(y), 2),
            vectorized.errors(Thetas, A, kind(t))[2],
            *vectorized.gradients(Thetas, kind(X), kind(y), 2),
        ]

    np.testing.assert_equal(every_result(np.matrix), every_result(np.array))


def test_bytes_give_what_floats_give():
    small = np.array([[0, 1, 200], [255, 3, 16]], np.uint8)

    def every_result(M):
        return [
            vectorized.sigmoid(M),
            vectorized.log_sigmoid(M),
            vectorized.weighted_input(M, M),
            vectorized.loss(M, M > 3),
            vectorized.penalty([M]),
        ]

    np.testing.assert_equal(every_result(small), every_result(small / 1))


@both
def test_a_shuffled_series_is_read_by_position(engine):
    thetas, X, y = network([3, 4], 6)
    series = pd.Series(y, index=[3, 5, 0, 4, 1, 2])
    assert engine.accuracy(y, series) == engine.accuracy(series, y) == 1
    for function in engine.cost, engine.gradients:
        np.testing.assert_equal(
            function(thetas, X, series, 1), function(thetas, X, y, 1)
        )


def test_the_loops_refuse_a_column_of_labels():
    for column in [[1], [2]], np.array([[1], [2]]):
        with pytest.raises(ValueError, match="flat lists"):
            scalar.accuracy([1, 2], column)


@both
@pytest.mark.parametrize("outputs", [1, 3])
def test_a_nan_weight_gives_no_prediction(engine, outputs):
    thetas, X, _ = network([2, outputs], 4)
    thetas[0][-1, 1] = math.nan
    with pytest.raises(ValueError, match="NaN"):
        call(engine, "predict", thetas, X)


@both
def test_one_flat_example_is_refused(engine):
    thetas, X, _ = network([3, 3, 3], 3)
    with pytest.raises(ValueError, match="one example still needs"):
        call(engine, "predict", thetas, X[0])


def test_the_matrices_do_not_copy_x(digits):
    for X in digits.X, np.asfortranarray(digits.X):
        tracemalloc.start()
        vectorized.hypothesis(digits.thetas, X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < X.nbytes / 3


@both
def test_a_step_of_descent_worked_by_hand(engine):
    thetas = [np.array([[1.0, 2], [3, 4]]), np.array([[5.0, 6, 7]])]
    grads = [np.array([[2.0, 0], [-2, 4]]), np.array([[1.0, 1, -1]])]
    new = call(engine, "descent_step", thetas, grads, 0.5)
    np.testing.assert_equal(new, [[[0, 2], [4, 2]], [[4.5, 5.5, 7.5]]])


@both
def test_a_small_step_lowers_the_cost_as_the_gradients_predict(engine):
    thetas, X, y = network([3, 4, 2], 5)
    grads = call(engine, "gradients", thetas, X, y, 1)
    new = call(engine, "descent_step", thetas, grads, 1e-6)
    before, after = (call(engine, "cost", t, X, y, 1) for t in (thetas, new))
    steepness = sum(np.sum(np.square(grad)) for grad in grads)
    assert before - after == pytest.approx(1e-6 * steepness, 1e-4)


def functions(path):
    body = ast.parse(path.read_text("utf-8")).body
    return [f for f in body if isinstance(f, ast.FunctionDef)]


def outline(engine):
    """Each file's functions, with their parameters and equation numbers."""
    return {
        path.name: [
            (
                f.name,
                [a.arg for a in f.args.args],
                (ast.get_docstring(f) or "")[:4],
            )
            for f in functions(path)
        ]
        for path in (ROOT / engine).glob("*.py")
    }


def test_the_engines_are_twins():
    assert outline("scalar") == outline("vectorized")
    assert scalar.__all__ == vectorized.__all__
    docs = [inspect.getdoc(getattr(scalar, name)) for name in scalar.__all__]
    numbers = [int(doc[1 : doc.index(")")]) for doc in docs]
    assert numbers == [*range(1, 15), 14, 15, 16]


@both
@pytest.mark.parametrize(
    "file", ["forward_propagation", "cost_function", "backpropagation"]
)
def test_an_equation_is_short_and_has_no_guard_in_it(engine, file):
    for f in functions(ROOT / engine.__name__ / f"{file}.py"):
        assert f.end_lineno - f.body[0].end_lineno <= 14, f.name
        assert not any(isinstance(node, ast.Raise) for node in ast.walk(f))


@pytest.mark.parametrize(
    "engine, others", [("scalar", "numpy vectorized"), ("vectorized", "scalar")]
)
def test_an_engine_stands_alone(engine, others):
    code = f"import sys, {engine}; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], cwd=ROOT, text=True
    )
    assert not {"forwardprop", *others.split()} & set(loaded.split())
