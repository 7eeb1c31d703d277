"""Commands, lists and output files as people really give them."""

import json
import os
import resource
import subprocess
import sys

import pytest
from hypothesis import given, settings, strategies as st

import gpudefs
from gpudefs import CommandError, QueryError, defines, from_command
from gpudefs.checks.comparison import comparable
from gpudefs.guards import evaluate_condition
from gpudefs.preprocessor import scanner
from tests.judging import disagreements
from tools.answers import macros_beside

HIP = "-x hip --offload-arch=gfx90a"
CONFIG = "-DC=1 -O3 -mwavefrontsize64"


def test_a_configuration_file_through_each_route(run, write):
    write("c.cfg", CONFIG)
    words = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-xc", "--config", "./c.cfg"]
    (expected,) = macros_beside(21, words, {"c.cfg": CONFIG}).passes
    assert comparable(defines("gfx1100", clang=21, flags="--config ./c.cfg")) == gpudefs.Defines(
        expected
    )
    assert "-DC=1\n" in run("defines", "gfx1100", "--", "--config", "./c.cfg").out
    assert evaluate_condition("C", targets="gfx1100", flags="--config ./c.cfg").not_taken == ()
    assert run("defines", "gfx1100", "--", "--config", "./gone.cfg").status == 2


_FLAGS = "-O2 -DA=3 -UA -ffast-math -fno-rtti -pthread -std=c++20 -mcumode -fgpu-rdc".split()
_NAMES = "__OPTIMIZE__ A __FAST_MATH__ __GXX_RTTI _REENTRANT __cpp_concepts __CLANG_RDC__".split()


@settings(max_examples=25)
@given(st.lists(st.sampled_from(_FLAGS), max_size=4), st.sampled_from(["", "@", "--config="]))
def test_the_same_flags_give_the_same_macros_through_each_route(tmp_path_factory, flags, prefix):
    if prefix:
        path = tmp_path_factory.mktemp("flags") / "f.cfg"
        path.write_text("\n".join(flags))
        flags = [f"{prefix}{path}"]
    direct = defines("gfx1100", lang="hip", flags=flags)
    device, _ = from_command(["clang++", "-xhip", "--offload-arch=gfx1100", *flags])
    assert device.defines == direct
    for name in _NAMES:
        answer = evaluate_condition(f"defined({name})", targets="gfx1100", flags=flags)
        assert ("gfx1100" in answer.taken) == (name in direct)


@pytest.mark.parametrize("program", ["/opt/cray/pe/craype/2.7.19/bin/CC", "cc", "c++"])
def test_a_wrapper_needs_a_release(program):
    command = f"{program} {HIP} --rocm-path=/opt/rocm-5.3.0 -c k.cpp"
    with pytest.raises(gpudefs.CannotTellError, match="--rocm"):
        from_command(command)
    assert from_command(command, clang="rocm-5.3")[0].clang == "rocm-5.3"


def test_the_release_that_is_assumed_for_hipcc_is_said(run):
    command = ("--", "hipcc", "--offload-arch=gfx90a", "-c", "k.cpp")
    status, _, err = run("cc", *command)
    assert (status, "clang 23" in err, "--rocm" in err) == (0, True, True)
    assert run("cc", "--rocm", "7.2", *command).err == ""


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"clang-cl {HIP} --offload-arch=gfx1100 /Fok.obj -c k.hip", "to one file"),
        ("hipcc --offload-arch= -c k.hip", "names no GPU"),
        ("clang++ -x hip --offload-arch=gfx940 -fno-such-flag -c k.hip", "gfx940"),
        ("clang++ -x hip --offload-arch=gfx940 -fno-such-flag -c k.hip", "no-such-flag"),
    ],
)
def test_check_takes_a_command(run, command, cause):
    for words in ([command], ["--", *command.split()]):
        status, out, _ = run("check", "--clang", "22", *words)
        assert (status, cause in out) == (1, True)
    assert run("check", f"clang-cl {HIP} /Fok.obj -c k.hip").status == 0


def test_check_says_in_one_line_that_a_file_is_no_list(run, write):
    path = write(
        "CMakeLists.txt", "project(a HIP)\nset(GPU_TARGETS gfx90a)\n\nadd_library(a a.hip)\n"
    )
    status, out, err = run("check", path)
    assert (status, out, err.count("\n"), "not an arch list" in err) == (2, "", 1, True)


@pytest.mark.parametrize("flags", ["-Xcompiler -DUSE_ROCM=1", "-Xclang -mcode-object-version=none"])
def test_flags_of_real_builds(flags):
    assert disagreements(f"{HIP} {flags}".split(), (19, 23, "rocm-7.2")) == []


def test_windows_target_only(run):
    command = "hipcc.exe --offload-arch=gfx1201 -c k.hip".split()
    assert (
        "#define __gfx1201__ 1" in run("cc", "--rocm", "7.2", "--target-only", "--", *command).out
    )


def test_a_no_break_space_is_named():
    for command in (f"/opt/rocm-6.4.1/bin/clang++\xa0{HIP}", ["/opt/rocm-6.4.1/bin/hipcc\xa0-c"]):
        with pytest.raises(CommandError, match=r"U\+00A0"):
            from_command(command)
    assert from_command(f"{HIP} '-DA=\"a\xa0b\"'")[0].defines["A"] == '"a\xa0b"'


@pytest.fixture
def database(write):
    def database(command, name="build/compile_commands.json"):
        entry = {"directory": os.path.abspath("build"), "file": "../a.hip", "command": command}
        write("a.hip", "")
        return write(name, json.dumps([entry]))

    return database


