"""Options with their values, and the questions that a driver asks of them."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from gpudefs.errors import RejectedFlagError, quote

INPUT = ""


class Arg(NamedTuple):
    """`name` is the option's main spelling, or INPUT.

    One that the user wrote has the `spelling` that they chose, and its whole `text`.
    """

    name: str
    value: str = ""
    spelling: str = ""
    text: str = ""

    def __str__(self) -> str:
        return self.text or self.name + self.value

    def rejected(self, expected: str) -> RejectedFlagError:
        return RejectedFlagError(f"clang rejects {quote(self)}; {expected}", self)

    def choice(self, choices: Iterable[str]) -> str:
        if self.value not in (listed := list(choices)):
            raise self.rejected(f"the value must be one of {', '.join(listed)}")
        return self.value

    def number(self) -> int:
        if not (self.value.isascii() and self.value.isdigit() and len(self.value) < 10):
            raise self.rejected("the value must be a number")
        return int(self.value)


Options = tuple[Arg, ...]


@cache
def negated(flag: str) -> str:
    return f"{flag[:2]}no-{flag[2:]}"


def with_negations(*flags: str) -> list[str]:
    return [*flags, *map(negated, flags)]


def family(arg: Arg) -> str:
    """What a flag has in common with its negation and with its other values."""
    return arg.name.replace("no-", "", 1).removesuffix("=").rstrip("-")


class Args(dict[str, Arg]):
    """The last of each option by its name, and the questions that a driver asks of them."""

    __slots__ = ("every",)

    def __init__(self, args: Iterable[Arg]) -> None:
        self.every = tuple(args)
        for arg in self.every:
            self[arg.name] = arg

    def has_any(self, *names: str) -> bool:
        return not self.keys().isdisjoint(names)

    def last(self, *names: str) -> Arg | None:
        if not self.keys().isdisjoint(names):
            for arg in reversed(self.every):
                if arg.name in names:
                    return arg
        return None

    def last_name(self, *names: str) -> str:
        arg = None if self.keys().isdisjoint(names) else self.last(*names)
        return arg.name if arg else ""

    def value(self, name: str, default: str = "") -> str:
        return self[name].value if name in self else default

    def number(self, name: str) -> int:
        return self[name].number() if name in self else 0

    def all(self, *names: str) -> list[Arg]:
        return [] if self.keys().isdisjoint(names) else [a for a in self.every if a.name in names]

    def setting(self, flag: str, negation: str = "") -> bool | None:
        """Whether a flag or its negation came last; None if neither was given."""
        negation = negation or negated(flag)
        if negation in self:
            return flag in self and self.last_name(flag, negation) == flag
        return flag in self or None

    def flag(self, flag: str, default: bool = False) -> bool:
        return bool(self.setting(flag)) if negated(flag) in self else default or flag in self
