"""The x86-64 CPUs and features of an offload host."""

import re
from collections.abc import Iterator

from gpudefs.releases.release import Release
from gpudefs.targets.x86 import COMPANIONS
from tools.compilers import reference
from tools.tables.common import (
    emit_ir,
    grouped,
    ir_features,
    listed_flags,
    macros,
    nested,
    table,
)

_TRIPLE = "x86_64-unknown-linux-gnu"
# Turning these off first leaves no feature on, and stops clang from adding its own extras.
_BARE = tuple(f"-{name}" for name in "sse mmx fxsr cx8 x87 cmov popcnt xsave crc32 evex512".split())
# Flags that stand for features of other names. Some releases take them without listing them.
_SHORTHANDS = ("sse4", "apxf", "avx10.1", "avx10.2", "avx10.1-512", "general-regs-only")
# `targets/x86.py` has the rule for this one.
_COMPUTED = "__EVEX512__"


def _target(cpu: str, *features: str) -> list[str]:
    written = [word for feature in features for word in ("-target-feature", feature)]
    return ["-triple", _TRIPLE, "-target-cpu", cpu, *written]


def _with_sign(sign: str, release: Release, target: list[str]) -> set[str]:
    return {name[1:] for name in ir_features(emit_ir(release, target)) if name[0] == sign}


def _driver_features(release: Release, *flags: str) -> list[str] | None:
    run = reference(release).run([f"--target={_TRIPLE}", *flags, "-###", "-xc", "-E", "/dev/null"])
    return None if "error: " in run.stderr else re.findall(r'"-target-feature" "(.*?)"', run.stderr)


def _feature_flags(release: Release) -> Iterator[tuple[str, list[str]]]:
    """Each -m flag that the driver turns into features, found by halving the list of them all."""
    listed = [flag for flag in listed_flags(release) if re.fullmatch(r"-m[\w.-]+", flag)]
    pending = [listed, *([f"-m{sign}{name}"] for name in _SHORTHANDS for sign in ("", "no-"))]
    while pending:
        flags = pending.pop()
        # The -w is for a flag that takes the next word as its value.
        features = _driver_features(release, *(word for flag in flags for word in (flag, "-w")))
        if features == []:
            continue
        if len(flags) > 1:
            pending += [flags[: len(flags) // 2], flags[len(flags) // 2 :]]
        elif features:
            yield flags[0], features


def measure(release: Release) -> Iterator[tuple]:
    names = set()
    for flag, features in _feature_flags(release):
        if flag.removeprefix("-mno-").removeprefix("-m") in (
            *_SHORTHANDS,
            *(f[1:] for f in features),
        ):
            yield "flag", flag, " ".join(features)
            names.update(feature[1:] for feature in features)
    cpus = {
        cpu: _with_sign("+", release, _target(cpu))
        for cpu in reference(release).valid_cpus(_TRIPLE)
    }
    names.update(*cpus.values())

    implied = {
        name: _with_sign("+", release, _target("x86-64", *_BARE, f"+{name}")) for name in names
    }
    bare = macros(release, _target("x86-64", *_BARE))
    added = {
        name: (macros(release, _target("x86-64", *_BARE, f"+{name}")) or bare).keys() - bare.keys()
        for name in names
    }
    own = {}
    for name in names:
        weaker = [other for other in implied[name] & names if name not in implied[other]]
        own[name] = {m for m in added[name] if not m.startswith(("__FLT16", _COMPUTED))}
        own[name] = own[name].difference(*(added[other] for other in weaker))
        yield "known", name
        yield from (("enables", name, other) for other in implied[name] - {name})
        turned_off = _with_sign("-", release, _target("x86-64", f"-{name}"))
        yield from (("disables", name, other) for other in turned_off - {name})
        yield from (("macro", name, macro) for macro in own[name])

    by_cpu = {
        cpu: macros(release, _target(cpu, *(f"-{name}" for name in sorted(on))))
        for cpu, on in cpus.items()
    }
    shared = set.intersection(*map(set, by_cpu.values()))
    for cpu, features in cpus.items():
        yield "cpu", cpu
        # A companion that goes when SSE goes was not the CPU's own.
        companions = {companion for name, companion in COMPANIONS if name in features}
        borrowed = companions - _with_sign("+", release, _target(cpu, "-sse"))
        yield from (("cpu feature", cpu, name) for name in features - borrowed)
        yield from (
            ("cpu macro", cpu, macro) for macro in by_cpu[cpu].keys() - shared - {_COMPUTED}
        )


def render(facts: dict[tuple, str]) -> str:
    plain = {
        "cpu": ("The names that -march takes: {CPU: releases}", "CPUS"),
        "known": ("{feature: releases}", "FEATURES"),
    }
    lists = {
        "cpu feature": ("{CPU: {features: releases}}", "CPU_FEATURES"),
        "cpu macro": ("{CPU: {macros: releases}}", "CPU_MACROS"),
        "enables": ("{feature: {features that come with it: releases}}", "ENABLES"),
        "disables": ("{feature: {features that go with it: releases}}", "DISABLES"),
        "macro": ("{feature: {macros: releases}}", "FEATURE_MACROS"),
    }
    return "".join(
        [
            "\nRows = dict[str, dict[str, str]]\n",
            *(table(c, f"{n}: dict[str, str]", nested(facts, k)) for k, (c, n) in plain.items()),
            *(table(c, f"{n}: Rows", grouped(nested(facts, k))) for k, (c, n) in lists.items()),
            table("{flag: {signed features: releases}}", "FLAGS: Rows", nested(facts, "flag")),
        ]
    )
