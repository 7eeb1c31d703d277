"""What a missing header may do to the macros that the project's own files defined before it."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

from gpudefs.preprocessor.expansion import Unknown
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
    """Its lists are of all translation units, and only say which keys are worth a look."""

    def __init__(self) -> None:
        self._keys: dict[str, Exposed] = {}
        self._by_family: dict[str, list[Exposed]] = {}

    def expose(self, state: State, name: str, passes: int) -> None:
        if name not in self._keys:
            self._keys[name] = Exposed(name)
            for family, keys in self._by_family.items():
                keys += [self._keys[name]] * may_override(family, name)
        state.set(self._keys[name], True, passes)

    def miss(self, state: State, family: str, passes: int) -> None:
        state.set(Missed(family), True, state.everyone)
        for key in list(self._at_risk(state.table, family)):
            exposed = union(some for some, is_so in parts(state.get(key), passes) if is_so)
            if exposed:
                found = parts(state.get(key.name), state.everyone)
                after = gathered((some, _after(family, key.name, old)) for some, old in found)
                state.set(key.name, after, exposed)

    def are_covered(self, state: State, family: str, footprint: Footprint) -> bool:
        """Whether an earlier reading of a header met each macro that a miss would change now."""
        at_risk = set(self._at_risk(state.table, family))
        return not at_risk or at_risk.issubset(footprint.keys)

    def _at_risk(self, table: Mapping[Hashable, Any], family: str) -> Iterator[Exposed]:
        if family not in self._by_family:
            self._by_family[family] = [
                k for k in self._keys.values() if may_override(family, k.name)
            ]
        for key in filter(table.get, self._by_family[family]):
            old = table.get(key.name)
            if type(old) is not Unknown or old != _after(family, key.name, old):
                yield key


def _after(family: str, name: str, old: Any) -> Any:
    if old is None or type(old) is Undefined:
        return old
    stays = not may_undefine(family, name) and (type(old) is not Unknown or old.is_defined)
    is_operand = family != ANY and type(old) is Unknown and old.is_operand
    return Unknown(frozenset((name,)), stays, is_operand)
