"""The fast-math family of flags, in which a later flag undoes a part of an earlier one.

The driver keeps a set of relaxations of IEEE arithmetic. Each flag removes some and then adds some.
"""

from collections.abc import Iterator

from gpudefs.driver.options.arguments import Arg, Args, negated
from gpudefs.driver.options.spellings import CL_MATH_FLAGS
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.releases import rules
from gpudefs.releases.release import Release

_Relaxations = frozenset[str]

_NONE: _Relaxations = frozenset()
_NO_INFINITIES = frozenset(["no infinities"])
_NO_NANS = frozenset(["no NaNs"])
_NO_ERRNO = frozenset(["no errno"])
_REASSOCIATE = frozenset(["reassociate"])
_RECIPROCALS = frozenset(["reciprocals"])
_NO_SIGNED_ZEROS = frozenset(["no signed zeros"])
_APPROXIMATE = frozenset(["approximate functions"])
_NO_TRAPS = frozenset(["no traps"])
_FIXED_ROUNDING = frozenset(["fixed rounding"])
_CONTRACT = frozenset(["contract"])

_FINITE = _NO_INFINITIES | _NO_NANS
_ALGEBRA = _REASSOCIATE | _RECIPROCALS | _NO_SIGNED_ZEROS | _APPROXIMATE
_UNSAFE = _ALGEBRA | _NO_TRAPS
_FAST = _FINITE | _UNSAFE | _NO_ERRNO | _FIXED_ROUNDING
_DEFAULTS = _NO_TRAPS | _FIXED_ROUNDING | _CONTRACT

# Each flag adds a relaxation, and its opposite removes it.
_ADDED_BY = {
    "-fno-honor-infinities": _NO_INFINITIES,
    "-fno-honor-nans": _NO_NANS,
    "-ffinite-math-only": _FINITE,
    "-fno-math-errno": _NO_ERRNO,
    "-fassociative-math": _REASSOCIATE,
    "-freciprocal-math": _RECIPROCALS,
    "-fno-signed-zeros": _NO_SIGNED_ZEROS,
    "-fapprox-func": _APPROXIMATE,
    "-fno-trapping-math": _NO_TRAPS,
    "-fno-rounding-math": _FIXED_ROUNDING,
}
_REMOVED_BY = {
    flag.replace("-fno-", "-f") if flag.startswith("-fno-") else negated(flag): relaxations
    for flag, relaxations in _ADDED_BY.items()
}
FLAGS = (
    *_ADDED_BY,
    *_REMOVED_BY,
    *"-ffast-math -fno-fast-math".split(),
    *"-funsafe-math-optimizations -fno-unsafe-math-optimizations".split(),
    *"-ffp-model= -ffp-contract= -ffp-exception-behavior=".split(),
)
# The front end gets these if a relaxation is on. Reassociation counts only together with
# -fno-signed-zeros, so it needs no option of its own.
_OPTION_IF_ON = {
    _NO_INFINITIES: Arg("-menable-no-infs"),
    _NO_NANS: Arg("-menable-no-nans"),
    _NO_SIGNED_ZEROS: Arg("-fno-signed-zeros"),
    _RECIPROCALS: Arg("-freciprocal-math"),
    _APPROXIMATE: Arg("-fapprox-func"),
}
_OPTION_IF_OFF = {
    _NO_ERRNO: Arg("-fmath-errno"),
    _FIXED_ROUNDING: Arg("-frounding-math"),
    _NO_TRAPS: Arg("-ftrapping-math"),
    _CONTRACT: Arg("-ffp-contract=off"),
}


