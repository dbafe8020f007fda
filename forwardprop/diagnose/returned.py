"""Check what a function of the 2011 course gives back, when we call it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .activations import sigmoid
from .backward import Step
from .course import EXAMPLES, LAMBDA, course_arrays
from .gradients import Reading
from .history import MOVES, close, layouts
from .inquiry import Inquiry
from .network import Pass
from .results import losses
from .tape import Array, Event, snapshot

UNROLLING = "ravel flatten reshape concatenate hstack append vstack"


def parts_of(value: Any) -> Iterator[Array]:
    if (array := snapshot(value)) is not None:
        yield array
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from parts_of(part)


def check_loaded(run: Pass, inquiry: Inquiry) -> None:
    """The course's own thetas have their bias in column 0."""
    for number, layer in enumerate(run.layers, start=2):
        theta = course_arrays().get(f"Theta{number - 1}", np.zeros((1, 1)))
        whole = np.array_equal(layer.W.T, theta)
        if whole and np.all(layer.a[:, 0] == 1):
            continue
        if (
            whole
            or np.array_equal(layer.W.T, theta[:, 1:])
            and not layer.product.bias
        ):
            is_last = whole and np.all(layer.a[:, -1] == 1)
            made = (
                inquiry.causes(
                    inquiry.makers(layer.a, layer.start), layer.start - 9
                )
                if whole
                else []
            )
            made = [
                e
                for e in inquiry.own_work(made)
                if e.result.size == layer.a.size
            ]
            mistake = "bias-last" if is_last else "bias-missing"
            return inquiry.fault(
                "weighted-input", number, mistake, made + layer.product.events
            )


