"""Random programs of several files, with guards, `#pragma once`, and a header that we lack."""

import tempfile
from pathlib import Path
from random import Random

from gpudefs.guards import analyze
from gpudefs.guards.report import HOST
from tools.answers import branches_taken

GPUS = ("gfx90a", "gfx1030", "gfx1100")
# clang is given this header, and gpudefs is not.
HIDDEN = "hidden.h"
_OWN = ("A", "B", "C", "D")
_ONLY_HIDDEN = ("H", "I")
_COMPILERS = ("__gfx90a__", "__GFX10__", "__GFX11__", "__HIP_DEVICE_COMPILE__", "_WIN32")
_HIDDEN_VALUES = ("0", "1", "2", "1 || 0", "0 && 1")
_HEADERS = 5


def _condition(random: Random, depth: int = 0) -> str:
    name, roll = random.choice((*_OWN, *_OWN, *_COMPILERS, *_ONLY_HIDDEN)), random.random()
    if roll < 0.3 and depth < 2:
        sign = random.choice(("&&", "||"))
        return f"({_condition(random, depth + 1)} {sign} {_condition(random, depth + 1)})"
    forms = (f"defined({name})", f"!defined {name}", f"{name} == {random.randint(0, 2)}", name)
    return random.choice(forms)


def _lines(random: Random, level: int, depth: int = 0) -> list[str]:
    """A header includes only later ones, so that one without a guard ends."""
    lines = []
    for _ in range(random.randint(1, 5 - depth)):
        name, roll = random.choice(_OWN), random.random()
        if roll < 0.35 and depth < 3:
            first = (f"#if {_condition(random)}", f"#ifdef {name}", f"#ifndef {name}")
            arms = [random.choice(first), *[f"#elif {_condition(random)}"] * random.randint(0, 1)]
            for arm in arms + ["#else"] * random.randint(0, 1):
                lines += [arm, *_lines(random, level, depth + 1)]
            lines.append("#endif")
        elif roll < 0.55:
            value = random.choice(("0", "1", "2", f"({random.choice(_OWN + _COMPILERS)} + 1)"))
            lines.append(f"#define {name} {value}")
        elif roll < 0.63:
            lines.append(f"#undef {name}")
        elif roll < 0.7:
            lines.append(f'#pragma {random.choice(("push", "pop"))}_macro("{name}")')
        elif roll < 0.72:
            lines.append(f'#include "{HIDDEN}"')
        elif roll < 0.73 and level:
            lines.append(random.choice(("#pragma once", '_Pragma("once")')))
        elif level < _HEADERS:
            lines.append(f'#include "{random.randint(level + 1, _HEADERS)}.h"')
    return lines


def _changes(name: str, value: str) -> list[list[str]]:
    defining = f"#define {name} {value}"
    return [
        [f"#ifndef {name}", defining, "#endif"],
        [f"#undef {name}", defining],
        [f"#undef {name}"],
    ]


def random_program(seed: str) -> dict[str, str]:
    """The first two are the files that are compiled."""
    random = Random(seed)
    files = {f"{name}.hip": _lines(random, 0) + _lines(random, 0) for name in ("first", "second")}
    for level in range(1, _HEADERS + 1):
        body = _lines(random, level)
        guarded = [f"#ifndef GUARD{level}", f"#define GUARD{level}", *body, "#endif"]
        files[f"{level}.h"] = random.choice((body, guarded, ["#pragma once", *body]))
    files[HIDDEN] = [
        line
        for name in random.sample(_OWN + _ONLY_HIDDEN, 3)
        for line in random.choice(_changes(name, random.choice(_HIDDEN_VALUES)))
    ]
    return {name: "\n".join((*lines, "")) for name, lines in files.items()}


def compare_program(seed: str, release: int) -> tuple[int, list[str]]:
    """The number of sure answers, and a line for each that is wrong or differs when asked alone."""
    files = random_program(seed)
    units = list(files)[:2]
    with tempfile.TemporaryDirectory() as scratch:
        for name in files.keys() - {HIDDEN}:
            Path(scratch, name).write_text(files[name])

        def answers(names, targets):
            paths = [Path(scratch, name) for name in names]
            report = analyze(paths, targets=targets, clang=release, flags="-nogpuinc")
            return {
                (target, Path(branch.file).name, branch.line): verdict
                for branch in report.branches
                for verdict, listed in ((1, branch.taken), (0.5, branch.unknown))
                for target in listed
            }, {(Path(branch.file).name, branch.line) for branch in report.branches}

        together, places = answers(units, GPUS)
        alone = {}
        for found, _ in (answers([unit], [gpu]) for unit in units for gpu in GPUS):
            alone |= {key: max(verdict, alone.get(key, 0)) for key, verdict in found.items()}
    wrong = [f"{seed}: {key} differs alone" for key, _ in together.items() ^ alone.items()]
    decided = 0
    for target in (*GPUS, HOST):
        side = "--cuda-host-only" if target == HOST else "--cuda-device-only"
        args = [side, *[f"--offload-arch={target}"] * (target != HOST)]
        theirs = {
            (name, line)
            for unit in units
            for name, line in branches_taken(release, args, {unit: files[unit], **files})
            if name != HIDDEN
        }
        for place in places | theirs:
            verdict = together.get((target, *place), 0)
            decided += verdict != 0.5
            if verdict != 0.5 and verdict != (place in theirs):
                wrong.append(f"{seed}: clang {release}, {target}: {place}")
    return decided, wrong
