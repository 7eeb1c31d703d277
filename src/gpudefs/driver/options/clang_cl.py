"""clang-cl's options, as those of the usual driver."""

import re
from collections.abc import Iterator, Sequence

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import INPUT, Arg, Args, family
from gpudefs.driver.options.parsing import option_table, parse_arguments
from gpudefs.driver.options.support import CLANG_CL, exists, measured_support
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span
from gpudefs.releases.wording import others_do

_STANDARDS = {
    **{f"c++{year}": (f"c++{year}", rules.ALWAYS) for year in (14, 17, 20)},
    "c++23preview": ("c++23", rules.CL_TAKES_CXX23_PREVIEW),
    "c++26preview": ("c++26", rules.CL_TAKES_CXX26_PREVIEW),
}
_CPUS = {"AVX": "sandybridge", "AVX2": "haswell", "AVX512F": "knl", "AVX512": "skylake-avx512"}
_RUNTIMES = {"/MT": "static", "/MTd": "static_dbg", "/MD": "dll", "/MDd": "dll_dbg"}
_INLINING = {"0": "-fno-inline", "1": "-finline-hint-functions", "2": "-finline-functions"}
# These have a rule here.
MODELLED = frozenset(
    (
        *_RUNTIMES,
        *"""/O /EH /GX /GX- /GR /GR- /GS /GS- /LDd /std: /arch: /clang: /Tp /Tc /TP /TC /kernel
        -fms-runtime-lib=""".split(),
    )
)


def split_off_passed(args: Sequence[Arg]) -> list[Arg]:
    """The words after /clang: are the usual driver's, and count as if they came last."""
    own = [arg for arg in args if arg.name != "/clang:"]
    passed = parse_arguments(arg.value for arg in args if arg.name == "/clang:")
    return [*own, Arg(spellings.END_OF_CL), *passed]


def as_driver_options(args: Sequence[Arg], release: Release) -> tuple[Arg, ...]:
    """`args` have a mark between clang-cl's own options and those that it passes on."""
    if release not in rules.CLANG_CL_COMPILES_HIP:
        raise UnsupportedFlagError(
            f"gpudefs does not model the clang-cl of {release}, which does not take "
            f"--offload-arch{others_do(rules.CLANG_CL_COMPILES_HIP)}"
        )
    end = args.index(Arg(spellings.END_OF_CL))
    # clang-cl only warns of an option that it does not know, unless it can take it for a path.
    for arg in args[:end]:
        if arg.spelling.startswith("/") and not exists(arg, release, "cl"):
            raise arg.rejected(f"{release} takes it for a file")
    own = [arg for arg in args[:end] if not arg.spelling or exists(arg, release, "cl")]
    every = Args((*own, *args[end + 1 :]))
    if "/kernel" in every:
        raise UnsupportedFlagError("gpudefs does not model /kernel")
    if "_DEBUG" in _runtime_macros(every) and any(
        a.value == "address" for a in every.all("-fsanitize=")
    ):
        raise UnsupportedFlagError("clang-cl takes the address sanitizer with no debug runtime")
    return (
        *_defaults(every, release),
        *(
            Arg(spellings.WRITTEN_IN_CL, arg.spelling, text=str(arg))
            for arg in (args[:end] if spellings.MAY_BE_FATAL in every else ())
        ),
        *(option for arg in own for option in _translated(arg, own, release)),
        *(arg for arg in args[end + 1 :] if arg.name not in MODELLED),
    )


