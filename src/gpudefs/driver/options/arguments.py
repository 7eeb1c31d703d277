"""Options with their values, and the questions that a driver asks of them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gpudefs.errors import RejectedFlagError, quote

# The name of a word that is no option but an input file.
INPUT = ""


class Arg(NamedTuple):
    """One option. `name` is its main spelling, or INPUT.

    One that the user wrote has the `spelling` that they chose, and its whole `text`. One that the
    driver made has neither.
    """

    name: str
    value: str = ""
    spelling: str = ""
    text: str = ""

    def __str__(self) -> str:
        return self.text or self.name + self.value

    @property
    def is_implied(self) -> bool:
        """True for an option that the driver added, and for an input file: neither is spelled."""
        return not self.spelling

    def rejected(self, reason: str) -> RejectedFlagError:
        return RejectedFlagError(f"clang rejects {quote(self)}; {reason}", self)

    def choice(self, choices: Iterable[str]) -> str:
        """The value, which must be one of some choices."""
        listed = list(choices)
        if self.value not in listed:
            raise self.rejected(f"the value must be one of {', '.join(listed)}")
        return self.value

    def number(self) -> int:
        if not (self.value.isascii() and self.value.isdigit() and len(self.value) < 10):
            raise self.rejected("the value must be a number")
        return int(self.value)


Options = tuple[Arg, ...]


def negated(flag: str) -> str:
    return f"{flag[:2]}no-{flag[2:]}"


def with_negations(*flags: str) -> list[str]:
    return [*flags, *map(negated, flags)]


def family(arg: Arg) -> str:
    """What a flag has in common with its negation and with its other values."""
    return arg.name.replace("no-", "", 1).removesuffix("=").rstrip("-")


def without_flags(args: Iterable[Arg], flags: Sequence[str]) -> Options:
    """The options that are not written as one of `flags`. A trailing `*` matches any value."""
    if not flags:
        return tuple(args)
    starts = tuple(flag[:-1] for flag in flags if flag.endswith("*"))
    return tuple(arg for arg in args if str(arg) not in flags and not str(arg).startswith(starts))


class Args(dict[str, Arg]):
    """A list of options, like clang's `ArgList`. As a dict, it has the last one of each name."""

    __slots__ = ("every",)

    def __init__(self, args: Iterable[Arg]) -> None:
        self.every = tuple(args)
        for arg in self.every:
            self[arg.name] = arg

    def has_any(self, *names: str) -> bool:
        return not self.keys().isdisjoint(names)

    def last(self, *names: str) -> Arg | None:
        for arg in reversed(self.every):
            if arg.name in names:
                return arg
        return None

    def last_name(self, *names: str) -> str:
        """Which of some options came last, or "" if none is there."""
        for arg in reversed(self.every):
            if arg.name in names:
                return arg.name
        return ""

    def value(self, name: str, default: str = "") -> str:
        return self[name].value if name in self else default

    def number(self, name: str) -> int:
        return self[name].number() if name in self else 0

    def all(self, *names: str) -> list[Arg]:
        return [] if self.keys().isdisjoint(names) else [a for a in self.every if a.name in names]

    def enabled(self, flag: str, negation: str = "") -> bool | None:
        """True if a flag came after its negation, False if before it, None if neither is there."""
        negation = negation or negated(flag)
        if negation in self:
            return self.last_name(flag, negation) == flag
        return True if flag in self else None

    def has_flag(self, flag: str, default: bool = False) -> bool:
        """As `enabled`, with a default for when neither the flag nor its negation is there."""
        negation = negated(flag)
        if negation in self:
            return self.last_name(flag, negation) == flag
        return default or flag in self

    def forwarded(self, *names: str) -> list[Arg]:
        """The last option of each name, for the driver to hand to the front end unchanged."""
        return [self[name] for name in names if name in self]
