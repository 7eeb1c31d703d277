"""A first run on a directory that has no compile database."""

import json
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from gpudefs import FileError, UnsupportedFlagError
from gpudefs.guards import analyze, macro_values
from gpudefs.preprocessor import walk
from tools.answers import branches_taken

WAVE = "int w = __AMDGCN_WAVEFRONT_SIZE;"
STOP = "#ifdef __GFX12__ / #error no / #endif"
DOT = "__global__ void k(int *p, int a) { *p = __builtin_amdgcn_sdot4(a, a, 0, false); }"
TILE = "#if !defined(__HIP_DEVICE_COMPILE__) || __GFX9__ / #define TILE 64 / #endif"


@pytest.fixture
def tree(write):
    """Write files below src/, and analyze that. " / " separates lines."""

    def tree(files, **options):
        for name, text in files.items():
            write(f"src/{name}", text.replace(" / ", "\n") + "\n")
        return analyze("src", **{"targets": "gfx942;gfx1201", "clang": "rocm-7.2"} | options)

    return tree


def brief(report):
    return [(f.file.removeprefix("src/"), f.kind, f.level) for f in report.findings]


@pytest.mark.parametrize("name", ["compat.h", "hip/config.h", "features.h"])
def test_the_trees_own_header_is_followed(tree, name):
    unit = f'#include "{name}" / #if __GFX12__ && !MINE / #error no / #endif'
    report = tree({"lib/k.hip": unit, f"include/{name}": "#define MINE 1"})
    assert (brief(report), report.missing_includes) == ([], ())
    assert not any(branch.unknown for branch in report.branches)


def test_a_standard_header_is_not_the_trees_namesake(tree):
    report = tree({"k.hip": "#include <string.h>", "util/string.h": "#define A"})
    assert report.missing_includes == ("string.h",)


def test_several_headers_match(tree):
    files = {"k.hip": '#include "c.h" / #if N == 1 / #endif', "a/c.h": "#define N 1"}
    report = tree(files | {"b/c.h": "#define N 2"})
    assert report.branches[0].unknown
    assert "-Isrc/a or -Isrc/b" in report.hints[0]
    assert not tree({"b/c.h": "#define N 1"}).branches[0].unknown


@pytest.mark.parametrize(
    ("before", "after", "condition"),
    [
        ("#include <torch/all.h> / #ifdef USE_ROCM", "#endif", "if USE_ROCM is defined"),
        ("#if defined(A) && !defined(B)", "#endif", "if A is defined and if B is not defined"),
        ("#ifndef SLOW", "#endif", "if SLOW is not defined"),
        ("#if MODE == 1 / #elif MODE == 2", "#endif", "depending on MODE"),
        ("#ifdef OPT / #define FAST / #endif / #ifdef FAST", "#endif", "depending on OPT"),
    ],
)
def test_a_fault_behind_an_option_is_a_warning(tree, before, after, condition):
    (finding,) = tree({"k.hip": f"{before} / {WAVE} / {after}"}).findings
    assert (finding.level, finding.fails) == ("warning", False)
    assert finding.message.endswith(condition)


@pytest.mark.parametrize("name", ["__CUDA_ARCH__", "__NVCC__", "USE_CUDA", "_MSC_VER"])
def test_other_compilers_macros_stay_undefined(tree, name):
    assert brief(tree({"k.hip": f"#ifdef {name} / {WAVE} / #endif"}, notes=True)) == []


def test_a_missing_header_lowers_an_error_to_a_warning(tree):
    text = f"#if __GFX12__ / #define MY_RDNA / #endif / HEADER / #ifdef MY_RDNA / {DOT} / #endif"
    levels = {"#include <ATen/ATen.h>": "warning", "#include <vector>": "error"}
    for header, level in levels.items():
        (finding,) = tree({"k.hip": text.replace("HEADER", header)}).findings
        assert (finding.level, finding.targets) == (level, ("gfx1201",))


def test_a_macro_keeps_what_it_may_be_under_each_option(tree):
    text = (
        "#ifdef FAST / #if __GFX9__ / #define HAS_DOT 1 / #else / #define HAS_DOT 0"
        " / #endif / #endif"
    )
    assert brief(tree({"k.hip": f"{text} / #if HAS_DOT / {DOT} / #endif"}, notes=True)) == []


@pytest.mark.parametrize("suffix", "H C CPP c++ ipp tpp S cppm".split())
def test_every_suffix_is_read(tree, suffix):
    assert brief(tree({f"k.{suffix}": STOP})) == [(f"k.{suffix}", "error", "error")]


