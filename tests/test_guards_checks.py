"""Each check, on the breaks that real projects have had, and on good code that looks like them."""

import json
import shlex

import pytest

from gpudefs.guards import analyze
from gpudefs.guards.checks import KIND_BY_NAME
from tools import document_findings
from tools.answers import compiles
from tools.faulty_programs import PRELUDE, rejecting

SDOT = "__builtin_amdgcn_sdot4(a, a, 0, false)"
KERNEL = "__global__ void k(int *p, int a) { BODY }"
NO_ARM = "#if !defined(__HIP_DEVICE_COMPILE__) || defined(__GFX9__) / DEFINE / #endif / "


def kernel(body):
    return KERNEL.replace("BODY", body)


@pytest.fixture
def found(write):
    """The kind, level and targets of each finding. " / " separates lines."""

    def found(text, targets="gfx90a;gfx1201", clang=22, **options):
        path = write("k.hip", text.replace(" / ", "\n") + "\n")
        findings = analyze(path, targets=targets, clang=clang, **options).findings
        return [(f.kind, f.level, " ".join(f.targets)) for f in findings]

    return found


def broken(text, targets, clang=22):
    """The targets for which the real compiler makes no object."""
    return " ".join(rejecting(clang, text.replace(" / ", "\n") + "\n", targets.split(";")))


@pytest.mark.parametrize("kind", KIND_BY_NAME.values(), ids=KIND_BY_NAME)
def test_the_manuals_example_and_its_fix(run, write, kind):
    def kinds(text):
        out = run("guards", write("k.hip", text), "--format=json", *shlex.split(kind.arguments)).out
        return {finding["kind"] for finding in json.loads(out)["findings"]}

    assert (kinds(kind.example), kinds(kind.fixed)) == ({kind.name}, set())
    fixed = kind.fixed.replace("#include <hip/hip_version.h>", "")
    assert broken(fixed, shlex.split(kind.arguments)[1]) == ""


def test_the_page_of_findings_is_current():
    assert document_findings.PAGE.read_text() == document_findings.page()


@pytest.mark.parametrize(
    ("kind", "targets", "text"),
    [
        ("builtin", "gfx90a;gfx1201", kernel(f"*p = {SDOT};")),
        ("builtin", "gfx90a;gfx1201", kernel(f"if (a > 1) *p = {SDOT};")),
        ("builtin", "gfx90a;gfx1201", f"__device__ int f(int a) {{ return {SDOT}; }}"),
        (
            "builtin",
            "gfx90a;gfx1201",
            f"static __device__ int f(int a) {{ return {SDOT}; }} / " + kernel("*p = f(a);"),
        ),
        (
            "builtin",
            "gfx90a;gfx1201",
            f"template <class T> __device__ T f(T a) {{ return {SDOT}; }} / "
            "inline __device__ int g(int a) { return f<int>(a); } / " + kernel("*p = g(a);"),
        ),
        (
            "builtin",
            "gfx90a;gfx1201",
            "#define B(x) __builtin_amdgcn_##x / " + kernel("B(s_memtime)();"),
        ),
        ("builtin", "gfx90a", "inline __device__ void f() { __builtin_amdgcn_asyncmark(); }"),
        ("builtin", "gfx1201;gfx1250", kernel("__builtin_amdgcn_s_waitcnt(0);")),
        ("builtin", "gfx90a;gfx942", kernel("__builtin_amdgcn_buffer_wbinvl1();")),
        (
            "asm",
            "gfx908;gfx90a;gfx1201",
            kernel('asm volatile("v_pk_mul_f32 v[0:1], v[0:1], v[0:1]");'),
        ),
        (
            "asm",
            "gfx900;gfx906",
            kernel('asm volatile("s_nop 0\\n\\tv_dot2_f32_f16 v0, v0, v0, v0");'),
        ),
        (
            "asm",
            "gfx90a;gfx942",
            '#define LOAD(op, m) asm volatile(#op " v0, v[0:1] " m) / '
            + kernel('LOAD(flat_load_dword, "glc");'),
        ),
        ("asm", "gfx90a;gfx1030", kernel('__asm__ volatile("v_mov_b32 v0, v1 row_bcast:15");')),
        ("asm", "gfx1030;gfx1100", kernel('asm volatile("v_mov_b32_sdwa v0, v1");')),
        (
            "no-arm",
            "gfx90a;gfx1201",
            NO_ARM.replace("DEFINE", "#define TILE 1") + "enum { B = TILE * 2 };",
        ),
        (
            "no-arm",
            "gfx90a;gfx1201",
            NO_ARM.replace("DEFINE", "#define kTile 1") + "int t = kTile;",
        ),
        (
            "no-arm",
            "gfx90a;gfx1201",
            NO_ARM.replace("DEFINE", "#define dot2(a, b) a") + kernel("*p = dot2(a, a);"),
        ),
        (
            "no-arm",
            "gfx90a;gfx1201",
            NO_ARM.replace("DEFINE", "#define TILE 1 / #else / #define OTHER 1") + "int t = TILE;",
        ),
        (
            "no-arm",
            "gfx90a;gfx1100;gfx1201",
            NO_ARM.replace("DEFINE", "#define T 1")
            + "#if __GFX11__ / #define T 2 / #endif / int t = T;",
        ),
    ],
)
def test_an_error_for_exactly_the_targets_that_clang_rejects(found, kind, targets, text):
    assert found(text, targets) == [(kind, "error", broken(text, targets))]


