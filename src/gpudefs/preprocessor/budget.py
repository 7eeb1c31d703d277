"""A bound on how often headers are walked again.

A header with a guard is walked again while it is unknown whether it was included before. And once
a missing header has made all macros unknown, few walks of any header can be replayed in the next
unit. Either way little is learned, and the cost may double with each level of includes.
"""

from collections import Counter
from collections.abc import Hashable

from gpudefs.preprocessor.scanner import Source

# A header may always be walked this often. Past that, its directives count against the limits.
_FREE_WALKS = 2
_MOST_IN_A_UNIT = 15_000
_MOST_IN_ALL = 40_000


class Budget:
    def __init__(self) -> None:
        self._walks_in_unit: Counter[Hashable] = Counter()
        self._walks_in_all: Counter[Hashable] = Counter()
        self._spent_in_unit = self._spent_in_all = 0

    def start_unit(self) -> None:
        self._walks_in_unit.clear()
        self._spent_in_unit = 0

    def allows(self, source: Source, passes: int, are_macros_unknown: bool) -> bool:
        """Count one more walk of a header, and say whether it may take place."""
        if not (are_macros_unknown or source.is_included_once):
            return True
        walks = self._walks_in_all if are_macros_unknown else self._walks_in_unit
        walks[source, passes] += 1
        if walks[source, passes] <= _FREE_WALKS:
            return True
        self._spent_in_unit += len(source.items)
        self._spent_in_all += len(source.items)
        return self._spent_in_unit <= _MOST_IN_A_UNIT and self._spent_in_all <= _MOST_IN_ALL