def test_a_header_beside_an_included_namesake(tree):
    report = tree({"a/k.hip": '#include "common.h"', "a/common.h": "", "b/common.h": STOP})
    assert (brief(report), report.files) == ([("b/common.h", "error", "error")], 3)


def test_linked_directories_are_read_once(tree, write):
    write("elsewhere/k.hip", STOP.replace(" / ", "\n"))
    write("src/a.hip", "")
    os.symlink("../elsewhere", "src/link")
    os.symlink(".", "src/loop")
    assert brief(tree({})) == [("link/k.hip", "error", "error")]


def test_an_unreadable_directory_is_reported(tree, monkeypatch):
    def scandir(path, real=os.scandir):
        if path.endswith("private"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    report = tree({"k.hip": "", "private/k.hip": ""})
    assert (report.ok, report.unread) == (False, ("cannot read 'src/private': Permission denied",))


def test_files_that_are_not_c_are_counted_as_skipped(tree, run):
    files = {"rules.inc": "# Flags / CC = gcc", "asm.inc": "# if zero", "t.cpp": "#cmakedefine A"}
    report = tree(files | {"k.hip": ""})
    assert (report.ok, report.files, len(report.skipped)) == (True, 1, 3)
    status, out, _ = run("guards", "src")
    assert (status, "1 file read, 3 skipped" in out) == (0, True)


@pytest.mark.parametrize(
    "text",
    [
        "#ifndef __HIP_DEVICE_COMPILE__ / #error for device code / #endif",
        "#ifndef MY_LIBRARY / #error include the main header / #endif",
        "#ifndef __riscv / #error another platform / #endif",
    ],
)
def test_an_error_that_is_not_about_the_gpu_is_not_shown(tree, text):
    assert brief(tree({"lone.h": text}, notes=True)) == []


def test_the_users_include_path_starts_in_the_current_directory(write):
    write("inc/a.h", "#define A 1")
    write("k.hip", '#include "a.h"')
    entry = {"directory": ".", "file": "../k.hip", "command": "clang++ -c ../k.hip"}
    write("build/compile_commands.json", json.dumps([entry]))
    for flags in ("-Iinc", "-I inc"):
        assert analyze("build", flags=flags).missing_includes == ()


def test_computed_includes_give_one_hint(tree):
    report = tree({f"{n}.hip": "#define S(x) #x / #include KERNEL_HEADER" for n in range(5)})
    assert (report.ok, len(report.hints)) == (True, 1)
    assert "give -D for KERNEL_HEADER" in report.hints[0]


def test_notes_are_only_counted(tree):
    files = {"k.hip": "#ifdef __gfx1037__ / #endif"}
    assert (tree(files).findings, tree(files).hidden_notes) == ((), 1)
    assert brief(tree(files, notes=True)) == [("k.hip", "misspelled", "note")]
    assert not tree(files, strict=True).ok


@pytest.mark.parametrize("pattern", ["vendor", "src/vendor/", "./src/vendor", "*/vendor/*", "v*.h"])
def test_exclude(tree, pattern):
    report = tree({"k.hip": '#include "v.h"', "vendor/v.h": STOP}, exclude=[pattern])
    assert (brief(report), report.files, len(report.skipped)) == ([], 1, 1)


def test_a_baseline(tree, run, write):
    tree({"k.hip": STOP})
    ask = ("guards", "src", "--rocm", "7.2", "--targets")
    write("known.json", run(*ask, "gfx1201", "--format=json").out)
    write("src/k.hip", "\n\n// moved\n" + STOP.replace(" / ", "\n"))
    status, out, _ = run(*ask, "gfx1201", "--baseline", "known.json")
    assert (status, "1 in the baseline" in out) == (0, True)
    assert run(*ask, "gfx1200;gfx1201", "--baseline", "known.json").status == 1
    again = tree({"k.hip": f"{STOP} / {STOP}"}, baseline="known.json")
    assert (len(again.findings), again.in_baseline) == (1, 1)


def test_a_baseline_of_version_1_still_opens(tree, write):
    finding = {"path": "src/k.hip", "kind": "error", "source": "#error no", "level": "error"}
    stored = {"version": 1, "findings": [finding | {"targets": ["gfx1201"], "places": 1}]}
    assert tree({"k.hip": STOP}, baseline=write("known.json", json.dumps(stored))).in_baseline == 1


@pytest.mark.parametrize("text", ["", "[]", '{"findings": []}', '{"version": 2}', '{"version": 1}'])
def test_a_bad_baseline(tree, write, text):
    with pytest.raises(FileError, match="--format json"):
        tree({"k.hip": ""}, baseline=write("known.json", text))


@pytest.mark.parametrize(
    "guard", ["#pragma once / BODY", "#ifndef G_N / #define G_N / BODY / #endif"]
)
def test_a_header_whose_guard_is_unknown_is_not_walked_without_end(tree, monkeypatch, guard):
    monkeypatch.setattr(walk, "MAX_DIRECTIVES", 20_000)
    files = {"k.hip": f'#include "gone.h" / #include "0.h" / {STOP}', "30.h": ""}
    for n in range(30):
        uses = (f'#if U{n}{u} / #define D{n}{u} / #include "{n + 1}.h" / #endif' for u in "ABC")
        files[f"{n}.h"] = guard.replace("_N", str(n)).replace("BODY", " / ".join(uses))
    report = tree(files)
    assert (report.unread, brief(report)) == ((), [("k.hip", "error", "error")])
    assert all(branch.unknown for branch in report.branches if branch.directive.startswith("#if U"))


_LINES = (
    TILE,
    "int t = TILE;",
    'void f() { int TILE = 1; printf("TILE = %d", TILE); }',
    "#define TILE 1",
    "#define USE_FAST",
    f"#ifdef USE_FAST / {WAVE} / #endif",
    "inline __device__ int dot(int a) { return __builtin_amdgcn_sdot4(a, a, 0, false); }",
    "__global__ void k(int *p) { *p = dot(*p); }",
    "#define WARP_SIZE 32",
    "#include <gone.h>",
    '#include "shared.h"',
    STOP,
)
_FILES = st.lists(st.sampled_from(_LINES), max_size=5).map("\n".join)


@settings(max_examples=60)
@given(_FILES, st.lists(_FILES, min_size=1, max_size=3))
def test_unrelated_files_change_no_finding(text, others):
    with tempfile.TemporaryDirectory() as scratch:

        def findings():
            report = analyze(
                scratch, targets="gfx942;gfx1201", clang=22, notes=True, branches=False
            )
            return [finding for finding in report.findings if finding.file.endswith("m.hip")]

        Path(scratch, "shared.h").write_text("#pragma once\n#define SHARED 1\n")
        Path(scratch, "m.hip").write_text(text.replace(" / ", "\n"))
        alone = findings()
        for name, other in zip("azb", others, strict=False):
            Path(scratch, f"{name}.hip").write_text(other.replace(" / ", "\n"))
        assert findings() == alone


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("#include <amd_smi/amdsmi.h> / #if AMDSMI_LIB_VERSION_MAJOR < 1", ""),
        ("#include <roctracer/roctx.h> / #if ROCTX_VERSION_MAJOR < 1", ""),
        ("#include <rocprim/rocprim.hpp> / #ifndef __AMDGCN_WAVEFRONT_SIZE", ""),
        # HIP 7.1's amd_device_functions.h defines it for gfx942, and that of 5.2 does not.
        ("#include <hip/hip_runtime.h> / #ifndef XCC_ID", ""),
        ("#include <other.h> / #if N == 1", "-DN=1"),
    ],
)
def test_no_error_rests_on_what_a_missing_header_may_change(write, text, flags):
    path = write("k.hip", text.replace(" / ", "\n") + "\n#error\n#endif")
    assert analyze(path, targets="gfx942", clang=22, flags=flags).ok


