"""The releases in which a rule or a fact holds."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TypeVar

from gpudefs.errors import CannotTellError
from gpudefs.releases.release import PINNED, REFERENCES, Release
from gpudefs.releases.rocm import version_key
from gpudefs.releases.wording import describe

Choice = TypeVar("Choice")


class Span:
    """A set of reference compilers. Ask with `release in span`.

    A derived release is in a span if all its neighbours are, and outside it if none is. Otherwise
    the question is a `CannotTellError`.
    """

    __slots__ = ("_bits",)

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __contains__(self, release: Release) -> bool:
        inside = self._bits & release.rule_bits
        if inside == release.rule_bits:
            return True
        if inside:
            having = [each for each in release.neighbours if each in self]
            lacking = [each for each in release.neighbours if each not in self]
            raise CannotTellError(
                f"cannot tell for {release}: the answer for {describe(having)} differs from that "
                f"for {describe(lacking)}, and it may follow either"
            )
        return False

    def __iter__(self) -> Iterator[Release]:
        return (release for release in REFERENCES if release in self)

    def __or__(self, other: "Span") -> "Span":
        return Span(self._bits | other._bits)

    def __bool__(self) -> bool:
        return bool(self._bits)

    def has_all(self, releases: Iterable[Release]) -> bool:
        return all(release in self for release in releases)

    @property
    def majors(self) -> frozenset[int]:
        """The numbers of its upstream releases."""
        return frozenset(release.major for release in self if release.is_upstream)


def _bits_by_major() -> dict[int, int]:
    bits: dict[int, int] = {}
    for release in PINNED.values():
        bits[release.major] = bits.get(release.major, 0) | release.rule_bits
    return bits


_BITS_BY_MAJOR = _bits_by_major()


@cache
def span(text: str) -> Span:
    """Read a list such as "10-16,18,21+".

    A number includes the ROCm builds with that LLVM number. After the numbers, "rocm-7.0" adds
    one build, and "!rocm-7.2" takes one out.
    """
    bits = 0
    for part in filter(None, text.split(",")):
        if part.startswith("!"):
            bits &= ~PINNED[part[1:]].rule_bits
        elif part.startswith("rocm"):
            bits |= PINNED[part].rule_bits
        else:
            first, _, last = part.rstrip("+").partition("-")
            end = max(_BITS_BY_MAJOR) if part.endswith("+") else int(last or first)
            bits |= sum(map(_BITS_BY_MAJOR.__getitem__, range(int(first), end + 1)))
    return Span(bits)


NEVER = span("")


class AMDChange(Span):
    """Something that AMD's driver does, and that no upstream release shows.

    A ROCm release that is not measured may do it too, unless it is `gone_in` or later. So one of
    its variants does, which makes the macros that it affects unknown.
    """

    __slots__ = ("_gone_in",)

    def __init__(self, text: str, gone_in: str = "") -> None:
        super().__init__(span(text)._bits)
        self._gone_in = gone_in

    def __contains__(self, release: Release) -> bool:
        if (
            release.rocm
            and release.parent is not release
            and release is release.parent.variants[-1]
        ):
            return not self._gone_in or version_key(release.rocm) < version_key(self._gone_in)
        return super().__contains__(release)


def words_for(row: Mapping[str, str], release: Release) -> list[str]:
    """The words that a table's row `{words: releases}` gives for one release."""
    return [
        word for words, where in row.items() if release in span(where) for word in words.split()
    ]


def pick(choices: Iterable[tuple[Choice, Span]], release: Release) -> Choice:
    """The first of several `(value, releases)` that holds in a release."""
    return next(value for value, releases in choices if release in releases)


def rocm_words_for(row: Mapping[str, str], release: Release) -> list[str]:
    """As `words_for`, for a table read from AMD's LLVM libraries, whose rows list ROCm releases."""
    return [
        word
        for words, where in row.items()
        if release.rocm in where.split()
        for word in words.split()
    ]
