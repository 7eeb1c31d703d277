"""Taking the arms of an `#if` chain, where some passes may or may not take an arm."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.macros.expressions.tokens import joined
from gpudefs.macros.macro import FunctionLike
from gpudefs.preprocessor.masks import NO_CAUSES, Reach, gathered, parts, without_signs
from gpudefs.preprocessor.missing import MISSING, Undefined, without_chain
from gpudefs.preprocessor.state import State

_MOST_ALTERNATIVES = 4


class Branching:
    """A pass that cannot decide an arm tries it, undoes it, and goes on to the next.

    In the end, a macro on which its paths through the chain disagree is unknown to it.
    """

    __slots__ = (
        "_causes",
        "_inner",
        "_paths",
        "_state",
        "_trying",
        "_undecided",
        "outer",
        "remaining",
    )

    def __init__(self, state: State, outer: Reach) -> None:
        self._state = state
        # The reach of the chain as a whole, and that from which its arms start.
        self.outer = self._inner = outer
        # The passes that may still take an arm.
        self.remaining = outer.possible
        self._undecided = self._trying = 0
        # The unknown names that decide whether all the arms so far are skipped.
        self._causes = NO_CAUSES
        # For each arm that was tried: the passes that tried it, and the values that it set.
        self._paths: list[tuple[int, Mapping[Hashable, Any]]] = []

    @property
    def reach(self) -> Reach:
        """Of the next condition, or after the last arm, of the path through none."""
        if not self._undecided:
            return self._inner.only(self.remaining)
        own = Reach(self.remaining & ~self._undecided, self.remaining, self._causes)
        return own.within(self._inner)

    def assume(self, causes: frozenset[str]) -> None:
        """The arms from here on are decided by an assumption, so none is reached surely."""
        self._inner = Reach(0, self._inner.possible, joined(self._inner.causes, causes))

    def enter(
        self, true: int, undecided: int, if_taken: frozenset[str], if_skipped: frozenset[str]
    ) -> Reach:
        """The two sets are the unknown names behind an undecided pass taking or skipping it."""
        self.remaining &= ~true
        if not (undecided or self._undecided):
            return self._inner if true == self._inner.possible else self._inner.only(true)
        self._undecided |= undecided
        causes = joined(self._causes, if_taken)
        self._causes = joined(self._causes, if_skipped)
        self._trying = (true | undecided) & self._undecided
        if self._trying:
            self._state.begin_trial()
        return Reach(true & ~self._undecided, true | undecided, causes).within(self._inner)

    def leave(self) -> None:
        if self._trying:
            self._paths.append((self._trying, self._state.end_trial(self._trying)))
            self._trying = 0

    @property
    def is_decided(self) -> bool:
        return not self._undecided

    def close(self, when_skipped: Mapping[Hashable, Any], *, keeps_alternatives: bool) -> None:
        """Merge the paths. `when_skipped` is what a pass knows if it turns out to take no arm."""
        paths = [*self._paths, (self.remaining & self._undecided, when_skipped)]
        causes = without_signs(self._causes)
        for key in dict.fromkeys(key for _, changes in paths for key in changes):
            groups = self._values_on_paths(key, paths)
            merged = (
                (some, _merged(key, seen, causes, keeps_alternatives)) for some, seen in groups
            )
            self._state.set(key, gathered(merged), self._undecided)

    def _values_on_paths(
        self, key: Hashable, paths: Sequence[tuple[int, Mapping[Hashable, Any]]]
    ) -> list[tuple[int, tuple[Any, ...]]]:
        """Groups of passes, each with the values that the key has at the ends of their paths."""
        old = self._state.get(key)
        groups: list[tuple[int, tuple[Any, ...]]] = [(self._undecided, ())]
        for taking, changes in paths:
            finer = []
            for passes, seen in groups:
                for some, value in parts(changes.get(key, old), passes & taking):
                    finer.append((some, (*seen, value)))
                if passes & ~taking:
                    finer.append((passes & ~taking, seen))
            groups = finer
        return groups


def _merged(
    key: Hashable, values: Sequence[Any], causes: frozenset[str], keeps_alternatives: bool
) -> Any:
    """The value after a chain, from the value on each path that a pass may have taken.

    `key` is a macro's name, or a tuple for other state, such as that a header was included once.
    With `keeps_alternatives`, an unknown macro remembers the definitions that it may have.
    """
    if values.count(values[0]) == len(values):
        return values[0]
    if key == MISSING:
        return frozenset().union(*filter(None, values))
    defined = [value for value in values if value is not None and type(value) is not Undefined]
    if not defined:
        if keeps_alternatives:
            return max(filter(None, values), key=lambda each: each.lacked_in is not None)
        plain = set(map(without_chain, values))
        return plain.pop() if len(plain) == 1 else None
    if isinstance(key, tuple):
        # Only macros have causes that anyone reads. One value for all lets more headers replay.
        return Unknown(NO_CAUSES) if key[0] in ("once", "seen", "exposed") else Unknown(causes)
    unknowns = [value for value in values if isinstance(value, Unknown)]
    is_defined = len(defined) == len(values) and all(each.is_defined for each in unknowns)
    if keeps_alternatives:
        # A macro that is already unknown keeps its causes, so that the state settles down.
        return _with_alternatives(
            unknowns[0].depends_on if unknowns else causes, is_defined, values
        )
    definitions = [value for value in defined if isinstance(value, str | FunctionLike)]
    bodies = (each if isinstance(each, str) else each.body for each in definitions)
    return Unknown(
        joined(causes, *(unknown.depends_on for unknown in unknowns)),
        is_defined,
        is_operand=all(map(_is_operand, bodies)) and all(each.is_operand for each in unknowns),
    )


def _with_alternatives(causes: frozenset[str], is_defined: bool, values: Sequence[Any]) -> Unknown:
    """Keep the meanings that a macro may have, and the range of its value if each is a number."""
    meanings: dict[Any, None] = {}
    for value in values:
        if isinstance(value, Unknown):
            meanings |= dict.fromkeys(value.alternatives or [value._replace(depends_on=NO_CAUSES)])
        else:
            meanings[value] = None
    texts = ["0" if each is None or type(each) is Undefined else each for each in meanings]
    numbers = [int(text) for text in texts if isinstance(text, str) and text.isdecimal()]
    bounds = (min(numbers), max(numbers)) if len(numbers) == len(texts) else None
    alternatives = tuple(meanings)[:_MOST_ALTERNATIVES]
    return Unknown(causes, is_defined, True, bounds, alternatives)


def _is_operand(body: str) -> bool:
    """A number, or text within one pair of parentheses."""
    if not body.endswith(")"):
        return body[:1].isdigit() and body.isalnum()
    depths = list(accumulate((c == "(") - (c == ")") for c in body))
    return 0 not in depths[:-1]