@pytest.mark.parametrize(
    "text",
    [
        kernel(f"if constexpr (false) *p = {SDOT};"),
        kernel(f"if (false) {{ *p = {SDOT}; }}"),
        kernel(f"if (1) *p = 0; else {{ *p = {SDOT}; }}"),
        kernel(f"decltype({SDOT}) b = 0;"),
        f"inline __device__ int f(int a) {{ return {SDOT}; }}",
        f"static __device__ int f(int a) {{ return {SDOT}; }}",
        f'__attribute__((target("dot1-insts"))) __device__ int f(int a) {{ return {SDOT}; }}',
        f"template <class T> __device__ T f(T a) {{ return {SDOT}; }} / "
        + kernel(" / #if __GFX9__ / *p = f(a); / #endif / "),
        kernel('if (a) asm volatile("// mov.u32 %0, %laneid;");'),
        kernel('asm volatile("s_load_dword s0, s[0:1], 0");'),
        NO_ARM.replace(
            "DEFINE", "#define TILE 1 / #else / template <int TILE> int f() { return TILE; }"
        ),
    ],
)
def test_good_code_has_no_finding(found, text):
    assert (found(text), broken(text, "gfx90a;gfx1201")) == ([], "")


@pytest.mark.parametrize("test", ["is_invocable(__builtin_amdgcn_sdot4)", 'processor_is("gfx90a")'])
def test_the_compilers_own_run_time_checks(found, test):
    text = kernel(f"if (__builtin_amdgcn_{test}) *p = {SDOT};")
    assert (found(text, clang=23), broken(text, "gfx90a;gfx1201", 23)) == ([], "")


@pytest.mark.parametrize(
    "text",
    [
        f"template <class T> __device__ T reduce(T a) {{ return {SDOT}; }}",
        "constexpr bool kFast = false; / " + kernel(f"if (kFast) *p = {SDOT};"),
        "constexpr bool kFast = false; / " + kernel(f"if (!kFast) return; *p = {SDOT};"),
        kernel(f"auto f = [=] {{ return {SDOT}; }};"),
    ],
)
def test_code_that_may_be_emitted_is_a_warning(found, text):
    assert (found(text), broken(text, "gfx1201")) == ([("builtin", "warning", "gfx1201")], "")


@pytest.mark.parametrize("rocm", ["6.2", "6.4", "7.1", "7.2", "10.0"])
def test_a_builtin_under_every_kind_of_rocm(found, rocm):
    text = kernel("__builtin_amdgcn_s_memtime();")
    assert found(text, "gfx90a;gfx1100", f"rocm-{rocm}") == [("builtin", "error", "gfx1100")]


def test_a_header_that_is_included_in_a_gpus_branch(found, write):
    write("fast.h", kernel(f"*p = {SDOT};"))
    assert found('#if __GFX12__ / #include "fast.h" / #endif') == [("builtin", "error", "gfx1201")]


def test_one_missing_feature_in_one_file_is_one_finding(write):
    text = "\n".join(f"__device__ int f{n}(int a) {{ return {SDOT}; }}" for n in range(3))
    (finding,) = analyze(write("k.hip", text), targets="gfx1201").findings
    assert finding.locations == ("k.hip:1", "k.hip:2", "k.hip:3")


def test_ptx_is_left_alone(found):
    assert found(kernel('asm volatile("mov.u32 %0, %%laneid;" : "=r"(*p));')) == []


@pytest.mark.parametrize(
    "declaration", ["struct Fast {};", "using Fast = int;", "inline int Fast() { return 1; }"]
)
def test_a_declaration_for_other_gpus(found, declaration):
    text = NO_ARM.replace("DEFINE", declaration) + "auto f = Fast();"
    assert found(text) == [("no-arm", "warning", broken(text, "gfx90a;gfx1201"))]


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("#if __GFX9__ / #define MY_WARP_SIZE 32 / #endif", "gfx906"),
        ("struct Traits { static constexpr int WarpSize = 64; };", "gfx1030"),
        ("enum { kWavefrontSize = 64 };", "gfx1030"),
        ("constexpr int kWavefront = 64;", "gfx1030"),
        ("constexpr int get_warp_size() { return 32; }", "gfx906"),
        (
            "#if __GFX10__ / #define WARP_SIZE 32 / #else / #define WARP_SIZE 64 / #endif / "
            "int blocks(int n) { return n % WARP_SIZE; }",
            "gfx1030",
        ),
        (
            "#if __GFX10__ / #define N 32 / #else / #define N 64 / #endif"
            " / struct S { int a[N]; };",
            "gfx1030",
        ),
    ],
)
def test_a_wrong_wavefront_size(found, text, targets):
    assert found(text, "gfx906;gfx1030") == [("wave-size", "warning", targets)]


