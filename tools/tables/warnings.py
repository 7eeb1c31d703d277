"""What clang warns of for one flag, whatever the source."""

import re
from collections.abc import Iterator, Sequence

from gpudefs.checks.warnings.flags import EVERY_MODE, keys_of
from gpudefs.checks.warnings.severity import (
    ON_BY_DEFAULT,
    PEDANTIC,
    PEDANTIC_ERRORS,
    UNNAMED,
    UNUSED,
)
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.support import ANY_NUMBER, ANY_VALUE, CLANG_CL
from gpudefs.releases.release import Release
from tools.compilers import reference
from tools.tables import warning_flags
from tools.tables.common import grouped, grouped_row, nested, table
from tools.tables.modes import COLOURS, DIRECT, Words, cl_command
from tools.tables.warning_flags import Flag

_PLAN = ("-c", "-###")
_FRONT_END_ONLY = ("-nogpulib", "-nocudainc", "-Qunused-arguments", "-E")
_WARNING = re.compile(r'^(?! ").*?warning: (.*?)(?: \[-W([^]]*)\])?$', re.MULTILINE)
# {a flag that builds often have, and that gives others a use: how its relatives start}
_SILENCERS = {
    "-MD": "-M",
    "-g": "-g",
    "-O2": "-O",
    "-fopenmp": "-fopenmp",
    "-fgpu-rdc": "-fgpu-rdc",
    "-flto": "-flto",
    "-fsanitize=undefined": "-fsanitize=",
    "-fprofile-instr-generate": "-fprofile-instr-generate",
    "-fstack-protector-strong": "-fstack-protector",
}
_ON_GPU = (*DIRECT["amdgcn"], "-xc++", "-nogpulib")
# Commands that earn the warnings for which `checks/warnings` has a rule and no table.
_EXAMPLES = (
    (*_ON_GPU, "-E", "-Wno-such-thing", "-DA=1", "-DA=2", "-D__DATE__=1"),
    (*_ON_GPU, *_PLAN, "-ffp-model=fast", "-ffp-model=precise"),
    ("-xhip", "--cuda-gpu-arch=gfx906", "-nogpulib", "-nocudainc", *_PLAN, "-fsanitize=address"),
    (*cl_command(), "/clang:-nogpulib", "/clang:-nocudainc", "-no-such-thing", *_PLAN),
)
_NOT_GROUPS = ("everything", "fatal-errors", "error")


def warnings_in(release: Release, words: Sequence[str]) -> set[tuple[str, str]]:
    """The group and the text of each warning, except those about the stand-in for ROCm."""
    said = COLOURS.sub("", reference(release).run([*words, "-"]).stderr)
    return {
        (group or UNNAMED, text)
        for text, group in _WARNING.findall(said)
        if not re.search("'[^']*=rocm[^']*'", text)
    }


class Probe:
    """One command, to which a flag is added."""

    def __init__(self, release: Release, base: Words) -> None:
        self._release, self.base = release, base
        self._before = warnings_in(release, ("-Weverything", *base))

    def groups(self, flag: Flag) -> set[str]:
        after = warnings_in(self._release, ("-Weverything", *self.base, *flag.words))
        return {group for group, _ in after - self._before}


def _flag_warnings(release: Release, examples: dict[str, Words]) -> Iterator[tuple]:
    """`examples` gets a command for each warning that is found."""
    modelled = list(warning_flags.modelled_flags(release))
    common = [*modelled, *warning_flags.flags_harmless_by_kind(release)]
    for mode, command in warning_flags.commands(release).items():
        tried = [(flag, mode) for flag in common]
        if mode == CLANG_CL:
            own = (
                *warning_flags.measured_flags(mode, release),
                *warning_flags.modelled_cl_flags(release),
            )
            tried = [(flag, mode) for flag in own]
        elif mode == "linux":
            tried += [(f, EVERY_MODE) for f in warning_flags.measured_flags("linux/both", release)]
        driver = Probe(release, (*command, *_PLAN))
        beside_all = Probe(release, (*driver.base, *_SILENCERS))
        beside_each = {flag: Probe(release, (*driver.base, flag)) for flag in _SILENCERS}
        for flag, label in tried:
            arg = parse_arguments(flag.words, "cl" if mode == CLANG_CL else "gcc")[0]
            yield "tried", flag.key, " ".join(keys_of(arg))
            for group in driver.groups(flag):
                examples.setdefault(group, (*driver.base, *flag.words))
                silencers = []
                if mode != CLANG_CL and group not in beside_all.groups(flag):
                    silencing = (f for f, p in beside_each.items() if group not in p.groups(flag))
                    silencers = [_SILENCERS[other] for other in silencing]
                # A flag does not silence its own warning.
                others = [start for start in silencers if not flag.key.startswith(start)]
                others += ["-MD", "-MMD"] if "-M" in silencers else []
                yield "alone", flag.key, (group, *(s for s in others if s != "-M")), label

    device = Probe(release, (*_ON_GPU, *_FRONT_END_ONLY))
    host = Probe(release, ("-xhip", "--cuda-host-only", *_FRONT_END_ONLY))
    for flag in modelled:
        front_end = host if flag.key.startswith("-march=") else device
        for group in front_end.groups(flag) - {UNUSED}:
            if not Probe(release, (*front_end.base, "-###")).groups(flag):
                examples.setdefault(group, (*front_end.base, *flag.words))
                yield "alone", flag.key, (group,), EVERY_MODE


