"""What `__has_feature`, `__has_attribute` and their kin say, and which flags can change that.

The names come from Debian's libclang-22-dev, and from what Debian's headers ask about.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from gpudefs import GpudefsError, from_command
from gpudefs._tables.effects import EFFECTS
from gpudefs._tables.flags import KNOWN
from gpudefs._tables.harmless import HARMLESS
from gpudefs._tables.standards import CL_STD_VALUES, STANDARDS
from gpudefs.checks.compiler import reference_command
from gpudefs.driver.options.arguments import family
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.frontend.operators import OPERATORS, profile_of
from gpudefs.releases.release import UPSTREAM, Release
from gpudefs.releases.spans import span, words_for
from tools import flag_samples
from tools.compilers import reference
from tools.tables.candidates import sample_words
from tools.tables.common import (
    grouped,
    library_strings,
    measured_releases,
    nested,
    span_text,
    table,
)
from tools.tables.modes import DIRECT, modes
from tools.tables.trials import groups

_BASIC = Path("/usr/lib/llvm-22/include/clang/Basic")
_HIP = ("-xhip", "--cuda-gpu-arch=gfx906")
_SOMEWHERE = {"amdgcn", "linux", *modes("linux")}
_HOSTS = {"windows": "--target=x86_64-pc-windows-msvc", "aarch64": "--target=aarch64-linux-gnu"}
_OF_A_TARGET = re.compile(
    r"__builtin_(?:amdgcn|r600|ia32|arm|neon|sve|sme|msa|mips|hexagon|HEXAGON|ppc|altivec|vsx|s390"
    r"|riscv|rvv|wasm|ve|lsx|lasx|loongarch|nvvm|mma|cde|mve|aarch64|bpf|spirv|hlsl|dx|crypto)_"
)
Answers = dict[str, str]


@cache
def _questions() -> list[str]:
    def found(path: Path, pattern: str) -> list[str]:
        return re.findall(pattern, path.read_text("latin-1"))

    features = found(_BASIC / "Features.def", r"\b(?:FEATURE|EXTENSION)\(\s*([a-z]\w+),")
    attributes = found(_BASIC / "AttrHasAttributeImpl.inc", r'Case\("(\w+)"')
    builtins = found(_BASIC / "TokenKinds.def", r"(?:TRAIT\w*|KEYWORD)\(\s*(__[a-z]\w+)")
    for release in UPSTREAM.values():
        pattern = r"\0(__(?:builtin|atomic|c11_atomic|hip_atomic|scoped_atomic|sync)_\w+)(?=\0)"
        builtins += library_strings(release, "libclang-cpp", pattern)
    scoped = [f"{scope}::{name}" for scope in ("clang", "gnu") for name in attributes]
    asked = {f"{op}({name})" for op in ("__has_feature", "__has_extension") for name in features}
    asked.update(f"__has_attribute({name})" for name in attributes)
    asked.update(f"__has_cpp_attribute({name})" for name in (*attributes, *scoped))
    asked.update(f"__has_builtin({name})" for name in builtins)
    for directory in ("c++", "x86_64-linux-gnu/sys", "x86_64-linux-gnu/c++", "hip", "rocprim"):
        for path in filter(Path.is_file, Path("/usr/include", directory).rglob("*")):
            for kind, name in found(path, r"(?i)has_(builtin|attribute|feature) ?\((\w+)\)"):
                bare = name if kind.lower() == "builtin" else name.strip("_")
                asked.add(f"__has_{kind.lower()}({bare})")
    return sorted(q for q in asked if not _OF_A_TARGET.search(q) and q.startswith(OPERATORS))


def _ask(release: Release, words: Sequence[str]) -> Answers | None:
    """The answers that are not 0, in a command of one pass."""
    is_cxx = not {"-xc", "-xcl"}.intersection(words)
    asked = [q for q in _questions() if is_cxx or not q.startswith("__has_cpp")]
    probe = "".join(f"{number} {question}\n" for number, question in enumerate(asked))
    run = reference(release).run(reference_command(words, ["-E", "-P", "-", "-o", "-"]), probe)
    found = re.findall(r"^(\d+) (\d+)", run.stdout, re.MULTILINE)
    return (
        {asked[int(n)]: value for n, value in found if value != "0"}
        if len(found) == len(asked)
        else None
    )


def _commands(release: Release) -> Iterator[list[str]]:
    """Each profile, in more than one command where a standard has several spellings or targets."""
    meanings = {
        row: name
        for name, rows in STANDARDS.items()
        for row, at in rows.items()
        if release in span(at)
    }
    for (language, _, _, opencl), name in meanings.items():
        if not opencl and name not in ("hip", "cuda"):
            yield [*DIRECT["amdgcn"], f"-x{language}", f"-std={name}"]
        if language == "c++" and not opencl and name not in ("hip", "cuda"):
            yield from (
                [*_HIP, f"-std={name}", f"--cuda-{side}-only"] for side in ("device", "host")
            )
    for name in (
        name for name, where in CL_STD_VALUES.items() if release in span(where) and name.isupper()
    ):
        yield [*DIRECT["amdgcn"], "-xcl", f"-cl-std={name}", "-cl-no-stdinc"][
            : 4 + (release.major >= 13)
        ]


def measure(release: Release) -> Iterator[tuple]:
    by_profile = defaultdict(list)
    for words in _commands(release):
        try:
            (only,) = from_command(words, clang=release)
        except GpudefsError:
            continue
        for gpu in ("gfx803", "gfx1010"):
            if (
                answers := _ask(release, [re.sub(r"gfx\w+", gpu, word) for word in words])
            ) is not None:
                by_profile[profile_of(only.lang_options)].append(answers)
    yield from (("asked", question) for question in _questions())
    yield from (("changed by", *pair) for pair in _sensitivities(release))
    for profile, seen in by_profile.items():
        yield "profile", profile
        for question in set().union(*seen):
            values = {answers.get(question, "0") for answers in seen}
            yield "answer", question, f"{profile}={values.pop() if len(values) == 1 else '?'}"


def _changed_by(release: Release, flags: Sequence[tuple[str, ...]]) -> Iterator[tuple[str, str]]:
    """`(what a command has, a question whose answer that may change)`"""
    direct = [[*DIRECT["amdgcn"], language] for language in ("-xc", "-xc++")]
    for base in (*direct, *([*_HIP, f"--cuda-{side}-only"] for side in ("device", "host"))):
        before = _ask(release, base)
        by_text = {" ".join(words): words for words in flags}
        pending = groups(list(by_text), 64, random.Random(0))
        while pending:
            group = pending.pop()
            after = _ask(release, [*base, *(word for text in group for word in by_text[text])])
            if after != before and len(group) > 1:
                pending += [group[: len(group) // 2], group[len(group) // 2 :]]
            elif after is not None:
                name = family(parse_arguments(by_text[group[0]])[0])
                yield from ((name, question) for question, _ in before.items() ^ after.items())


def _usable_flags(release: Release) -> set[tuple[str, ...]]:
    """The flags that gpudefs takes in HIP or C++."""
    listed = [flag for flag, row in HARMLESS.items() if _SOMEWHERE & set(words_for(row, release))]
    for flag, rows in EFFECTS.items():
        passes = " ".join(names for names, where, _ in rows if release in span(where))
        if re.search(r"\b(linux/\S+|amdgcn/device)/c\+\+", passes):
            listed.append(flag)
    flags = {("-pedantic-errors",), *map(sample_words, listed)}
    for samples in (*flag_samples.GENERAL, *flag_samples.HIP, ["-fopenmp"]):
        for flag in samples:
            is_plain = flag.startswith(("-f", "-m", "-pthread", "-O"))
            if is_plain and release in span(KNOWN.get(parse_arguments([flag])[0].spelling, "")):
                flags.add((flag,))
    return flags


def _sensitivities(release: Release) -> Iterator[tuple[str, str]]:
    """Each flag is tried in the newest upstream release that has it, or else in a ROCm build."""
    flags = _usable_flags(release)
    for other in UPSTREAM.values():
        if release.rocm or other.major > release.major:
            flags -= _usable_flags(other)
    yield from _changed_by(release, sorted(flags))
    for side in ("--cuda-device-only", "--cuda-host-only"):
        usual = _ask(release, [*_HIP, side])
        for host, flag in _HOSTS.items():
            other = _ask(release, [*_HIP, side, flag])
            yield from ((host, question) for question, _ in usual.items() ^ other.items())


def render(facts: dict[tuple, str]) -> str:
    # A question that came with a newer compiler waits until all the others have been asked it.
    measured = measured_releases("operators")
    everywhere = span_text(measured, measured)
    rows = {q: {} for q, where in nested(facts, "asked").items() if where == everywhere}
    for kind, *rest in sorted(facts):
        if kind == "answer" and rest[0] in rows:
            rows[rest[0]][rest[1]] = facts[(kind, *rest)]
    alike = defaultdict(list)
    for question, row in grouped(rows).items():
        alike[tuple(row.items())].append(question)
    return (
        table(
            "{profile: releases}",
            "PROFILES: dict[str, str]",
            {fact[1]: where for fact, where in sorted(facts.items()) if fact[0] == "profile"},
        )
        + table(
            '{questions: {"profile=answer" where it is not 0: releases}}. "?" depends on more.',
            "ANSWERS: dict[str, dict[str, str]]",
            {" ".join(questions): dict(row) for row, questions in alike.items()},
        )
        + table(
            "{a family of flags, or a host: the questions whose answer it may change}",
            "CHANGED_BY: dict[str, str]",
            {name: " ".join(found) for name, found in nested(facts, "changed by").items()},
        )
    )
