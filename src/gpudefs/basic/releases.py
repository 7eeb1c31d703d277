"""The clang releases that gpudefs covers, and sets of them.

A *release* is a major version, as a plain int. Rules and tables depend on nothing finer.
"""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from gpudefs.basic.errors import ReleaseError, quote

# The builds that every table and test is measured on.
REFERENCE_BUILDS = {
    10: "10.0.0",
    11: "11.1.0",
    12: "12.0.1",
    13: "13.0.1",
    14: "14.0.6",
    15: "15.0.7",
    16: "16.0.6",
    17: "17.0.6",
    18: "18.1.8",
    19: "19.1.7",
    20: "20.1.8",
    21: "21.1.8",
    22: "22.1.5",
    23: "23.1.3",
}
RELEASES = tuple(REFERENCE_BUILDS)
OLDEST, NEWEST = RELEASES[0], RELEASES[-1]

ClangArgument = str | int | None
Choice = TypeVar("Choice")


class ClangVersion(NamedTuple):
    """One build of clang."""

    release: int
    minor: int
    patch: int
    suffix: str = ""

    def __str__(self) -> str:
        return f"{self.release}.{self.minor}.{self.patch}{self.suffix}"


def _reference_build(release: int) -> ClangVersion:
    _, minor, patch = REFERENCE_BUILDS[release].split(".")
    return ClangVersion(release, int(minor), int(patch))


_BY_MAJOR = {str(release): _reference_build(release) for release in RELEASES}


@lru_cache(maxsize=256, typed=True)
def parse_version(clang: ClangArgument) -> ClangVersion:
    """Read "22", 22, "22.1.8", "22.0.0git" or "clang-22". None is the newest release."""
    text = str(NEWEST if clang is None else clang).strip().lower()
    text = text.removeprefix("clang").lstrip("+- ")
    if text in _BY_MAJOR:
        return _BY_MAJOR[text]

    from packaging.version import Version

    try:
        version = Version(text.removesuffix("git"))
        # packaging would read "19-22", which is meant as a range, as a post-release of 19.
        if version.post is not None and len(version.release) == 1:
            raise ValueError(text)
    except ValueError:
        raise ReleaseError(
            f"{quote(clang)} is not a clang version; write one such as '{NEWEST}' "
            f"or '{REFERENCE_BUILDS[NEWEST]}'"
        ) from None
    if version.major not in REFERENCE_BUILDS:
        hint = f"the nearest is '{OLDEST if version.major < OLDEST else NEWEST}'"
        if version.major < OLDEST - 2:
            hint = "for a ROCm version, give the number that its `clang --version` prints"
        raise ReleaseError(
            f"clang {quote(clang)} is not covered (clang {OLDEST} to {NEWEST} are); {hint}"
        )
    candidate = "".join(map(str, ("-", *version.pre))) if version.pre else ""
    suffix = "git" if text.endswith("git") else candidate
    return ClangVersion(version.major, version.minor, version.micro, suffix)


def parse_versions(clang: ClangArgument) -> tuple[str, ...]:
    """Read one version or a range such as ">=19,<23", and name each release in it."""
    text = "" if clang is None else str(clang).strip()
    if not text.startswith(("<", ">", "=", "!", "~")):
        version = parse_version(clang)
        is_reference = version == _BY_MAJOR[str(version.release)]
        return (str(version.release if is_reference else version),)

    from packaging.specifiers import SpecifierSet
    from packaging.version import Version

    def holds(release: int) -> bool:
        # "<=22" and "==22" speak of the release, though 22.1.5 is above 22 as a version.
        return all(
            Version(REFERENCE_BUILDS[release] if "." in clause.version else str(release)) in clause
            for clause in clauses
        )

    try:
        clauses = list(SpecifierSet(text))
    except ValueError:
        raise ReleaseError(f"{quote(clang)} is not a range; write one such as '>=19,<23'") from None
    chosen = tuple(str(release) for release in RELEASES if holds(release))
    if not chosen:
        raise ReleaseError(f"no release of clang {OLDEST} to {NEWEST} is in {quote(clang)}")
    return chosen


@cache
def span(text: str) -> frozenset[int]:
    """The releases in the tables' notation, such as "10-16,18,21+"."""
    releases: set[int] = set()
    for part in filter(None, text.split(",")):
        first, _, last = part.rstrip("+").partition("-")
        end = NEWEST if part.endswith("+") else int(last or first)
        releases.update(range(int(first), end + 1))
    return frozenset(releases.intersection(RELEASES))


def runs(releases: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last release of each unbroken run."""
    found: list[tuple[int, int]] = []
    for release in sorted(releases):
        if found and found[-1][1] == release - 1:
            found[-1] = (found[-1][0], release)
        else:
            found.append((release, release))
    return found


def describe(releases: Iterable[int]) -> str:
    """Releases in words, such as "clang 15 to 20, 22"."""
    parts = (f"{first} to {last}" if first < last else str(first) for first, last in runs(releases))
    return "clang " + ", ".join(parts)


def others_do(releases: Iterable[int]) -> str:
    """The clause that says which releases would take some input, or nothing if none would."""
    taking = sorted(releases)
    if not taking:
        return ""
    return f" ({describe(taking)} {'does' if len(taking) == 1 else 'do'})"


def rows_for(row: Mapping[str, str], release: int) -> list[str]:
    """The words that a table's row `{words: releases}` gives for one release."""
    return [
        word for words, where in row.items() if release in span(where) for word in words.split()
    ]


def pick(choices: Iterable[tuple[Choice, frozenset[int]]], release: int) -> Choice:
    """The one of several `(value, releases)` that holds in a release."""
    return next(value for value, releases in choices if release in releases)