@pytest.mark.parametrize(
    "text",
    [
        "#define MAX_WARP_SIZE 64 / #define WARP_SIZE_32 32 / #define LOGICAL_WARP_SIZE 16",
        "template <int WarpSize = 64> struct S; / void f(const int warp_size = 32);",
        "#define WARP_SIZE 32 / #if __GFX9__ / #undef WARP_SIZE / #define WARP_SIZE 64 / #endif",
    ],
)
def test_other_sizes(found, text):
    assert found(text, "gfx906;gfx1030") == []


@pytest.mark.parametrize(
    ("condition", "is_wrong"),
    [
        ("HIP_VERSION_MAJOR >= 6 && HIP_VERSION_MINOR >= 3", True),
        ("ROCM_VERSION_MAJOR < 6 || ROCM_VERSION_MINOR < 2", True),
        ("HIP_VERSION >= 60300", True),
        ("defined(USE_ROCM) && ROCM_VERSION >= 60300000", True),
        ("HIP_VERSION_MAJOR > 6 || (HIP_VERSION_MAJOR == 6 && HIP_VERSION_MINOR >= 3)", False),
        ("HIP_VERSION_MAJOR == 6 && HIP_VERSION_MINOR == 2", False),
        ("HIP_VERSION >= 60300000 && ROCM_VERSION < 70000", False),
        ("HIP_VERSION >= 6 * 10000000 || HIP_VERSION/100000 >= 603", False),
    ],
)
def test_version_tests(found, condition, is_wrong):
    expected = [("version", "warning", "")] if is_wrong else []
    assert found(f"#if {condition} / #endif", clang="rocm-7.2") == expected


def test_a_list_of_one_retired_gpu(found):
    findings = found("#if defined(__gfx940__) / #define FAST / #endif", "gfx942", 19)
    assert findings == [("sibling", "warning", "gfx942")]


def test_a_new_gpu_that_falls_into_a_stub(found):
    body = " / #if __gfx908__ || __gfx90a__ / *p = a; / #else / STUB / #endif / "
    assert found(kernel(body.replace("STUB", "(void)p;")), "gfx942") == [
        ("sibling", "warning", "gfx942")
    ]
    assert found(kernel(body.replace("STUB", "__builtin_trap();")), "gfx942") == []


@pytest.mark.parametrize("flags", ["", "-Werror", "-Werror -Wno-#warnings", "-Werror=#warnings"])
def test_a_warning_directive(found, flags):
    text = "#if __GFX12__\n#warning slow\n#endif\n"
    words = ["-xhip", "--cuda-device-only", "--offload-arch=gfx1201", "-S", "-Qunused-arguments"]
    words += flags.split()
    expected = [] if compiles(22, words, PRELUDE + text) else [("error", "error", "gfx1201")]
    assert found(text, flags=flags.split()) == expected


def test_like_lists_only_where_the_targets_part(run, write):
    config = (
        "#if __gfx1201__\n#define TILE 16\n#else\n#define TILE 8\n#endif\n#if __GFX12__\n#endif\n"
    )
    write("src/k.hip", config + kernel(f"__builtin_amdgcn_s_waitcnt(0); *p = {SDOT};"))
    report = analyze("src", targets="gfx1250", like="gfx1201", clang=23)
    parting = [(d.line, d.kind, d.like_value, d.value) for d in report.differences]
    assert parting == [
        (1, "branch", "#if __gfx1201__ (line 1)", "#else (line 3)"),
        (2, "macro", "16", "8"),
    ]
    assert ["s_waitcnt" in finding.message for finding in report.findings] == [True]
    assert "gfx1250 has: 8" in run("guards", "src", "--targets=gfx1250", "--like=gfx1201").out


@pytest.mark.parametrize(
    ("text", "is_broken"),
    [
        ("static constexpr unsigned lanes = warpSize;", True),
        ("#define LANES warpSize / " + kernel("__shared__ int part[256/LANES];"), True),
        (kernel("static_assert(warpSize == 64);"), True),
        (kernel("*p = sum<int, warpSize>(a);"), True),
        (kernel("int part[warpSize];"), True),
        (kernel("if (a<warpSize) return p[warpSize];"), False),
        (kernel("const int lanes = warpSize; *p = lanes;"), False),
        (kernel("constexpr int lanes = Traits::warpSize;"), False),
        ("template <int warpSize> void f() { constexpr int half = warpSize >> 1; }", False),
    ],
)
def test_warp_size_is_no_constant_since_rocm_7(found, text, is_broken):
    """ROCm/apex pull request 231 dates the change."""
    assert [kind for kind, *_ in found(text, clang="rocm-7.0")] == ["removed"] * is_broken
    assert found(text, clang="rocm-6.4") == []


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("ON_GFX90A || ON_GFX1201 || ON_GFX90A", 1),
        ("defined(__gfx90a__) || defined __gfx90a__", 1),
        ("ON_GFX90A || ON_GFX1201", 0),
        ("(ON_GFX90A || X) && (Y || ON_GFX90A || Z || ON_GFX90A)", 0),
    ],
)
def test_a_gpu_twice_in_a_list(found, condition, count):
    text = f"#if __gfx90a__ / #define ON_GFX90A 1 / #endif / #if {condition} / int a; / #endif"
    assert [kind for kind, *_ in found(text)].count("sibling") == count


