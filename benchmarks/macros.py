"""The main job, beside clang."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, count, product
from pathlib import Path
from random import Random

import gpudefs
from benchmarks.libclang import Libclang
from benchmarks.timing import COMMAND, Row, peak_memory, process, side_by_side
from gpudefs.guards import evaluate_condition
from tools.compilers import executable

GPUS = [gpu.value for gpu in gpudefs.list_gpus() if gpu.arch == "amdgcn"]
SHIPPED = "gfx906 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1101 gfx1201".split()
_CLANG = executable(None)
_ROUNDS = 9
_LANGUAGES = ("c", "c++", "cl", "hip")
_FLAGS = [
    [level, *more]
    for level in ("-O0", "-O2", "-Os")
    for more in ([], ["-ffast-math"], ["-fPIC", "-g"])
]
_SWITCHES = """-O3 -ffast-math -fno-rtti -fno-exceptions -funsigned-char -fshort-wchar -pthread -g
    -ffreestanding -fstack-protector -fms-extensions -fPIC -fvisibility=hidden -DNDEBUG""".split()
_LINE = " ".join(
    (
        "/usr/bin/clang++",
        *(f"-DOPTION{number}=1" for number in range(16)),
        *(f"-I/src/part{number}" for number in range(13)),
        "-isystem /opt/include -O3 -DNDEBUG -std=gnu++17 -fPIC -Wall -fvisibility=hidden -x hip",
        "--offload-arch=gfx90a -DUNIT={} -MD -MT k.o -MF k.o.d -o k.o -c /src/k.cpp",
    )
)
_MANY = """import sys, gpudefs
gpus, languages = sys.argv[2].split(), ("c", "c++", "cl", "hip")
for n in range(int(sys.argv[1])):
    flags = [f"-DN={n}", f"-fgnuc-version={n // 500 + 1}"]
    gpudefs.defines(gpus[n % len(gpus)], lang=languages[n // 7 % 4], flags=flags)"""

Configuration = tuple[str, str, Sequence[str]]


def _clang_arguments(gpu: str, lang: str = "c", flags: Sequence[str] = ()) -> list[str]:
    hip = ["--cuda-device-only", f"--offload-arch={gpu}"]
    direct = ["--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}"]
    return ["-x", lang, *(hip if lang == "hip" else direct), *flags, "-nogpulib", "-nogpuinc"]


def _clang(*configuration: object) -> str:
    return process([_CLANG, *_clang_arguments(*configuration), "-E", "-dM", "/dev/null"])()


def _defines(configuration: Configuration, clang: str | None = None) -> gpudefs.Defines:
    gpu, lang, flags = configuration
    return gpudefs.defines(gpu, lang=lang, flags=flags, clang=clang)


def _beside_clang(
    work: str, ask: Callable, cases: Sequence, configurations: Sequence[Configuration] = ()
) -> Row:
    """Each case is asked once. clang runs a few of them in each round."""
    size, few = len(cases) // _ROUNDS, 4
    batches = (cases[start : start + size] for start in count(0, size))
    samples = iter([*(configurations or cases)] * _ROUNDS * few)
    ours, clang = side_by_side(
        lambda: [ask(case) and None for case in next(batches)],
        lambda: [_clang(*next(samples)) for _ in range(few)],
        rounds=_ROUNDS,
    )
    return Row(work, ours / size, "the clang process", clang / few)


def _uses(configuration: Configuration) -> bool:
    return "__AMDGCN__" in _defines(configuration)


def in_a_warm_process() -> Iterator[Row]:
    random = Random(0)
    for lang, flags in product(_LANGUAGES, _FLAGS):
        _defines((GPUS[0], lang, flags)).flags()
    unmet = [(gpu, "hip", _FLAGS[0]) for gpu in GPUS[1:]]
    yield _beside_clang("`defines` for a GPU that the process has never met", _uses, unmet)
    unseen = [each for each in product(GPUS[1:], _LANGUAGES, _FLAGS) if each not in unmet]
    random.shuffle(unseen)
    new = _beside_clang("`defines` for a GPU that is new with these flags", _uses, unseen[::2])
    yield new
    yield _beside_libclang(new, unseen[:40])
    yield _beside_clang("the same, then `.flags()`", lambda c: _defines(c).flags(), unseen[1::2])
    yield _beside_clang("a repeated configuration", _uses, unseen[1::2][-200:-100] * 90)
    fives = random.sample(list(combinations(_SWITCHES, 5)), 1800)
    cases = [(random.choice(GPUS), random.choice(_LANGUAGES), list(five)) for five in fives]
    yield _beside_clang("`defines` with five flags not seen together", _uses, cases)
    hip = [("gfx90a", "hip", ["-O3"])]
    lines = [_LINE.format(number) for number in range(1800)]
    work = f"`from_command` on a {len(_LINE.split())}-word line with a new `-D`"
    yield _beside_clang(work, gpudefs.from_command, lines, hip)
    for rocm, kind in (("7.2", "measured"), ("6.4", "derived")):
        ask = partial(gpudefs.from_command, clang=f"rocm-{rocm}")
        yield _beside_clang(f"the same, for ROCm {rocm}, which is {kind}", ask, lines, hip)
    yield from _for_rocm(random, hip)
    sets = [_defines((gpu, "hip", [f"-DN={n}"])) for n in range(9) for gpu in GPUS]
    rows = (
        _beside_clang(f"the slowest format, `{name}`", lambda d, n=name: d.render(n), sets, hip)
        for name in gpudefs.FORMATS
    )
    yield max(rows, key=lambda row: row.ours)
    yield _beside_clang("`gpu_info`, once for each GPU", gpudefs.gpu_info, GPUS, hip)
    conditions = [f"defined(__GFX11__) && N != {number}" for number in range(45)]
    work = f"`evaluate_condition` for all {len(GPUS)} GPUs; clang for one"
    yield _beside_clang(work, evaluate_condition, conditions, hip)


def _for_rocm(random: Random, hip: Sequence[Configuration]) -> Iterator[Row]:
    for rocm in ("7.2", "6.4"):
        clang = f"rocm-{rocm}"
        first, *others = [gpu.value for gpu in gpudefs.list_gpus(clang=clang) if gpu.value in GPUS]
        met = [*product([first], _LANGUAGES, _FLAGS), *product(others, ["hip"], _FLAGS[:1])]
        for configuration in met:
            _defines(configuration, clang)
        unseen = [each for each in product(others, _LANGUAGES, _FLAGS) if each not in met]
        random.shuffle(unseen)
        work = f"`defines` for a GPU that is new with these flags, ROCm {rocm}"
        yield _beside_clang(work, lambda c, r=clang: "__AMDGCN__" in _defines(c, r), unseen, hip)
    macros = _defines(hip[0], "rocm-7.2")
    expressions = [f"__SIZEOF_LONG__ * {n} + __clang_major__" for n in range(900)]
    yield _beside_clang("`evaluate`, a new expression", macros.evaluate, expressions, hip)
    select = partial(gpudefs.select_target, SHIPPED, clang="rocm-7.2")
    yield _beside_clang("`select_target` among 8 GPUs", select, SHIPPED * 45, hip)


def _beside_libclang(ours: Row, sample: Sequence[Configuration]) -> Row:
    library = Libclang()
    resources = f"-resource-dir={process([_CLANG, '-print-resource-dir'])().strip()}"
    commands = [[*_clang_arguments(*configuration), resources] for configuration in sample]
    assert min(map(library.count_macros, commands)) > 300
    (total,) = side_by_side(lambda: list(map(library.count_macros, commands)), rounds=3)
    return Row("the same", ours.ours, "libclang in process", total / len(sample))


def in_a_new_process(scratch: Path) -> Iterator[Row]:
    ours, imports, bare, clang, listed, loop = side_by_side(
        process([COMMAND, "defines", "gfx90a"]),
        process([sys.executable, "-c", "import attrs"]),
        process([sys.executable, "-c", "pass"]),
        lambda: _clang("gfx90a"),
        process([COMMAND, "defines", ";".join(SHIPPED), "-o", scratch / "{target}.h"]),
        lambda: list(map(_clang, SHIPPED)),
        rounds=21,
    )
    yield Row("`gpudefs defines gfx90a`", ours, "the clang process", clang)
    yield Row("the same", ours, '`python -c "import attrs"`', imports)
    yield Row("the same", ours, "`python -c pass`", bare)
    yield Row("`gpudefs defines LIST -o 'DIR/{target}.h'`, 8 GPUs", listed, "8 clang calls", loop)


def memory(total: int) -> Iterator[Row]:
    many, few = (peak_memory(_MANY, each, " ".join(GPUS)) for each in (total, 1000))
    yield Row(f"peak memory after {total:,} configurations", many, "after 1,000", few, "MiB")
