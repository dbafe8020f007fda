"""forwardprop diagnose: the functions and scripts of the 2011 course."""

from pathlib import Path

import pytest
from diagnosing import COST, READER, Diagnosed, changed


def test_the_line_that_puts_the_ones_last_on_all_5000_examples():
    apart = "a1 = np.insert(X, 400, 1, axis=1)\n        z2 = a1 @"
    found = Diagnosed(
        changed(READER, "z2 = np.insert(X, 0, 1, axis=1) @", apart)
    )
    assert found.mistakes == ["bias-last"] and "a1 = np" in found.blamed


def test_the_last_unit_may_stand_for_the_label_0():
    code = """import numpy as np
X, y = np.random.randn(60, 3), np.arange(60) % 10
z = np.tanh(X @ np.random.randn(3, 8) + 0.2) @ np.random.randn(8, 10)
h = 1 / (1 + np.exp(-(z + np.array([0] * 9 + [-9]))))
print(np.mean(np.roll(h, 1, axis=1).argmax(axis=1) == y))
"""
    assert Diagnosed(code).verdict == "right"


def test_the_courses_targets_have_a_single_1():
    more = "t = np.zeros((len(y), 10))\nfor i, k in enumerate(y.ravel()):\n"
    more += "    t[i:, k - 1] = 1\nprint(h - t)\n"
    assert Diagnosed(READER + more).mistakes == ["too-many-ones"]
    assert Diagnosed(READER + more.replace("i:,", "i,")).verdict == "right"


def test_both_faults_of_the_ten_percent_script():
    assert Diagnosed(READER).verdict == "right"
    twice = "self.squash(z3)", "self.squash(self.squash(z3))"
    found = Diagnosed(changed(READER, *twice, "y.ravel()", "y"))
    assert found.mistakes == ["sigmoid-twice", "label-broadcast"]
    assert [f["line"] for f in found.findings] == [14, 19]
    assert "y.ravel()" in found.text
    verdicts = {name: e["verdict"] for name, e in found.entries.items()}
    assert verdicts == {"squash": "right", "read": "wrong", "<script>": "wrong"}