@pytest.mark.parametrize("control", ["0x111", "0x130", "0x13C", "0x141", "323", "0x151", "0x16f"])
@pytest.mark.parametrize("call", ["mov_dpp(a, CONTROL", "update_dpp(f(a, 0x142), a, CONTROL"])
def test_a_dpp_control_is_an_error_where_clang_rejects_it(found, call, control):
    targets = "gfx908;gfx90a;gfx1030;gfx1201"
    statement = f"*p = __builtin_amdgcn_{call.replace('CONTROL', control)}, 0xf, 0xf, false);"
    text = "__device__ int f(int a, int b) { return a + b; } / " + kernel(statement)
    rejected = broken(text, targets)
    assert found(text, targets) == ([("builtin", "error", rejected)] if rejected else [])


@pytest.mark.parametrize(
    ("statement", "is_broken"),
    [
        ("*p = move_dpp<int, 0x142>(a);", True),
        ("*p = move_dpp<int, dpp_row_bcast(15)>(a);", True),
        ("*p = MOVE(a, 0x143);", True),
        ("*p = move_dpp<int, 0x111>(a) + 0x142;", False),
        ("*p = move_dpp<int, 0x111>(a); if (false) *p = move_dpp<int, 0x142>(a);", False),
    ],
)
def test_a_dpp_control_through_a_wrapper(found, statement, is_broken):
    text = (
        "#define MOVE(a, c) __builtin_amdgcn_mov_dpp(a, c, 15, 15, false) / "
        "constexpr int dpp_row_bcast(int lane) { return lane == 15 ? 322 : 323; } / "
        "template <class T, int C> __device__ T move_dpp(T a) { return MOVE(a, C); } / "
    ) + kernel(statement)
    assert broken(text, "gfx90a;gfx1201") == "gfx1201" * is_broken
    assert found(text) == [("builtin", "warning", "gfx1201")] * is_broken


@pytest.mark.parametrize(
    ("statement", "is_cut"),
    [
        ("unsigned mask = __ballot(a);", True),
        ("const uint32_t mask = BALLOT(a > f(1));", True),
        ("*p = __popc(__activemask());", True),
        ("unsigned long long int mask = __ballot(a);", False),
        ("*p = __popcll(__ballot(a));", False),
        ("long long unsigned int mask = __ballot(a);", False),
        ("unsigned mask = (unsigned)__ballot(a);", True),
        ("unsigned half = __ballot(a) >> (threadIdx.x & 32);", False),
        ("unsigned half = HALF(a);", False),
        (" / #ifndef __GFX9__ / unsigned mask = __ballot(a); / #endif / ", False),
    ],
)
def test_a_lane_mask_in_32_bits(found, statement, is_cut):
    """HIP's "Kernel language C++ support" says that these return 64 bits for every GPU."""
    macros = "#define BALLOT(a) __ballot_sync(-1, a) / #define HALF(a) (__ballot(a) >> 32) / "
    assert found(macros + kernel(statement)) == [("wave-size", "warning", "gfx90a")] * is_cut


@pytest.mark.parametrize(
    ("size", "shuffle", "level"),
    [
        ("#define WARP_SIZE 32", "__shfl_xor(a, 1, WARP_SIZE)", "note"),
        ("#define WARP_SIZE 32", "__shfl_down_sync(-1, a, f(1, 2), 32)", "note"),
        ("#define WARP_SIZE 32", "__shfl_xor(a, 32)", "warning"),
        ("#define WARP_SIZE 32", "tiled_partition<WARP_SIZE>(block).shfl(a, 0)", "note"),
        (
            "#define WARP_SIZE 32 / #ifdef __CUDA_ARCH__ / int n = WARP_SIZE; / #endif",
            "__shfl_xor(a, 1)",
            "note",
        ),
        ("#define WARP_SIZE 32", "__shfl_xor(a, 1, warpSize)", "warning"),
        ("#define WARP_SIZE 32", "__shfl_xor_sync(-1, a, WARP_SIZE)", "warning"),
        ("#if __GFX9__ / #define WARP_SIZE 32 / #endif", "__shfl(a, 0, 32)", "warning"),
        ("#define WF_SIZE 8 / #undef WF_SIZE / #define WF_SIZE 32", "a", "note"),
    ],
)
def test_groups_of_32_lanes_may_be_deliberate(found, size, shuffle, level):
    assert found(f"{size} / " + kernel(f"*p = {shuffle};"), "gfx90a") == [
        ("wave-size", level, "gfx90a")
    ]


