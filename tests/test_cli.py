import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import gpudefs

COMMANDS = ("defines", "cc", "list", "info", "diff", "check", "guards", "verify")


def test_defines(run):
    status, out, err = run(
        "defines", "gfx90a:xnack+", "--lang", "hip", "--clang", "22", "--", "-O3"
    )
    assert (status, err) == (0, "")
    assert {
        '-D__amdgcn_target_id__="gfx90a:xnack+"',
        "-D__OPTIMIZE__=1",
        "-D__clang_major__=22",
    } <= set(out.splitlines())


def test_defines_options(run):
    assert "-D__Tahiti__=1" in run("defines", "tahiti", "--amd-compat", "--target-only").out
    assert "__clang__" not in run("defines", "tahiti", "--target-only").out
    assert "gfx" not in run("defines", "none").out
    assert (
        "_WIN64"
        in run(
            "defines", "gfx90a", "--lang=hip", "--side=host", "--host=x86_64-pc-windows-msvc"
        ).out
    )


def test_cc(run):
    flags = ("-x", "hip", "--offload-arch=gfx90a,gfx1100")
    each = [gpudefs.defines(gpu, lang="hip").render("dM") for gpu in ("gfx1100", "gfx90a")]
    assert run("cc", "--", *flags, "--cuda-device-only").out == "".join(each)
    passes = json.loads(run("cc", "--format", "json", "--", "clang++ " + " ".join(flags)).out)
    assert [(p["side"], p["target"]) for p in passes] == [
        ("device", "gfx1100"),
        ("device", "gfx90a"),
        ("host", None),
    ]


def test_list(run):
    header, *rows = run("list", "--clang", "20").out.splitlines()
    (gfx600,) = (row for row in rows if row.startswith("gfx600"))
    assert gfx600.split() == ["gfx600", "gfx6", "GCN1", "64", "tahiti"]
    assert gfx600.index("tahiti") == header.index("ALIASES")
    assert "gfx940" in [
        gpu["name"] for gpu in json.loads(run("list", "--clang", "20", "--format", "json").out)
    ]


def test_info(run):
    assert "clang 15 to 20" in run("info", "gfx940").out
    facts = json.loads(run("info", "GFX950", "--format", "json").out)
    assert (facts["lds_size"], facts["generic_target"], facts["releases"][0]) == (
        163840,
        "gfx9-4-generic",
        20,
    )


def test_diff(run):
    by_gpu = json.loads(run("diff", "gfx90a", "gfx1100", "--format", "json").out)
    assert ("__gfx1100__" in by_gpu["added"], "__gfx90a__" in by_gpu["removed"]) == (True, True)
    by_release = run("diff", "gfx1030", "--clang", "21", "--clang", "22").out.splitlines()
    assert by_release[1].split() == ["__AMDGCN_WAVEFRONT_SIZE", "32", "(undefined)"]
    assert (
        "__HIP_DEVICE_COMPILE__" in run("diff", "gfx90a", "--side", "host", "--side", "device").out
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(run, command):
    status, out, _ = run(command, "--help")
    assert status == 0
    assert f"gpudefs {command}" in out.partition("examples:")[2]
    assert command in run("--help").out


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        ([], "name a command"),
        (["define"], "did you mean 'defines'"),
        (["defines"], "required"),
        (["defines", ""], "empty"),
        (["defines", "gfx90a", "-O3"], "after '--'"),
        (["defines", "gfx90a", "--format", "yaml"], "not a format"),
        (["defines", "gfx940", "--clang", "21"], "(clang 15 to 20 and ROCm 5.5 to"),
        (["defines", "gfx90a", "-o", "no/such/directory"], "cannot write"),
        (["cc", "--format", "flags", "--", "-xhip"], "2 passes"),
        (["list", "--", "-O3"], "not expected"),
        (["diff", "gfx90a"], "two targets"),
        (["check", "missing.json"], "cannot read"),
        (["guards"], "either files or --condition"),
        (["verify", "no-such-compiler"], "cannot run"),
        (["verify", sys.executable], "not a clang"),
    ],
)
def test_bad_input_is_one_line_and_status_2(run, argv, message):
    status, out, err = run(*argv)
    assert (status, out) == (2, "")
    (line,) = err.splitlines()
    assert line.startswith("gpudefs: error: ")
    assert message in line


def test_output_file(run, write):
    path = Path(write("gpu.h", "old"))
    path.chmod(0o640)
    Path("link.h").symlink_to(path)
    run("defines", "gfx90a", "-o", "link.h")
    assert (path.read_text(), path.stat().st_mode & 0o777) == (run("defines", "gfx90a").out, 0o640)
    os.utime(path, (1, 1))
    assert run("defines", "gfx90a", "-o", path).status == 0
    assert run("defines", "gfx999", "-o", path).status == 2
    assert path.stat().st_mtime == 1
    assert sorted(os.listdir()) == ["gpu.h", "link.h"]


def test_a_closed_pipe_gives_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "gpudefs", "defines", "gfx90a"],
        stdout=writer,
        stderr=subprocess.PIPE,
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_for_a_terminal(run, write, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    assert ("read 0 of 1" in run("guards", write("k.hip", "")).err) == is_terminal
