"""Which -W options a release has, and which of them reach a warning."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from gpudefs.driver.warnings.severity import (
    FROM_FRONT_END,
    ON_BY_DEFAULT,
    PEDANTIC,
    PEDANTIC_ERRORS,
    UNNAMED,
)
from gpudefs.releases.release import UPSTREAM, Release
from tools.compilers import reference
from tools.tables.modes import DIRECT, Words, cl_command
from tools.tables.warning_trials import PLAN, messages

_ON_GPU = (*DIRECT["amdgcn"], "-nogpulib", "-E")
_ODD_MACROS = (
    r"""-DF(a...)=|-DF(...)=|-DA='|-DA#3|-UA B|-DA=/* /* */|-DA=\u12|-DA$|-DA=u8"a" """.split("|")
)
# Commands that earn the warnings for which gpudefs has a rule, and no table.
_WITNESSES = (
    *((*_ON_GPU, "-xc++", flag) for flag in _ODD_MACROS),
    (*_ON_GPU, "-xc++", "-Wno-such-thing", "-DA=1", "-DA=2", "-D__DATE__=1"),
    (*_ON_GPU, "-xassembler-with-cpp"),
    ("--target=r600", "-mcpu=rv670", "-xcl", "-E"),
    (*cl_command(), "/clang:-nogpulib", "/clang:-nocudainc", "-no-such-thing", "-c", PLAN),
)
_NO_GROUPS = ("everything", "fatal-errors", "error")


@cache
def _every_group() -> list[str]:
    listed = (reference(release).run(["--autocomplete=-W"]).stdout for release in UPSTREAM.values())
    names = {line.split("\t")[0][2:] for text in listed for line in text.splitlines()}
    return sorted({n.removeprefix("no-") for n in (*names, *_NO_GROUPS) if not n.endswith(",")})


@cache
def groups(release: Release) -> list[str]:
    words = [f"-W{name}{'1' * name.endswith('=')}" for name in _every_group()]
    words = [word for word in words if word not in ("-Werror", "-Wfatal-errors")]
    said = reference(release).run(["-xc", "-fsyntax-only", "-", *words]).stderr
    unknown = set(re.findall("unknown warning option '-W(.*?)'", said))
    return [name for name in _every_group() if name + "1" * name.endswith("=") not in unknown]


def traits(release: Release, witnesses: dict[str, Words]) -> Iterator[tuple[str, str]]:
    """Each warning with each group that has it, and with what else the severity rules ask."""
    witnesses = dict(witnesses)
    for words in _WITNESSES:
        witnesses |= {said.warning: words for said in messages(release, ("-Weverything", *words))}
    yield from ((UNNAMED, trait) for trait in (ON_BY_DEFAULT, FROM_FRONT_END))
    for warning, words in witnesses.items():
        if warning in groups(release):
            yield from ((warning, trait) for trait in _traits(release, warning, words))


def _traits(release: Release, warning: str, words: Words) -> Iterator[str]:
    def shows(*switches: str) -> bool:
        return warning in {said.warning for said in messages(release, (*switches, *words))}

    def reaching(names: Sequence[str]) -> list[str]:
        if shows("-Weverything", *(f"-Wno-{name}" for name in names)):
            return []
        half = len(names) // 2
        return reaching(names[:half]) + reaching(names[half:]) if half else list(names)

    yield from reaching([n for n in groups(release) if n not in _NO_GROUPS and n[-1:] not in "="])
    yield from [ON_BY_DEFAULT] * shows()
    yield from [FROM_FRONT_END] * (PLAN not in words)
    if shows(PEDANTIC):
        yield PEDANTIC
        yield from [PEDANTIC_ERRORS] * (not shows(PEDANTIC_ERRORS))
