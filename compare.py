"""The experiment: do the loops and the matrices agree, and how fast are they?

Run it as `python compare.py`. Each check does a step again from the same
inputs, and allows only a gap that rounding can explain. The checks and the
report are in forwardprop/comparison/.
"""

import sys
from time import perf_counter

import scalar
import vectorized
from forwardprop import console, options
from forwardprop.comparison import plan, report
from forwardprop.comparison.agreement import Agreement
from forwardprop.comparison.run import Run, as_matrices
from forwardprop.comparison.timing import Ladder, warm_median
from forwardprop.files import Problem


def main(argv: list[str]) -> int:
    problem, args = plan.load(argv)  # the thetas, X and y, and the options
    agreement = experiment(problem, args.lam, args.gradients)
    if args.ladder and not agreement.first_fault:
        agreement.ladder = Ladder(problem)
    print(report.as_json(agreement) if args.json else report.as_text(agreement))
    return 1 if agreement.agree is False else 0


def experiment(problem: Problem, lam: float, gradients: bool) -> Agreement:
    agreement = Agreement(problem, lam, gradients)
    with agreement.watching():  # an error in an engine is a fault too
        check_every_equation(plan.sample(problem), agreement)
        run_every_example(problem, agreement)
        for network in plan.small_networks(problem):
            trial = Agreement(network, lam=1.5, gradients=True)
            check_every_equation(network, trial)
            if trial.first_fault:
                agreement.add_fault("built-in", fault=trial.first_fault)
    return agreement


def run_forward(data: Problem, agreement: Agreement) -> tuple[Run, Run]:
    """Equations 2 to 4: compute z and a in every layer, with both engines."""
    loops = Run("scalar", data, agreement)  # it holds the data as lists
    start = perf_counter()
    loops.passes = [scalar.forward(loops.thetas, x) for x in loops.X]
    loops.seconds = perf_counter() - start
    loops.check_forward(*map(as_matrices, zip(*loops.passes)))

    matrices = Run("vectorized", data, agreement)  # it holds the data as arrays
    matrices.check_forward(*vectorized.forward(matrices.thetas, matrices.X.T))
    return loops, matrices


def run_every_example(problem: Problem, agreement: Agreement) -> None:
    """Find each engine's time, accuracy and cost."""
    # One pass of the matrices is too quick to time, so take a median of many.
    for block in problem.blocks():
        seconds = warm_median(vectorized.forward, block.thetas, block.X.T)
        agreement.seconds["vectorized"] += seconds

    for block in plan.blocks(problem):
        loops, matrices = run_forward(block, agreement)
        # The loops are slow, so reuse their results up to the last layer.
        last, a = loops.thetas[-1:], loops.a[loops.L - 1].T.tolist()
        thetas, X, y = matrices.thetas, matrices.X, matrices.y
        loops.check_predictions(scalar.predict(last, a))
        matrices.check_predictions(vectorized.predict(thetas, X))
        loops.check_accuracy(scalar.accuracy(loops.p, loops.y))
        matrices.check_accuracy(vectorized.accuracy(matrices.p, y))
        loops.check_cost(scalar.cost(last, a, loops.y, 0), 0)
        matrices.check_cost(vectorized.cost(thetas, X, y, 0), 0)
        if agreement.gradients:
            check_backward(loops, matrices, 0)
        loops.add_to_totals(matrices)

    share = agreement.lam / (2 * len(problem.X))  # the penalty is added once
    agreement.cost["scalar"] += share * scalar.penalty(loops.thetas)
    agreement.cost["vectorized"] += share * vectorized.penalty(thetas)


def check_every_equation(data: Problem, agreement: Agreement) -> None:
    loops, matrices = run_forward(data, agreement)
    thetas, X, y = matrices.thetas, matrices.X, matrices.y
    loops.check_outputs(scalar.hypothesis(loops.thetas, loops.X))
    matrices.check_outputs(vectorized.hypothesis(thetas, X))
    loops.check_predictions(scalar.predict(loops.thetas, loops.X))
    matrices.check_predictions(vectorized.predict(thetas, X))
    check_twins(loops, matrices)
    for lam in sorted({0, agreement.lam}):  # a large penalty can hide a fault
        loops.check_cost(scalar.cost(loops.thetas, loops.X, loops.y, lam), lam)
        matrices.check_cost(vectorized.cost(thetas, X, y, lam), lam)
        check_backward(loops, matrices, lam)


def check_twins(loops: Run, matrices: Run) -> None:
    """The equations that do not run the network get the same numbers twice."""
    same, thetas, y = loops.check_same, matrices.thetas, matrices.y
    z, a = matrices.z[matrices.L], matrices.a[matrices.L]
    g = [[scalar.sigmoid(v) for v in row] for row in z.tolist()]
    same("sigmoid", g, vectorized.sigmoid(z))
    log_g = [[scalar.log_sigmoid(v) for v in row] for row in z.tolist()]
    same("log_sigmoid", log_g, vectorized.log_sigmoid(z))
    slope = [[scalar.sigmoid_slope(v) for v in row] for row in a.tolist()]
    same("sigmoid_slope", slope, vectorized.sigmoid_slope(a))
    for p in y, y[::-1], y + 1:  # all, some and none are right
        accuracy = scalar.accuracy(p.tolist(), loops.y)
        same("accuracy", accuracy, vectorized.accuracy(p, y))
    t = [scalar.target(y_i, loops.K) for y_i in loops.y]
    T = vectorized.target(y, matrices.K)
    same("target", list(zip(*t)), T)
    losses = [scalar.loss(z_i, t_i) for z_i, t_i in zip(z.T.tolist(), t)]
    same("loss", losses, vectorized.loss(z, T))
    same("penalty", scalar.penalty(loops.thetas), vectorized.penalty(thetas))


def check_backward(loops: Run, matrices: Run, lam: float) -> None:
    """Equations 14 to 16: the errors, the gradients and a step of descent."""
    thetas, X, y = matrices.thetas, matrices.X, matrices.y
    T = vectorized.target(y, matrices.K)
    examples = zip(loops.passes, T.T.tolist())
    deltas = [scalar.errors(loops.thetas, a, t) for (z, a), t in examples]
    loops.check_errors(as_matrices(deltas), T)
    matrices.check_errors(vectorized.errors(thetas, matrices.a, T), T)

    grads = scalar.gradients(loops.thetas, loops.X, loops.y, lam)
    loops.check_gradients(grads, lam)
    loops.check_step(scalar.descent_step(loops.thetas, grads, 0.3), 0.3)
    Grads = vectorized.gradients(thetas, X, y, lam)
    matrices.check_gradients(Grads, lam)
    matrices.check_step(vectorized.descent_step(thetas, Grads, 0.3), 0.3)


if __name__ == "__main__":
    sys.exit(console.run(lambda: main(options.take_language(sys.argv[1:]))))
