"""Facts about a function that are worth saying, but are not faults."""

import re
from dataclasses import replace

from ..faults.evidence import Evidence
from ..grading import cases, method
from ..grading.cases import Recipe
from ..running.outcome import Outcome
from .course import case_for
from .search import Searcher
from .trial import Trial


def conventions_of(trial: Trial) -> list[str]:
    """The names of the conventions that the function was found to have."""
    form, found = trial.convention, []
    found.append(f"weights-{form.weights if form.has_weights else 'outside'}")
    if form.takes("h"):
        found.append("outputs-given")
    elif form.one_at_a_time:
        found.append("one-with-one" if "ones" in form.examples else "one")
    elif form.takes("X"):
        found.append(f"examples-{form.examples}")
    if form.takes("y") and trial.role != "hypothesis":
        found.append(f"labels-{form.labels}")
    if form.counts_bias:
        found.append("counts-bias")
    if form.matrix:
        found.append("matrix")
    results = trial.results.values()
    return found + [r.form for r in results if r.form and trial.is_right(r)]


def remarks_on(trial: Trial, searcher: Searcher) -> list[str]:
    """For a right function. It may still fail on data unlike the course's."""
    form, found = trial.convention, []
    predicts = "predict" in trial.results
    if predicts and sigmoid_twice(trial.outcome, trial.recipe):
        found.append("sigmoid-twice")
    words = " ".join([searcher.function.name, *searcher.function.words])
    returns_more = trial.results and isinstance(trial.outcome.value[0], tuple)
    names_gradient = re.search("grad|back", words, re.I)
    if trial.role == "cost" and (returns_more or names_gradient):
        found.append("cost-only")
    if trial.results and form.has_weights and form.takes("X"):
        other_sizes = replace(cases.SMALL, lam=0.0)
        few_classes = replace(trial.recipe, change=cases.few_classes)
        if not still_right(trial, searcher, other_sizes):
            found.append("course-sizes")
        elif form.takes("y") and not still_right(trial, searcher, few_classes):
            found.append("every-class")
    return found


def still_right(first: Trial, searcher: Searcher, recipe: Recipe) -> bool:
    """Check only the first trial's roles. A new size may fit more by chance."""
    other = searcher.trial(first.convention, recipe)
    return all(
        role in other.results and other.is_right(other.results[role])
        for role in first.results
    )


def sigmoid_twice(outcome: Outcome, recipe: Recipe) -> bool:
    """It leaves the labels as they are, so only the trace can show it."""
    twice = method.g(case_for("hypothesis", recipe).expected.T)
    evidence = Evidence(outcome, ())
    in_a_slope = evidence.examples_seen(twice * (1 - twice)).any()
    return evidence.sign_of(twice) > 0 and not in_a_slope
