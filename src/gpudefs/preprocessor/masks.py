"""Values that differ between passes. A set of passes is an int, with a bit for each."""

from collections.abc import Hashable, Iterable
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from gpudefs.macros.expressions.tokens import joined

NO_CAUSES: frozenset[str] = frozenset()
# Before a name among the causes, these say that an option must be set, or must not be.
DEFINED, NOT_DEFINED = "+", "-"


def without_signs(causes: frozenset[str]) -> frozenset[str]:
    return frozenset(cause.lstrip(DEFINED + NOT_DEFINED) for cause in causes)


class Split(tuple[tuple[int, Any], ...]):
    """`(passes, value)` entries. What all passes agree on is kept bare, never as a `Split`.

    The entries' passes are disjoint and cover all that are walked, their values are distinct, and
    they are sorted. So two tables that say the same are equal.
    """

    __slots__ = ()


def parts(value: Any, passes: int) -> Iterable[tuple[int, Any]]:
    """The entries of a value, be it split or not, for some of the passes."""
    if type(value) is Split:
        return [(some & passes, each) for some, each in value if some & passes]
    return ((passes, value),) if passes else ()


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def gathered(entries: Iterable[tuple[int, Hashable]]) -> Any:
    passes_of: dict[Hashable, int] = {}
    for passes, value in entries:
        passes_of[value] = passes_of.get(value, 0) | passes
    if len(passes_of) == 1:
        return passes_of.popitem()[0]
    return Split(sorted((passes, value) for value, passes in passes_of.items()))


def replaced(old: Any, new: Any, passes: int, all_passes: int) -> Any:
    """`new` for some passes, and `old` for the others."""
    if passes == all_passes:
        return new
    return gathered((*parts(old, all_passes & ~passes), *parts(new, passes)))


class Reach(NamedTuple):
    """The passes that surely get to a place, those that may, and what the difference depends on."""

    sure: int
    possible: int
    causes: frozenset[str] = NO_CAUSES

    def within(self, outer: "Reach") -> "Reach":
        """This is relative to a place that is itself reached by `outer`."""
        sure, possible = self.sure & outer.sure, self.possible & outer.possible
        if sure == possible:
            return Reach(sure, possible)
        own = self.causes if possible & ~self.sure else NO_CAUSES
        return Reach(sure, possible, joined(own, outer.causes) if possible & ~outer.sure else own)

    def either(self, other: "Reach") -> "Reach":
        """The place is reached in two ways. The simpler one's causes are kept, if they will do."""
        sure, possible = self.sure | other.sure, self.possible | other.possible
        if sure == possible:
            return Reach(sure, possible)
        enough = [way.causes for way in (self, other) if way.possible | sure == possible]
        if len(enough) == 2 and enough[0] != enough[1]:
            return Reach(sure, possible, min(enough, key=lambda each: (len(each), sorted(each))))
        return Reach(sure, possible, enough[0] if enough else joined(self.causes, other.causes))

    def only(self, passes: int) -> "Reach":
        return Reach(self.sure & passes, self.possible & passes, self.causes)


NOWHERE = Reach(0, 0)
