"""Flags that clang takes one by one, but not together, or only together."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from gpudefs.driver.options.arguments import Arg, Args, family
from gpudefs.driver.options.spellings import HOST_SANITIZERS, SHADOWING_SANITIZERS
from gpudefs.driver.options.support import holds, support_for, table_keys
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError, quote
from gpudefs.releases.release import Release

_AGAINST_SPECTRE = ("-mretpoline", "-mspeculative-load-hardening")
_AGAINST_INJECTION = ("-mlvi-hardening", "-mlvi-cfi", "-mseses")
MITIGATIONS = (*_AGAINST_SPECTRE, *_AGAINST_INJECTION, "-mretpoline-external-thunk")
# flag: the flag that must be in force beside it
NEEDS = {
    "-fwhole-program-vtables": "-flto",
    "-fvirtual-function-elimination": "-flto=full",
    "-fcoverage-mapping": "-fprofile-instr-generate",
}
# flag: a pattern for those that clang may reject it beside
_EXCLUDES = {
    "-fsanitize=vptr": "-fno-rtti$",
    "-ffp-eval-method=": "-Ofast|-ffp-model=|-(f|cl-)(fast|unsafe|approx|associative|reciprocal)"
    "|-menable-unsafe|-mreassociate",
    # It makes any input a kind of C++.
    "-rewrite-objc": r"-std=(cl|CL|(?!.*\+\+))|-ansi",
    "-fsycl": "-ffreestanding",
    # It chooses another tool chain.
    "-fuse-ld=bfd": "--target=.*windows",
}


def excluding(flag: Arg, others: Iterable[Arg]) -> Arg | None:
    """One of `others` that clang may reject a flag beside, be it after -Xclang or -Xarch_."""
    if pattern := _EXCLUDES.get(str(flag)) or _EXCLUDES.get(flag.name):
        for arg in others:
            if re.match(pattern, arg.name + arg.value) or re.match(pattern, arg.value):
                return arg
    return None


def check_mitigations(args: Args) -> None:
    """x86's defences against speculative execution have no macro, but some exclude others."""
    if not args.has_any(*_AGAINST_INJECTION):
        return
    # An external thunk implies retpolines unless the command speaks of them itself.
    is_stated = any(args.setting(flag) is not None for flag in _AGAINST_SPECTRE)
    spectre = _AGAINST_SPECTRE if is_stated else ("-mretpoline-external-thunk",)
    pairs = [(first, second) for first in spectre for second in _AGAINST_INJECTION]
    for first, second in (*pairs, ("-mlvi-hardening", "-mseses")):
        if args.flag(first) and args.flag(second):
            raise RejectedFlagError(f"clang rejects {first!r} together with {second!r}")


def check_combinations(flags: Sequence[Arg], every: Args, mode: str, release: Release) -> None:
    """`flags` are those of a command that are harmless or measured, among `every` flag."""
    in_force = {family(arg): arg for arg in flags}
    for arg in flags:
        if other := excluding(arg, every.every):
            raise UnsupportedFlagError(f"clang may reject {quote(arg)} beside {quote(other)}")
        if (needed := NEEDS.get(arg.name)) and support_for(arg, mode, release) != "harmless":
            name, equals, value = needed.partition("=")
            found = in_force.get(name, Arg(""))
            if not found.name.startswith(name) or (equals and found.value not in ("", value)):
                raise UnsupportedFlagError(f"clang takes {quote(arg)} only beside {needed}")
    flags = [*flags, *every.all("-fsanitize=")]
    named = {arg.value for arg in flags if arg.name == "-fsanitize="}
    apart = sorted(named & HOST_SANITIZERS)
    if len(apart) < 2 and "address" in named and named & SHADOWING_SANITIZERS:
        apart = ["address", *apart]
    if len(apart) > 1:
        raise UnsupportedFlagError(
            f"clang does not take the sanitizers {' and '.join(apart)} together"
        )
    written = {key: arg for arg in flags for key in table_keys(arg)}
    for key in written:
        for members, kinds in _combinations().get(key, ()):
            if all(member in written for member in members) and holds(kinds, mode, release):
                listed = " and ".join(quote(written[member]) for member in members)
                raise UnsupportedFlagError(
                    f"{release} may reject {listed}, or change macros in a way that is not modelled"
                )


@cache
def _combinations() -> dict[str, list[tuple[list[str], dict[str, str]]]]:
    from gpudefs._tables.combinations import COMBINATIONS

    by_first: dict[str, list[tuple[list[str], dict[str, str]]]] = {}
    for flags, kinds in COMBINATIONS.items():
        by_first.setdefault(flags.split()[0], []).append((flags.split(), kinds))
    return by_first