@pytest.mark.parametrize("assume_undefined", [False, True])
@pytest.mark.parametrize(
    ("condition", "rocm", "answer"),
    [
        ("HIP_VERSION_MAJOR == 7 && HIP_VERSION_MINOR == 2", "7.2", "taken"),
        ("HIP_VERSION_MINOR == 15 && ROCM_VERSION_MAJOR == 10", "10.0", "taken"),
        ("defined(__HIP_PLATFORM_AMD__) && HIP_VERSION >= 60400000", "6.4", "taken"),
        ("HIP_VERSION / 100000 == 604 && HIP_VERSION != 60300000", "6.4", "taken"),
        ("HIP_VERSION >= 70000000", "6.4", "not_taken"),
        ("HIP_VERSION >= 60443482", "6.4", "unknown"),
    ],
)
def test_version_macros_follow_from_the_release(write, condition, rocm, answer, assume_undefined):
    headers = "#include <hip/hip_runtime.h>\n#include <rocm-core/rocm_version.h>\n"
    path = write("k.hip", f"{headers}#if {condition}\n#endif")
    report = analyze(
        path, targets="gfx942", clang=f"rocm-{rocm}", assume_undefined=assume_undefined
    )
    assert getattr(report.branches[0], answer) == ("gfx942", "host")


