"""Guards over several files, directories and compile databases."""

import json
import pickle

import pytest

from gpudefs import FileError, LimitError
from gpudefs.guards import analyze, evaluate_condition, macro_values
from gpudefs.preprocessor import overrides, scopes, walk
from tools.programs import compare_program

CONFIG = "#pragma once\n#if __GFX9__\n#define WAVE 64\n#elif __HIP_DEVICE_COMPILE__\n"
CONFIG += "#define WAVE (16 * 2)\n#endif\n"


def takers(report, file):
    return [" ".join(b.taken) for b in report.branches if b.file.endswith(file)]


@pytest.fixture
def database(write):
    write("inc/config.h", CONFIG)
    write(
        "src/a.hip", '#include "config.h"\n#if UNIT == 1\n#endif\n#if __clang_major__ > 19\n#endif'
    )
    write("src/b.c", "#ifdef __cplusplus\n#endif\n#ifdef __gfx1030__\n#endif")
    commands = {
        "a.hip": "clang++-19 -I../inc -DUNIT=1 --offload-arch=gfx90a -c ../src/a.hip -o a.o",
        "b.c": "clang-19 --target=amdgcn-amd-amdhsa -mcpu=gfx1030 -c ../src/b.c",
        "host.cpp": "g++ -c ../src/host.cpp",
    }

    def database(**more):
        entries = [
            {"directory": ".", "file": f"../src/{name}", "command": command}
            for name, command in (commands | more).items()
        ]
        write("build/compile_commands.json", json.dumps(entries))
        return "build"

    return database


@pytest.mark.parametrize("release", [19, 22, 23])
def test_random_programs_against_clang(release):
    results = [compare_program(f"{release} {number}", release) for number in range(12)]
    assert [line for _, wrong in results for line in wrong] == []
    assert sum(decided for decided, _ in results) > 1000


def test_what_other_passes_lack_makes_no_answer_unknown():
    decided, wrong = compare_program("0 43", 22)
    assert (wrong, decided > 100) == ([], True)


def test_each_entry_has_its_own_command(database):
    report = analyze(database())
    assert takers(report, "a.hip") == ["gfx90a host", ""]
    assert takers(report, "b.c") == ["", "gfx1030"]
    assert (report.ok, report.files, report.assumed_release) == (True, 3, None)
    assert report == analyze("build/compile_commands.json") == pickle.loads(pickle.dumps(report))


def test_targets_and_the_release_override_the_database(database):
    report = analyze(database(), targets="gfx1250", clang="rocm-7.2")
    assert takers(report, "a.hip") == ["gfx1250 host"] * 2
    assert takers(report, "config.h") == ["", "gfx1250"]


def test_a_faulty_entry_stops_no_other(database, run):
    path = database(gone="clang++ -xhip gone.hip", odd="clang++ -xhip -m32 odd.hip")
    report = analyze(path)
    assert (len(report.unread), report.ok, len(takers(report, "a.hip"))) == (2, False, 2)
    status, out, err = run("guards", path)
    assert (status, "not followed" in out, "could be followed" in err) == (2, True, True)


def test_nothing_to_follow(write):
    write("empty/notes.txt", "")
    write("db.json", json.dumps([{"directory": ".", "file": "a.c", "command": "gcc a.c"}]))
    for paths in ("empty", "db.json", []):
        with pytest.raises(FileError):
            analyze(paths)


def test_a_directory(write):
    write("src/k.hip", '#define READY\n#include "part.h"\n#include <lib/far.h>')
    write("src/part.h", "#ifndef READY\n#error not by itself\n#endif")
    write("src/include/lib/far.h", "#if 1\n#endif")
    write("src/lone.hpp", "#if 1\n#endif")
    write("src/.git/x.hip", "#error")
    seen = []
    report = analyze("src", targets="gfx90a", progress=lambda *counts: seen.append(counts))
    assert (report.ok, seen[0], seen[-1]) == (True, (0, 2), (2, 2))
    assert takers(report, "lone.hpp") == takers(report, "far.h") == ["gfx90a host"]