@pytest.mark.parametrize(("value", "count"), [("-1", 1), ("0xffffffff", 1), ("0x31004000", 0)])
def test_a_new_gpu_that_gets_a_placeholder(found, value, count):
    text = (
        "#if __gfx90a__ / #define WORD 0x20000 / #elif __gfx1030__ / #define WORD 0x31014000 / "
        f"#else / #define WORD {value} / #endif"
    )
    assert found(text, "gfx90a;gfx1030;gfx1100") == [("sibling", "warning", "gfx1100")] * count


@pytest.mark.parametrize(
    ("head", "body", "count"),
    [
        ("void sum(int &a)", "a *= 2;", 1),
        ("int sum(int a)", "return 2 * a;", 1),
        ("void flush(const int &a)", "work(a);", 0),
    ],
)
def test_a_new_gpu_that_gets_an_empty_function(found, head, body, count):
    text = f"__device__ {head} {{ / #if __gfx90a__ || __gfx942__ / {body} / #endif / }}"
    assert found(text, "gfx942;gfx1100") == [("sibling", "warning", "gfx1100")] * count


def test_a_list_of_the_projects_own_macros_for_gpus(found):
    aliases = "".join(f"#if __gfx{n}__ / #define MY_GFX{n} 1 / #endif / " for n in (1100, 1102))
    text = aliases + "#if MY_GFX1100 || MY_GFX1101 / #define FAST / #endif"
    assert ("sibling", "warning", "gfx1102") in found(text, "gfx1100;gfx1102")
    complete = text.replace("MY_GFX1101", "MY_GFX1102")
    assert "warning" not in [level for _, level, _ in found(complete, "gfx1100;gfx1102")]


def test_the_same_finding_in_many_files_is_written_out_once(run, write):
    for name in "abcd":
        write(f"src/{name}.hip", "constexpr int kWarpSize = 64;\n")
    lines = run("guards", "src", "--targets=gfx1100", "--rocm=7.2").out.splitlines()
    assert lines[0].startswith("src/a.hip:1: warning: kWarpSize is 64")
    assert lines[3:6] == [f"    the same at src/{name}.hip:1" for name in "bcd"]
    assert lines[6].startswith("0 errors, 4 warnings")


@pytest.mark.parametrize(
    "text",
    [
        kernel('asm volatile(R"( / s_nop 0 // "a" / v_mov_b32 v0, v1 row_bcast:15 / )");'),
        "#define KERNEL(N) __global__ void / "
        f"inline __device__ int f(int a) {{ return {SDOT}; }} / "
        "KERNEL(64) k(int *p) { *p = f(1); }",
        "#define __my_device__ __device__ / "
        f"inline __my_device__ int f(int a) {{ return {SDOT}; }} / "
        "inline __my_device__ int g(int a) { return f(a); } / " + kernel("*p = g(a);"),
        "#if __GFX12__ / #define LANES 32 / #else / #define LANES 64 / #endif / "
        'static_assert(LANES % 64 == 0, "needs 64 lanes");',
    ],
)
def test_more_spellings_of_a_sure_fault(found, text):
    assert [each[1:] for each in found(text)] == [("error", broken(text, "gfx90a;gfx1201"))]


@pytest.mark.parametrize(
    "body",
    [
        f"if (!FAST) {{ *p = 0; return; }} *p = {SDOT};",
        f"if (FAST) *p = 1; else {{ *p = 0; return; }} *p = {SDOT};",
        f"if constexpr (kFast) *p = {SDOT};",
    ],
)
def test_code_behind_a_value_that_the_gpu_chooses(found, body):
    text = (
        "#if __GFX9__ / #define FAST 1 / constexpr bool kFast = true; / #else / "
        "#define FAST 0 / constexpr bool kFast = false; / #endif / " + kernel(body)
    )
    assert broken(text, "gfx90a;gfx1201") == ""
    assert [level for _, level, _ in found(text)] == ["note"]


@pytest.mark.parametrize(
    "text",
    [
        "struct S { / "
        + NO_ARM.replace("DEFINE", "  static constexpr int n = 1;")
        + "}; / int a = S::n;",
        kernel(" / " + NO_ARM.replace("DEFINE", "  const int n = 1;") + "*p = n;"),
        kernel(" / " + NO_ARM.replace("DEFINE", "  const int n = 1; *p = n;"))
        + " / int f(int n) { return n; }",
    ],
)
def test_a_member_or_a_local_for_other_gpus(found, text):
    rejected = broken(text, "gfx90a;gfx1201")
    assert found(text) == ([("no-arm", "warning", rejected)] if rejected else [])


