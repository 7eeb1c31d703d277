"""What happened where, and to which passes."""

from collections import deque
from collections.abc import Hashable

from attrs import frozen

from gpudefs.preprocessor.masks import NOWHERE, Reach
from gpudefs.preprocessor.scanner import Directive


@frozen
class Stop:
    """An `#error`."""

    at: Directive
    is_system: bool


@frozen
class Fault:
    """A directive that is malformed or cannot be followed."""

    at: Directive
    message: str
    # The directive is fine, but the file that it includes cannot be read.
    is_about_an_include: bool = False


@frozen
class NotFound:
    header: str
    at: Directive
    family: str


@frozen
class Included:
    """An `#include` led into a file that is not a system header."""

    at: Directive
    path: str


class Trace:
    """The events of one walk through a file, as if it were sure that the file is included.

    An event is any hashable value. For an arm of an `#if` that is taken, it is the arm itself.
    """

    __slots__ = ("credited", "events", "includes")

    def __init__(self) -> None:
        self.events: list[tuple[Hashable, Reach]] = []
        self.includes: list[tuple[Trace, Reach]] = []
        self.credited = NOWHERE


def credit(trace: Trace, reach: Reach, totals: dict[Hashable, Reach]) -> None:
    """Add a trace's events to the totals. One that many files share is gone through once."""
    pending = deque([(trace, reach)])
    while pending:
        trace, reach = pending.popleft()
        known = trace.credited
        reach = known.either(reach)
        # Another path to it counts only if it brings more passes, or needs fewer conditions.
        if reach[:2] == known[:2] and len(reach.causes) >= len(known.causes):
            continue
        trace.credited = reach
        for event, inner in trace.events:
            found = inner.within(reach)
            earlier = totals.get(event)
            totals[event] = earlier.either(found) if earlier else found
        pending.extend((included, inner.within(reach)) for included, inner in trace.includes)
