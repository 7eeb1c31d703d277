"""Whatever goes in, an answer or a `GpudefsError` comes out."""

import shlex
import subprocess
from contextlib import suppress

import pytest
from hypothesis import given, strategies as st

import gpudefs
from gpudefs import GpudefsError
from gpudefs.driver import spellings
from gpudefs.driver.words import split_command
from gpudefs.guards import analyze, evaluate_condition

releases = st.sampled_from(gpudefs.RELEASES)


def mixtures(pieces, separator=""):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=8).map(separator.join)


VALUES = """gfx90a gfx906 cypress amdgcnspirv native all : xnack sramecc + - , = 0 19.1 c++17 hip cl
    amdgcn"""
values = mixtures([*VALUES.split(), " ", "-D", "(", ")", "#", "\\", '"', "/*", "\ud800"])
OPTIONS = sorted(
    {*spellings.MODELLED, *spellings.ALIASES, *spellings.SEPARATE, *spellings.CC1_MODELLED}
)
words = st.sampled_from(OPTIONS) | values | st.builds(str.__add__, st.sampled_from(OPTIONS), values)
STARTS = [
    "-xhip",
    "--target=amdgcn-amd-amdhsa",
    "-cc1 -triple amdgcn",
    "hipcc",
    "-fopenmp --offload-arch=gfx90a",
    "",
]


@pytest.mark.parametrize("start", STARTS)
@given(st.lists(words, max_size=4), releases)
def test_the_driver(start, words, clang):
    for command in ([*start.split(), *words], " ".join((start, *words))):
        with suppress(GpudefsError):
            for each in gpudefs.from_command(command, clang=clang):
                assert each.defines.flags()
                assert each.target_options.triple


@given(values, releases)
def test_target_ids(text, clang):
    with suppress(GpudefsError):
        target = gpudefs.TargetID.parse(text, clang=clang)
        assert gpudefs.TargetID.parse(str(target), clang=clang) == target


@given(values, values, values, values)
def test_defines_and_arch_lists(target, lang, clang, triple):
    for arguments in (
        {"target": target},
        {"lang": lang},
        {"clang": clang},
        {"triple": triple},
        {"host": triple, "lang": "hip"},
    ):
        with suppress(GpudefsError):
            assert "__STDC_HOSTED__" in gpudefs.defines(**{"target": "gfx906", **arguments})
    with suppress(GpudefsError):
        assert gpudefs.parse_targets(target)


@given(st.lists(st.text("ab \t\\\"'$;", min_size=1), max_size=5))
def test_splitting_undoes_quoting(words):
    assert split_command(shlex.join(words), windows=False) == words
    assert split_command(subprocess.list2cmdline(words), windows=True) == words


TOKENS = """A B F(x) F(x,...) F( ( ) , # ## defined __VA_OPT__ __VA_ARGS__ x 0 1 -1 0x 09
    1u 'a' '\\x' ' " /* */ ? : << / % && ! __has_include __has_builtin
    __LINE__ <f.h> "f.h" R"( \\ once push_macro("A") pop_macro("A")"""
expressions = mixtures(TOKENS.split(), " ")
DIRECTIVES = [
    "#define ",
    "#define F(x,...) ",
    "#define A ",
    "#undef ",
    "#include ",
    "#pragma ",
    "#else",
    "#",
    "",
]
lines = st.builds(str.__add__, st.sampled_from(DIRECTIVES), expressions) | expressions.map(
    "#if {}\n#endif".format
)


@given(st.lists(lines, max_size=6).map("\n".join) | st.text())
def test_guards(tmp_path, text):
    (tmp_path / "f.h").write_bytes(text.encode("utf-8", "surrogatepass"))
    with suppress(GpudefsError):
        report = analyze(tmp_path / "f.h", targets="gfx90a", lang="c++")
        assert all(len(b.taken + b.not_taken + b.unknown) == 1 for b in report.branches)


@given(expressions)
def test_conditions(text):
    with suppress(GpudefsError):
        outcome = evaluate_condition(text, targets="gfx90a", lang="c")
        assert outcome.taken + outcome.not_taken + outcome.unknown == ("gfx90a",)