_TESTS_A = "\n#if A == 1\n#else\n#endif"


@pytest.mark.parametrize(
    ("flags", "files"),
    [
        (
            "--target=x86_64-pc-windows-msvc",
            {
                "k.hip": '#include "d/b.h"' + _TESTS_A,
                "d/b.h": '#include "a.h"',
                "a.h": "#define A 1",
            },
        ),
        (
            "-Ia -Ib -Ic",
            {
                "k.hip": "#include <x.h>" + _TESTS_A,
                "b/x.h": '#include "y.h"',
                "b/y.h": "#include_next <y.h>",
                "a/y.h": "#define A 2",
                "c/y.h": "#define A 1",
            },
        ),
        (
            "",
            {
                "k.hip": "#define PRAGMA(x) _Pragma(#x)\n#define SAVE(m) PRAGMA(push_macro(#m))\n"
                '#define A 1\nSAVE(A)\n#undef A\nPRAGMA(pop_macro("A"))' + _TESTS_A
            },
        ),
        (
            "",
            {
                "k.hip": '#define PRAGMA(x) _Pragma(#x)\n#include "a.h"\n#include "a.h"' + _TESTS_A,
                "a.h": "PRAGMA(once)\n#ifdef A\n#undef A\n#else\n#define A 1\n#endif",
            },
        ),
        ("", {"k.hip": '#define UNUSED _Pragma("once")' + _TESTS_A}),
    ],
)
def test_searches_and_pragmas_as_in_clang(write, flags, files):
    for name, text in files.items():
        write(name, text + "\n")
    words = ["-xhip", "--offload-arch=gfx90a", "--cuda-device-only", *flags.split()]
    report = analyze("k.hip", targets="gfx90a", clang=22, flags=[*flags.split(), "-nogpuinc"])
    ours = sorted([b.file, b.line] for b in report.branches if "gfx90a" in b.taken)
    assert ours == branches_taken(22, words, {name: text + "\n" for name, text in files.items()})


def test_pragma_once_through_a_hard_link(write):
    write("a.h", "#pragma once\n#ifdef SEEN\n#error twice\n#endif\n#define SEEN")
    os.link("a.h", "b.h")
    assert analyze(write("k.hip", '#include "a.h"\n#include "b.h"')).findings == ()


@pytest.mark.parametrize("flag", ["-iwithprefixbefore", "-iwithsysroot", "-stdlib++-isystem"])
def test_a_rare_search_flag_is_refused(write, flag):
    with pytest.raises(UnsupportedFlagError):
        analyze(write("k.hip", ""), flags=[flag, "dir"])


def test_a_static_assert_that_is_included_in_a_template(write):
    write("body.inc", "#ifdef __GFX12__\nstatic_assert(false);\n#endif")
    inside = write("k.hip", 'template <class T> void f() {\n#include "body.inc"\n}')
    assert analyze(inside).ok
    assert not analyze(write("k.hip", '#include "body.inc"')).ok


def test_the_value_of_a_macro_that_uses_defined(write):
    path = write("c.h", "#define IS_CDNA (defined(__gfx942__))")
    values = macro_values(path, "IS_CDNA", targets="gfx942")
    assert {value.text: value.targets for value in values} == {"(1)": ("gfx942",), "(0)": ("host",)}


def test_of_two_copies_of_a_header_the_nearest_is_followed(write):
    for part, size in (("a", 64), ("b", 32)):
        write(f"t/{part}/inc/same.h", '#include "own.h"\n')
        write(f"t/{part}/inc/own.h", f"#define N {size}\n")
        write(f"t/{part}/k.hip", '#include "same.h"\n#if __GFX9__ && N == 32\n#error\n#endif\n')
    findings = analyze("t", targets="gfx942", clang=22).findings
    assert [(each.file, each.level) for each in findings] == [("t/b/k.hip", "error")]


def test_the_hint_for_an_ambiguous_include_names_whole_directories(write):
    write("t/a/inc/u.h", "int a;"), write("t/b/inc/u.h", "int b;")
    write("t/k.hip", '#include "./u.h"\n')
    assert "-It/a/inc or -It/b/inc" in analyze("t", targets="gfx942", clang=22).hints[0]