def _groups(release: Release) -> list[str]:
    """What may follow -W. A name that ends in "=" takes a value."""
    listed = reference(release).run(["--autocomplete=-W"]).stdout.splitlines()
    names = {line.split("\t")[0][2:].removeprefix("no-") for line in listed}
    names = sorted(name for name in names | {*_NOT_GROUPS} if not name.endswith(","))
    samples = {name: f"{name}1" if name.endswith("=") else name for name in names}
    words = [f"-W{sample}" for name, sample in samples.items() if name not in _NOT_GROUPS]
    said = reference(release).run(["-xc", "-fsyntax-only", "-", *words]).stderr
    unknown = set(re.findall("unknown warning option '-W(.*?)'", said))
    return [name for name in names if samples[name] not in unknown]


def _traits(release: Release, warning: str, example: Words, groups: list[str]) -> Iterator[str]:
    """The groups that contain a warning, and what else turns it on."""

    def shows(*switches: str) -> bool:
        return any(group == warning for group, _ in warnings_in(release, (*switches, *example)))

    def containing(names: Sequence[str]) -> list[str]:
        if shows("-Weverything", *(f"-Wno-{name}" for name in names)):
            return []
        half = len(names) // 2
        return containing(names[:half]) + containing(names[half:]) if half else list(names)

    yield from containing([n for n in groups if n not in _NOT_GROUPS and n[-1:] not in "="])
    if shows():
        yield ON_BY_DEFAULT
    if shows(PEDANTIC):
        yield PEDANTIC
        if not shows(PEDANTIC_ERRORS):
            yield PEDANTIC_ERRORS


def measure(release: Release) -> Iterator[tuple]:
    groups = _groups(release)
    yield from (("group", name) for name in groups)
    examples = {
        group: words
        for words in _EXAMPLES
        for group, _ in warnings_in(release, ("-Weverything", *words))
    }
    yield from _flag_warnings(release, examples)
    yield "trait", UNNAMED, ON_BY_DEFAULT
    for warning, words in examples.items():
        if warning in groups:
            yield from (("trait", warning, t) for t in _traits(release, warning, words, groups))


def render(facts: dict[tuple, str]) -> str:
    rows = {key: grouped(row) for key, row in nested(facts, "alone").items()}
    # A value that earns no warning needs a row, or a pattern for other values would stand for it.
    for key, tried in nested(facts, "tried").items():
        wider = {other for keys in tried for other in keys.split()} - {key}
        is_exact = not key.endswith((ANY_VALUE, ANY_NUMBER))
        if is_exact and any(k in rows and k.endswith((ANY_VALUE, ANY_NUMBER)) for k in wider):
            rows.setdefault(key, {})
    return (
        table("{what -W takes: releases}", "GROUPS: dict[str, str]", nested(facts, "group"))
        + table(
            "{warning: {the groups that contain it, and what else turns it on: releases}}",
            "TRAITS: dict[str, dict[str, str]]",
            {warning: grouped_row(row) for warning, row in nested(facts, "trait").items()},
        )
        + table(
            "{flag: {(its warning, then prefixes of flags that silence it): {modes: releases}}}",
            "ALONE: dict[str, dict[tuple[str, ...], dict[str, str]]]",
            dict(sorted(rows.items())),
        )
    )
