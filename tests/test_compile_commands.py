import json

import pytest

import gpudefs

ENTRIES = [
    {"directory": "build", "file": "a.hip", "command": "clang++-20 @flags.rsp -c a.hip"},
    {
        "directory": ".",
        "file": "b.hip",
        "arguments": ["clang++", "--offload-arch=gfx90a,gfx942", "b.hip"],
    },
    {"directory": ".", "file": "host.cpp", "command": "g++ -fno-gnu-unique -c host.cpp"},
    {"directory": ".", "file": "old.hip", "command": "clang++ --offload-arch=gfx940 -c old.hip"},
    {"directory": ".", "file": "broken.hip"},
]
CLEAN = json.dumps(ENTRIES, indent=1)


@pytest.fixture
def database(write):
    write("build/flags.rsp", "--offload-arch=gfx1100")
    return lambda text=CLEAN: write("compile_commands.json", text)


@pytest.mark.parametrize(
    "text", [CLEAN, "\ufeff" + CLEAN, "\r\n " + CLEAN.replace("\n", "  \r\n\r\n")]
)
def test_entries(database, text):
    a, b, host, old, broken = gpudefs.read_compile_commands(database(text))
    assert [(p.clang, str(p.target)) for p in a.passes] == [
        ("20.1.8", "gfx1100"),
        ("20.1.8", "None"),
    ]
    assert len(b.passes) == 3
    assert (host.is_amd_gpu, host.error, host.passes) == (False, None, ())
    assert old.is_amd_gpu
    assert isinstance(old.error, gpudefs.UnknownGPUError)
    assert isinstance(broken.error, gpudefs.FileError)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[{", "line 1"),
        ("{}", "JSON list"),
        ("", "not valid JSON"),
        ("[" * 200_000, "nests"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
    ids=["cut short", "an object", "empty", "deep", "UTF-16"],
)
def test_malformed_databases(database, text, message):
    with pytest.raises(gpudefs.GpudefsError, match=message):
        gpudefs.read_compile_commands(database(text))


def test_check(database, run):
    status, out, _ = run(
        "check", database(json.dumps(ENTRIES[:4])), "--clang", ">=20,<23", "--format", "json"
    )
    report = json.loads(out)
    assert (status, report["entries"], report["other_entries"]) == (1, 4, 1)
    files = {
        release: sorted(f for fs in found.values() for f in fs)
        for release, found in report["problems"].items()
    }
    assert files == {"20": [], "21": ["b.hip", "old.hip"], "22": ["old.hip"]}
    assert "drops gfx942" in run("check", ".", "--clang", "21").out
    assert run("check", "--clang", "20", stdin=json.dumps(ENTRIES[:4]).encode()).status == 0


@pytest.mark.parametrize(("language", "status"), [("-xhip", 1), ("-fopenmp", 0)])
def test_only_hip_loses_the_rest_of_a_comma_list(database, run, language, status):
    command = f"clang++ {language} --offload-arch=gfx90a,gfx942 -c a.cpp"
    path = database(json.dumps([{"directory": ".", "file": "a.cpp", "command": command}]))
    assert run("check", path, "--clang", "21").status == status