@pytest.mark.parametrize(("directory", "is_found"), [("include", True), ("myinclude", False)])
def test_a_standard_header_is_the_projects_only_in_include(write, directory, is_found):
    write(f"t/{directory}/string.h", ""), write("t/k.hip", "#include <string.h>\n")
    assert ("string.h" not in analyze("t", targets="gfx942").missing_includes) == is_found


LANES = "constexpr int kWarpSize = 64; / __global__ void k(int *p) { *p %= kWarpSize; }"


@pytest.mark.parametrize(
    ("code", "level"),
    [
        ("#include <cutlass/cutlass.h>", "note"),
        ('__device__ void f() { asm volatile("cp.async.wait_all;"); }', "note"),
        ("__device__ int f(int a) { return __shfl_sync(0xffffffff, a, 0); }", "note"),
        ("#define ALL ~0u / __device__ int f(int a) { return __any_sync(ALL, a); }", "note"),
        ("__device__ int f(unsigned all) { return __any_sync(all, 1); }", "note"),
        ('#include "ptx.cuh"', "note"),
        ("__device__ int f(unsigned long long all) { return __any_sync(all, 1); }", "warning"),
        ("__device__ int f(int a) { return __shfl_sync(~0ull, a, 0); }", "warning"),
        ("#define __any_sync(m, a) a / int f(int a) { return __any_sync(~0u, a); }", "warning"),
        ('#ifdef __CUDA_ARCH__ / #include "ptx.cuh" / #endif', "warning"),
        ('#include <hip/hip_runtime.h> / #include "ptx.cuh"', "warning"),
        ('#include "runtime.h" / #include "ptx.cuh"', "warning"),
        ('#ifdef USE_PTX / #include "ptx.cuh" / #endif', "warning"),
        ('__device__ void f(Tile t) { asm volatile("" ::: "memory"); t.sync(); }', "warning"),
    ],
)
def test_a_file_that_hip_cannot_compile(tree, code, level):
    """HIP's amd_warp_sync_functions.h asserts that the mask of a `_sync` function has 64 bits."""
    files = {
        "k.cu": f"{code} / {LANES}",
        "runtime.h": "#include <hip/hip_runtime.h>",
        "ptx.cuh": '__device__ void g(int a) { asm("mov.u32 %0, %laneid;" : "=r"(a)); }',
    }
    assert brief(tree(files, notes=True)) == [("k.cu", "wave-size", level)]
    named = analyze("src/k.cu", targets="gfx1201", clang="rocm-7.2")
    assert brief(named) == [("k.cu", "wave-size", "warning")]


@pytest.mark.parametrize(("other", "level"), [("", "note"), ('#include "lanes.h"', "warning")])
def test_a_header_that_only_files_for_cuda_include(tree, other, level):
    files = {"lanes.h": f"#include <mma.h> / {LANES}", "a.cu": '#include "lanes.h"', "b.hip": other}
    assert brief(tree(files, notes=True)) == [("lanes.h", "wave-size", level)]


@pytest.mark.parametrize(
    ("path", "level"),
    [
        ("third_party/dot/dot.h", "note"),
        ("gfx942/dot.h", "note"),
        ("dot_1250x.h", "note"),
        ("dot_942.h", "error"),
        ("issue_1101.h", "error"),
        ("dot_gfx1201bf16.h", "error"),
        ("mi35x_dot.h", "note"),
        ("dot_1201.h", "error"),
        ("dot_1024.h", "error"),
        ("dot_1200.h", "error"),
        ("vendor/amd/dot.h", "error"),
    ],
)
def test_a_path_that_says_what_a_file_is_built_for(tree, path, level):
    assert brief(tree({path: DOT}, notes=True)) == [(path, "builtin", level)]


def test_third_party_code_that_the_project_includes(tree):
    files = {"third_party/dot.h": DOT, "k.hip": '#include "third_party/dot.h"'}
    assert brief(tree(files)) == [("third_party/dot.h", "builtin", "error")]


@pytest.mark.parametrize(("option", "level"), [("FAST", "warning"), ("USE_V_DOT4", "note")])
def test_an_option_for_one_instruction(tree, option, level):
    report = tree({"k.hip": f"#ifdef {option} / {DOT} / #endif"}, notes=True)
    assert brief(report) == [("k.hip", "builtin", level)]