@pytest.mark.parametrize(
    ("head", "condition", "count"),
    [
        ("int f()", "__gfx90a__", 1),
        ("__host__ __device__ int f()", "__gfx90a__", 0),
        ("UNKNOWN_KERNEL(64) f()", "__gfx90a__", 0),
        ("__unknown_attribute__ int f()", "__gfx90a__", 0),
        ("int f()", "!defined(__HIP_DEVICE_COMPILE__) || __gfx90a__", 0),
        ("int f()", "!__GFX12__", 0),
    ],
)
def test_a_gpus_macro_in_a_host_function(found, head, condition, count):
    text = f"{head} {{ work(); / #if {condition} / more(); / #endif / }}"
    assert found(text) == [("host-code", "warning", "gfx90a")] * count


@pytest.mark.parametrize(
    ("use", "level"), [("*p = a % WARP_SIZE;", "note"), ("*p = __any(a % WARP_SIZE);", "warning")]
)
def test_a_size_of_32_that_only_groups_threads(found, use, level):
    assert found("#define WARP_SIZE 32 / " + kernel(use), "gfx90a") == [
        ("wave-size", level, "gfx90a")
    ]


@pytest.mark.parametrize(("targets", "level"), [("gfx1201", "note"), ("gfx1250", "error")])
def test_a_misspelling_is_no_error_where_another_name_covers_the_targets(found, targets, level):
    text = "#if defined(__gfx12__) || defined(__gfx1201__) / int a; / #endif"
    assert found(text, targets) == [("misspelled", level, "")]


DOT_CLASS = (
    f"template <class T> struct Dot {{ SELF __device__ T run(T a) {{ return {SDOT}; }} }}; / "
)


@pytest.mark.parametrize(
    "user",
    [
        "template <class T> struct User : Dot<T> {};",
        "template <class T> struct User { Dot<T> d; __device__ T run(T a) { return d.run(a); } };",
        "template <class T> __device__ T use(Dot<T> &d, T a) { return d.run(a); } / "
        "template <class T> struct User { "
        "__device__ T run(T a) { return use(*(Dot<T> *)0, a); } };",
        "namespace n { using ::Dot; } / template <class T> struct User : n::Dot<T> {};",
    ],
)
@pytest.mark.parametrize("condition", ["__GFX9__", "1"])
def test_a_class_is_used_where_the_declaration_that_names_it_is(found, user, condition):
    body = f" / #if {condition} / *p = User<int>().run(a); / #endif / "
    text = f"{DOT_CLASS.replace('SELF', '')}{user} / {kernel(body)}"
    rejected = broken(text, "gfx90a;gfx1201")
    assert found(text) == ([("builtin", "warning", rejected)] if rejected else [])


@pytest.mark.parametrize(
    "text",
    [
        DOT_CLASS.replace("SELF", "using Self = Dot<T>;"),
        f"template <int N> __device__ int f(int a) {{ return N ? f<N/2>(a) : {SDOT}; }}",
    ],
)
def test_a_template_that_only_mentions_itself_may_be_used_elsewhere(found, text):
    assert found(text) == [("builtin", "warning", "gfx1201")]


@pytest.mark.parametrize(
    ("launch", "level"),
    [
        ("", "note"),
        (
            "template <class V> __global__ void k(V *p) { *p = Mfma<V>::run(*p); } / "
            "template __global__ void k(V4 *);",
            "warning",
        ),
    ],
)
def test_code_that_is_named_for_instructions_which_a_gpu_has_none_of(found, launch, level):
    text = (
        "typedef float V4 __attribute__((ext_vector_type(4))); / "
        "template <class V> struct Mfma { static __device__ V run(V c) { "
        "return __builtin_amdgcn_mfma_f32_4x4x1f32(1, 1, c, 0, 0, 0); } }; / " + launch
    )
    assert found(text) == [("builtin", level, "gfx1201")]
    assert broken(text, "gfx90a;gfx1201") == ("gfx1201" if launch else "")


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("int f(int n) { const int wave_size = 64; return n % wave_size; }", "note"),
        ("void f(V &v) { const int wave_size = 64; v = {wave_size, 1, 1}; }", "note"),
        (
            "void f() { const int wave_size = 64; run([=](int i) { g(i % wave_size); }); }",
            "warning",
        ),
        ("SIZE int f(int n) { return n % kWaveSize; } / " + kernel("*p = warpSize;"), "warning"),
        ("SIZE constexpr int kWaves = 256/kWaveSize; / int f() { return kWaves; }", "note"),
        ("SIZE constexpr int kLast = kWaveSize - 1; / " + kernel("*p = a & kLast;"), "warning"),
        ("SIZE #define LAST (kWaveSize - 1) / " + kernel("*p = a & LAST;"), "warning"),
        ("SIZE " + kernel("p[a * kWaveSize] = 0;"), "note"),
        ("SIZE " + kernel("p[a * kWaveSize] = __shfl_xor(a, 32);"), "warning"),
    ],
)
def test_a_size_of_64_that_only_counts_threads(found, text, level):
    text = text.replace("SIZE ", "constexpr int kWaveSize = 64; / ")
    assert found(text, "gfx1201") == [("wave-size", level, "gfx1201")]