def test_an_entry_that_starts_with_cd(database):
    (entry,) = gpudefs.read_compile_commands(database(f"cd /tmp && clang++ {HIP} -c a.hip"))
    assert [each.side for each in entry.passes] == ["device", "host"]


def test_a_database_in_upper_case(run, database):
    path = database(f"clang++ {HIP} -c ../a.hip", "build/compile_commands.JSON")
    assert "1 file read" in run("guards", path).out


def test_info_takes_a_product(run):
    assert run("info", "MI300X") == run("info", "gfx942")
    assert run("check", "MI300X").status == 1


def assert_github_accepts(text):
    """The required properties and the limits in GitHub's "SARIF support for code scanning"."""
    document = json.loads(text)
    json.dumps(document, ensure_ascii=False).encode("utf-8")
    (run,) = document["runs"]
    assert (document["version"], "$schema" in document) == ("2.1.0", True)
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert all(
            0 < len(rule[k]["text"]) <= 1024 for k in ("shortDescription", "fullDescription")
        )
        assert rule["help"]["text"]
    uris = []
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert result["message"]["text"] and result["partialFingerprints"]
        place = result["locations"][0]["physicalLocation"]
        assert place["region"].keys() == {"startLine", "startColumn", "endLine", "endColumn"}
        uris.append(place["artifactLocation"]["uri"])
    assert uris and not any(uri.startswith(("/", "..", "file:")) for uri in uris)
    return uris


def test_annotations_have_paths_from_the_repositorys_root(run, database, monkeypatch):
    database("clang++ -x hip --offload-arch=gfx999 -c ../a.hip")
    os.mkdir(".git")
    monkeypatch.chdir("build")
    assert run("check", ".", "--format=github").out.startswith("::error file=a.hip,")
    assert assert_github_accepts(run("check", ".", "--format=sarif").out) == ["a.hip"]


def test_every_sarif_result_has_a_location(run, write, database):
    assert_github_accepts(run("check", "gfx942;gfx999", "--format=sarif").out)
    assert_github_accepts(run("guards", database("clang++ -xhip -m32 a.hip"), "--format=sarif").out)
    assert_github_accepts(run("guards", write("k.hip", b"#error caf\xe9"), "--format=sarif").out)


@pytest.mark.parametrize(
    "command",
    [
        "defines gfx90a -o FILE -- -include FILE",
        "defines gfx90a -o FILE -- -include outer.h",
        "defines gfx90a -o ./FILE -- @FILE",
        f"cc -o FILE -- clang++ {HIP} -c FILE",
    ],
)
def test_an_input_is_not_overwritten(run, write, command):
    write("outer.h", '#include "mine.h"')
    write("mine.h", "\n")
    status, _, err = run(*command.replace("FILE", "mine.h").split())
    assert (status, "is an input" in err, os.path.getsize("mine.h")) == (2, True, 1)


@pytest.mark.parametrize("name", ["CMakeLists.txt", "Doxyfile", ".clangd", "meson.build"])
def test_a_build_file_is_not_overwritten(run, write, name):
    status, _, err = run("defines", "gfx90a", "-o", write(name, "mine"))
    assert (status, "; write " in err, os.path.getsize(name)) == (2, True, 4)


def in_process(*words, limit=None, **streams):
    def set_limit():
        resource.setrlimit(limit[0], (limit[1], limit[1]))

    command = [sys.executable, "-m", "gpudefs", *words]
    variables = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    hook = set_limit if limit else None
    return subprocess.run(
        command, env=variables, stderr=subprocess.PIPE, preexec_fn=hook, **streams
    )


@pytest.mark.parametrize("words", [["defines", "gfx90a"], ["defines", "--help"], ["list"]])
def test_output_that_a_size_limit_cuts(tmp_path, words):
    with open(tmp_path / "out", "wb") as out:
        assert in_process(*words, limit=(resource.RLIMIT_FSIZE, 100), stdout=out).returncode == 2


def test_output_that_a_full_pipe_cuts():
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    many = "gfx900;gfx906;gfx908;gfx90a;gfx942;gfx950;gfx1030;gfx1100"
    assert in_process("defines", many, "--format=json", stdout=writing).returncode == 2
    os.close(reading)
    os.close(writing)


def test_a_huge_database_is_refused_before_it_is_read(tmp_path):
    with open(path := tmp_path / "compile_commands.json", "wb") as stream:
        stream.truncate(1100 * 2**20)
    done = in_process("check", path, limit=(resource.RLIMIT_AS, 2**29))
    assert (done.returncode, b"over the limit" in done.stderr) == (2, True)


def test_too_many_directives_are_refused_before_they_are_kept(run, write, monkeypatch):
    monkeypatch.setattr(scanner, "MAX_DIRECTIVES_IN_A_FILE", 100)
    status, _, err = run("guards", write("k.hip", "#\n" * 101))
    assert (status, "limit of 100 directives" in err) == (2, True)


def test_evaluate(write):
    header = write(
        "c.h", "#if __GFX9__\n#define W 64\n#else\n#define W (16 * 2)\n#endif\n#define H(x) x/2"
    )
    macros = defines("gfx1100", lang="hip", flags=["-include", header])
    asked = ("W", "H(W) - 20", "defined(NO) && NO", "-1 < 0u", "true")
    assert list(map(macros.evaluate, asked)) == [32, -4, 0, 0, 1]
    with pytest.raises(QueryError, match="WARP is not defined"):
        macros.evaluate("WARP + 1")
    with pytest.raises(gpudefs.SourceError):
        macros.evaluate("W +")
    with pytest.raises(gpudefs.UnknownMacroError):
        defines("gfx90a", lang="hip", side="host", clang="rocm-6.4").evaluate("__PIC__")
