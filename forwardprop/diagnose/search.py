"""Work out a function's convention by trying them."""

from dataclasses import replace
from functools import cache
from time import process_time

from ..grading.cases import Recipe
from . import course
from .calling import Caller
from .conventions import LABELS, Convention, conventions
from .functions import has_network_name
from .trial import Trial

# The time to look for the first layer, in a function with a name like predict.
SEARCH_SECONDS = 0.7


class Searcher:
    def __init__(self, caller: Caller) -> None:
        self.caller, self.function = caller, caller.function
        self.trial = cache(self.run)

    def run(self, convention: Convention, recipe: Recipe) -> Trial:
        outcome = self.caller.call(convention, recipe)
        return Trial(self.function, convention, recipe, outcome)

    def attempt(self, convention: Convention) -> Trial:
        given = convention.has_weights
        recipe = course.ARGUMENTS if given else course.FILES
        return self.trial(convention, replace(recipe, lam=0.0))

    def best(self) -> Trial | None:
        """Try the forms in turn, and every form of y on those that get far."""
        forms = conventions(self.function)
        if not forms:
            return None
        likely = has_network_name(self.function.name)
        seconds = SEARCH_SECONDS if likely else SEARCH_SECONDS / 4
        deadline = process_time() + seconds
        best = self.with_best_labels(self.attempt(forms[0]))
        for form in forms[1:]:
            done = best.has_forward_pass and (best.results or best.right)
            if done or best.outcome.stop:
                break
            same_meanings = form.meanings == best.convention.meanings
            promising = best.started and same_meanings
            if process_time() > deadline and not promising:
                continue
            other_weights = form.weights != best.convention.weights
            if best.has_forward_pass and other_weights:
                continue  # the form of the weights is already known
            trial = self.attempt(replace(form, labels=best.convention.labels))
            if trial.has_forward_pass or trial.merit > best.merit:
                trial = self.with_best_labels(trial)
            best = max(best, trial, key=lambda t: t.merit)
        # If it can send all the examples forward, it is meant to get them all.
        whole = self.attempt(replace(best.convention, one_at_a_time=False))
        if whole.has_forward_pass and whole.outcome.returned:
            return whole
        return best

    def with_best_labels(self, best: Trial) -> Trial:
        if not (best.convention.takes("y") or self.function.owner):
            return best
        for labels in LABELS:
            if (best.right and not best.has_unread_part) or best.outcome.stop:
                break
            trial = self.attempt(replace(best.convention, labels=labels))
            best = max(best, trial, key=lambda t: t.merit)
        return best
