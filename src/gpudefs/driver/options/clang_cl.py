"""Translating clang-cl's options into those of the usual driver."""

import re
from collections.abc import Iterator

from gpudefs.driver.options.arguments import Arg, Args, Options
from gpudefs.driver.options.parsing import option_table
from gpudefs.driver.options.request import DriverFlags
from gpudefs.driver.options.support import (
    CLANG_CL,
    exists,
    may_be_a_value,
    measured_support,
    unsupported,
)
from gpudefs.driver.options.toolchain import ClangClOptions, Side
from gpudefs.errors import UnsupportedFlagError
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.wording import supported_in

# {value of /std: (value of -std=, releases)}. clang-cl ignores any other value.
_STANDARDS = {
    **{f"c++{year}": (f"c++{year}", rules.ALWAYS) for year in (14, 17, 20)},
    "c++23preview": ("c++23", rules.CL_TAKES_CXX23_PREVIEW),
    "c++26preview": ("c++26", rules.CL_TAKES_CXX26_PREVIEW),
}
_CPUS = {"AVX": "sandybridge", "AVX2": "haswell", "AVX512F": "knl", "AVX512": "skylake-avx512"}
_RUNTIMES = {"/MT": "static", "/MTd": "static_dbg", "/MD": "dll", "/MDd": "dll_dbg"}
# By what follows /O.
_OPTIMIZATION = {
    "d": Arg("-O", "0"),
    **dict.fromkeys("1s", Arg("-O", "s")),
    **dict.fromkeys("2xt", Arg("-O", "2")),
    "b0": Arg("-fno-inline"),
    "b1": Arg("-finline-hint-functions"),
    **dict.fromkeys(("b2", "b3"), Arg("-finline-functions")),
}
_LEVELS = ("1", "2", "x", "d")
# The options that this module translates or refuses.
MODELLED = frozenset(
    (
        *_RUNTIMES,
        *"""/O /EH /GX /GX- /GR /GR- /GS /GS- /LDd /std: /arch: /clang: /Tp /Tc /TP /TC /kernel
        -fms-runtime-lib=""".split(),
    )
)


def translate(flags: DriverFlags) -> tuple[Options, ClangClOptions]:
    """The usual driver's options for a clang-cl command, and what those cannot express."""
    release = flags.version.release
    if release not in rules.CLANG_CL_COMPILES_HIP:
        raise UnsupportedFlagError(
            f"gpudefs does not model the clang-cl of {release}, which does not take "
            f"--offload-arch{supported_in(rules.CLANG_CL_COMPILES_HIP)}"
        )
    own = list(_known_options(flags.cl_args, release))
    after_clang = list(_known_after_clang(flags.args, release))
    args = Args((*own, *after_clang))
    if refused := args.last("/kernel", "-fsanitize=", "/fsanitize=address"):
        raise unsupported(refused, CLANG_CL, release)

    shared, unmodelled = [], []
    for arg in own:
        if arg.name in MODELLED or arg.name.startswith("-W"):
            continue
        if in_driver := _as_driver_option(arg, release):
            shared.append(in_driver)
        else:
            unmodelled.append(arg)
    measured = [arg for arg in unmodelled if measured_support(arg, CLANG_CL, release) == "measured"]
    passed = [arg for arg in after_clang if arg.name not in MODELLED]
    options = ClangClOptions(
        runtime_macros=_runtime_macros(args),
        protects_stack=args.last_name("/GS", "/GS-") != "/GS-",
        sides_with_exceptions=tuple(_sides_with_exceptions(args, release)),
        has_rtti_data=args.last_name("/GR", "/GR-") != "/GR-",
        optimization=_optimization(args),
        unmodelled=tuple(unmodelled),
        measured=tuple(measured),
    )
    return (*_standard_and_cpu(args, release), *shared, *passed), options


def _known_options(args: Options, release: Release) -> Iterator[Arg]:
    """clang-cl only warns of an option that it does not know, unless it can be a path."""
    for arg in args:
        if arg.is_implied or exists(arg, release, "cl"):
            yield arg
        elif arg.spelling.startswith("/"):
            # It is a file to this release, unless a catch-all such as /Zc: or /d1 takes it.
            raise unsupported(arg, CLANG_CL, release)


def _known_after_clang(args: Options, release: Release) -> Iterator[Arg]:
    """clang-cl also only warns of an unknown option that is passed through /clang:."""
    for arg in args:
        if arg.is_implied or exists(arg, release):
            yield arg
        elif " " in arg.text or may_be_a_value(arg, release, "gcc"):
            # This release reads some of its words as something else.
            raise unsupported(arg, CLANG_CL, release)


def _as_driver_option(arg: Arg, release: Release) -> Arg | None:
    """The same option as the usual driver spells it, if that driver has it."""
    table = option_table("gcc")
    if arg.is_implied:
        return arg
    if arg.name not in table or not exists(Arg(arg.name), release):
        return None
    if arg.spelling in table:
        _shape, _releases, *alias_of = table[arg.spelling]
        if not alias_of or alias_of[0] == arg.name:
            return arg
    return Arg(arg.name, arg.value, arg.name, arg.name + arg.value)


def _optimization(args: Args) -> Options:
    parts = [part for arg in args.all("/O") for part in re.findall("b[0-9]|.", arg.value)]
    # Of /O1, /O2, /Ox and /Od, only the last counts.
    overridden = [position for position, part in enumerate(parts) if part in _LEVELS][:-1]
    return tuple(
        _OPTIMIZATION[part]
        for position, part in enumerate(parts)
        if part in _OPTIMIZATION and position not in overridden
    )


def _standard_and_cpu(args: Args, release: Release) -> Iterator[Arg]:
    standard = args.value("/std:")
    if standard == "c++latest":
        yield Arg("-std=", "c++2d" if release in rules.CL_LATEST_IS_CXX2D else "c++26")
    elif standard in _STANDARDS and release in _STANDARDS[standard][1]:
        yield Arg("-std=", _STANDARDS[standard][0])
    if arch := args.get("/arch:"):
        if arch.value not in _CPUS or "-march=" in args:
            raise unsupported(arch, CLANG_CL, release)
        yield Arg("-march=", _CPUS[arch.value])


def _runtime_macros(args: Args) -> tuple[str, ...]:
    runtime = _RUNTIMES.get(args.last_name(*_RUNTIMES), "static")
    if args.value("-fms-runtime-lib=") in _RUNTIMES.values():
        runtime = args.value("-fms-runtime-lib=")
    macros = ["_MT"]
    if "/LDd" in args or runtime.endswith("dbg"):
        macros.append("_DEBUG")
    if runtime.startswith("dll"):
        macros.append("_DLL")
    return tuple(macros)


def _sides_with_exceptions(args: Args, release: Release) -> Iterator[Side]:
    if _has_exceptions(args, "as"):
        yield "host"
    if _has_exceptions(args, "s" if release in rules.CL_DEVICE_IGNORES_ASYNC_EXCEPTIONS else "as"):
        yield "device"


def _has_exceptions(args: Args, letters: str) -> bool:
    """`letters` are those of /EH that count: "a" for asynchronous and "s" for synchronous."""
    if "/EH" not in args:
        return args.last_name("/GX", "/GX-") == "/GX"
    model = ""
    for arg in args.all("/EH"):
        if not re.fullmatch("(?:[asc]-?)*", arg.value):
            raise arg.rejected("the letters after /EH are a, s and c")
        for letter, minus in re.findall(f"([{letters}])(-?)", arg.value):
            if not minus:
                model = letter
            elif model == letter:
                model = ""
    return bool(model)
