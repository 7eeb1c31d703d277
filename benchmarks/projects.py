"""The jobs that read a whole project: guards, and `check` on a compile database."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.macros import SHIPPED
from benchmarks.timing import COMMAND, Row, peak_memory, process, seconds, side_by_side
from gpudefs.guards import evaluate_condition
from tools import trees

_CLANG, _SCANNER = "/usr/bin/clang++-22", "clang-scan-deps-22"
_HIPCC = ("env", "HIP_PLATFORM=amd", "hipcc")
_GUARDS = "import sys; from gpudefs.cli.main import main; main(['guards', sys.argv[1]])"
_FINDINGS, _ANY_STATUS = (0, 1), (0, 1, 2)


def guards(scratch: Path, name: str) -> Iterator[Row]:
    tree = trees.TREES[name]
    files, system = tree.files(), [f"-isystem{path}" for path in trees.system_directories(_CLANG)]
    command = [_CLANG, "-xhip", *tree.flags()]
    arches = [f"--offload-arch={gpu}" for gpu in SHIPPED]
    whole = trees.write_database(scratch / "whole.json", files, [*command, *system, *arches])
    # clang-scan-deps takes one pass in each entry.
    sides = [*(["--cuda-device-only", arch] for arch in arches), ["--cuda-host-only"]]
    command += [*trees.real_system_flags(), *system[-2:]]
    apart = trees.write_database(scratch / "apart.json", files, *([*command, *s] for s in sides))
    ours = process([COMMAND, "guards", whole], _FINDINGS)
    every = process([COMMAND, "guards", whole, f"--targets={_offloadable()}"], _FINDINGS)
    peer = process([_SCANNER, "-j", "1", f"--compilation-database={apart}"])
    few, many, scan = side_by_side(ours, every, peer, rounds=3)
    work = f"`gpudefs guards`, {name}'s {len(files)} files, 8 GPUs and the host"
    yield Row(work, few, "`clang-scan-deps -j 1`", scan)
    yield Row("the same for all GPUs", many, "for 8", few)
    yield Row("its peak memory", peak_memory(_GUARDS, whole), "Python's", peak_memory(""), "MiB")


def bare_tree(scratch: Path, name: str) -> Iterator[Row]:
    """Guards on a directory with no database, and what each option adds."""
    guards = [COMMAND, "guards", trees.TREES[name].root, f"--targets={';'.join(SHIPPED)}"]
    plain, baseline = [*guards, "--rocm=7.2"], scratch / "baseline.json"
    baseline.write_text(process([*plain, "--format=json"], _ANY_STATUS)())
    variants = {
        "with `--like`": [*plain, "--like=gfx942"],
        "with `--baseline`": [*plain, f"--baseline={baseline}"],
        "for ROCm 6.4 to 7.2": [*guards, "--rocm=>=6.4,<=7.2"],
    }
    runs = (process(command, _ANY_STATUS) for command in (plain, *variants.values()))
    alone, *others = side_by_side(*runs, rounds=1)
    for variant, time in zip(variants, others, strict=True):
        yield Row(f"`gpudefs guards` on {name}'s bare tree, {variant}", time, "without", alone)


def beside_a_build(scratch: Path) -> Iterator[Row]:
    """Debian's HIP is too old to build the public trees, so this is the example project."""
    gpus = ["gfx906", "gfx908", "gfx90a"]
    project = Path(__file__).parents[1] / "examples/hip_project"
    arches = [f"--offload-arch={gpu}" for gpu in gpus]
    ours, build, runs_on = side_by_side(
        process([COMMAND, "guards", project, f"--targets={';'.join(gpus)}", "--clang=15"]),
        process([*_HIPCC, *arches, "-c", project / "dot.hip", "-o", scratch / "dot.o"]),
        process([COMMAND, "check", ";".join(gpus), "--rocm=7.2", "--runs-on=MI250X"]),
        rounds=3,
    )
    yield Row(
        "`gpudefs guards`, the example project, 3 GPUs", ours, "building it with hipcc", build
    )
    yield Row("`gpudefs check --runs-on`", runs_on, "building it with hipcc", build)


def many_files(scratch: Path, count: int) -> Iterator[Row]:
    """Copies of the example's kernel, which all include its header."""
    example, tree = Path(__file__).parents[1] / "examples/hip_project", scratch / "many"
    shutil.copytree(example, tree)
    kernel = (example / "dot.hip").read_text()
    for number in range(count - 1):
        (tree / f"dot{number}.hip").write_text(kernel.replace("void dot(", f"void dot{number}("))
    arguments = [tree, "--targets=gfx90a;gfx942", "--rocm=7.2"]
    program = "import sys; from gpudefs.cli.main import main; main(['guards', *sys.argv[1:]])"
    reading = f"import pathlib; [p.read_text() for p in pathlib.Path({str(tree)!r}).iterdir()]"
    ours = seconds(process([COMMAND, "guards", *arguments]))
    baseline = seconds(process([sys.executable, "-c", reading]))
    yield Row(f"`gpudefs guards`, {count:,} files", ours, "Python reading them", baseline)
    yield Row(
        "its peak memory", peak_memory(program, *arguments), "Python's", peak_memory(""), "MiB"
    )


def _offloadable() -> str:
    return ";".join(evaluate_condition("__HIP_DEVICE_COMPILE__", clang=22).taken)


def check(scratch: Path, entries: int, flag_sets: int) -> Iterator[Row]:
    def entry(number: int) -> dict[str, str]:
        part = number % flag_sets
        file = f"/src/part{part}/kernel{number}.hip"
        flags = f"-DPART={part} -D__HIP_PLATFORM_AMD__=1 -I/src/include -O3 -std=gnu++17 -fPIC"
        gpus = "--offload-arch=gfx90a --offload-arch=gfx1100"
        command = f"{_CLANG} {flags} {gpus} -o CMakeFiles/t.dir{file}.o -x hip -c {file}"
        return {"directory": "/build", "command": command, "file": file}

    path = scratch / "compile_commands.json"
    path.write_text(json.dumps(list(map(entry, range(entries))), indent=2))
    reading = process([sys.executable, "-c", f"import json; json.load(open({str(path)!r}))"])
    ours, baseline = side_by_side(process([COMMAND, "check", path]), reading, rounds=5)
    work = f"`gpudefs check`, {entries:,} entries in {flag_sets} sets of flags"
    yield Row(work, ours, "Python reading that JSON", baseline)
