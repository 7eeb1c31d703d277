import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import gpudefs
import gpudefs.backend
import gpudefs.guards
from gpudefs import Defines, defines


def test_it_is_a_sorted_mapping():
    macros = defines("gfx90a", lang="hip", clang="22")
    assert list(macros) == sorted(macros)
    assert macros["__INT64_C"] == "c##L"
    assert macros.parameters("__INT64_C") == ("c",)
    assert macros.parameters("__HIP__") is None
    assert {"-D__AMDGCN__=1", "-D__INT64_C(c)=c##L", "-D__USER_LABEL_PREFIX__="} <= set(
        macros.flags()
    )


def test_it_is_immutable_hashable_and_picklable():
    macros = defines("gfx90a", lang="cl")
    with pytest.raises(TypeError):
        macros["X"] = "1"
    with pytest.raises(AttributeError):
        macros.anything = 1
    copy = pickle.loads(pickle.dumps(macros))
    assert copy == macros
    assert len({copy, macros, defines("gfx906", lang="cl")}) == 2
    assert copy.parameters("as_int") == ("x",)


def test_diff():
    old = Defines({"A": "1", "B": "1", "C": "1"})
    difference = old.diff(Defines({"B": "2", "C": "1", "D": ""}))
    assert difference == ({"D": ""}, {"A": "1"}, {"B": ("1", "2")}, {})
    assert str(difference) == "- A 1\n~ B 1 -> 2\n+ D"
    assert not old.diff(old)


def test_target_only():
    expected = """__AMD__ __AMDGPU__ __AMDGCN__ __AMDGCN_CUMODE__ __GFX9__ __gfx90a__ __HAS_FMAF__
        __amdgcn_processor__ __amdgcn_target_id__ __HAS_FP64__ __HAS_LDEXPF__""".split()
    assert set(defines("gfx90a", clang=22).target_only()) == set(expected)
    assert set(defines("gfx90a", lang="hip", clang=22).target_only()) == {
        *expected,
        "__HIP_DEVICE_COMPILE__",
    }


@pytest.mark.parametrize(
    ("clang", "version"),
    [
        (22, "22.1.5"),
        ("22.1.8", "22.1.8"),
        ("22.0.0git", "22.0.0git"),
        (" clang-19\n", "19.1.7"),
        (None, "23.1.3"),
    ],
)
def test_versions(clang, version):
    macros = defines("gfx90a", clang=clang)
    numbers = [macros[f"__clang_{part}__"] for part in ("major", "minor", "patchlevel")]
    assert ".".join(numbers) == version.removesuffix("git")
    assert "git" in version or macros["__VERSION__"] == f'"Clang {version}"'


@pytest.mark.parametrize("target", [" GFX90A\n", gpudefs.GPU.GFX90A, gpudefs.TargetID("gfx90a")])
def test_ways_to_name_a_target(target):
    assert defines(target) == defines("gfx90a")


def test_flags_as_a_string_or_a_list():
    assert defines("gfx90a", flags="-O3 '-DA=b c'") == defines(
        "gfx90a", flags=["-O3", "-D", "A=b c"]
    )
    assert defines("gfx90a", flags="-x hip") == defines("gfx90a", lang="hip")


def test_openmp_offload():
    device, host = (
        defines("gfx90a", lang="c++", flags="-fopenmp", side=s) for s in ("device", "host")
    )
    assert {"_OPENMP", "__gfx90a__", "__x86_64__"} <= device.keys()
    assert "__AMDGCN__" not in host


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (
            {"target": "gfx940", "clang": 21},
            "UnknownGPUError",
            r"^clang 21 does not know 'gfx940' \(clang 15 to 20 and ROCm 5.5 to 7.1 do\)$",
        ),
        ({"target": "tahity"}, "UnknownGPUError", "did you mean 'tahiti'"),
        ({"target": "native", "lang": "hip"}, "CannotTellError", "depends on the machine"),
        ({"target": "cypress", "lang": "hip"}, "UnknownGPUError", "r600 GPU"),
        ({"target": "gfx90a:xnak+"}, "TargetIDError", "did you mean 'xnack'"),
        ({"target": "gfx900:xnack+", "clang": 11}, "TargetIDError", "clang 12 to 23 and ROCm"),
        ({"target": "gfx90a,gfx942", "lang": "hip", "clang": 21}, "CommandError", "give one GPU"),
        ({"target": "MI300X"}, "UnknownGPUError", "write 'gfx942'"),
        ({"flags": "-mcpu=gfx900"}, "CommandError", "another GPU"),
        ({"lang": "hip", "flags": "--cuda-host-only"}, "CommandError", "other pass"),
        ({"clang": "6.4"}, "ReleaseError", "ROCm version"),
        ({"lang": "opencl"}, "LanguageError", "did you mean 'cl'"),
        ({"lang": "clcpp", "clang": 12}, "LanguageError", "clang 13 to 23 and ROCm"),
        ({"side": "host"}, "LanguageError", "no host side"),
        ({"side": "gpu", "lang": "hip"}, "LanguageError", "'gpu'"),
        (
            {"lang": "c++", "flags": "-std=c++23", "clang": 14},
            "LanguageStandardError",
            r"clang 17 to 23 and ROCm .* do\); did you mean 'c\+\+2b'",
        ),
        ({"flags": "-std=c++17"}, "LanguageStandardError", "not for the language 'c'"),
        (
            {"lang": "cl", "flags": "-cl-std=CL3.0", "clang": 11},
            "LanguageStandardError",
            "12 to 23",
        ),
        ({"triple": "amdgcn-amd-amdhas"}, "TripleError", "did you mean 'amdgcn-amd-amdhsa'"),
        ({"triple": "amdgpu-amd-amdhsa", "clang": 22}, "TripleError", "clang 23 does"),
        ({"lang": "hip", "host": "powerpc64le-linux-gnu"}, "TripleError", "does not model"),
        ({"clang": "9"}, "ReleaseError", "clang 10 to 23 are"),
        ({"clang": "rocm6"}, "ReleaseError", "'rocm6' is not a ROCm version"),
        ({"flags": "-fsycl", "clang": 20}, "UnsupportedFlagError", "'-fsycl'"),
        ({"flags": "-fapprox-func", "clang": 13}, "RejectedFlagError", "clang 14 to 23 and ROCm"),
        ({"flags": "-D1A"}, "RejectedFlagError", "identifier"),
        ({"flags": ["-DA\nc"]}, "UnsupportedFlagError", "newline"),
        ({"flags": ["O3"]}, "CommandError", "not a flag"),
        ({"flags": ["-O3 -ffast-math"]}, "RejectedFlagError", "'-O3 -ffast-math'"),
        ({"flags": ["-Wall -ffast-math"]}, "CommandError", "own word"),
        ({"target": "", "lang": "hip"}, "CommandError", "target is empty"),
        ({"lang": None}, "LanguageError", "'none'"),
        ({"clang": "9" * 5000}, "ReleaseError", "not a clang version"),
        ({"clang": 10**5000}, "ReleaseError", "too many digits"),
        ({"lang": "hip", "host": "amdgcn"}, "TripleError", "not a host's"),
        ({"lang": "hip", "triple": "r600"}, "TripleError", "a host goes in 'host'"),
        ({"lang": "hip", "flags": "--offload-arch=gfx900"}, "CommandError", "2 passes"),
        ({"flags": "-O3 $MORE"}, "CommandError", "needs a shell"),
    ],
)
def test_errors_name_the_cause(arguments, error, message):
    with pytest.raises(getattr(gpudefs, error), match=message):
        defines(**{"target": "gfx906", **arguments})


