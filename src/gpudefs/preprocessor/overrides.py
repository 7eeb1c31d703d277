"""What a missing header may do to the macros that the project's own files defined before it."""

from collections.abc import Hashable
from typing import Any

from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.preprocessor.libraries import ANY, FAMILIES, may_override, may_undefine
from gpudefs.preprocessor.masks import gathered, parts, union
from gpudefs.preprocessor.missing import Undefined
from gpudefs.preprocessor.state import Footprint, State


def _exposed_key(name: str) -> Hashable:
    """The key of whether a project's file has defined a name, other than as its include guard."""
    return "exposed", name


def families_missed(footprint: Footprint) -> list[str]:
    return [family for family in (ANY, *FAMILIES) if ("missed", family) in footprint.writes]


class Overrides:
    """Makes such macros unknown when a header is missed.

    It keeps the names of all translation units, which only say which keys to look at.
    """

    def __init__(self) -> None:
        self._keys: dict[str, Hashable] = {}
        self._by_family: dict[str, set[Any]] = {}
        # For the current state: by family, the names that were written since the last look.
        self._pending: dict[str, set[Any]] = {}

    def expose(self, state: State, name: str, passes: int) -> None:
        if name not in self._keys:
            self._keys[name] = _exposed_key(name)
            for family, names in self._by_family.items():
                if may_override(family, name):
                    names.add(name)
        state.set(self._keys[name], True, passes)

    def miss(self, state: State, family: str, passes: int) -> None:
        state.set(("missed", family), True, state.all_passes)
        for name in self._at_risk(state, family):
            is_exposed = parts(state.get(self._keys[name]), passes)
            if exposed := union(some for some, is_so in is_exposed if is_so):
                after = _after_each(family, name, state.get(name), state.all_passes)
                state.set(name, after, exposed)

    def are_covered(self, state: State, family: str, footprint: Footprint) -> bool:
        """Whether an earlier walk through a header met each macro that a miss would change now."""
        at_risk = {self._keys[name] for name in self._at_risk(state, family)}
        return not at_risk or at_risk.issubset(footprint.keys)

    def _at_risk(self, state: State, family: str) -> list[str]:
        if family not in self._by_family:
            self._by_family[family] = {name for name in self._keys if may_override(family, name)}
        if state.touched is None:
            self._pending.clear()
        for other, names in self._pending.items():
            names |= self._by_family[other].intersection(state.touched or ())
        state.touched, table = set(), state.table
        self._pending[family] = {
            name
            for name in self._pending.get(family, self._by_family[family])
            if table.get(self._keys[name])
            and _after_each(family, name, table.get(name), state.all_passes) != table.get(name)
        }
        return sorted(self._pending[family])


def _after_each(family: str, name: str, value: Any, all_passes: int) -> Any:
    return gathered((some, _after(family, name, old)) for some, old in parts(value, all_passes))


def _after(family: str, name: str, old: Any) -> Any:
    if old is None or type(old) is Undefined:
        # A name that -U has settled is open again.
        return None if family == ANY and old and old.since is None else old
    stays = not may_undefine(family, name) and (type(old) is not Unknown or old.is_defined)
    is_operand = family != ANY and type(old) is Unknown and old.is_operand
    return Unknown(frozenset((name,)), stays, is_operand)
