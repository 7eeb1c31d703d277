"""Every error that input can cause."""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TypeVar

Member = TypeVar("Member", bound=Enum)

_QUOTE_LIMIT = 120


class GpudefsError(Exception):
    """The root of all errors that input can cause."""


class CannotTellError(GpudefsError):
    """Input that may well be valid, but for which gpudefs cannot tell the answer."""


class ReleaseError(GpudefsError):
    """A clang version or range that is malformed or not covered."""


class UnknownGPUError(GpudefsError):
    """A name that is not a GPU in the chosen release."""


class TargetIDError(GpudefsError):
    """A malformed target ID, a feature that its GPU lacks, or IDs that clash."""


class FeatureError(GpudefsError):
    """A target feature or OpenCL extension that the target cannot have."""


class TripleError(GpudefsError):
    """A triple that the release lacks, or that gpudefs does not model."""


class UnmodelledTripleError(TripleError, CannotTellError):
    """A triple that gpudefs does not model."""


class LanguageError(GpudefsError):
    """An unknown language, or a side that the language does not have."""


class UnmodelledLanguageError(LanguageError, CannotTellError):
    """A language that gpudefs does not cover."""


class LanguageStandardError(GpudefsError):
    """A `-std` or `-cl-std` value that the release or the language does not take."""


class RejectedFlagError(GpudefsError):
    """A flag or value that clang rejects. `flag` is its text, if it is at fault by itself."""

    def __init__(self, message: str, flag: object = "") -> None:
        super().__init__(message)
        self.flag = str(flag)


class UnsupportedFlagError(CannotTellError):
    """A flag that gpudefs refuses, because it cannot tell what clang does with it."""


class NativeGPUError(UnsupportedFlagError):
    """A command that leaves its GPU to the machine, where a question needs the GPU."""


class UnknownMacroError(CannotTellError):
    """A question about an unknown macro, or about the whole of a set that has one."""


class CommandError(GpudefsError):
    """A command that cannot be split into words and passes."""


class NotAMDGPUError(GpudefsError):
    """A command that compiles for no AMD GPU."""


class ArchListError(GpudefsError):
    """An arch list with faults; `problems` has one message for each."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return " | ".join(self.problems)


class FormatError(GpudefsError):
    """An unknown output format, or a macro that a format cannot carry."""


class FileError(GpudefsError):
    """A file that cannot be read or written, or that has the wrong shape."""


class SourceError(GpudefsError):
    """A malformed directive, macro or condition."""


class LimitError(GpudefsError):
    """Input past a stated limit of size or nesting."""


class CompilerError(GpudefsError):
    """A compiler that cannot be run, or that is not a clang."""


class QueryError(GpudefsError):
    """A question to the target model with an argument outside its domain."""


def quote(text: object) -> str:
    """Show input in a message, on one line and at a readable length."""
    shown = str(text)
    return repr(shown if len(shown) <= _QUOTE_LIMIT else shown[:_QUOTE_LIMIT] + "...")


def some_of(items: Sequence[str], count: int = 5, separator: str = ", ") -> str:
    """The first few of a list, and how many more there are."""
    more = len(items) - count
    first = separator.join(items[:count])
    return f"{first} and {more:,} more" if more > 0 else first


def counted(count: int, noun: str) -> str:
    """Such as "1 file" or "2 branches"."""
    plural = noun + ("es" if noun.endswith("ch") else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def did_you_mean(text: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """The clause that suggests the nearest choice, or nothing if none is near."""
    # Only an error needs difflib, which is slow to load.
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices if choice != text}
    nearest = get_close_matches(text[:_QUOTE_LIMIT].lower(), by_lower_case, 1, cutoff)
    return f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def member(kind: type[Member], value: object) -> Member:
    """An enum's member, given itself or its value."""
    try:
        return kind(value)
    except ValueError:
        values = ", ".join(str(known.value) for known in kind)
        raise QueryError(f"{quote(value)} is not a valid {kind.__name__} ({values})") from None