def lower(args: Args, toolchain: Toolchain) -> Iterator[Arg]:
    release, enabled = toolchain.release, _relaxations(args, toolchain)
    yield from args.forwarded(*CL_MATH_FLAGS)
    for needed, option in _OPTION_IF_ON.items():
        if needed <= enabled:
            yield option
    for needed, option in _OPTION_IF_OFF.items():
        if not needed <= enabled:
            yield option
    # A release with no -fapprox-func does not ask for it.
    counted = enabled if release in rules.APPROX_FUNC_FLAG else enabled | _APPROXIMATE
    if counted >= _FAST:
        yield Arg("-ffast-math")
    if counted >= _UNSAFE and (enabled >= _NO_ERRNO or release in rules.UNSAFE_MATH_ALLOWS_ERRNO):
        yield Arg("-funsafe-math-optimizations")


def _relaxations(args: Args, toolchain: Toolchain) -> _Relaxations:
    release, is_ofast = toolchain.release, args.value("-O") == "fast"
    enabled = defaults = _DEFAULTS | _NO_ERRNO if toolchain.is_gpu_toolchain else _DEFAULTS
    for arg in args.all("-O", *FLAGS):
        if is_ofast and arg.name == "-O" and arg.value == "fast":
            removed, added = _NONE, _FAST | _CONTRACT
        elif is_ofast and arg.name == "-ffp-model=" and arg.value != _ofast_model(release):
            # clang resets what came before, and then ignores a model that -Ofast contradicts.
            removed, added = _model(Arg("-ffp-model=", "precise"), defaults, release)
            if release in rules.AGGRESSIVE_FP_MODEL:
                added -= _CONTRACT
        else:
            removed, added = _change(arg, defaults, release)
        enabled = (enabled - removed) | added
    return enabled


def _ofast_model(release: Release) -> str:
    return "aggressive" if release in rules.AGGRESSIVE_FP_MODEL else "fast"


def _change(
    arg: Arg, defaults: _Relaxations, release: Release
) -> tuple[_Relaxations, _Relaxations]:
    """What a flag removes, and what it then adds."""
    match arg.name:
        case "-ffast-math":
            return _NONE, _FAST | _CONTRACT
        case "-fno-fast-math":
            restored = defaults & _NO_ERRNO
            if release in rules.NO_FAST_MATH_RESETS_ROUNDING:
                restored |= _NO_TRAPS | _FIXED_ROUNDING
            return _FINITE | _ALGEBRA | _NO_ERRNO, restored
        case "-funsafe-math-optimizations":
            return _NONE, _UNSAFE | _CONTRACT
        case "-fno-unsafe-math-optimizations":
            return _UNSAFE if release in rules.SAFE_MATH_FLAG_TRAPS else _ALGEBRA, _NONE
        case "-ffp-model=":
            return _model(arg, defaults, release)
        case "-ffp-contract=":
            pragmas = ["fast-honor-pragmas"] if release in rules.FAST_HONOR_PRAGMAS else []
            is_off = arg.choice(["off", "on", "fast", *pragmas]) == "off"
            return _CONTRACT, _NONE if is_off else _CONTRACT
        case "-ffp-exception-behavior=":
            behavior = arg.choice(("ignore", "maytrap", "strict"))
            return _NO_TRAPS, _NONE if behavior == "strict" else _NO_TRAPS
    return _REMOVED_BY.get(arg.name, _NONE), _ADDED_BY.get(arg.name, _NONE)


def _model(arg: Arg, defaults: _Relaxations, release: Release) -> tuple[_Relaxations, _Relaxations]:
    has_aggressive = release in rules.AGGRESSIVE_FP_MODEL
    model = arg.choice(["precise", "strict", "fast", *(["aggressive"] if has_aggressive else [])])
    reset = _FINITE | _ALGEBRA | _NO_ERRNO
    if release not in rules.FP_MODEL_RESETS_APPROX_FUNC:
        reset -= _APPROXIMATE
    restored = defaults & _NO_ERRNO
    if model == "precise":
        return reset, restored | _CONTRACT
    if model == "strict":
        return reset | _DEFAULTS, restored
    if model == "fast" and has_aggressive:
        return reset, (_FAST - _FINITE) | _CONTRACT
    return reset, _FAST | _CONTRACT
