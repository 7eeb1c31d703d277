"""`test_conditions.py` compares the evaluator with clang; this is the rest."""

import json

import pytest

import gpudefs
from gpudefs import LimitError, SourceError
from gpudefs.guards import analyze, evaluate_condition

REPORTED = """\
#if defined(__gfx1100__) || defined(__gfx1101__) || defined(__gfx1102__)
#endif
#if __AMDGCN_WAVEFRONT_SIZE == 64
#endif
#ifdef __gfx9__
#endif
#if !defined(__gfx950__)
#error unsupported
#endif
"""


@pytest.fixture
def check(write):
    def check(text, targets="gfx90a", lang="c++", **options):
        return analyze(write("main.h", text), targets=targets, lang=lang, **options)

    return check


def verdicts(report):
    """A letter for each branch of the main file, for one target: yes, no or unknown."""
    return "".join(
        "y" if b.taken else "?" if b.unknown else "n" for b in report.branches if b.file == "main.h"
    )


def kinds(report):
    return [(finding.line, finding.kind) for finding in report.findings]


def test_the_reported_guards(check):
    report = check(REPORTED, "gfx90a;gfx950;gfx1100;gfx1103", "hip", clang=">=21,<23")
    assert [str(finding) for finding in report.findings] == [
        "main.h:1: warning: the list names gfx1100, gfx1101, gfx1102 but leaves out gfx1103",
        "main.h:3: error: clang 22 no longer defines __AMDGCN_WAVEFRONT_SIZE "
        "(clang 12 to 21 and ROCm 5.1 to 7.1, 7.9 did)",
        "main.h:5: error: no release of clang defines __gfx9__; did you mean '__GFX9__'?",
        "main.h:8: error: #error unsupported is reached by gfx90a, gfx1100, gfx1103, host",
    ]
    assert report.branches[1].by_release["21"].taken == ("gfx90a", "gfx950", "host")


def test_the_host_pass_reaches_the_error(check):
    assert check(REPORTED, "gfx950", "hip", clang=21).findings[-1].targets == ("host",)


def test_a_sibling_does_not_fail(check):
    listed = "#if __gfx1100__ || __gfx1101__\n"
    assert kinds(report := check(listed + "#endif", "gfx1100 gfx1102 gfx1150")) == [(1, "sibling")]
    assert report.ok
    assert report.findings[0].targets == ("gfx1102",)
    assert kinds(check(listed + "#elif __gfx1102__\n#endif", "gfx1100 gfx1102")) == []
    assert kinds(check("#if __gfx908__ || __gfx90a__\n#endif", "gfx906 gfx90a")) == []


def test_static_assert(check):
    text = '#ifdef __gfx90a__\nstatic_assert(\n false, "no");\n#endif\n'
    text += 'f("static_assert(0,");\nstatic_assert(0 == 0);'
    assert kinds(check(text)) == [(2, "error")]
    assert kinds(check(text, "gfx906")) == []


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("__gfx90A__", "__gfx90a__"),
        ("__gfx90a", "__gfx90a__"),
        ("__tahiti__", "__gfx600__"),
        ("__HIP_DEVICE_COMPILE", "__HIP_DEVICE_COMPILE__"),
        ("__AMDGCN_WAVEFRONTSIZE", "__AMDGCN_WAVEFRONT_SIZE"),
    ],
)
def test_misspellings(check, name, meant):
    (finding,) = check(f"#if {name}\n#endif").findings
    assert meant.strip("_") in finding.message.partition("did you mean")[2]


