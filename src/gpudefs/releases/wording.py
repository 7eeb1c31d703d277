"""Releases in words, for messages."""

from collections.abc import Iterable, Sequence

from gpudefs.releases.release import NAMED_RELEASES, ROCM, UPSTREAM, Release


def runs(every: Sequence[str], chosen: set[str]) -> list[tuple[str, str]]:
    """The first and the last name of each unbroken run of chosen names."""
    found: list[tuple[str, str]] = []
    is_in_run = False
    for name in every:
        if name in chosen:
            first = found.pop()[0] if is_in_run else name
            found.append((first, name))
        is_in_run = name in chosen
    return found


def describe(releases: Iterable[Release]) -> str:
    """Such as "clang 15 to 20, 22 and ROCm 6.4"."""
    builds = list(dict.fromkeys(release.parent for release in releases))
    upstream = runs([r.name for r in UPSTREAM.values()], {r.name for r in builds})
    upstream += [(r.name, r.name) for r in builds if not (r.is_upstream or r.rocm)]
    rocm = runs(list(ROCM), {r.rocm for r in builds})
    return " and ".join(
        f"{vendor} " + ", ".join(a if a == b else f"{a} to {b}" for a, b in found)
        for vendor, found in (("clang", upstream), ("ROCm", rocm))
        if found
    )


def with_derived(releases: Iterable[Release]) -> set[Release]:
    """These releases, and each that is derived from them alone."""
    given = set(releases)
    return given | {each for each in NAMED_RELEASES if given.issuperset(each.neighbours)}


def supported_in(references: Iterable[Release]) -> str:
    """`supported_in_exactly` for these compilers, and the releases derived from them."""
    return supported_in_exactly(with_derived(references))


def supported_in_exactly(releases: Iterable[Release]) -> str:
    """A clause such as " (clang 20 to 23 do)" to follow "does not ...", or "" for no release."""
    supporting = set(releases)
    if not supporting:
        return ""
    return f" ({describe(supporting)} {'does' if len(supporting) == 1 else 'do'})"
