"""Small programs, broken or sound for each GPU, to hold the guards' findings against clang."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random

from gpudefs.guards import analyze
from gpudefs.guards.report import HOST
from tools.answers import compiles

GPUS = ("gfx906", "gfx90a", "gfx1010", "gfx1030", "gfx1100", "gfx1201")
# What HIP's headers would define.
PRELUDE = """\
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
extern "C" int hipLaunchKernel(const void *, ...);
extern "C" int hipSetupArgument(...), hipLaunchByPtr(...);
#line 1
"""
_DEVICE = "__device__"
_CHOOSERS = (*(f"__{gpu}__" for gpu in GPUS), "__GFX9__", "__GFX10__", "__GFX11__", "__GFX12__")
_CALLS = (
    "__builtin_amdgcn_sdot4(a, a, 0, false)",
    "__builtin_amdgcn_udot4(a, a, 0, false)",
    "__builtin_amdgcn_sudot4(true, a, true, a, 0, false)",
    "__builtin_amdgcn_permlane16(a, a, a, a, false, false)",
    "__builtin_amdgcn_s_memtime()",
    "__builtin_amdgcn_readfirstlane(a)",
)
# The front end takes these for any GPU, and the back end checks the control.
_DPP_CALLS = (
    "__builtin_amdgcn_mov_dpp(a, 0x142, 0xf, 0xf, false)",
    "__builtin_amdgcn_update_dpp(a, a, 0x151, 0xf, 0xf, false)",
)
_INSTRUCTIONS = (
    "v_pk_mul_f32 v[0:1], v[0:1], v[0:1]",
    "v_dot2_f32_f16 v0, v0, v0, v0",
    "flat_load_dword v0, v[0:1] glc",
    "flat_load_dword v0, v[0:1] dlc",
    "v_mov_b32 v0, v1 row_bcast:15",
    "v_mov_b32_sdwa v0, v1",
    "s_memtime s[0:1]",
    "s_nop 0",
)
_GUARDS = (
    "STATEMENT",
    "if (a > 1) { STATEMENT }",
    "if (a) *p = 0; else STATEMENT",
    "for (int i = 0; i < a; i++) { STATEMENT }",
    "if (false) STATEMENT",
    "if constexpr (true) { *p = 0; } else { STATEMENT }",
    "\n#if CONDITION\nSTATEMENT\n#endif\n",
)
_KERNEL = "__global__ void k(PARAMETERS)"
_FUNCTIONS = (
    _KERNEL + " { BODY }",
    "namespace n {\n" + _KERNEL + " { BODY }\n}",
    "__device__ void f(PARAMETERS) { BODY }",
    "inline __device__ void f(PARAMETERS) { BODY }",
    "static __device__ void f(PARAMETERS) { BODY }\n" + _KERNEL + " { f(p, a); }",
    "template <int N> __device__ void f(PARAMETERS) { BODY }\n" + _KERNEL + " { f<1>(p, a); }",
    "inline __device__ void f(PARAMETERS) { BODY }\n"
    + _KERNEL
    + " {\n#if CONDITION\nf(p, a);\n#endif\n}",
    "struct S { static __device__ void f(PARAMETERS) { BODY } };\n" + _KERNEL + " { S::f(p, a); }",
)
# Ways to mention NAME, of which only some use it.
_MENTIONS = (
    "int value = NAME;",
    "#define TWICE (2 * NAME)\nint value = TWICE;",
    "#define PLUS(x) (x + NAME)\nint value = PLUS(1);",
    "#define UNUSED NAME",
    '// NAME\nconst char *text = "NAME"; /* NAME */',
    "#define TEXT(x) #x\nconst char *text = TEXT(NAME);",
    "#define DROP(x) 0\nint value = DROP(NAME);",
    "#ifdef NAME\nint value = NAME;\n#endif",
    "#ifndef NAME\n#define NAME 1\n#endif\nconst char *text = __FILE__;",
    "#if CONDITION\nint value = NAME;\n#endif",
)


def _condition(random: Random) -> str:
    listed = " || ".join(f"defined({n})" for n in random.sample(_CHOOSERS, random.randint(1, 3)))
    but = f"({listed}) && !defined({random.choice(_CHOOSERS)})"
    return random.choice((listed, listed, listed, but, f"!({listed})"))


def _no_arm(random: Random) -> str:
    tests = [_condition(random) for _ in range(random.randint(1, 3))]
    tests[:0] = ["!defined(__HIP_DEVICE_COMPILE__)"] * random.randint(0, 1)
    arms = [f"#{'elif' if n else 'if'} {test}" for n, test in enumerate(tests)]
    arms += ["#else"] * (random.random() < 0.2)
    chain = "".join(f"{arm}\n#define WORD {n}\n" for n, arm in enumerate(arms))
    return f"{chain}#endif\n{random.choice(_MENTIONS).replace('NAME', 'WORD')}"


def _builtin(random: Random) -> str:
    call = random.choice(_CALLS)
    function = f"{_DEVICE} int f(int a) {{ return CALL; }}"
    direct = function.replace("CALL", call)
    return random.choice(
        (
            f"#if CONDITION\n{direct}\n#endif",
            f"#if CONDITION\n#define FAST\n#endif\n#ifdef FAST\n{direct}\n#endif",
            f"#if CONDITION\n#define CALL {call}\n#else\n#define CALL a\n#endif\n{function}",
            f"#define CALL {call}\n#if CONDITION\n{function}\n#endif",
            f"#if (CONDITION) && __has_builtin({call.partition('(')[0]})\n{direct}\n#endif",
            f"template <class T> {direct}",
        )
    )


def _in_a_function(random: Random) -> str:
    """A builtin or an instruction, in one of the places where the compiler emits it or does not."""
    call = f"*p = {random.choice(_CALLS + _DPP_CALLS)};"
    statement = random.choice((call, f'asm volatile("{random.choice(_INSTRUCTIONS)}");'))
    guarded = random.choice(_GUARDS).replace("STATEMENT", statement)
    return random.choice(_FUNCTIONS).replace("BODY", guarded).replace("PARAMETERS", "int *p, int a")


def _removed(random: Random) -> str:
    name = random.choice(("__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"))
    # One value for every GPU is a silent fault, which is meant to fail though it compiles.
    mention = random.choice([text for text in _MENTIONS if "#ifndef" not in text])
    return mention.replace("NAME", name)


def _stop(random: Random) -> str:
    stop = 'static_assert(false, "no");'
    inside = (
        "#error no",
        stop,
        f"namespace a {{ {stop} }}",
        f"template <class T> void f() {{ {stop} }}",
        f"template <class T> struct S {{ {stop} }};",
        "#warning no",
    )
    return f"#if CONDITION\n{random.choice(inside)}\n#endif"


def rejecting(release: int, source: str, gpus: Sequence[str]) -> list[str]:
    """The passes for which clang cannot make an object file."""
    sides = {
        gpu: ["--cuda-device-only", f"--offload-arch={gpu}", "-Xclang", "-emit-obj"] for gpu in gpus
    }
    sides[HOST] = ["--cuda-host-only", "-fsyntax-only"]
    words = ["-xhip", "-std=c++17", "-w", "-S"]
    return [
        t for t, side in sides.items() if not compiles(release, [*words, *side], PRELUDE + source)
    ]


def compare_findings(seed: str, release: int) -> tuple[int, list[str]]:
    """The number of passes that clang rejects, and the program if others get a failing finding."""
    random = Random(seed)
    template = random.choice((_no_arm, _builtin, _removed, _stop, *[_in_a_function] * 3))(random)
    source = template.replace("CONDITION", _condition(random)) + "\n"
    broken = set(rejecting(release, source, GPUS))
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "k.hip").write_text(source)
        report = analyze(Path(scratch, "k.hip"), targets=GPUS, clang=release)
    failing = {target for found in report.findings if found.fails for target in found.targets}
    is_right = failing == broken and report.ok == (not broken)
    problem = f"clang {release} rejects {sorted(broken)}, not {sorted(failing)}:\n{source}"
    return len(broken), [] if is_right else [problem]
