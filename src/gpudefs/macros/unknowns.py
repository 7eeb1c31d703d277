"""The parts of a set of macros that gpudefs cannot tell."""

from collections.abc import Container, Mapping
from types import MappingProxyType
from typing import NamedTuple


class UnknownMacro(NamedTuple):
    """Why one macro is unknown. With `is_defined`, only its text is."""

    cause: str
    is_defined: bool = False


class UnknownNames(NamedTuple):
    """Names, too many to list, that are unknown unless the set has a definition for them."""

    cause: str
    names: Container[str]


class Unknowns(NamedTuple):
    """All that is unknown in one set. It is false if nothing is."""

    by_name: Mapping[str, UnknownMacro]
    unlisted: tuple[UnknownNames, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.by_name or self.unlisted)


NO_UNKNOWNS = Unknowns(MappingProxyType({}))