@pytest.mark.parametrize(
    ("use", "level"),
    [
        ("my::shfl_xor(a, WARP_SIZE >> 1)", "note"),
        ("my::shfl(a, 0, WARP_SIZE, kMask)", "note"),
        ("my::shfl(a, a % WARP_SIZE)", "warning"),
        ("permuted[a % WARP_SIZE] + __allowed", "note"),
    ],
)
def test_a_size_of_32_beside_a_projects_own_shuffles(found, use, level):
    text = "#define WARP_SIZE 32 / " + kernel(f"*p = {use};")
    assert found(text, "gfx90a") == [("wave-size", level, "gfx90a")]


@pytest.mark.parametrize(("value", "count"), [("true", 0), ("probe(1)", 1)])
def test_false_beside_true_is_no_stub(found, value, count):
    body = f" / #if __gfx942__ / return {value}; / #else / return false; / #endif / "
    text = f"__device__ bool f() {{{body}}}"
    assert found(text, "gfx942;gfx950") == [("sibling", "warning", "gfx950")] * count


@pytest.mark.parametrize("condition", ["!defined(__HIP_DEVICE_COMPILE__) || __GFX9__", "1"])
def test_a_specialization_is_used_where_its_enumerator_is(found, condition):
    text = (
        "enum class Kind { dot, add }; / template <Kind> struct Op; / "
        "template <> struct Op<Kind::dot> { / "
        f"static __device__ int run(int a) {{ return {SDOT}; }} }}; / "
        "template <> struct Op<Kind::add> { static __device__ int run(int a) { return a; } };"
        f" / constexpr Kind choose() {{ / #if {condition} / return Kind::dot; / #else / "
        "return Kind::add; / #endif / } / " + kernel("*p = Op<choose()>::run(a);")
    )
    rejected = broken(text, "gfx90a;gfx1201")
    assert found(text) == ([("builtin", "warning", rejected)] if rejected else [])


@pytest.mark.parametrize(("condition", "level"), [("__GFX9__", "note"), ("1", "warning")])
def test_a_class_beside_a_kernel_that_is_compiled_out(found, condition, level):
    text = (
        f"template <class Work> __global__ void k(int *p) {{ / #if {condition} / "
        "*p = Work().run(*p); / #else / (void)p; / #endif / } / "
        f"{DOT_CLASS.replace('SELF', '')}template __global__ void k<Dot<int>>(int *);"
    )
    assert found(text) == [("builtin", level, "gfx1201")]
    assert broken(text, "gfx90a;gfx1201") == ("gfx1201" if level == "warning" else "")


@pytest.mark.parametrize(
    ("body", "targets"),
    [
        ("*p = __shfl(a, threadIdx.x % 32);", "gfx90a"),
        ("*p = __ballot(a) >> (threadIdx.x & 0x1f);", "gfx90a"),
        ("int lane = threadIdx.x & 63; *p = __popcll(__activemask() >> lane);", "gfx1201"),
        ("*p = cg::tiled_partition<64>(block).shfl(a, 0);", "gfx1201"),
        ("rocprim::warp_reduce<int, 64>().reduce(a, *p, storage);", "gfx1201"),
        ("*p = __shfl(a, threadIdx.x % 32, 32);", ""),
        ("p[threadIdx.x % 32] = __shfl_xor(a, 16);", ""),
        ("p[threadIdx.x % 32] = __shfl(a, (threadIdx.x & 0x3f) | 0x1f);", ""),
        ("*p = cg::tiled_partition<32>(block).shfl(a, 0);", ""),
    ],
)
def test_a_wavefront_size_that_is_written_as_a_number(found, body, targets):
    assert found(kernel(body)) == [("wave-size", "warning", targets)] * bool(targets)


@pytest.mark.parametrize(
    "host_code",
    ["bool f(Props p) { return p.warpSize != WARP_SIZE; }", "void f() { launch<WARP_SIZE>(); }"],
)
def test_host_code_that_takes_a_size_for_the_hardwares(found, host_code):
    text = f"#define WARP_SIZE 32 / {kernel('*p = __any(a);')} / {host_code}"
    assert found(text, "gfx90a") == [("wave-size", "warning", "gfx90a")]


def test_a_list_of_gpus_after_ifdef(found):
    text = "#ifdef __gfx90a__ || __gfx908__ / #error taken / #endif"
    assert broken(text, "gfx908;gfx90a") == "gfx90a"
    assert found(text, "gfx908") == [("sibling", "warning", "")]


@pytest.mark.parametrize("name", ["fast", "hip_fast"])
def test_an_indented_declaration_for_other_gpus(found, name):
    kernel_for_some = NO_ARM.replace("DEFINE", f"  __global__ void {name}( /     int count) {{}}")
    text = f"namespace n {{ / {kernel_for_some}  int count; auto f = {name}; / }}"
    assert found(text) == [("no-arm", "warning", broken(text, "gfx90a;gfx1201"))]


