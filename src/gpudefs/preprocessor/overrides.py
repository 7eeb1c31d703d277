"""What a missing header may do to the macros that the project's own files defined before it."""

from typing import Any, NamedTuple

from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.preprocessor.libraries import ANY, may_override, may_undefine
from gpudefs.preprocessor.masks import gathered, parts, union
from gpudefs.preprocessor.missing import Undefined
from gpudefs.preprocessor.state import Footprint, State


class Exposed(NamedTuple):
    """The key of whether a project's file has defined a name, other than as its include guard."""

    name: str
    kind: str = "exposed"


class Missed(NamedTuple):
    """The key that shows in a footprint that a header of a family was missed there."""

    family: str
    kind: str = "missed"


def families_missed(footprint: Footprint) -> list[str]:
    return [key.family for key in footprint.writes if type(key) is Missed]


class Overrides:
    """Its names are of all translation units, and only say which keys are worth a look."""

    def __init__(self) -> None:
        self._keys: dict[str, Exposed] = {}
        self._by_family: dict[str, set[Any]] = {}
        # For the current state: by family, the names that were written since it left them be.
        self._pending: dict[str, set[Any]] = {}

    def expose(self, state: State, name: str, passes: int) -> None:
        if name not in self._keys:
            self._keys[name] = Exposed(name)
            for family, names in self._by_family.items():
                names.update([name] * may_override(family, name))
        state.set(self._keys[name], True, passes)

    def miss(self, state: State, family: str, passes: int) -> None:
        state.set(Missed(family), True, state.everyone)
        for key in self._at_risk(state, family):
            if exposed := union(some for some, is_so in parts(state.get(key), passes) if is_so):
                after = _after_each(family, key.name, state.get(key.name), state.everyone)
                state.set(key.name, after, exposed)

    def are_covered(self, state: State, family: str, footprint: Footprint) -> bool:
        """Whether an earlier reading of a header met each macro that a miss would change now."""
        at_risk = set(self._at_risk(state, family))
        return not at_risk or at_risk.issubset(footprint.keys)

    def _at_risk(self, state: State, family: str) -> list[Exposed]:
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
            and _after_each(family, name, table.get(name), state.everyone) != table.get(name)
        }
        return [self._keys[name] for name in sorted(self._pending[family])]


def _after_each(family: str, name: str, value: Any, everyone: int) -> Any:
    return gathered((some, _after(family, name, old)) for some, old in parts(value, everyone))


def _after(family: str, name: str, old: Any) -> Any:
    if old is None or type(old) is Undefined:
        return old
    stays = not may_undefine(family, name) and (type(old) is not Unknown or old.is_defined)
    is_operand = family != ANY and type(old) is Unknown and old.is_operand
    return Unknown(frozenset((name,)), stays, is_operand)
