"""A run fails only for what is broken, and what is broken fails the run."""

import json

import pytest

from gpudefs import QueryError
from gpudefs.guards import analyze
from tools.faulty_programs import compare_findings

NO_ARM = """\
#ifndef __HIP_DEVICE_COMPILE__
#define WORD 0
#elif defined(__gfx1030__)
#define WORD 1
#endif
"""
USED = NO_ARM + "int w = WORD;\n"
SDOT = "__device__ int f(int a) { return __builtin_amdgcn_sdot4(a, a, 0, false); }\n"
SIBLING = "#if __gfx1010__ || __gfx1011__\n#endif\n"


@pytest.fixture
def findings(write):
    def findings(text, targets="gfx1010;gfx1030", clang=22, **options):
        return analyze(write("k.hip", text), targets=targets, clang=clang, **options).findings

    return findings


def brief(findings):
    return [(f.line, f.kind, f.fails, " ".join(f.targets)) for f in findings]


@pytest.mark.parametrize("release", [21, 22, 23])
def test_generated_programs_against_clang(release):
    results = [compare_findings(f"{release} {number}", release) for number in range(40)]
    assert [problem for _, problems in results for problem in problems] == []
    assert 10 < sum(bool(broken) for broken, _ in results) < 35


def test_no_arm(findings):
    (found,) = findings(USED + "int v = WORD;")
    assert brief([found]) == [(1, "no-arm", True, "gfx1010")]
    assert (found.places, found.source) == (2, "#ifndef __HIP_DEVICE_COMPILE__")
    assert "uses WORD at k.hip:6 and in 1 more place" in found.message
    assert brief(findings(NO_ARM)) == [(1, "no-arm", False, "gfx1010")]
    assert findings("#ifdef __gfx1030__\n#define FLAG\n#endif") == ()
    assert findings(NO_ARM.replace("WORD 0", "FLAG").replace("WORD 1", "FLAG")) == ()


def test_a_name_that_is_a_variable_where_it_is_no_macro(findings):
    text = "#if __gfx1030__\n#define WORD 1\n#endif\n#ifndef WORD\nconst int WORD = 2;\n#endif\n"
    assert findings(text + "int w = WORD;") == ()


def test_a_builtin_that_the_guard_admits(findings):
    text = f"#if defined(__gfx1010__) || defined(__gfx1011__)\n{SDOT}{SDOT}#endif"
    (found,) = findings(text, "gfx1010;gfx1011")
    assert (brief([found]), found.places) == ([(2, "builtin", True, "gfx1010")], 2)
    assert "dot1-insts" in found.message


@pytest.mark.parametrize(("gpu", "fails"), [("gfx1100", False), ("gfx1030", True)])
def test_a_builtin_for_the_other_wavefront_size(findings, gpu, fails):
    call = "__builtin_amdgcn_wmma_f32_16x16x16_f16_w64(a, a, a)"
    text = f"#if __GFX10__ || __GFX11__\ntemplate <class T> T f(T a) {{ return {call}; }}\n#endif"
    assert len(findings(text, gpu)) == fails


def test_the_removed_macro(findings):
    through = "#define LANES __AMDGCN_WAVEFRONT_SIZE\nconstexpr int lanes = LANES;"
    (found,) = findings(through)
    assert brief([found]) == [(1, "removed", True, "gfx1010 gfx1030 host")]
    assert found.message.endswith("it is used at k.hip:2")
    assert findings(through, clang=21) == ()
    in_a_condition = "#define LANES __AMDGCN_WAVEFRONT_SIZE\n#if LANES == 64\n#endif"
    assert [(f.line, f.fails) for f in findings(in_a_condition)] == [(1, True)]


def test_a_fallback_must_give_each_gpu_its_old_value(findings):
    fallback = "#ifdef __AMDGCN_WAVEFRONT_SIZE\n#define W __AMDGCN_WAVEFRONT_SIZE\n"
    same = fallback + "#else\n#define W 64\n#endif"
    by_family = fallback + "#elif __GFX10__\n#define W 32\n#else\n#define W 64\n#endif"
    (found,) = findings(same, "gfx90a;gfx1030")
    assert brief([found]) == [(4, "changes", True, "gfx1030")]
    assert "W is 64 for gfx1030, where it was 32" in found.message
    assert findings(by_family, "gfx90a;gfx1030") == ()


def test_a_flag_that_the_size_set(findings):
    text = "#if defined(__AMDGCN_WAVEFRONT_SIZE) && __AMDGCN_WAVEFRONT_SIZE == 32\n"
    (found,) = findings(text + "#define NARROW\n#endif", "gfx90a;gfx1030")
    assert "NARROW is undefined for gfx1030, where it was defined" in found.message