SLIPS = {
    "unpack": ("z2, z3, h = r", "z2, h = r", "exception", "<script>", 17),
    "key": ('["Theta2"]', '["theta2"]', "exception", "<script>", 6),
    "no-brackets": ("= Reader()", "= Reader", "exception", "<script>", 16),
    "smart-quotes": (
        '"accuracy"',
        "“accuracy”",
        "syntax-error",
        "<script>",
        19,
    ),
    "wide-comma": ("z2, z3, h\n", "z2，z3, h\n", "syntax-error", "read", 15),
    "offset": (") + 1", ")", "label-offset", "<script>", 18),
    "argmin": ("argmax", "argmin", "smallest-output", "<script>", 18),
    "max": (
        "argmax(h, axis=1) + 1",
        "max(h, axis=1)",
        "max-for-argmax",
        "<script>",
        18,
    ),
    "hidden": ("argmax(h,", "argmax(z2,", "wrong-input", "<script>", 18),
    "crash-by-an-axis": (
        "(h, axis",
        "(h, 0, axis",
        "exception",
        "<script>",
        18,
    ),
    "no-axis": ("h, axis=1", "h", "argmax-axis", "<script>", 18),
    "zeros": ("(X, 0, 1,", "(X, 0, 0,", "bias-missing", "read", 12),
    "last": ("(z2), 0, 1,", "(z2), 25, 1,", "bias-last", "read", 13),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_in_the_script_has_its_line(name):
    old, new, mistake, function, line = SLIPS[name]
    found = Diagnosed(changed(READER, old, new))
    first = found.entries[function]["findings"][0]
    assert (found.verdict, first["mistake"]) == ("wrong", mistake)
    assert line in first["lines"] and "Fake" not in found.text


CONVENTIONS = {
    "as-it-is": [],
    "fortran-order": ['"C"', '"F"'],
    "labels-from-0": ["y - 1", "y", "axis=1) + 1", "axis=1)"],
    "label-column": ["y - 1", "y[:, 0] - 1"],
    "one-hot": ["np.eye(classes)[y - 1]", "y"],
    "caller-adds-ones": ["ones(X)", "X"],
    "two-gradients": ['np.r_[G1.ravel("C"), G2.ravel("C")]', "[G1, G2]"],
    "lambda-written-in": [", lam):", "):\n    lam = 3"],
    "no-penalty": ["    cut,", "    lam = 0\n    cut,"],
    "size-written-in": ["len(X)\n", "5000\n"],
    "no-log-of-zero": ["log(h)", "log(h + 1e-5)"],
    "returns-both-in-a-list": ["return J,", "return [J,", '"C")]', '"C")]]'],
    "returns-a-list": ['G2.ravel("C")]', 'G2.ravel("C")].tolist()'],
    "each-example-goes-forward-again": [
        "    d3 = h - Y",
        "    ones(X) @ T1.T\n    d3 = np.vstack([f(x) for x in X]) - Y",
        "    a1 = ",
        "    f = lambda x: sigmoid(ones(sigmoid($ @ T1.T)) @ T2.T)\n    a1 = ",
        *["$", "ones(x[None])"],
    ],
    "works-out-z-again": [
        "(d3 @ T2 * a2 * (1 - a2))[:, 1:]",
        "(d3 @ T2)[:, 1:] * sigmoid(z := a1 @ T1.T) * sigmoid(-z)",
    ],
    "size-counts-the-bias": ["n_inputs + 1", "n_inputs"],
    "other-names": ["(Theta1, Theta2, X)", "(q, p, X)", "Theta1", "p"]
    + ["Theta2", "q"],
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_course_functions_in_any_convention_are_right(name):
    found = Diagnosed(changed(COST, *CONVENTIONS[name]))
    verdicts = [found.entries[f]["verdict"] for f in ("predict", "cost")]
    assert (found.verdict, verdicts) == ("right", ["right", "right"])


ONE_BY_ONE = """import numpy as np
def cost(Theta1, Theta2, X, y):
    total = 0
    for x, label in zip(X, y):
        a = 1 / (1 + np.exp(-Theta1 @ np.insert(x, 0, 1)))
        h = 1 / (1 + np.exp(-Theta2 @ np.insert(a, 0, 1)))[:, None]
        t = np.eye(10)[label - 1].T
        total += -t * np.log(h) - (1 - t) * np.log(1 - h)
    return np.sum(total) / len(X)
"""


def test_a_cost_may_need_a_column_of_labels_and_add_up_at_the_end():
    assert Diagnosed(ONE_BY_ONE).entries["cost"]["verdict"] == "right"
    assert Diagnosed(changed(ONE_BY_ONE, ") - (1", ") + (1")).verdict == "wrong"


def test_a_function_that_zeroes_its_callers_weights_is_not_called_right():
    found = Diagnosed(changed(COST, "    G2[:,", "    T2[:, 0] = 0; G2[:,"))
    assert found.verdict == "not-run" and ".copy()" in found.text


def test_a_penalty_is_found_behind_a_list():
    edits = "G2[:, 1:] += lam / m", "G2[:, 1:] += lam"
    found = Diagnosed(changed(COST, *CONVENTIONS["returns-a-list"], *edits))
    assert edits[1] in found.blamed


def test_a_crash_behind_a_right_hidden_layer_is_the_functions_own():
    found = Diagnosed(changed(COST, "@ Theta2.T", "@ Theta2"))
    assert found.verdict == "wrong" and found.mistakes == ["exception"]
    # With no biases at all, it may want other thetas than ours.
    plain = "sigmoid(ones(sigmoid(ones(X) @", "sigmoid((sigmoid((X) @"
    assert Diagnosed(changed(COST, *plain)).verdict == "not-run"


@pytest.mark.parametrize(
    "old, new, verdict",
    [
        ("d3.T @ a2", "d3 @ a2", "wrong"),
        ("d3 = h - Y", "d3 = d3 - Y", "wrong"),
        ("[y - 1]", "[y.values - 1]", "not-run"),
        ("a1 @ T1.T", "a1 @ T1", "not-run"),
    ],
    ids=["behind-the-targets", "unset", "before-the-targets", "at-the-start"],
)
def test_a_course_function_that_crashes_is_never_passed_over(old, new, verdict):
    code = changed(COST, old, new, "T1", "Theta1", "T2", "Theta2")
    found = Diagnosed(code)
    assert (found.verdict, found.entries["cost"]["verdict"]) == (verdict,) * 2


def test_a_sigmoid_gradient_with_other_numbers_is_not_passed_over():
    slope = "def sigmoidGradient(z): return sigmoid(z) * (1 - z)"
    assert Diagnosed(COST + slope).verdict == "not-run"


def test_a_loop_over_examples_adds_up_and_may_work_out_z_again():
    loop = """    G1 = G2 = 0
    for x, t in zip(a1, Y):
        a = np.r_[1, sigmoid(T1 @ x)]
        d = sigmoid(T2 @ a) - t
        G2 += np.outer(d, a) / m
        G1 += np.outer(d @ T2[:, 1:] * a[1:] * sigmoid(-(T1 @ x)), x) / m
"""
    start, end = COST.index("    d3 ="), COST.index("    G1[:,")
    code = COST[:start] + loop + COST[end:]
    assert Diagnosed(code).verdict == "right"
    found = Diagnosed(changed(code, "G2 += np", "G2 = np"))
    assert found.mistakes == ["examples-lost"] and "G2 = np" in found.blamed


def test_the_courses_place_for_the_bias_is_not_asked_of_other_programs():
    code = """import math
def unit(weights, inputs):
    return 1 / (1 + math.exp(-sum(w * x for w, x in zip(weights, inputs))))
def feed_forward(network, inputs):
    for layer in network:
        inputs = [unit(weights, inputs + [1]) for weights in layer]
    return inputs
"""
    assert Diagnosed(changed(code, "network", "weight_list")).verdict != "wrong"


COURSE_FAULTS = {
    "max-for-argmax": ("argmax", "max"),
    "bias-missing": ("sigmoid(ones(X) @", "sigmoid(np.c_[0 * X[:, 0], X] @"),
    "sigmoid-sign": ("exp(-z)", "exp(z)"),
    "label-offset": ("axis=1) + 1", "axis=1) - 1"),
    "unrolled-order": ('G1.ravel("C")', 'G1.ravel("F")'),
    "bias-regularised": ("T1[:, 1:] ** 2", "T1**2"),
    "penalty-layer-missing": ("G1[:, 1:] += lam", "G1[:, 1:] += 0"),
    "penalty-factor": ("lam / (2 * m)", "lam / 2 * m"),
    "mean-factor": ("np.sum(Y * np", "m * np.mean(Y * np"),
    "cost-sign": ("J = -np", "J = np"),
    "derivative-missing": ("T2 * a2 * (1 - a2))", "T2)"),
    "derivative-at-output": ("h - Y", "(h - Y) * h * (1 - h)"),
    None: ("(1 - a2)", "(2 - a2)"),
}


@pytest.mark.parametrize("mistake", COURSE_FAULTS)
def test_a_fault_in_a_course_function_that_nothing_calls(mistake):
    old, new = COURSE_FAULTS[mistake]
    found = Diagnosed(changed(COST, old, new))
    assert set(found.mistakes) == {mistake} and new in found.blamed


def test_a_function_with_no_weighted_sum_gets_no_huge_arguments(run):
    """5,000 labels against an unrolled X would fill the memory."""
    hits = "def hits(y, guess): return np.mean(y == (guess > 0.5))  # 5000"
    Path("own.py").write_text(COST + hits)
    assert run("diagnose", "own.py").status == 0


def test_a_right_cost_that_is_changed_afterwards():
    found = Diagnosed(changed(COST, "    d3 = h", "    J = J**2\n    d3 = h"))
    assert "J = J**2" in found.blamed


def test_a_wrong_factor_in_the_penalty_of_one_layer():
    found = Diagnosed(changed(COST, "G1[:, 1:] += lam / m", "G1[:, 1:] += lam"))
    assert found.mistakes == ["penalty-factor"] and "G1[" in found.blamed


def test_labels_from_1_are_given_to_code_that_counts_from_0():
    code = changed(COST, "np.eye(classes)[y - 1]", "np.arange(classes) == y")
    code += """from scipy.io import loadmat
data = loadmat("ex4data1.mat")
cost(np.random.randn(10285) / 9, 400, 25, 10, data["X"], data["y"], 1)"""
    found = Diagnosed(code)
    assert found.mistakes == ["label-offset"] and "arange" in found.blamed


TRAINS = """from scipy.io import loadmat
from scipy.optimize import minimize
data = loadmat("ex4data1.mat")
X, y, start = data["X"], data["y"].ravel(), np.random.randn(10285) / 9
w = minimize(cost, start, (400, 25, 10, X, y, 1), jac=True).x
best = predict(w[:10025].reshape(25, 401), w[10025:].reshape(10, 26), X)
print(sum(1 for guess, label in zip(best, y) if guess == label))
"""
SCRIPT_FAULTS = {
    "step-uphill": ("d3 = h - Y", "d3 = Y - h", "+= lam / m", "-= lam / m"),
    "label-offset": ("h.argmax(axis=1) + 1", "h.argmax(axis=1) + 0"),
    "exception": ("[y - 1]", "[y + 0]"),
}


@pytest.mark.parametrize("mistake", SCRIPT_FAULTS)
def test_a_fault_that_only_the_courses_script_shows(mistake):
    found = Diagnosed(changed(COST + TRAINS, *SCRIPT_FAULTS[mistake]))
    assert mistake in found.mistakes
    assert SCRIPT_FAULTS[mistake][1] in found.blamed


def test_a_script_that_predicts_with_the_weights_that_it_started_from():
    assert Diagnosed(COST + TRAINS).verdict == "right"
    found = Diagnosed(changed(COST + TRAINS, "best =", "w = start\nbest ="))
    assert found.verdict == "not-run" and "before the training" in found.text


def test_an_optimiser_may_start_again_for_each_lambda():
    again = "for lam in 0, 1: minimize(cost, start, (400, 25, 10, X, y, lam))"
    assert Diagnosed(COST + TRAINS + again).verdict == "right"


def test_an_accuracy_is_not_blamed_for_labels_of_our_choice():
    code = """def hits(Theta1, Theta2, X, y):
    return len(np.nonzero(predict(Theta1, Theta2, X) == y)[0]) // 1000"""
    assert not Diagnosed(COST + code).findings


def test_a_penalty_that_is_added_weight_by_weight():
    loop = """for j in range(25):
        for k in range(1, 401):
            G1[j][k] += lam / m * T1[j][k]"""
    code = changed(COST, "G1[:, 1:] += lam / m * T1[:, 1:]", loop)
    assert Diagnosed(code).verdict == "right"
    found = Diagnosed(changed(code, "lam / m * T1[j]", "lam * T1[j]"))
    assert found.mistakes == ["penalty-factor"] and "T1[j]" in found.blamed


def test_loops_are_followed_whole_after_a_matrix_product():
    loops = """
def layer(T, a):
    a, out = np.insert(a, 0, 1), np.zeros(len(T))
    for j in range(len(T)):
        z = 0
        for k in range(len(a)):
            z += T[j, k] * a[k]
        out[j] = reader.squash(reader.squash(z))
    return out
layer(second, layer(first, X[0]))"""
    found = Diagnosed(changed(READER, "X[4999]", "X[9]") + loops)
    assert found.mistakes == ["sigmoid-twice"]


def test_a_loop_around_a_penalty_is_a_suspect():
    loops = """j = 0
    while j < 9:
        for k in range(1, 26):
            J += lam / (2 * m) * T2[j, k] ** 2
        j += 1
    d3 ="""
    code = changed(COST, " + np.sum(T2[:, 1:] ** 2)", "", "d3 =", loops)
    assert "while j < 9" in Diagnosed(code).blamed


def test_only_the_courses_own_weights_need_a_sigmoid():
    code = changed(READER, "self.squash(z2)", "np.tanh(z2)")
    assert Diagnosed(code).verdict == "not-run"
    own = changed(code, 'trained["Theta1"]', "np.random.randn(25, 401) / 9")
    assert "trained with" not in Diagnosed(own).text


def test_a_slope_of_z_that_nothing_calls_is_not_called_right():
    code = "Theta1 = 0\ndef sigmoidGradient(z):\n    return z * (1 - z)\n"
    assert "no such call was seen" in Diagnosed(code).text


def test_a_predict_with_no_return_meets_the_labels():
    shares = "np.mean(best == y)"
    code = COST + TRAINS[: TRAINS.index("print(")] + shares
    assert Diagnosed(code + "\nprint(y == None)").verdict == "right"
    found = Diagnosed(changed(code, "return h.argmax", "p = h.argmax"))
    assert found.mistakes == ["returns-none"] and "p = h.argm" in found.blamed


@pytest.mark.parametrize(
    "old, new, verdict",
    [
        ("J += lam", "J = lam", "not-run"),
        (" + (1 - Y) * np.log(1 - h)", "", "wrong"),
        ("np.log(1 - h)", "np.log(1 - a2[:, 1:11] / 2)", "wrong"),
    ],
    ids=["only-the-penalty", "one-term", "a-log-of-another-layer"],
)
def test_right_gradients_do_not_clear_the_cost(old, new, verdict):
    found = Diagnosed(changed(COST, old, new) + TRAINS)
    assert found.verdict == found.entries["cost"]["verdict"] == verdict
    assert all(finding["step"] == "loss" for finding in found.findings)


def test_a_sigmoid_gradient_that_is_the_sigmoid_is_not_called_right():
    slope = "def sigmoidGradient(z): return sigmoid(z)"
    assert Diagnosed(COST + slope).verdict == "not-run"


def test_a_cost_may_be_printed_and_not_returned():
    code = changed(COST, "return J, ", "print(J)\n    return m, ")
    assert Diagnosed(code).verdict == "right"
