"""Flags that clang takes one by one, but not together, or only together."""

import re
from collections.abc import Iterable, Sequence

from gpudefs.driver.options.arguments import Arg, Args, family
from gpudefs.driver.options.support import harmless_advice, holds, support_for, table_keys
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
    """One of `others` that clang may reject a flag beside, even after -Xclang or -Xarch_."""
    if pattern := _EXCLUDES.get(str(flag)) or _EXCLUDES.get(flag.name):
        for arg in others:
            if re.match(pattern, arg.name + arg.value) or re.match(pattern, arg.value):
                return arg
    return None


def check_mitigations(args: Args) -> None:
    """x86's defences against speculative execution have no macro, but some exclude others."""
    if not args.has_any(*_AGAINST_INJECTION):
        return
    # An external thunk implies retpolines unless the command has a flag for them.
    is_stated = any(args.enabled(flag) is not None for flag in _AGAINST_SPECTRE)
    spectre = _AGAINST_SPECTRE if is_stated else ("-mretpoline-external-thunk",)
    pairs = [(first, second) for first in spectre for second in _AGAINST_INJECTION]
    for first, second in (*pairs, ("-mlvi-hardening", "-mseses")):
        if args.has_flag(first) and args.has_flag(second):
            raise RejectedFlagError(f"clang rejects {first!r} together with {second!r}")


def check_combinations(flags: Sequence[Arg], every: Args, mode: str, release: Release) -> None:
    """`flags` are the harmless and the measured ones, and `every` has all flags of the command."""
    from gpudefs._tables.combinations import COMBINATIONS

    for arg in flags:
        if other := excluding(arg, every.every):
            raise UnsupportedFlagError(f"clang may reject {quote(arg)} beside {quote(other)}")
        if arg.name in NEEDS and support_for(arg, mode, release) != "harmless":
            _check_partner(arg, flags)

    written = {key: arg for arg in (*flags, *every.all("-fsanitize=")) for key in table_keys(arg)}
    for first in written:
        for others, modes in COMBINATIONS.get(first, {}).items():
            if all(key in written for key in others.split()) and holds(modes, mode, release):
                listed = " and ".join(quote(written[key]) for key in (first, *others.split()))
                raise UnsupportedFlagError(
                    f"{listed} are not supported together for {release}: clang rejects them, or "
                    f"their effect is not modelled. {harmless_advice(written[first])}"
                )


def _check_partner(arg: Arg, flags: Sequence[Arg]) -> None:
    needed = NEEDS[arg.name]
    name, _, value = needed.partition("=")
    last = {family(other): other for other in flags}.get(name)
    if last is None or not last.name.startswith(name) or (value and last.value not in ("", value)):
        raise UnsupportedFlagError(f"clang takes {quote(arg)} only beside {needed}")