def test_the_uses_of_a_macro_for_warp_size_are_one_finding(write):
    write("lanes.h", "#define LANES warpSize\n#define GROUPS (256 / LANES)\nint a[GROUPS];\n")
    path = write("k.hip", '#include "lanes.h"\nconstexpr int n = LANES;\n')
    (finding,) = analyze(path, targets="gfx942", clang="rocm-7.2").findings
    assert (finding.file, finding.line) == ("lanes.h", 1)
    assert finding.locations == ("k.hip:2", "lanes.h:3")


@pytest.mark.parametrize(
    "text",
    [
        f"enum Mode {{ fast }}; / inline __device__ int f(int a) {{ return {SDOT}; }} / "
        "__global__ void k(int *p, enum Mode m) { *p = f(m); }",
        kernel(f"if ({SDOT} > 1) *p = 0;"),
    ],
)
def test_a_use_that_only_looks_guarded(found, text):
    assert found(text) == [("builtin", "error", broken(text, "gfx90a;gfx1201"))]


def test_an_earlier_operand_guards_a_use_in_a_condition(found):
    text = kernel(f"if (false && {SDOT}) *p = 0;")
    assert (found(text), broken(text, "gfx90a;gfx1201")) == ([], "")


@pytest.mark.parametrize("use", ["Dot<int>().run(a)", "RUN(a)"])
def test_one_empty_kernel_says_nothing_of_the_others(found, use):
    text = (
        "__global__ void other(int *p) { / #if __GFX9__ / *p = 0; / #endif / } / "
        f"{DOT_CLASS.replace('SELF', '')}#define RUN(a) Dot<int>().run(a) / "
        + kernel(f"*p = {use};")
    )
    assert found(text) == [("builtin", "warning", broken(text, "gfx90a;gfx1201"))]


@pytest.mark.parametrize(
    "text",
    [
        kernel("int lane = threadIdx.x % 32; p[lane] = __shfl(a, threadIdx.x & ~31);"),
        kernel("p[threadIdx.x % 32] = __ballot(a) >> (__lane_id() & 32);"),
        kernel("int column = threadIdx.x % 64; p[column] = __shfl(a, 0);"),
        "__device__ int sum_wave64(int a) { return __shfl(a, threadIdx.x % 64); }",
    ],
)
def test_numbers_that_suit_both_sizes(found, text):
    assert found(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "#define VOTE(a) __ballot(a) / " + kernel("p[a % WARP_SIZE] = VOTE(a);"),
        kernel("*p = __shfl_down(*p, a);") + " / void f() { k<<<1, 256>>>(0, WARP_SIZE); }",
    ],
)
def test_a_size_that_reaches_the_lanes_indirectly(found, text):
    assert found(f"#define WARP_SIZE 32 / {text}", "gfx90a") == [("wave-size", "warning", "gfx90a")]


def test_a_namesake_in_another_namespace_is_no_use(found):
    mine = NO_ARM.replace("DEFINE", "  inline int unpack() { return 1; }")
    text = f"namespace app {{ / {mine}}} / int a = QUALIFIER::unpack();"
    assert found(text.replace("QUALIFIER", "lib")) == []
    assert found(text.replace("QUALIFIER", "app")) == [("no-arm", "warning", "gfx1201")]


@pytest.mark.parametrize(("header", "count"), [("ck_tile/core.hpp", 0), ("other/core.hpp", 1)])
def test_composable_kernels_macros_for_families(found, header, count):
    """Its ck_tile/core/config.hpp defines __gfx9__."""
    findings = found(f"#include <{header}> / #ifdef __gfx9__ / int a; / #endif")
    assert findings == [("misspelled", "warning", "")] * count


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("#define BEGIN namespace lib { / #define END } / BEGIN", "END"),
        ("#define BEGIN namespace lib { / #define END } / BEGIN inline namespace v1 {", "} END"),
        ("namespace app {", "} / namespace lib = app;"),
    ],
)
def test_a_namespace_that_a_macro_or_an_alias_names(found, opening, closing):
    declared = NO_ARM.replace("DEFINE", "inline int fast() { return 1; }")
    text = f"{opening} / {declared}{closing} / int a = lib::fast();"
    assert found(text) == [("no-arm", "warning", broken(text, "gfx90a;gfx1201"))]


def test_a_functor_that_nothing_uses(found):
    text = f"struct F {{ __device__ int operator()(int a) {{ return {SDOT}; }} }};"
    assert (found(text), broken(text, "gfx90a;gfx1201")) == ([], "")


def test_the_names_that_an_ifdef_ignores_are_in_order(write):
    path = write("k.hip", "#ifdef __gfx90a__ || __gfx950__ || __gfx908__ || __gfx942__\n#endif\n")
    (finding,) = analyze(path, targets="gfx90a").findings
    assert finding.message.endswith("ignores __gfx908__, __gfx942__, __gfx950__")