def test_callers_cannot_change_what_is_cached():
    command = "-x hip --offload-arch=gfx90a"
    device = gpudefs.from_command(command)[0]
    device.target_info.set_cpu("gfx1100")
    device.target_info.init_feature_map().clear()
    device.defines.flags().clear()
    again = gpudefs.from_command(command + " -DNEW")[0]
    assert again.target_info.cpu == "gfx90a"
    assert again.target_info.init_feature_map()["mai-insts"]
    assert again.defines.without("NEW") == device.defines


def test_threads_agree():
    def answer(job):
        gpu, lang, unused = job
        return defines(gpu, lang=lang, flags=["-O2", f"-UUNUSED{unused}"])

    gpus = [gpu for gpu in gpudefs.list_gpus() if gpu.arch == "amdgcn"]
    jobs = [(gpu, lang) for gpu in gpus for lang in ("c", "cl", "hip")]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(answer, [(*job, n) for job in jobs for n in range(4)]))
    assert answers == [answer((*job, "")) for job in jobs for _ in range(4)]


def test_every_public_name_exists_and_nothing_loads_early():
    assert all(getattr(gpudefs, name) is not None for name in gpudefs.__all__)
    probe = "import sys, gpudefs.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", probe], capture_output=True, text=True, check=True
    )
    assert {name for name in loaded.stdout.split() if "gpudefs." in name} == {
        "gpudefs.pytest_plugin"
    }


def test_the_macros_come_through_the_targets_public_methods():
    probe = """import sys, gpudefs
defines, called = gpudefs.defines, set()
sys.setprofile(lambda frame, event, _: called.add(frame.f_code.co_name))
defines("gfx90a", lang="hip")
sys.setprofile(None)
print(*called)"""
    called = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout
    methods = "set_cpu get_target_defines hardware_interference_sizes"
    assert set(methods.split()) <= set(called.split())


def test_misuse_is_an_error_of_ours():
    with pytest.raises(gpudefs.QueryError):
        defines("gfx90a").without(["__AMDGCN__"])
    with pytest.raises(gpudefs.UnknownGPUError):
        _ = gpudefs.TargetID("nope").gpu


def test_public_names_have_docstrings():
    for module in (gpudefs, gpudefs.guards, gpudefs.backend):
        public = {name: getattr(module, name) for name in module.__all__}
        assert [
            name for name, found in public.items() if callable(found) and not found.__doc__
        ] == []


def test_the_plain_command_loads_only_what_it_needs():
    probe = "import sys, gpudefs.cli.main as m; m.main(['defines', 'gfx90a']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout
    assert "gpudefs.targets.amdgcn" in loaded.split()
    assert {"packaging", "gpudefs.targets.x86", "gpudefs.guards"}.isdisjoint(loaded.split())


def test_a_target_id_is_a_value():
    target = gpudefs.TargetID("gfx90a", xnack=True)
    assert {target, pickle.loads(pickle.dumps(target))} == {gpudefs.TargetID.parse("gfx90a:xnack+")}
    assert target != gpudefs.TargetID("gfx90a") and target != "gfx90a:xnack+"
    assert "-mcpu=%s" % target == "-mcpu=gfx90a:xnack+"  # noqa: UP031 - as users write it
    assert repr(target) == "TargetID(processor='gfx90a', sramecc=None, xnack=True)"
    with pytest.raises(AttributeError):
        target.xnack = False


@pytest.mark.parametrize(("gpu", "status"), [("gfx90a", 0), ("gfx9999", 2)])
def test_the_script_ends_early_but_loses_nothing(run, gpu, status):
    command = [sys.executable, "-E", "-c", "from gpudefs.cli.main import script; script()"]
    done = subprocess.run([*command, "defines", gpu], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (status, *run("defines", gpu)[1:])
