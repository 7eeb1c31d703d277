"""The fast-math family, in which a later flag undoes a part of an earlier one."""

from enum import Flag, auto

from gpudefs.driver.lowering.topics import Topic, forwarded, switched_on
from gpudefs.driver.options.arguments import Arg, Args, negated
from gpudefs.driver.options.spellings import CL_MATH_FLAGS
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard


class _Liberty(Flag):
    """A way in which the compiler may depart from strict arithmetic."""

    NONE = 0
    NO_INFINITIES = auto()
    NO_NANS = auto()
    NO_ERRNO = auto()
    REASSOCIATE = auto()
    RECIPROCALS = auto()
    NO_SIGNED_ZEROS = auto()
    APPROXIMATE = auto()
    NO_TRAPS = auto()
    FIXED_ROUNDING = auto()
    CONTRACT = auto()

    FINITE = NO_INFINITIES | NO_NANS
    ALGEBRA = REASSOCIATE | RECIPROCALS | NO_SIGNED_ZEROS | APPROXIMATE
    UNSAFE = ALGEBRA | NO_TRAPS
    FAST = FINITE | UNSAFE | NO_ERRNO | FIXED_ROUNDING


# Each flag grants a liberty, and its opposite takes it away.
_GRANTS = {
    "-fno-honor-infinities": _Liberty.NO_INFINITIES,
    "-fno-honor-nans": _Liberty.NO_NANS,
    "-ffinite-math-only": _Liberty.FINITE,
    "-fno-math-errno": _Liberty.NO_ERRNO,
    "-fassociative-math": _Liberty.REASSOCIATE,
    "-freciprocal-math": _Liberty.RECIPROCALS,
    "-fno-signed-zeros": _Liberty.NO_SIGNED_ZEROS,
    "-fapprox-func": _Liberty.APPROXIMATE,
    "-fno-trapping-math": _Liberty.NO_TRAPS,
    "-fno-rounding-math": _Liberty.FIXED_ROUNDING,
}
_REVOKES = {
    flag.replace("-fno-", "-f") if flag.startswith("-fno-") else negated(flag): liberty
    for flag, liberty in _GRANTS.items()
}
_FAMILY = (
    *_GRANTS,
    *_REVOKES,
    *"-ffast-math -fno-fast-math".split(),
    *"-funsafe-math-optimizations -fno-unsafe-math-optimizations".split(),
    *"-ffp-model= -ffp-contract= -ffp-exception-behavior=".split(),
)
_NONE = _Liberty.NONE
_RELAXATIONS = (
    "-menable-no-infs",
    "-menable-no-nans",
    "-fno-signed-zeros",
    "-cl-no-signed-zeros",
    "-freciprocal-math",
    "-fapprox-func",
)


def _lower(args: Args, toolchain: Toolchain) -> list[Arg]:
    release, is_ofast = toolchain.release, args.value("-O") == "fast"
    defaults = _Liberty.NO_TRAPS | _Liberty.FIXED_ROUNDING | _Liberty.CONTRACT
    if toolchain.is_gpu_toolchain:
        defaults |= _Liberty.NO_ERRNO
    held = defaults
    for arg in args.all(*_FAMILY, *["-O"] * is_ofast):
        if is_ofast and arg.name == "-O" and arg.value == "fast":
            arg = Arg("-ffast-math")
        if is_ofast and arg.name == "-ffp-model=" and arg.value != _ofast_model(release):
            # clang resets what came before, then ignores a model that -Ofast contradicts.
            revoked, granted = _effect(Arg("-ffp-model=", "precise"), defaults, release)
            if release in rules.AGGRESSIVE_FP_MODEL:
                granted &= ~_Liberty.CONTRACT
        else:
            revoked, granted = _effect(arg, defaults, release)
        held = held & ~revoked | granted

    implied = held if release in rules.APPROX_FUNC_FLAG else held | _Liberty.APPROXIMATE
    errno_allows = _Liberty.NO_ERRNO in held or release in rules.UNSAFE_MATH_ALLOWS_ERRNO
    words: dict[str, object] = {
        "-ffast-math": _Liberty.FAST in implied,
        "-funsafe-math-optimizations": _Liberty.UNSAFE in implied and errno_allows,
        "-menable-no-infs": _Liberty.NO_INFINITIES in held,
        "-menable-no-nans": _Liberty.NO_NANS in held,
        "-fmath-errno": _Liberty.NO_ERRNO not in held,
        # Reassociation counts only together with this, so it needs no word of its own.
        "-fno-signed-zeros": _Liberty.NO_SIGNED_ZEROS in held,
        "-freciprocal-math": _Liberty.RECIPROCALS in held,
        "-fapprox-func": _Liberty.APPROXIMATE in held,
        "-frounding-math": _Liberty.FIXED_ROUNDING not in held,
        "-ftrapping-math": _Liberty.NO_TRAPS not in held,
        "-ffp-contract=off": _Liberty.CONTRACT not in held,
    }
    return forwarded(args, *CL_MATH_FLAGS) + switched_on(words)