def test_a_files_answers_do_not_depend_on_the_others(write):
    files = [
        write("a.c", "#ifdef __cplusplus\n#endif\n#define HIP_VERSION_MAJOR 4"),
        write("b.hip", "#include <hip/hip_version.h>\n#if HIP_VERSION_MAJOR < 5\n#error\n#endif"),
    ]
    alone = {b for file in files for b in analyze(file, targets="gfx90a").branches}
    assert alone == set(analyze(files, targets="gfx90a").branches)
    assert alone == set(analyze(files[::-1], targets="gfx90a").branches)


@pytest.mark.parametrize(
    "lines",
    [
        "#include <limits.h> / #ifndef PATH_MAX / #define PATH_MAX 1 / #endif / #if PATH_MAX < 9",
        "#include <stdint.h> / #ifdef _MSC_VER / #define SIZE_MAX 1 / #endif / #if SIZE_MAX < 9",
        "#include <dep.h> / #ifndef __gfx12__",
        "#include <CL/cl.h> / #ifndef CL_VERSION_1_2",
    ],
)
def test_what_a_missing_header_may_define(write, lines):
    report = analyze(write("k.hip", lines.replace(" / ", "\n") + "\n#error\n#endif"))
    assert (report.ok, bool(report.branches[-1].unknown)) == (True, True)


def test_what_it_cannot_define(write):
    text = "#include <vector>\n#include <hip/hip_runtime.h>\n#ifdef MY_OPTION\n#endif\n"
    path = write("k.hip", text + "#ifndef __device__\n#endif")
    assert [(b.taken, b.unknown) for b in analyze(path).branches] == [((), ())] * 2
    bare = analyze(write("k.hip", "#ifndef __device__\n#error\n#endif"), flags="-nogpuinc")
    assert not bare.ok


def test_a_computed_include_below_a_directory_called_hip(write):
    write("hip/impl.h", "#define FOUND 1")
    text = (
        "#include <hip/hip_runtime.h>\n#define IMPL <hip/impl.h>\n#include IMPL\n#if FOUND\n#endif"
    )
    assert analyze(write("k.hip", text), targets="gfx90a", flags="-I.").branches[0].unknown == ()


def test_a_library_leaves_its_users_settings_alone(write):
    text = "#define ROCPRIM_MINE 1\n#include <rocprim/rocprim.hpp>\n#if ROCPRIM_MINE\n#endif"
    assert analyze(write("k.hip", text)).branches[0].unknown == ()


def test_a_measured_library_defines_only_its_own_names(write):
    names = ("ROCPRIM_NAVI", "ROCPRIM_NEW", "HIP_VERSION", "MINE")
    text = "#include <rocprim/rocprim.hpp>\n" + "".join(f"#ifdef {n}\n#endif\n" for n in names)
    assert [bool(b.unknown) for b in analyze(write("k.hip", text)).branches] == [1, 1, 1, 0]


def test_the_way_out_is_shown(write, run):
    path = write("k.hip", '#include "gone.h"\n#if MINE || __has_include(<x.h>)\n#endif')
    out = run("guards", path).out
    assert ("most depend on MINE" in out, "not found: gone.h" in out) == (True, True)
    assert json.loads(run("guards", path, "--format=json").out)["missing_includes"] == ["gone.h"]
    assert "not found" not in run("guards", path, "--assume-undefined").out
    assert analyze(path, assume_undefined=True).branches[0].unknown == ()


def test_a_macros_value_by_gpu(write, run):
    path = write(
        "config.h", "#include <gone.h>\n#undef WAVE\n" + CONFIG + "#define F(x) x+1\n#define G MINE"
    )
    values = macro_values(path, "WAVE", targets="gfx90a;gfx1030", assume_undefined=True)
    assert {v.targets: v.text for v in values} == {
        ("gfx90a",): "64",
        ("gfx1030",): "(16 * 2)",
        ("host",): None,
    }
    rows = [line.split(maxsplit=1) for line in run("guards", path, "--show=WAVE").out.splitlines()]
    assert ["64", "all gfx9"] in rows
    assert run("guards", path, "--show=F").out.startswith("(x) x+1")
    assert json.loads(run("guards", path, "--show=G", "--format=json").out)[0]["depends_on"]
    assert run("guards", path, "--show=1").status == 2


