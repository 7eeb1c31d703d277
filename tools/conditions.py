"""A header of random conditions, with the macros that they expand."""

from random import Random

_PRELUDE = r"""
#define ZERO 0
#define ONE 1
#define BIG 0xffffffffffffffff
#define NEGATIVE -7
#define SUM 1 + 2
#define EMPTY
#define SELF SELF
#define PING PONG + 1
#define PONG PING + 2
#define ALIAS ADD
#define ID(x) x
#define ADD(a, b) ((a) + (b))
#define TWICE(a) a * 2
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CAT(a, b) a##b
#define XCAT(a, b) CAT(a, b)
#define FIRST(a, ...) a
#define REST(a, ...) FIRST(__VA_ARGS__, 0)
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)
#define NAMED(args...) FIRST(args)
#define OPTIONAL(a, ...) (a __VA_OPT__(+ FIRST(__VA_ARGS__)))
#define GNU_COMMA(a, ...) THIRD(a, ## __VA_ARGS__, 5, 6)
#define APPLY(f, ...) f(__VA_ARGS__)
#define IS_GFX9 defined(__GFX9__)
#define LATE() ONE
#define WAVE_1 32
#define WAVE_0 64
#define SPLIT (1 /* a comment */ + \
    2) // another
"""
_NUMBERS = """0 1 2 7 32 64 63 65 255 010 0x10 0b11 1u 0U 2ul 3LL 5ULL 1'000 9223372036854775807
    9223372036854775808 18446744073709551615u 'a' '\\n' '\\0' '\\377' '\\x41' L'a' u'a'
    true false"""
_NAMES = """ZERO ONE BIG NEGATIVE SUM SELF PING UNDEFINED SPLIT LATE() __gfx90a__ __gfx1100__
    __GFX9__ __GFX10__ __GFX11__ __AMDGCN_WAVEFRONT_SIZE __AMDGCN_CUMODE__ FP_FAST_FMAF
    __HIP_DEVICE_COMPILE__ __clang_major__ __cplusplus __LONG_MAX__ __SIZE_MAX__ __INT_MAX__
    __GCC_DESTRUCTIVE_SIZE __HIP_NO_IMAGE_SUPPORT __LDBL_MANT_DIG__ __FLT_MIN_EXP__"""
_BUILTINS = """mfma_f32_4x4x1f32 s_memtime ds_bpermute cvt_pk_fp8_f32 sdot4 permlane16 no_such_thing
    wmma_f32_16x16x16_f16_w32 wmma_f32_16x16x16_f16_w64 global_atomic_fadd_f32 sched_barrier"""
_OPERATORS = "+ - * & | ^ < > <= >= == != && || && || << >> and or bitand xor not_eq"
_CALLS = (
    "ID({})",
    "ADD({}, {})",
    "ALIAS({}, {})",
    "TWICE({})",
    "MAX({}, {})",
    "FIRST({}, {})",
    "REST({}, {})",
    "COUNT({})",
    "COUNT({}, {})",
    "NAMED({}, {})",
    "OPTIONAL({})",
    "OPTIONAL({}, {})",
    "GNU_COMMA({})",
    "GNU_COMMA({},)",
    "GNU_COMMA({}, {})",
    "APPLY(ADD, {}, {})",
    "EMPTY {} EMPTY",
    "ID(TWICE)({})",
)
_PASTES = (
    "CAT(1, 0)",
    "CAT(O, NE)",
    "XCAT(WAVE_, ZERO)",
    "CAT(WAVE_, ONE)",
    "CAT(, 5)",
    "XCAT(__gfx, 906__)",
)


def _expression(random: Random, depth: int, in_argument: bool = False) -> str:
    """`defined` is left out of macro arguments, where its behaviour is undefined."""

    def operand(inside: bool = in_argument) -> str:
        return _expression(random, depth - 1, inside)

    roll = random.random()
    if depth == 0 or roll < 0.1:
        name = random.choice(_NAMES.split())
        tests = [f"defined({name.removesuffix('()')})", f"defined {name.removesuffix('()')}"]
        tests += [f"__has_builtin(__builtin_amdgcn_{random.choice(_BUILTINS.split())})", "IS_GFX9"]
        plain = [random.choice(_NUMBERS.split()), random.choice(_PASTES), *[name] * 2]
        return random.choice(plain if in_argument else plain + tests)
    if roll < 0.2:
        return f"{random.choice(('!', '-', '~', '+', 'not', 'compl'))} {operand()}"
    if roll < 0.28:
        return f"({operand()} ? {operand()} : {operand()})"
    if roll < 0.36:
        return f"{operand()} {random.choice('/%')} (({operand()}) | 1)"
    if roll < 0.56:
        return random.choice(_CALLS).format(f"({operand(True)})", operand(True))
    text = f"{operand()} {random.choice(_OPERATORS.split())} {operand()}"
    return f"({text})" if random.random() < 0.5 else text


def random_header(seed: int, count: int) -> str:
    random = Random(seed)
    lines = [_PRELUDE]
    for number in range(count):
        condition = _expression(random, random.randint(1, 4))
        if random.random() < 0.4:
            condition = f"(({condition}) >> {random.choice((0, 1, 2, 5, 63))}) & 1"
        # Every condition is reached, whether it stands in an #if or an #elif.
        opening = "#if" if number % 2 else "#if 0\n#elif"
        lines.append(f"{opening} {condition}\n#else\n#endif")
    return "\n".join(lines) + "\n"
