"""A whole comparison: which checks run on which examples."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from vectorized.forward_propagation import Array

from .. import InputError, console
from ..files import Problem
from ..files.problem import units_of
from .agreement import Agreement
from .engines import BrokenEngine, Loops, Matrices
from .steps import Steps

SAMPLE_WORK = 550_000  # multiply-adds in one pass: 50 of the kit's digits
SMALLEST_SAMPLE = 5  # examples
BLOCK_WORK = 2_500_000  # lists take much memory, so run this much at a time


def compare_engines(
    problem: Problem, lam: float = 0, gradients: bool = False
) -> Agreement:
    if gradients and problem.y is None:
        raise InputError("--gradients needs labels. Give them with --labels.")
    agreement = Agreement(problem, lam)
    # Idle BLAS threads would slow the loops. A faulty engine may give NaN.
    with threadpool_limits(1), np.errstate(all="ignore"):
        try:
            check_every_function(agreement)
            check_every_example(agreement, gradients)
            agreement.finished = True
            check_on_small_networks(agreement)
        except BrokenEngine as error:
            agreement.add_fault(str(error))
    return agreement


def check_every_function(agreement: Agreement) -> None:
    """All fifteen, on the whole network. That is slow, so use a sample."""
    problem = agreement.problem
    count = len(next(problem.blocks(SAMPLE_WORK)).X)
    sample = problem.spread(max(count, SMALLEST_SAMPLE))
    agreement.sample = len(sample.X)
    if sample.y is None:  # any labels will do to check the arithmetic
        sample = replace(sample, y=any_labels(len(sample.X), sample.layers[-1]))
    for engine, twin in (Loops(), Matrices()), (Matrices(), Loops()):
        steps = Steps(agreement, sample, engine, twin)
        steps.forward()
        steps.hypothesis()
        steps.predict()
        steps.small_functions()
        # A penalty can be so much larger than the rest that it hides a fault.
        strengths = sorted({0, agreement.lam})
        for lam in strengths:
            steps.cost(lam)
        delta = steps.errors()
        for lam in strengths:
            steps.gradients(delta, lam)
    for row in agreement.gaps.values():
        row.examples = agreement.sample


def check_every_example(agreement: Agreement, gradients: bool) -> None:
    """Each engine runs them all, and the matrices check each step."""
    problem, loops, matrices = agreement.problem, Loops(), Matrices()
    m, L = len(problem.X), len(problem.layers)
    with console.progress(m, "Both engines", "examples") as bar:
        for block in problem.blocks(BLOCK_WORK):
            one = Steps(agreement, block, loops, matrices)
            other = Steps(agreement, block, matrices, matrices)
            # The loops have time for one pass. So their h, predictions and
            # cost start from that pass's last hidden layer.
            p = check_block(one, L - 1, gradients)
            q = check_block(other, 1, gradients)
            gap = float(abs(one.a[L] - other.a[L]).max())
            agreement.output_gap = max(agreement.output_gap, gap)
            for i in np.flatnonzero(p != q):
                if other.tied(i, p[i], q[i]):
                    agreement.ties.append(int(block.numbers[i]))
            bar.update(len(block.X))
    agreement.seconds["scalar"] = loops.seconds

    covered = ("z(", "a(", "delta(", "dJ/") if gradients else ("z(", "a(")
    for row in agreement.gaps.values():
        if row.name.startswith(covered):
            row.examples = m
    if problem.y is not None:
        for engine in loops, matrices:
            steps = Steps(agreement, problem, engine, matrices)
            p = np.array(agreement.predictions[engine.name])
            accuracy = steps.both("accuracy", L, (), 2, p, problem.y)
            agreement.accuracy[engine.name] = float(accuracy)
            penalty = float(engine("penalty", problem.thetas))
            agreement.cost[engine.name] += agreement.lam / (2 * m) * penalty


def check_block(steps: Steps, start: int, gradients: bool) -> Array:
    """Add one engine's results to the totals, and return its predictions."""
    totals, name = steps.agreement, steps.engine.name
    share = steps.m / len(totals.problem.X)
    steps.forward()
    steps.hypothesis(start)
    p = steps.predict(start)
    totals.predictions.setdefault(name, []).extend(p.tolist())
    if steps.block.y is not None:
        cost = share * steps.cost(0, start)
        totals.cost[name] = totals.cost.get(name, 0) + cost
    if gradients:
        top = share * np.asarray(steps.gradients(steps.errors(), 0)[0])[:4, 0]
        totals.first_gradients[name] = totals.first_gradients.get(name, 0) + top
    return p


def check_on_small_networks(agreement: Agreement) -> None:
    """Some weights hide faults: if all are 0, any unit looks like any other."""
    rng, m = np.random.default_rng(0), 20
    for K in 1, 4:
        layers = [5, 6, 3, 7, K]
        thetas = [rng.normal(0, 3, (s, n + 1)) for n, s in pairwise(layers)]
        small = replace(
            agreement.problem,
            thetas=thetas,
            X=rng.normal(size=(m, layers[0])),
            y=any_labels(m, K),
            numbers=np.arange(1, m + 1),
            classes=list(units_of(K)),
        )
        trial = Agreement(small, lam=1.5)
        try:
            check_every_function(trial)
        except BrokenEngine as error:
            trial.add_fault(str(error))
        if trial.first_fault:
            sizes = "-".join(map(str, layers))
            agreement.add_fault(
                f"a built-in {sizes} network, in {trial.first_fault}"
            )


def any_labels(m: int, K: int) -> Array:
    return np.arange(m) % K + 1 if K > 1 else np.arange(m) % 2
