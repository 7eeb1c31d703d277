"""What clang warns of in a command, whatever the source."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations
from random import Random

from gpudefs._tables.flags import KNOWN
from gpudefs._tables.harmless import HARMLESS, SUSPECTS
from gpudefs.driver.options import clang_cl
from gpudefs.driver.options.parsing import option_table, parse_arguments
from gpudefs.driver.options.spellings import SIDE_FLAGS
from gpudefs.driver.options.support import CLANG_CL, holds
from gpudefs.driver.options.warnings import IGNORED, UNUSED, WATCHED
from gpudefs.releases.release import UPSTREAM, Release
from gpudefs.releases.spans import span
from tools import flag_samples
from tools.compilers import reference
from tools.installed import with_rocm
from tools.tables.candidates import sample_words
from tools.tables.common import across_releases, grouped_row, nested, table
from tools.tables.modes import COLOURS, DIRECT, MUTING, OFFLOAD, Words, kinds

# A flag that earns one of these is not looked at, so it bears on no other.
_INERT = (UNUSED, IGNORED)
_PLAIN_USERS = "-g -fopenmp -flto -fgpu-rdc -fmodules -ftime-trace -fxray-instrument -xc++ -xcl"
# {warning: {flags that may end it: how they and their kin start}}
_USERS = {
    UNUSED: {
        **{flag: flag for flag in _PLAIN_USERS.split()},
        **{f"-fsanitize={n}": "-fsanitize=" for n in ("address", "undefined", "memory", "thread")},
        "-O2": "-O",
        "-fprofile-instr-generate": "-fprofile",
        "--coverage": "-coverage",
    },
    "option-ignored": {"-g": "-g", "-fno-gpu-sanitize": "-fno-gpu-sanitize"},
}
# These change all that the driver does, or give many others a use.
_TRIED_ALONE = (
    r"[-/](std:|arch:|O|EH|JMC|Y-|showF)|-fsanitize=|-fmodules$|--hip-link|-+traditional|-rewrite"
    r"|-+sycl|-fsycl"
)
_VALUED_IN_CL = """std:c11 std:c17 std:clatest std:c++11 std:c++23 std:c++23preview std:c++26preview
    arch:IA32 arch:SSE arch:SSE2 arch:SSE4.2 O3 Ob3 Og Oi Oy Oy- Os Ot Ox Od O1 O2 EHc EHa"""
_GROUP, _SMALL_GROUP = 60, 6
_WARNING = re.compile(r"warning: .*?(?<![\w-])([-/][^\s']*[^\s':]).* \[-W(.*)\]")
_FOR_THE_LINKER = "-l* -L* -Wl,* -Xlinker* -rpath* -shared -rdynamic".split()


@cache
def _every_group() -> list[str]:
    listed = (reference(release).run(["--autocomplete=-W"]).stdout for release in UPSTREAM.values())
    names = {line.split("\t")[0][2:] for text in listed for line in text.splitlines()}
    more = ("everything", "fatal-errors", "error")
    return sorted({n.removeprefix("no-") for n in (*names, *more) if not n.endswith(",")})


def _groups(release: Release) -> Iterator[str]:
    words = [f"-W{name}{'1' * name.endswith('=')}" for name in _every_group()]
    words = [word for word in words if word not in ("-Werror", "-Wfatal-errors")]
    said = reference(release).run(["-xc", "-fsyntax-only", "-", *words]).stderr
    unknown = set(re.findall("unknown warning option '-W(.*?)'", said))
    return (name for name in _every_group() if name + "1" * name.endswith("=") not in unknown)


def _candidates(release: Release, kind: str) -> dict[Words, str]:
    mode = f"{kind}/both" if kind in OFFLOAD else kind
    rows = (*HARMLESS.items(), *SUSPECTS.items())
    flags = {flag for flag, row in rows if holds(row, mode, release)}
    samples = (*flag_samples.GENERAL, *flag_samples.HIP, flag_samples.OPENMP)
    modelled = {flag for family in samples for flag in family if flag.startswith(("-f", "-O"))}
    modelled.update(flag for flag in KNOWN if option_table("gcc").get(flag, "?")[0] == "flag")
    for flag in modelled:
        arg = parse_arguments([flag])[0]
        if release in span(KNOWN.get(arg.spelling, "")) and arg.name not in SIDE_FLAGS:
            flags.add(flag)
    return {sample_words(flag): flag for flag in sorted(flags.union(_FOR_THE_LINKER) - {MUTING})}


def _candidates_in_cl(release: Release) -> dict[Words, str]:
    rows = (*HARMLESS.items(), *SUSPECTS.items())
    flags = {flag for flag, row in rows if holds(row, CLANG_CL, release)}
    flags.update(prefix + flag for flag in _VALUED_IN_CL.split() for prefix in "/-")
    for spelling, (shape, where, *alias) in option_table("cl").items():
        if (
            shape == "flag"
            and release in span(where)
            and {spelling, *alias[:1]} & clang_cl.MODELLED
        ):
            flags.add(spelling)
    return {sample_words(flag, CLANG_CL): flag for flag in sorted(flags)}


class _Driver:
    """Asks the driver about groups of flags. One that it rejected is kept out of mixed groups."""

    def __init__(self, release: Release) -> None:
        self._compiler = reference(release)
        self._rejected: set[Words] = set()

    def says(self, words: Iterable[str]) -> str:
        return COLOURS.sub("", self._compiler.run([*words, "-c", "-###"]).stderr)

    def warnings(self, base: Words, flags: list[Words], size: int) -> set[tuple[Words, str]]:
        """Each flag that is alone, or the first to be named, in a warning."""
        found = set()
        alone = self._rejected if size == _GROUP else set()
        rest = [words for words in flags if words not in alone]
        pending = [rest[start : start + size] for start in range(0, len(rest), size)]
        pending += ([words] for words in flags if words in alone)
        while pending:
            group = pending.pop()
            said = self.says((*base, "-", *(word for words in group for word in words)))
            if "error: " not in said:
                by_text = {words[0]: words for words in group}
                if len(group) == 1:
                    found.update(
                        (group[0], name) for name in re.findall(r"\[-W(.*?)\]$", said, re.M)
                    )
                found.update(
                    (by_text[t], name) for t, name in _WARNING.findall(said) if t in by_text
                )
            elif half := len(group) // 2:
                pending += [group[:half], group[half:]]
            else:
                self._rejected.update(group)
        return found

    def earning(self, warning: str, base: Words, flags: Iterable[Words]) -> set[Words]:
        """Inert flags go together first. One that then earns nothing is still tried alone."""
        left, found = sorted(flags), set()
        for size in (sys.maxsize, 1) if warning in _INERT else (1,):
            found |= {w for w, name in self.warnings(base, left, size) if name == warning}
            left = [words for words in left if words not in found]
        return found


def _warned(driver: _Driver, base: Words, flags: dict[Words, str]) -> Iterator[tuple[str, str]]:
    shuffler = Random(repr(base))
    apart = sorted(words for words, flag in flags.items() if re.match(_TRIED_ALONE, flag))
    suspected = driver.warnings(base, apart, 1)
    # One flag of a group may give another a use, so the rest are grouped a second time.
    for _ in range(2):
        rest = sorted(flags.keys() - {words for words, _ in suspected} - set(apart))
        suspected |= driver.warnings(base, shuffler.sample(rest, len(rest)), _GROUP)
    for warning in WATCHED:
        found = driver.earning(warning, base, (w for w, name in suspected if name == warning))
        # A few flags leave all those beside them unused, which small groups show up.
        mixed = Random(warning).sample(sorted(found), len(found))
        again = driver.warnings(base, mixed, _SMALL_GROUP if warning == UNUSED else 1)
        doubted = found - {words for words, name in again if name == warning}
        alone = driver.warnings(base, sorted(doubted), 1)
        found -= doubted - {words for words, name in alone if name == warning}
        users = defaultdict(set)
        for user, start in _USERS.get(warning, {}).items() if found else ():
            if "error: " not in driver.says((*base, user, "-")):
                for words in found - driver.earning(warning, (*base, user), found):
                    users[words].add(start)
        for words in found:
            # A sample value says nothing of the others, and the GPU decides on that sanitizer.
            if warning in _INERT or not flags[words].endswith(("*", "#", "=address")):
                yield flags[words], " ".join((warning, *sorted(users[words])))


def _overriding(driver: _Driver) -> Iterator[tuple]:
    family = next(family for family in flag_samples.GENERAL if "-ffp-model=strict" in family)
    for pair in permutations([flag for flag in family if flag.startswith("-f")], 2):
        said = driver.says((*OFFLOAD["linux"], "-nogpulib", "-nocudainc", "-", *pair))
        for group in set(re.findall(r"\[-W(overriding.*?)\]", said)):
            yield "pair", " ".join(pair), group


def _measure(release: Release) -> Iterator[tuple]:
    driver = _Driver(release)
    yield from (("group", name) for name in _groups(release))
    yield from _overriding(driver)
    for kind, base in kinds(release).items():
        if kind in DIRECT or kind in OFFLOAD:
            in_c = (*base, "-xc") if kind in DIRECT or "-fopenmp" in base else base
            found = _warned(driver, tuple(with_rocm(release, in_c)), _candidates(release, kind))
        elif kind == CLANG_CL:
            alone = (*base, "/clang:-nogpulib", "/clang:-nocudainc")
            found = _warned(driver, alone, _candidates_in_cl(release))
        else:
            continue
        yield from (("warned", flag, warning, kind) for flag, warning in found)


def generate() -> str:
    facts = across_releases(_measure)
    warned = {}
    for flag, warnings in nested(facts, "warned").items():
        warned[flag] = {warning: grouped_row(row) for warning, row in warnings.items()}
    return (
        table("{what -W takes: releases}", "GROUPS: dict[str, str]", nested(facts, "group"))
        + table(
            "{flag: {its warning, then how the flags start that end it: {tool chains: releases}}}",
            "WARNED: dict[str, dict[str, dict[str, str]]]",
            warned,
        )
        + table(
            "{two flags in this order: {their warning: releases}}",
            "OVERRIDING: dict[str, dict[str, str]]",
            nested(facts, "pair"),
        )
    )
