"""Turn the events that are right, wrong or in doubt into evidence."""

from collections.abc import Iterable

from ..faults.findings import Finding
from ..messages import excerpts, say
from .activations import CURVES, SLOPES_OF_A, SLOPES_OF_Z, is_usual
from .evidence import Evidence
from .history import MOVES, History
from .tape import Event, Mark

USUAL = [*CURVES.values(), *SLOPES_OF_Z.values(), *SLOPES_OF_A.values()]


class Inquiry(History):
    def __init__(self, events: list[Event]) -> None:
        super().__init__(events)
        self.evidence = Evidence()
        self.approved: set[Mark] = set()

    def fault(
        self,
        step: str,
        layer: int | None,
        mistake: str | None,
        suspects: list[Event],
    ) -> None:
        """The first suspect is the likeliest. Its function gets the fault."""
        marks = list({e.mark.place: e.mark for e in suspects}.values())
        places = [mark.place for mark in marks]
        finding = Finding(
            step=step, layer=layer, mistake=mistake, places=places
        )
        self.evidence.faults.append((marks[0].function, finding))
        self.evidence.unsure.update(mark.function for mark in marks)

    def doubt(self, name: str, event: Event) -> None:
        sentence = say(
            f"diagnose.doubt.{name}", place=excerpts.where(event.mark.place)
        )
        self.evidence.doubts.append((event.mark.function, sentence))

    def remark(self, name: str, event: Event) -> None:
        sentence = say(f"diagnose.remark.{name}")
        self.evidence.remarks.append((event.mark.function, sentence))

    def approve(self, events: Iterable[Event]) -> None:
        marks = {mark for event in events for mark in event.stack}
        self.approved |= marks
        self.evidence.checked.update(mark.function for mark in marks)

    def own_work(self, events: list[Event]) -> list[Event]:
        """Leave out the insides of calls that gave a usual function or slope.

        Such a function did its job. The line that called it may be at fault.
        """
        calls = [event for event in events if is_usual(event, USUAL)]
        inside = [
            e for e in events if any(is_inside(e, call) for call in calls)
        ]
        self.evidence.checked.update(
            e.mark.function
            for e in inside
            if any(e.stack[:-1] == c.stack for c in calls)
        )
        return [
            event
            for event in events
            if event not in inside
            and (event in calls or event.name not in MOVES)
        ]


def is_inside(event: Event, call: Event) -> bool:
    return (
        event.time < call.time and event.stack[: len(call.stack)] == call.stack
    )