def test_a_condition_over_a_range_and_a_forced_header(write, run):
    write("cfg.h", "#define CFG 1")
    assert evaluate_condition("CFG", targets="gfx90a", flags="-include cfg.h").not_taken == ()
    ask = ("guards", "--condition", "__clang_major__ > 19", "--rocm", ">=6.4,<7.1")
    assert "rocm-6.4\n    true:    none" in run(*ask).out
    assert json.loads(run(*ask, "--format=json").out)["by_release"]["rocm-7.0"]["not_taken"] == []


def test_a_snapshots_unknown_macro_says_why():
    answer = evaluate_condition("__GCC_DESTRUCTIVE_SIZE > 64", targets="gfx90a", clang="rocm-6.4")
    assert "disagree" in answer.depends_on[0]


def test_a_missing_header_reaches_the_macros_of_each_file_that_includes_it(write):
    write("shared.h", "#pragma once\n#include <gone.h>")
    write("guarded.h", "#ifndef GUARD\n#define GUARD\n#endif")
    write("a.hip", '#include "shared.h"')
    test = '#include "guarded.h"\n#include "shared.h"\n#if N == 1 && defined GUARD\n#endif'
    write("b.hip", test)
    write("c.hip", f"#define N 1\n{test}")
    for files in (["a.hip", "b.hip", "c.hip"], ["c.hip", "b.hip", "a.hip"]):
        report = analyze(files, targets="gfx90a", flags="-DN=1")
        unknown = {branch.file: bool(branch.unknown) for branch in report.branches}
        assert unknown == {"guarded.h": False, "b.hip": False, "c.hip": True}


def test_a_name_that_says_amd_is_not_unknown():
    answer = evaluate_condition(
        "defined __AMDGCN_NEW__", targets="gfx90a", lang="c", clang="rocm-6.4"
    )
    assert answer.not_taken == ("gfx90a",)


def test_a_missing_header_looks_only_at_what_changed_since_the_last(write, monkeypatch):
    looks, after = [], overrides._after
    monkeypatch.setattr(overrides, "_after", lambda *args: looks.append(args) or after(*args))
    analyze(write("k.hip", "".join(f"#define M{n} 1\n#include <l{n}.h>\n" for n in range(300))))
    assert 300 <= len(looks) < 3000


def test_cost_does_not_double_with_each_header(write, monkeypatch):
    monkeypatch.setattr(walk, "MAX_DIRECTIVES", 20_000)
    for n in range(16):
        uses = "".join(f'#ifdef USE_{use}\n#include "{n + 1}.h"\n#endif\n' for use in "AB")
        write(f"{n}.h", f"#ifndef G{n}\n#define G{n}\n{uses}#endif")
    write("16.h", "")
    assert analyze(write("k.hip", '#include "gone.h"\n#include "0.h"'), targets="gfx90a").ok


def test_the_limits_hold_for_the_whole_file(write, monkeypatch):
    monkeypatch.setattr(walk, "MAX_DIRECTIVES", 1000)
    with pytest.raises(LimitError, match="directives"):
        analyze(write("k.hip", "#define A\n" * 1001))
    monkeypatch.setattr(scopes, "MAX_TOTAL_EXPANSION", 50_000)
    doubling = "".join(f"#define A{n} A{n + 1} + A{n + 1}\n" for n in range(10))
    with pytest.raises(LimitError, match="expansion"):
        analyze(write("k.hip", doubling + "".join(f"#if A0 + {n}\n#endif\n" for n in range(99))))


def test_headers_that_only_include_each_other(write):
    write("lib/api.hpp", '#pragma once\n#include "detail/impl.hpp"')
    write("lib/detail/impl.hpp", '#include "../api.hpp"\n#if __GFX9__\n#error\n#endif')
    assert not analyze("lib", targets="gfx90a").ok


def test_a_file_for_another_platform_fails_only_if_it_is_named(write):
    path = write("src/riscv.cpp", "#ifndef __riscv\n#error\n#endif")
    assert [analyze(name, targets="gfx90a").ok for name in (path, "src")] == [False, True]
    write("src/k.hip", "#ifndef __gfx942__\n#error\n#endif")
    assert not analyze("src", targets="gfx90a").ok