def test_names_that_are_no_mistake(check):
    text = "#define __gfx9__ 1\n#if __gfx9__ || __HIP_PLATFORM_AMD__ || __CUDA_ARCH__"
    text += " || __gfx1250__ || _MSC_VER\n#endif"
    assert kinds(check(text, clang=19)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#if X\n#else\n#endif", "ny"),
        ("#if X\n#endif\n#include <missing.h>\n#if X\n#else\n#endif", "n??"),
        ("#include <missing.h>\n#if __gfx1100__ || _WIN32\n#elif true\n#endif", "ny"),
        ("#include <missing.h>\n#ifdef X\n#endif\n#if 0\n#define X\n#endif", "?n"),
        ("#include <missing.h>\n#if defined(GIVEN) && !defined(DENIED)\n#endif", "y"),
        ("#include <missing.h>\n#if (X) && 0\n#endif", "?"),
        ("#include <missing.h>\n#if defined X && 0\n#elif defined X || 1\n#endif", "ny"),
        ("#include <limits.h>\n#if PATH_MAX && 0\n#elif PATH_MAX || 1\n#endif", "ny"),
        ("#include <missing.h>\n#ifndef X\n#define X 1\n#endif\n#if 0 && X\n#endif", "??"),
        ("#define A 1\n#include <missing.h>\n#if A\n#endif\n#ifdef A\n#endif", "??"),
        ("#include <missing.h>\n#define A 1\n#if A\n#endif", "y"),
        ("#define A 1\n#include <limits.h>\n#if A\n#endif", "y"),
        ("#define PIPE_BUF 1\n#include <limits.h>\n#if PIPE_BUF\n#elif 0\n#endif", "?n"),
        ("#define PIPE_BUF 1\n#include <limits.h>\n#ifdef PIPE_BUF\n#endif", "y"),
        ("#define isnan 1\n#include <cmath>\n#ifdef isnan\n#endif", "?"),
        ("#include <missing.h>\n#if F(1, 2) > 3\n#endif", "?"),
        ("#if 0\n#include <missing.h>\n#endif\n#if X\n#endif", "nn"),
        ("#if __has_feature(x)\n#define A 1\n#endif\n#if A\n#endif\n#ifdef A\n#endif", "???"),
        (
            "#if __has_feature(x)\n#define A 1\n#else\n#define A 2\n#endif\n"
            "#if A == 1\n#elif defined A\n#endif",
            "????",
        ),
        ("#if __has_feature(x)\n#define A 1\n#else\n#define A 2\n#endif\n#ifdef A\n#endif", "??y"),
        ("#if __has_feature(x)\n#define A 1\n#else\n#define A 1\n#endif\n#if A\n#endif", "??y"),
        ("#if __has_feature(x)\n#if 0\n#elif 1\n#endif\n#endif", "?n?"),
        ("#if defined __has_builtin && __has_builtin(__builtin_amdgcn_s_memtime)\n#endif", "y"),
        ('#if __has_include("main.h")\n#endif\n#if __has_include(<missing.h>)\n#endif', "y?"),
        ("#if __has_feature(x)\n#define X 0 || 1\n#endif\n#if 0 && X\n#endif", "??"),
        ("#if __has_feature(x)\n#define X (0 || 1)\n#endif\n#if 0 && X\n#endif", "?n"),
        ("#warning see dir/*.h\n#if 1\n#endif /* */", "y"),
        (
            "#define N(a, b, c, ...) c\n#define F(a, ...) N(a, ##__VA_ARGS__, 0, 1)\n"
            "#if F(a)\n#endif",
            "y",
        ),
        (
            "#define N(a, b, c, ...) c\n#define F(a, ...) N(a, ##__VA_ARGS__, 0, 1)\n"
            "#if F(a,)\n#endif",
            "n",
        ),
        ("#ifdef X\n#elifdef __GFX9__\n#elifndef X\n#endif", "nyn"),
        (
            '#define A 1\n#pragma push_macro("A")\n#undef A\n#pragma pop_macro("A")\n#if A\n#endif',
            "y",
        ),
        (
            '/*\n#if 1\n*/ R"(\n#if 1\n)" "/*"\n// \\\n#if 1\n'
            "#if 1 /*\n*/ && \\\n 1\n#if __LINE__ == 11\n#endif\n#endif",
            "yy",
        ),
        ("#if 0\ndon't\n#bogus\n#if 1 +\n#endif\n#endif", "nn"),
    ],
)
def test_three_answers(check, text, expected):
    assert verdicts(check(text, flags="-DGIVEN -UDENIED")) == expected


