"""Sets in which some macros are unknown, and the headers that a command forces."""

import pickle

import pytest

import gpudefs
from gpudefs import SourceError, UnknownMacroError, defines
from gpudefs.checks.comparison import judge, judge_answer
from tools.answers import macros_beside, macros_of

DISPUTED = "__GCC_DESTRUCTIVE_SIZE"


@pytest.fixture
def macros():
    return defines("gfx950", lang="hip", clang="rocm-6.4")


@pytest.mark.parametrize(
    "ask",
    [
        lambda macros: macros[DISPUTED],
        lambda macros: DISPUTED in macros,
        lambda macros: macros.get(DISPUTED),
        lambda macros: macros.parameters(DISPUTED),
    ],
)
def test_an_unknown_macro_never_reads_as_undefined(macros, ask):
    assert not macros.is_known(DISPUTED)
    with pytest.raises(UnknownMacroError, match="releases around ROCm"):
        ask(macros)


@pytest.mark.parametrize("ask", [len, list, dict, gpudefs.Defines.flags, gpudefs.Defines.render])
def test_the_whole_set_names_the_ways_out(macros, ask):
    with pytest.raises(UnknownMacroError, match=r"call known\(\) or add --known-only"):
        ask(macros)
    assert ask(macros.known())


def test_it_is_still_a_value(macros):
    copy = pickle.loads(pickle.dumps(macros))
    assert (copy == macros, hash(copy) == hash(macros), bool(macros)) == (True, True, True)
    assert not copy.is_known(DISPUTED)
    assert macros != macros.known()
    assert macros != dict(macros.known())
    assert " unknown>" in repr(macros)
    assert DISPUTED in macros.diff(macros.known()).unknown
    assert not macros.diff(copy)
    assert DISPUTED not in macros.without(DISPUTED)


def test_a_flag_settles_a_macro():
    assert defines("gfx950", clang="rocm-6.4", flags=f"-D{DISPUTED}=8")[DISPUTED] == "8"


def test_the_machines_cpu():
    macros = defines("gfx90a", lang="hip", flags="-march=native -mavx2")
    known = [macros.is_known(name) for name in ("__AVX2__", "__AVX512F__", "__znver3__")]
    assert known == [True, False, False]
    assert macros.target_only() == defines("gfx90a", lang="hip").target_only()


FILES = {
    "cfg.h": '#pragma once\n#include "inc/more.h"\n#ifdef __GFX9__\n#define WORD 64\n#endif\n',
    "inc/more.h": "#define F(a,  b) a  ## b\n#undef __HAS_FP64__\n",
}


@pytest.mark.parametrize(
    "flags",
    [
        "-include cfg.h",
        "--include cfg.h -include cfg.h -DWORD=1 -w",
        "-Iinc -imacros more.h",
        "-Xclang -include -Xclang cfg.h",
        "-Xarch_device -includecfg.h",
    ],
)
def test_forced_headers(write, flags):
    for name, text in FILES.items():
        write(name, text)
    words = f"-xhip --offload-arch=gfx90a --offload-arch=gfx1100 {flags}".split()
    result = judge(macros_beside(22, words, FILES), "clang", 22, words)
    assert result.verdict.name == "SAME", str(result)


def test_a_forced_header_is_read_when_asked_and_again(write):
    device = gpudefs.get_pass("gfx90a", flags="-include cfg.h")
    for value in "12":
        write("cfg.h", f"#define A {value}")
        assert device.defines["A"] == defines("gfx90a", flags="-include cfg.h")["A"] == value
    write("cfg.h", "\n#error no")
    with pytest.raises(SourceError, match=r"cfg\.h:2: #error no"):
        _ = device.defines


def test_what_a_missing_file_may_define_is_unknown(write):
    write("cfg.h", "#define A 1\n#include <stdio.h>\n#ifdef EOF\n#define B 1\n#endif\n#undef C")
    macros = defines("gfx90a", flags="-include cfg.h")
    assert [macros.is_known(name) for name in ("A", "B", "C", "EOF", "MINE")] == [1, 0, 1, 0, 1]
    macros = defines("gfx90a", flags="-include nowhere.h")
    assert (macros["__gfx90a__"], "__gfx1100__" in macros) == ("1", False)
    with pytest.raises(UnknownMacroError, match=r"nowhere\.h"):
        macros.get("MINE")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("hipcc -c a.cpp", "-xhip -O3"),
        ("clang++ --offload-arch=native a.hip", "-xhip"),
        ("clang -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa a.c", "-xc -fopenmp"),
    ],
)
@pytest.mark.parametrize("gpu", ["gfx803", "gfx942:xnack+", "gfx1201"])
def test_the_machines_gpu(line, words, gpu):
    device, host = gpudefs.from_command(line, clang=21)
    seen = macros_of(21, [*words.split(), f"--offload-arch={gpu}"])
    assert judge_answer(seen, line, lambda: (device, host)).verdict.name == "SAME_IN_PART"
    assert (device.target, device.lang_options.is_device, len(host.defines) > 300) == (None, 1, 1)
    with pytest.raises(gpudefs.CannotTellError, match="the machine chooses"):
        _ = device.wavefront_size


def test_the_machines_gpu_beside_others():
    passes = gpudefs.from_command("clang++ --offload-arch=native --offload-arch=gfx90a a.hip")
    assert [(p.side, p.defines.is_known("__gfx90a__")) for p in passes] == [
        ("device", True),
        ("device", False),
        ("host", True),
    ]


def test_a_flag_that_only_old_versions_of_hipcc_heed():
    command = "hipcc --offload-arch=gfx90a -use_fast_math a.cpp"
    assert not gpudefs.from_command(command)[0].defines.is_known("HIP_FAST_MATH")
    assert "HIP_FAST_MATH" not in gpudefs.from_command(command, clang="rocm-6.4")[0].defines


def test_after_a_sweeping_flag_only_the_gpu_and_the_version_are_sure(run, write):
    device, _ = gpudefs.from_command("clang-22 -xhip --offload-arch=gfx90a -m32 -DA=2")
    names = (
        "__gfx90a__",
        "__gfx908__",
        "__clang_major__",
        "A",
        "__SIZEOF_LONG__",
        "__i386__",
        "i386",
    )
    assert [device.defines.is_known(name) for name in names] == [1, 1, 1, 1, 0, 0, 0]
    assert pickle.loads(pickle.dumps(device.defines)) == device.defines
    with pytest.raises(gpudefs.UnsupportedFlagError, match="-m32"):
        _ = device.target_info
    ran = run("guards", write("a.hip", "#ifdef __i386__\n#endif\n"), "--", "-m32")
    assert (ran.status, "-m32" in ran.out + ran.err) == (2, True)


def test_known_only_says_what_it_leaves_out(run):
    command = "hipcc.exe --offload-arch=gfx1100 --cuda-device-only -c k.hip"
    result = run("cc", "--rocm=7.1", "--known-only", "--", command)
    assert "#define _MSC_VER " not in result.out
    assert any(
        "_MSC_VER" in n and "-fms-compatibility-version" in n for n in result.err.splitlines()
    )