def _translated(arg: Arg, own: Sequence[Arg], release: Release) -> Iterator[Arg]:
    if arg.name == "/O":
        yield from (
            a._replace(text=spellings.FROM_CL_OPTIMIZATION) for a in _optimization(arg, own)
        )
    elif arg.name in spellings.BEAR_ON_WARNINGS or arg.name in ("/w", "-Wsystem-headers"):
        yield Arg("-w") if arg.name == "/w" else arg
    elif arg.name in MODELLED or arg.name[:2] == "-W":
        return
    elif arg.name == INPUT or not arg.spelling:
        yield arg
    elif arg.name in option_table("gcc") and release in span(option_table("gcc")[arg.name][1]):
        is_shared = option_table("gcc").get(arg.spelling, ("", "", "?"))[2:3] in ((), (arg.name,))
        yield arg if is_shared else Arg(arg.name, arg.value, arg.name, arg.name + arg.value)
    elif measured_support(arg, CLANG_CL, release) == "measured":
        rivals = [other for other in own if family(other) == family(arg)]
        if rivals[-1].name != arg.name:
            raise UnsupportedFlagError(
                f"gpudefs cannot tell what {quote(rivals[-1])} leaves of {quote(arg)}"
            )
        yield Arg(spellings.MEASURED_IN_CL, arg.spelling, text=str(arg))


def _optimization(arg: Arg, own: Sequence[Arg]) -> Iterator[Arg]:
    """Of /O1, /O2, /Ox and /Od, only the last counts."""
    parts = re.findall("b[0-9]|.", arg.value)
    last = [other for other in own if other.name == "/O" and re.search("(?<!b)[12xd]", other.value)]
    whole = (
        [n for n, part in enumerate(parts) if part in "12xd"] if last and arg is last[-1] else []
    )
    for position, part in enumerate(parts):
        if part in "12xd" and position not in whole[-1:]:
            continue
        if level := {"d": "0", "1": "s", "s": "s", "2": "2", "x": "2", "t": "2"}.get(part):
            yield Arg("-O", level)
        elif part[1:] in ("0", "1", "2", "3"):
            yield Arg(_INLINING.get(part[1], "-finline-functions"))


def _defaults(args: Args, release: Release) -> Iterator[Arg]:
    yield Arg(spellings.CL_MODE)
    yield from (Arg(spellings.EARLY_MACRO, name) for name in _runtime_macros(args))
    if args.last_name("/GS", "/GS-") != "/GS-":
        yield Arg(spellings.CL_PROTECTS_STACK)
    on_device = "s" if release in rules.CL_DEVICE_IGNORES_ASYNC_EXCEPTIONS else "as"
    for side, heeded in (("host", "as"), ("device", on_device)):
        yield from [Arg(spellings.CL_EXCEPTIONS, side)] * _has_exceptions(args, heeded)
    if args.last_name("/GR", "/GR-") == "/GR-":
        yield Arg(spellings.CL_NO_RTTI_DATA)
    if standard := args.get("/std:"):
        latest = "c++2d" if release in rules.CL_LATEST_IS_CXX2D else "c++26"
        name, releases = _STANDARDS.get(standard.value, (latest, rules.ALWAYS))
        if release in releases and (standard.value in _STANDARDS or standard.value == "c++latest"):
            yield Arg("-std=", name)
    if arch := args.get("/arch:"):
        if arch.value.startswith("AVX10") or "-march=" in args:
            raise UnsupportedFlagError(f"gpudefs does not model {quote(arch)} here")
        # A name that is not for x86-64 leaves the host with no CPU at all.
        yield Arg("-march=", _CPUS.get(arch.value, ""))


def _runtime_macros(args: Args) -> list[str]:
    runtime = "static_dbg" if "/LDd" in args else "static"
    runtime = _RUNTIMES.get(args.last_name(*_RUNTIMES), runtime)
    if (named := args.get("-fms-runtime-lib=")) and named.value in _RUNTIMES.values():
        runtime = named.value
    is_debug = "/LDd" in args or runtime.endswith("dbg")
    return [*["_DEBUG"] * is_debug, "_MT", *["_DLL"] * runtime.startswith("dll")]


def _has_exceptions(args: Args, heeded: str) -> bool:
    if "/EH" not in args:
        return args.last_name("/GX", "/GX-") == "/GX"
    model = ""
    for arg in args.all("/EH"):
        if not re.fullmatch("(?:[asc]-?)*", arg.value):
            raise arg.rejected("the letters after /EH are a, s and c")
        for letter, minus in re.findall(f"([{heeded}])(-?)", arg.value):
            model = ("" if model == letter else model) if minus else letter
    return bool(model)