def test_an_unknown_says_what_it_depends_on(check):
    report = check(
        "#include <missing.h>\n#if CONFIG\n#define A 1\n#error no\n#endif\n"
        "#if A || __has_feature(x)\n#endif"
    )
    assert report.branches[1].depends_on == ("CONFIG", "__has_feature(x)")
    assert report.ok


def test_includes(check, write):
    write(
        "inc/once.h",
        "#pragma once\n#ifdef SEEN\n#error twice\n#endif\n#define SEEN\n#include_next <once.h>",
    )
    write("sys/once.h", "#define NEXT\n#ifdef __gfx9__\n#endif")
    write("late.h", "#define LATE")
    text = "#define NAME(x) #x\n#include <once.h>\n#include NAME(inc/once.h)\n#ifdef NEXT\n#endif\n"
    text += '#include <no.h>\n#ifdef LATE\n#endif\n#include "late.h"'
    report = check(text, flags="-Iinc -isystem sys")
    assert (verdicts(report), report.findings) == ("y?", ())
    assert {branch.file for branch in report.branches} == {"main.h", "inc/once.h"}
    assert verdicts(check("#ifdef LATE\n#endif", flags="-include late.h")) == "y"


@pytest.mark.parametrize(
    "flags",
    [
        "-Ii -Ij -isystem i -include a.h",
        "-Ij --include=a.h",
        "-Wp,-Ij -Xclang -include -Xclang a.h",
    ],
)
def test_include_flags(check, write, flags):
    write("i/a.h", "#define FROM 1")
    write("j/a.h", "#define FROM 2")
    assert verdicts(check("#if FROM == 2\n#endif", flags=flags)) == "y"
    assert check("", flags="-include a.h").missing_includes == ("a.h",)


def test_import_reads_a_file_once(check, write):
    write("a.h", '#ifdef SEEN\n#pragma GCC error "twice"\n#endif\n#define SEEN')
    assert check('#include "a.h"\n#import "a.h"').ok
    assert not check('#include "a.h"\n#include "a.h"').ok


def test_each_change_is_named_and_a_given_name_is_no_finding(check):
    (changed,) = check("#ifdef __AMDGCN_CUMODE__\n#endif", "gfx906", clang=">=10").findings
    assert (changed.message.endswith("it is taken from clang 17"), changed.fails) == (True, False)
    text = "#if __AMDGCN_WAVEFRONT_SIZE == 64\n#endif"
    assert check(text, flags="-U__AMDGCN_WAVEFRONT_SIZE").ok


def test_guarded_headers_under_an_unknown_are_not_read_without_end(check, write):
    for level in range(40):
        nested = f'#include "{level + 1}.h"\n' * 3
        write(f"{level}.h", f"#ifndef G{level}\n#define G{level}\n{nested}#endif")
    write("40.h", "#pragma once")
    text = '#if __has_feature(x)\n#include "0.h"\n#endif\n#include "0.h"\n#ifdef G0\n#endif'
    assert verdicts(check(text)) == "?y"


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + REPORTED.encode(),
        REPORTED.replace("\n", "\r\n").encode(),
        REPORTED.replace("#endif", "#endif // caf\xe9").encode("latin-1"),
    ],
    ids=["byte-order mark", "CRLF", "Latin-1"],
)
def test_how_a_file_was_saved_changes_nothing(check, saved):
    assert check(saved) == check(REPORTED)


