"""Taking the arms of a chain, where some passes may or may not take an arm."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.macros.expressions.tokens import joined
from gpudefs.macros.macro import FunctionLike
from gpudefs.preprocessor.masks import NO_CAUSES, Reach, gathered, parts
from gpudefs.preprocessor.missing import MISSING, Undefined, without_remark
from gpudefs.preprocessor.state import State


class Branching:
    """A pass that cannot decide an arm tries it, and goes on to the next.

    In the end, a key on which its ways through the chain disagree is unknown to it.
    """

    __slots__ = ("_causes", "_state", "_trying", "_undecided", "_ways", "outer", "remaining")

    def __init__(self, state: State, outer: Reach) -> None:
        self._state = state
        self.outer = outer
        # The passes that may still take an arm.
        self.remaining = outer.possible
        self._undecided = self._trying = 0
        self._causes = NO_CAUSES
        self._ways: list[tuple[int, Mapping[Hashable, Any]]] = []

    @property
    def reach(self) -> Reach:
        """Of the next condition, or after the last arm, of the way through none."""
        if not self._undecided:
            return self.outer.only(self.remaining)
        return Reach(self.remaining & ~self._undecided, self.remaining, self._causes).within(
            self.outer
        )

    def enter(self, true: int, undecided: int, causes: frozenset[str]) -> Reach:
        self.remaining &= ~true
        if not (undecided or self._undecided):
            outer = self.outer
            return outer if true == outer.possible else Reach(outer.sure & true, true, outer.causes)
        self._undecided |= undecided
        self._causes = joined(self._causes, causes)
        self._trying = (true | undecided) & self._undecided
        if self._trying:
            self._state.begin_trial()
        return Reach(true & ~self._undecided, true | undecided, self._causes).within(self.outer)

    def leave(self) -> None:
        if self._trying:
            self._ways.append((self._trying, self._state.end_trial(self._trying)))
            self._trying = 0

    @property
    def is_decided(self) -> bool:
        return not self._undecided

    def close(self, when_skipped: Mapping[Hashable, Any]) -> None:
        """`when_skipped` is what a pass knows if it turns out to take no arm."""
        state = self._state
        ways = [*self._ways, (self.remaining & self._undecided, when_skipped)]
        for key in dict.fromkeys(key for _, changes in ways for key in changes):
            old = state.get(key)
            groups: list[tuple[int, tuple[Any, ...]]] = [(self._undecided, ())]
            for taking, changes in ways:
                value = changes.get(key, old)
                groups = [
                    *(
                        (p, (*seen, v))
                        for some, seen in groups
                        for p, v in parts(value, some & taking)
                    ),
                    *((some & ~taking, seen) for some, seen in groups if some & ~taking),
                ]
            merged = gathered((some, _either(key, seen, self._causes)) for some, seen in groups)
            state.set(key, merged, self._undecided)


def _either(key: Hashable, values: Sequence[Any], causes: frozenset[str]) -> Any:
    if values.count(values[0]) == len(values):
        return values[0]
    if key == MISSING:
        return frozenset().union(*filter(None, values))
    defined = [value for value in values if value is not None and type(value) is not Undefined]
    if not defined:
        plain = set(map(without_remark, values))
        return plain.pop() if len(plain) == 1 else None
    unknowns = [value for value in values if isinstance(value, Unknown)]
    bodies = (
        v.body if isinstance(v, FunctionLike) else v
        for v in defined
        if isinstance(v, str | FunctionLike)
    )
    return Unknown(
        joined(causes, *(unknown.depends_on for unknown in unknowns)),
        is_defined=len(defined) == len(values) and all(each.is_defined for each in unknowns),
        is_operand=all(map(_is_operand, bodies)) and all(each.is_operand for each in unknowns),
    )


def _is_operand(body: str) -> bool:
    """A number, or text within one pair of parentheses."""
    if not body.endswith(")"):
        return body[:1].isdigit() and body.isalnum()
    return 0 not in list(accumulate((c == "(") - (c == ")") for c in body))[:-1]