def _settle(args: Args, toolchain: Toolchain, standard: Standard) -> LangOptions:
    fast_math = args.has_any("-ffast-math", "-cl-fast-relaxed-math")
    unsafe_math = fast_math or args.has_any(
        "-funsafe-math-optimizations", "-cl-unsafe-math-optimizations"
    )
    finite_math = (
        fast_math
        or args.has_any("-ffinite-math-only", "-cl-finite-math-only")
        or ("-menable-no-infs" in args and "-menable-no-nans" in args)
    )
    return LangOptions(
        fast_math=fast_math,
        fast_relaxed_math="-cl-fast-relaxed-math" in args,
        finite_math_only=finite_math,
        unsafe_math=unsafe_math,
        imprecise_math=unsafe_math or finite_math or args.has_any(*_RELAXATIONS),
        math_errno="-fmath-errno" in args and not standard.opencl,
        fp_contract="-ffp-contract=off" not in args,
        rounding_math="-frounding-math" in args and not toolchain.triple.is_gpu,
        strict_fp_exceptions="-ftrapping-math" in args and not toolchain.triple.is_gpu,
    )


def _ofast_model(release: Release) -> str:
    return "aggressive" if release in rules.AGGRESSIVE_FP_MODEL else "fast"


def _effect(arg: Arg, defaults: _Liberty, release: Release) -> tuple[_Liberty, _Liberty]:
    """What a flag revokes, and what it then grants."""
    match arg.name:
        case "-ffast-math":
            return _NONE, _Liberty.FAST | _Liberty.CONTRACT
        case "-fno-fast-math":
            restored = defaults & _Liberty.NO_ERRNO
            if release in rules.NO_FAST_MATH_RESETS_ROUNDING:
                restored |= _Liberty.NO_TRAPS | _Liberty.FIXED_ROUNDING
            return _Liberty.FINITE | _Liberty.ALGEBRA | _Liberty.NO_ERRNO, restored
        case "-funsafe-math-optimizations":
            return _NONE, _Liberty.UNSAFE | _Liberty.CONTRACT
        case "-fno-unsafe-math-optimizations":
            traps = release in rules.SAFE_MATH_FLAG_TRAPS
            return _Liberty.UNSAFE if traps else _Liberty.ALGEBRA, _NONE
        case "-ffp-model=":
            return _model(arg, defaults, release)
        case "-ffp-contract=":
            pragmas = ["fast-honor-pragmas"] if release in rules.FAST_HONOR_PRAGMAS else []
            is_off = arg.choice(["off", "on", "fast", *pragmas]) == "off"
            return _Liberty.CONTRACT, _NONE if is_off else _Liberty.CONTRACT
        case "-ffp-exception-behavior=":
            behavior = arg.choice(("ignore", "maytrap", "strict"))
            return _Liberty.NO_TRAPS, _NONE if behavior == "strict" else _Liberty.NO_TRAPS
    return _REVOKES.get(arg.name, _NONE), _GRANTS.get(arg.name, _NONE)


def _model(arg: Arg, defaults: _Liberty, release: Release) -> tuple[_Liberty, _Liberty]:
    has_aggressive = release in rules.AGGRESSIVE_FP_MODEL
    model = arg.choice(["precise", "strict", "fast", *(["aggressive"] if has_aggressive else [])])
    reset = _Liberty.FINITE | _Liberty.ALGEBRA | _Liberty.NO_ERRNO
    if release not in rules.FP_MODEL_RESETS_APPROX_FUNC:
        reset &= ~_Liberty.APPROXIMATE
    restored = defaults & _Liberty.NO_ERRNO
    if model == "precise":
        return reset, restored | _Liberty.CONTRACT
    if model == "strict":
        return reset | _Liberty.NO_TRAPS | _Liberty.FIXED_ROUNDING | _Liberty.CONTRACT, restored
    if model == "fast" and has_aggressive:
        return reset, (_Liberty.FAST & ~_Liberty.FINITE) | _Liberty.CONTRACT
    return reset, _Liberty.FAST | _Liberty.CONTRACT


TOPIC = Topic((*_FAMILY, "-O", *CL_MATH_FLAGS), _lower, _settle)
