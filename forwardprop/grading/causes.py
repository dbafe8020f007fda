"""Each mistake in a beginner's words, with the equation that it breaks.

A cause says what went wrong, never the code that mends it.
"""

from .sandbox import MAX_MEMORY, MAX_SECONDS

CAUSES = {
    "sigmoid-sign": "The exponent has the wrong sign, so your sigmoid falls "
    "where it should rise.",
    "sigmoid-brackets": "Brackets are missing: Python divides before it adds, "
    "so only the 1 ends up below the line.",
    "sigmoid-denominator": "Below the line of the fraction, the 1 is left out, "
    "or there is a subtraction where the addition belongs.",
    "sigmoid-twice": "The sigmoid is applied twice to the same values, which "
    "squeezes them between 0.5 and 0.731.",
    "sigmoid-missing": "The sigmoid is left out of at least one layer. Every "
    "layer after the input needs it, the output too.",
    "bias-missing": "The bias is left out. Column 0 of theta belongs to an "
    "extra input that is always 1, which `a` does not contain.",
    "bias-last": "The bias is taken to come last. It comes first: column 0 of "
    "theta is the one that meets the extra 1.",
    "bias-through-sigmoid": "The bias unit goes through the sigmoid, so it is "
    "0.731. It has to be exactly 1.",
    "bias-regularised": "The penalty includes column 0 of theta. Those are the "
    "biases, and they are not penalised.",
    "sum-not-reset": "A running total is not reset, so each sum starts from "
    "where the one before it ended.",
    "sum-overwritten": "A running total is overwritten on each turn of its "
    "loop, so only the last term survives.",
    "loop-bound": "A loop or slice starts too late or stops too early: the "
    "first or last term, unit, layer or example is skipped.",
    "elementwise-product": "The two kinds of product are mixed up: * "
    "multiplies entry by entry, and @ is the matrix product.",
    "transpose": "Rows and columns are mixed up: a transpose is missing or "
    "extra, two indices are swapped, or a reshape stands in for a transpose.",
    "fixed-size": "A size seems to be written into the code: the number of "
    "layers, units or examples. It has to come from the arguments.",
    "label-offset": "The labels are off by one. Python counts positions from "
    "0, but labels run from 1 to K.",
    "argmax-axis": "The largest output is looked for in the wrong direction. "
    "Each example needs its own winner, among its K outputs.",
    "label-broadcast": "A flat array is compared with a column, so numpy "
    "compares every prediction with every label: m x m pairs.",
    "percent": "The result is a percentage. A fraction from 0 to 1 is wanted.",
    "classes-from-labels": "K seems to be taken from the labels, so a batch "
    "that lacks a class goes wrong. K is the number of output units.",
    "cost-sign": "A minus sign is lost. Logs of numbers below 1 are negative, "
    "and the cost has to grow as the outputs move away from the targets.",
    "cost-term-missing": "One of the two terms of the loss is missing. An "
    "output that should be 0 counts as much as the one that should be 1.",
    "mean-factor": "A dividing factor is missing, doubled or counts the wrong "
    "thing. m is the number of examples; check each place where it belongs.",
    "derivative-of-activation": "The slope g' is given a where it wants z, so "
    "the sigmoid is applied once too often inside it.",
    "derivative-missing": "The slope of the sigmoid, g', is left out of the "
    "hidden layers' errors.",
    "input-changed": "The function changes the data that it was given, so its "
    "caller is left with different numbers. Build new ones instead.",
    "returns-none": "The function gives back None. Is a `return` missing?",
    "loop-in-vectorized": "The numbers are right, but Python loops over "
    "examples, units or classes. (np.vectorize and apply_along_axis are loops "
    "too.) Only layers may be looped over.",
    "wrong-shape": "The result has the wrong shape. Compare it with the "
    "docstring, and check how far each `return` and `append` is indented.",
    "exception": "The code stopped with an error.",
    "syntax-error": "Python cannot read the file.",
    "timeout": "The code did not finish.",
    "memory": f"The code used over {MAX_MEMORY // 10**6} MB of memory. Does a "
    "list or array grow without end?",
    "forbidden-import": "The code uses a module that this exercise does not "
    "allow.",
    "forbidden-action": "The code tried to reach outside the grader.",
}

# The engine function whose equation a mistake breaks, by how its id starts.
# Any other mistake breaks the equation of the exercise itself.
BREAKS = {
    "sigmoid-twice": "activation",
    "sigmoid-missing": "activation",
    "sigmoid": "sigmoid",
    "bias-regularised": "penalty",
    "bias": "weighted_input",
    "classes": "target",
    "cost": "loss",
    "derivative": "errors",
}

# Why the child stopped -> the mistake, and what to add to its cause.
STOPS = {
    "syntax": ("syntax-error", "It says: {text}."),
    "lines": ("timeout", "Look for an endless loop."),
    "time": (
        "timeout",
        f"It was stopped after {MAX_SECONDS} seconds. Look for an endless "
        "loop, a huge calculation or a sleep.",
    ),
    "prints": ("timeout", "It floods the screen: look for a print in a loop."),
    "memory": ("memory", ""),
    "crash": ("exception", "Python itself crashed, or was told to quit."),
    "import": (
        "forbidden-import",
        "It uses {text}. my_scalar.py may use modules like math; "
        "my_vectorized.py may also use numpy and scipy.special.",
    ),
    "action": (
        "forbidden-action",
        "It tried to {text}. Answers need only their arguments.",
    ),
}

# Exceptions whose own message would puzzle a beginner.
ERRORS = {
    "EOFError": "It waits for typing, by input() or breakpoint(), and nobody "
    "can type while it is graded.",
    "SystemExit": "It calls sys.exit(), which ends the whole program.",
}