def test_a_branch_that_the_size_chose(findings):
    text = "#if defined(__AMDGCN_WAVEFRONT_SIZE) && __AMDGCN_WAVEFRONT_SIZE == 32\n"
    text += "int a;\n#else\nlong a;\n#endif"
    assert brief(findings(text, "gfx90a;gfx1030")) == [(1, "changes", True, "gfx1030")]


def test_an_error_that_depends_on_an_unknown(findings):
    (found,) = findings('#include "config.h"\n#ifndef MINE\n#error no\n#endif')
    assert (found.kind, found.fails, "MINE" in found.message) == ("possible-error", False, True)


@pytest.mark.parametrize(
    "text",
    [
        "template <class T> int f() { if constexpr (sizeof(T) == 4) return 1; "
        'else static_assert(false, "no"); }',
        "#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__)\n#endif",
        "#if __clang_major__ >= 22\n#endif",
        "#if __has_builtin(__builtin_amdgcn_wave_reduce_add_u32)\n#endif",
        "#if __clang_major__ < 22 && __AMDGCN_WAVEFRONT_SIZE__ == 64\n#endif",
        "#ifdef GFX908\n#endif",
        "#ifdef __AMDGPU_DRM_H__\n#endif",
        "#if 0\n#ifdef __gfx9__\n#endif\n#endif",
        "#if __gfx1030__\nvoid f() {\n#else\nvoid f() {\n#endif\nstatic_assert(0);\n}",
    ],
)
def test_good_code(findings, text):
    assert findings(text, "gfx942;gfx1030", ">=20") == ()


@pytest.mark.parametrize(
    ("condition", "kind", "hint"),
    [
        ("__gfx940__", "removed", "no longer has"),
        ("__gfx1037__", "misspelled", "defines __gfx1037__"),
        ("__gfx103__", "misspelled", "defines __gfx103__"),
        ("__gfx10__ || __GFX10__", "misspelled", "'__GFX10__'?"),
    ],
)
def test_notes(findings, condition, kind, hint):
    (found,) = findings(f"#if {condition}\n#endif")
    assert (found.kind, found.fails, found.message.endswith(hint)) == (kind, False, True)


def test_a_negated_list_leaves_out_its_takers(findings):
    text = "#if !(__gfx1010__ || __gfx1011__)\n#endif"
    assert brief(findings(text, "gfx1010;gfx1012")) == [(1, "sibling", False, "gfx1012")]


@pytest.mark.parametrize(
    ("comment", "silences"),
    [
        ("// gpudefs: ignore[error]", True),
        ("/* gpudefs: ignore[builtin, error] */", True),
        ("\\\n // gpudefs: ignore", True),
        ("// gpudefs: ignore[builtin]", False),
    ],
)
def test_a_comment_silences_its_line(findings, comment, silences):
    assert [f.line for f in findings(f"#error a\n#error b {comment}")] == [1, 2][: 2 - silences]


def test_a_comment_on_a_use(findings):
    assert [f.fails for f in findings(NO_ARM + "int w = WORD; // gpudefs: ignore")] == [False]


def test_ignore_and_strict(findings, run):
    assert findings(USED, ignore="no-arm") == ()
    assert [f.fails for f in findings(SIBLING, "gfx1012", strict=True)] == [True]
    options = ([], ["--strict"], ["--strict", "--ignore", "error,sibling"])
    assert [run("guards", "k.hip", *more).status for more in options] == [0, 1, 0]
    with pytest.raises(QueryError, match="did you mean 'no-arm'"):
        findings("", ignore=["noarm"])


def test_a_projects_output(run, write):
    write("src/k.hip", USED)
    status, out, _ = run("guards", "src", "--targets", "gfx1010", "--clang", "22")
    assert (status, out.splitlines()[1:]) == (
        1,
        [
            "    #ifndef __HIP_DEVICE_COMPILE__",
            "    fix: add an arm for them, or an #else",
            "1 error, 0 warnings, 0 notes; 1 file read, 0 skipped",
        ],
    )
    assert "taken:" in run("guards", "src", "--branches").out


def test_the_users_text_stays_text_in_annotations(run, write):
    path = write("a b,c%.hip", "#error 100% ::set-env {0} [a](b)\n" + SIBLING)
    error, note = run("guards", path, "--targets=gfx1012", "--format=github").out.splitlines()
    assert error.startswith("::error file=a b%2Cc%25.hip,line=1,title=gpudefs error::#error 100%25")
    assert note.startswith("::warning ")
    document = json.loads(run("guards", path, "--targets=gfx1012", "--format=sarif").out)
    error, note = document["runs"][0]["results"]
    assert r"{{0}} \[a\](b)" in error["message"]["text"]
    place = error["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == (
        "a%20b%2Cc%25.hip",
        1,
    )
    assert (error["level"], note["level"]) == ("error", "warning")
