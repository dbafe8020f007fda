"""Race vectorized.hypothesis against real runtimes, on the 5,000 digits.

    python -m pip install -e ".[bench]"
    python benchmarks/race.py

It reports our time over each peer's. It fails only if a peer gives other
outputs, or if the engine takes over 1.2 times as long as the bare products
plus exp. PyTorch joins the race if it is installed.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from importlib.util import find_spec
from itertools import pairwise, product
from statistics import median

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from sklearn.neural_network import MLPClassifier

import vectorized
from forwardprop import console
from forwardprop.comparison.timing import blas, warm_median
from forwardprop.files import load
from vectorized.forward_propagation import Array

Runner = Callable[[Array], Array]
OURS, PRODUCTS, FLOOR = "forwardprop", "bare products", "bare products and exp"
ABOVE_FLOOR = 1.2  # our time may be this many times the floor's
ROUNDS, PAIRS = 9, 40  # pairs of calls in each round


def course_solution(thetas: list[Array]) -> Runner:
    def run(a: Array) -> Array:
        for theta in thetas:
            a = 1 / (1 + np.exp(-(np.insert(a, 0, 1, axis=1) @ theta.T)))
        return a

    return run


def scikit_learn(thetas: list[Array]) -> Runner:
    model = MLPClassifier([len(t) for t in thetas[:-1]], activation="logistic")
    # Fitting on several labels per example gives K sigmoids, not a softmax.
    K, n = len(thetas[-1]), thetas[0].shape[1] - 1
    model.partial_fit(np.zeros((K, n)), np.eye(K), classes=range(K))
    model.coefs_ = [theta[:, 1:].T.copy() for theta in thetas]
    model.intercepts_ = [theta[:, 0].copy() for theta in thetas]
    return model.predict_proba


def onnx_runtime(thetas: list[Array]) -> Runner:
    names = [f"a{l}" for l in range(len(thetas) + 1)]
    nodes, constants = [], []
    for theta, (a, out) in zip(thetas, pairwise(names)):
        constants += [
            numpy_helper.from_array(theta[:, 1:].T.copy(), f"W{a}"),
            numpy_helper.from_array(theta[:, 0].copy(), f"b{a}"),
        ]
        nodes += [
            helper.make_node("Gemm", [a, f"W{a}", f"b{a}"], [f"z{a}"]),
            helper.make_node("Sigmoid", [f"z{a}"], [out]),
        ]
    first, last = (
        [helper.make_tensor_value_info(name, TensorProto.DOUBLE, [None, None])]
        for name in (names[0], names[-1])
    )
    model = helper.make_model(
        helper.make_graph(nodes, "network", first, last, constants),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    )
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    return lambda X: session.run(None, {"a0": X})[0]


def pytorch(thetas: list[Array]) -> Runner:
    import torch

    layers = [(torch.tensor(t[:, 0]), torch.tensor(t[:, 1:]).T) for t in thetas]

    def run(X: Array) -> Array:
        a = torch.from_numpy(X)
        for bias, weights in layers:
            a = torch.addmm(bias, a, weights).sigmoid_()
        return a.numpy()

    return run


def products_and_exp(W1: Array, W2: Array) -> Runner:
    """The least that numpy must do: no bias, and of the sigmoid only exp."""

    def run(X: Array) -> Array:
        hidden = W1 @ X.T
        output = W2 @ hidden
        np.exp(hidden, out=hidden)
        return np.exp(output, out=output)

    return run


def paired(ours: Runner, other: Runner, X: Array) -> list[float]:
    """Our time over the other's, for calls that are milliseconds apart.

    A shared machine's speed drifts by more than our margin within seconds. Both
    calls of a pair meet the same speed, so their ratio does not drift.
    """

    def seconds(run: Runner) -> float:
        run(X)  # to fill the caches
        start = time.perf_counter()
        run(X)
        return time.perf_counter() - start

    return [seconds(ours) / seconds(other) for _ in range(PAIRS)]


def main() -> int:
    problem = load()
    thetas = problem.thetas
    W1, W2 = (theta[:, 1:].copy() for theta in thetas)
    runners: dict[str, Runner] = {
        OURS: lambda X: vectorized.hypothesis(thetas, X),
        "course solution": course_solution(thetas),
        "scikit-learn": scikit_learn(thetas),
        "ONNX Runtime": onnx_runtime(thetas),
    }
    if find_spec("torch"):
        runners["PyTorch"] = pytorch(thetas)
    orders = {"C": problem.X, "Fortran": np.asfortranarray(problem.X)}
    for name, run in runners.items():
        for X in orders.values():
            expected = runners["course solution"](X)
            np.testing.assert_allclose(run(X), expected, 0, 1e-11, err_msg=name)
    floors: dict[str, Runner] = {
        PRODUCTS: lambda X: W2 @ (W1 @ X.T),
        FLOOR: products_and_exp(W1, W2),
    }

    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    pairs: dict[tuple[str, str], list[float]] = defaultdict(list)
    with console.progress(ROUNDS, "Racing", "rounds") as bar:
        for _ in range(ROUNDS):
            # Libraries cannot take turns call by call: idle threads still spin.
            for name, run in (runners | floors).items():
                time.sleep(0.4)
                for order, X in orders.items():
                    times[name, order].append(warm_median(run, X))
            for (name, run), order in product(floors.items(), orders):
                pairs[name, order] += paired(runners[OURS], run, orders[order])
            bar.update()

    ms = {key: 1000 * median(rounds) for key, rounds in times.items()}
    ratios = {key: ms[OURS, key[1]] / ms[key] for key in ms}
    ratios |= {key: median(each) for key, each in pairs.items()}
    rows = [["", "C, ms", "Fortran, ms", "Ours/it, C", "Ours/it, Fortran"]]
    for name in runners | floors:
        figures = [each[name, o] for each in (ms, ratios) for o in orders]
        rows.append([name, *(f"{figure:.2f}" for figure in figures)])
    print(f"BLAS: {blas()}\n{console.table(rows, numbers=True)}\n")
    met = all(ratios[FLOOR, order] <= ABOVE_FLOOR for order in orders)
    print(f"Within {ABOVE_FLOOR} times the {FLOOR}: {'yes' if met else 'NO'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