class Returned:
    """`given` has the arguments by their meanings."""

    def __init__(
        self, runs: list[Pass], inquiry: Inquiry, given: dict[str, Any]
    ) -> None:
        self.runs = [run for run in runs if run.caller == runs[-1].caller]
        self.inquiry, self.given, self.last = inquiry, given, runs[-1]
        self.trained = [
            run for run in runs if run.miss and run.caller == runs[-1].caller
        ]
        self.scored = [run for run in runs if run.targets is not None]
        self.scored = [
            run for run in self.scored if run.caller == self.scored[0].caller
        ]
        self.m = sum(len(run.layers[0].a) for run in self.runs)

    def check(self, value: Any) -> set[str]:
        """The jobs that the function was seen to do."""
        parts, jobs = list(parts_of(value)), set[str]()
        z = np.vstack([run.layers[-1].z for run in self.runs])
        weights = [layer.W for layer in self.last.layers]
        for part in parts:
            labels = (
                (part.ravel() - z.argmax(axis=1)) % 10
                if part.size == len(z)
                else None
            )
            if any(
                close(x, y)
                for x in layouts(part, z)
                for y in (z, sigmoid(z), np.roll(sigmoid(z), 1, axis=1))
            ):
                jobs.add("outputs")
            elif (
                labels is not None
                and np.all(labels == labels[0])
                and labels[0] in (0, 1)
            ):
                jobs.add("predictions")
            elif (
                part.size == len(z) > 1
                and np.ptp(part.ravel() - sigmoid(z).max(axis=1)) < 1e-9
            ):
                self.fault(
                    "prediction", "max-for-argmax", self.causes(part)[-1:]
                )
            elif (
                part.size == 1
                and self.scored
                and any(e.name == "log" for e in self.causes(part))
            ):
                jobs |= {"cost"} if self.check_cost(part) else set()
            elif part.size == 1 and any(
                e.name == "eq" for e in self.last.after
            ):
                jobs.add("accuracy")
        whole = [p for p in parts if p.size == sum(W.size for W in weights)]
        apart = [
            p
            for W in weights
            for p in [x for x in parts if x.size == W.size][-1:]
        ]
        if self.inquiry.evidence.trained and (
            whole or len(apart) == len(weights)
        ):
            if not self.check_gradients(whole[-1:] or apart):
                return set()
            jobs.add("gradients")
        elif (
            self.trained
            and "outputs" not in jobs
            and any(p.size > len(z) for p in parts)
        ):
            return set()  # it looks like a gradient, but has another size
        return jobs

    def causes(self, value: Array) -> list[Event]:
        causes = self.inquiry.causes(
            self.inquiry.makers(value, len(self.inquiry.events)), 0
        )
        return [event for event in causes if event.name not in MOVES]

    def fault(
        self, step: str, mistake: str | None, suspects: list[Event]
    ) -> None:
        self.inquiry.fault(step, None, mistake, suspects)

    def penalties(self) -> Iterator[tuple[str | None, list[Array]]]:
        """Each known mistake, or None, with λ times the weights it uses."""
        weights = [layer.W * LAMBDA for layer in self.last.layers]
        right = [np.vstack([0 * W[:1], W[1:]]) for W in weights]
        yield None, right
        yield None, [0 * W for W in weights]  # left out on purpose
        for mistake, other in (
            ("bias-regularised", weights),
            ("penalty-layer-missing", [0 * W for W in weights]),
        ):
            yield mistake, [other[0], *right[1:]]
            yield mistake, [*right[:-1], other[-1]]
        yield "bias-regularised", weights
        for factor in -1, 2, 1 / 2, self.m, 1 / self.m, self.m**2, 1 / LAMBDA:
            yield "penalty-factor", [factor * W for W in right]

    def penalty_lines(self, value: Array) -> list[Event]:
        """Those that lead to the value from the weights alone."""
        inquiry, end = self.inquiry, len(self.inquiry.events)
        sums = [e for run in self.scored for e in run.layers[0].product.events]
        uses = set(inquiry.effects(sums, end))
        weights = [layer.W for layer in self.last.layers]
        sizes = {1, *(x.size for W in weights for x in (W, W[1:]))}
        causes = inquiry.causes(inquiry.makers(value, end), 0)
        own = [e for e in causes if e not in uses and e.result.size in sizes]
        own.sort(key=lambda e: e.name not in ("pow", "square", "mul", "div"))
        return own + causes[-1:]

    def check_cost(self, cost: Array) -> bool:
        total = sum(losses(run)["both"].sum() for run in self.scored)
        m = sum(len(run.layers[0].a) for run in self.scored)
        for mistake, weights in self.penalties():
            penalty = (
                sum(
                    (W * layer.W).sum()
                    for W, layer in zip(weights, self.last.layers)
                )
                / 2
            )
            if any(
                np.isclose(cost, (total + penalty) / n, 1e-4)
                for n in (m, 1, EXAMPLES)
            ):
                if mistake and "lam" in self.given:
                    self.fault("penalty", mistake, self.penalty_lines(cost))
                return True
        has_mean = any(
            e.result.size == 1 and np.isclose(abs(e.result), total / m, 1e-4)
            for e in self.inquiry.events
        )
        if has_mean and "lam" in self.given:
            self.fault("penalty", None, self.penalty_lines(cost))
        return has_mean and cost.item() > total / m

    def check_gradients(self, parts: list[Array]) -> bool:
        step, layers = Step(self.trained, None, self.inquiry), self.last.layers
        sums = [
            step.wanted((l, False), Reading(False)) for l in range(len(layers))
        ]
        theirs = np.concatenate(parts, axis=None)
        options = list(self.penalties())
        if "lam" not in self.given:  # it is written in, and their sum shows it
            right = options[0][1]
            extra = theirs.sum() * self.m - sum(G.sum() for G in sums)
            share = extra / sum(W.sum() for W in right)
            options.append((None, [share * W for W in right]))
        for mistake, weights in options:
            for n in self.m, 1, EXAMPLES:
                wanted = np.concatenate(
                    [(G + W) / n for G, W in zip(sums, weights)], axis=None
                )
                if not np.allclose(
                    np.sort(theirs),
                    np.sort(wanted),
                    0,
                    1e-5 * np.abs(wanted).max(),
                ):
                    continue
                if mistake and "lam" in self.given:
                    self.fault("penalty", mistake, self.gradient_lines(weights))
                elif (
                    isinstance(flat := self.given.get("weights"), np.ndarray)
                    and len(parts) == 1
                ):
                    order = np.concatenate(
                        [layer.W for layer in layers], axis=None
                    ).argsort()
                    if not close(
                        theirs[np.ravel(flat).argsort()], wanted[order]
                    ):
                        self.fault(
                            "gradient", "unrolled-order", self.unrolling()
                        )
                return True
        return False

    def gradient_lines(self, weights: list[Array]) -> list[Event]:
        """Where the penalty is added to each layer that has the wrong one."""
        right = next(self.penalties())[1]
        sizes = [
            s
            for W, R in zip(weights, right)
            if not np.array_equal(W, R)
            for s in (W.size, W[1:].size)
        ]
        later = self.inquiry.events[self.trained[-1].layers[-1].end :]
        found = [
            e
            for e in later
            if e.result.size in sizes
            and e.name in ("add", "store", "mul", "div")
        ]
        return found[::-1] or later[::-1]

    def unrolling(self) -> list[Event]:
        sizes = [layer.W.size for layer in self.last.layers]
        names = UNROLLING.split()
        found = [
            e
            for e in self.inquiry.events
            if e.name in names and e.result.size in (*sizes, sum(sizes))
        ]
        return found[::-1] or self.inquiry.events[::-1]