DOUBLING = "".join(f"#define A{n} A{n + 1} + A{n + 1}\n" for n in range(60))
FAULTS = {
    "unclosed": ("\n#if 1\n#if 0\n#endif", SourceError, "main.h:2: #if has no #endif"),
    "stray": ("#endif", SourceError, "main.h:1: #endif has no #if"),
    "late elif": (
        "#if 1\n#else\n#elif 1\n#endif",
        SourceError,
        "main.h:3: #elif comes after #else",
    ),
    "syntax": ("\n\n#if 1 +\n#endif", SourceError, "main.h:3: a value is missing"),
    "zero": ("#if 1 / 0\n#endif", SourceError, "division by zero"),
    "undefined call": ("#if F(1)\n#endif", SourceError, "'F' is not defined"),
    "itself": ("#define X __has_include(X)\n#if X\n#endif", SourceError, "cannot hold"),
    "pragma as an argument": ('PRAGMA(pop_macro("A"))', SourceError, "through a macro"),
    "no-break space": ("#if 0\n\xa0#else\n#endif", SourceError, "main.h:2: clang overlooks"),
    "no directive": ("#bogus", SourceError, "not a directive"),
    "no name": ("#define 1", SourceError, "must be an identifier"),
    "no file": ("#define X 1\n#include X", SourceError, "is not a"),
    "cycle": ('#include "main.h"', LimitError, "is there a cycle"),
    "runaway": (DOUBLING + "#if A0\n#endif", LimitError, "main.h:61: macro expansion"),
    "deep #if": ("#if 1\n" * 2000, LimitError, "nests deeper"),
    "deep parentheses": (f"#if {'(' * 5000}1{')' * 5000}\n#endif", LimitError, "nests deeper"),
    "deep arguments": (
        f"#define F(x) x\n#if {'F(' * 500}1{')' * 500}\n#endif",
        LimitError,
        "nest deeper",
    ),
}


@pytest.mark.parametrize(("text", "error", "message"), FAULTS.values(), ids=FAULTS)
def test_faults(check, text, error, message):
    with pytest.raises(error, match=message):
        check(text)


def test_nesting_up_to_the_limit(check):
    assert verdicts(check("#if 1\n" * 1000 + "#endif\n" * 1000)) == "y" * 1000


def test_one_condition(run):
    condition = "defined(__GFX11__) && !defined(__gfx1103__)"
    outcome = evaluate_condition(condition, clang=18)
    assert outcome.taken == ("gfx1100", "gfx1101", "gfx1102", "gfx1150", "gfx1151")
    assert run("guards", "--condition", condition).out.startswith(
        "true:    all gfx11 but gfx1103\n"
    )


def test_one_condition_has_findings_too(run):
    status, out, _ = run("guards", "--condition", "__gfx9__ || __AMDGCN_WAVEFRONT_SIZE")
    assert (status, "did you mean '__GFX9__'" in out, "no longer defines" in out) == (1, True, True)


def test_gpus_that_cannot_take_a_flag_are_left_out_unless_named():
    assert "gfx1250" not in evaluate_condition("1", clang=22, flags="-mwavefrontsize64").taken
    with pytest.raises(gpudefs.FeatureError):
        evaluate_condition("1", targets="gfx1250", clang=22, flags="-mwavefrontsize64")


def test_the_command(run, write):
    path = write("k.hip", "#if __GFX9__\n#else\n#error no\n#endif\n#if 1\n#endif")
    status, out, _ = run("guards", path, "--targets", "gfx90a,gfx1100", "--format", "json")
    rows = [(b["file"], b["line"], b["taken"], b["unknown"]) for b in json.loads(out)["branches"]]
    assert rows == [
        (path, 1, ["gfx90a"], []),
        (path, 2, ["gfx1100", "host"], []),
        (path, 5, ["gfx90a", "gfx1100", "host"], []),
    ]
    assert status == 1
    text = run("guards", path).out
    assert "k.hip:1: #if __GFX9__\n    taken:   all gfx9\n" in text
    assert "k.hip:5" not in text
    assert run("guards", path, "--targets", "gfx90a", "--lang", "c").status == 0


def test_one_text_may_have_two_answers(check):
    assert verdicts(check("#if __LINE__ < 3\n#endif\n" * 2)) == "yn"


def test_three_gpus_are_folded_and_two_are_not(run):
    ask = ("guards", "--condition", "1", "--targets")
    assert "all GPUs, host" in run(*ask, "gfx90a;gfx1030;gfx1100").out
    assert "gfx90a, gfx1030, host" in run(*ask, "gfx90a;gfx1030").out
