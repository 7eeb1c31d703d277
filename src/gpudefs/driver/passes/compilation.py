"""What kind of compile a command is, whichever GPUs and macros it names."""

from functools import lru_cache
from typing import NamedTuple

from gpudefs.driver.lowering.offload import compiles_openmp
from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.support import support_for
from gpudefs.driver.options.toolchain import HIP, OPENMP, Offload, Toolchain
from gpudefs.errors import NotAMDGPUError, TripleError, UnsupportedFlagError
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.standards import parse_language
from gpudefs.targets.triple import DEFAULT_HOST, parse_triple

_OPENMP_OPTIONS = frozenset(
    ("-fopenmp=", "-fopenmp-targets=", "-Xopenmp-target", "-Xopenmp-target=")
)
_BOTH_SIDES = ("device", "host")


class Compilation(NamedTuple):
    """`toolchain` is that of the command's own triple, and `mode` is that tool chain's."""

    toolchain: Toolchain
    mode: str
    sides: tuple[str, ...]
    # The flags that bear on macros, and those that have no rule, which are all but the modelled.
    active: tuple[Arg, ...]
    without_rule: tuple[Arg, ...]
    has_xarch: bool


@lru_cache(maxsize=512)
def compilation_of(
    options: tuple[Arg, ...], language: str, release: Release, names_arch: bool
) -> Compilation:
    args = Args(options)
    language = parse_language(language, release)
    triple = parse_triple(args.value("--target=", DEFAULT_HOST), release)
    offloads_openmp = (names_arch or "-fopenmp-targets=" in args) and compiles_openmp(args)
    offload: Offload = HIP if language == "hip" else OPENMP if offloads_openmp else ""
    if triple.is_gpu and offload:
        raise TripleError(f"an offload compile needs a host's triple, not {triple}")
    if not triple.is_gpu and not offload:
        raise NotAMDGPUError(f"the command compiles {language} for {triple}, and for no AMD GPU")
    host = triple if offload else None
    runs = spellings.SIDE_FLAGS.get(args.last_name(*spellings.SIDE_FLAGS), "both")
    rtti = args.flag("-frtti", True)
    toolchain = Toolchain(release, language, triple, host, offload, rtti, runs)
    if spellings.MAY_BE_FATAL in args:
        from gpudefs.driver.warnings.severity import fatal_warnings

        toolchain = toolchain._replace(fatal=fatal_warnings(args, release))
    if offload == OPENMP or not _OPENMP_OPTIONS.isdisjoint(args):
        from gpudefs.driver.lowering.openmp import check_openmp

        check_openmp(args, toolchain, names_arch)

    sides, mode = _BOTH_SIDES if runs == "both" else (runs,), toolchain.mode
    if triple.is_gpu and "--hip-link" in args and release in rules.HIP_LINK_SETS_THE_STANDARD:
        raise UnsupportedFlagError(f"with --hip-link, {release} compiles any language as C++11")
    if offload == OPENMP and "--hip-link" in args:
        # The GPUs are then HIP's, and there is no HIP input for them.
        if "host" not in sides:
            raise UnsupportedFlagError("with --hip-link, OpenMP has no device pass to run alone")
        sides = ("host",)
    active, without_rule = [], []
    for arg in options:
        if arg.name in spellings.BEAR_ON_WARNINGS:
            continue
        support = support_for(arg, mode, release)
        if support != "harmless":
            active.append(arg)
        if support != "modelled":
            without_rule.append(arg)
    if without_rule:
        from gpudefs.driver.options.combinations import check_combinations

        check_combinations(without_rule, args, mode, release)
    if triple.arch == "x86_64" and ("host" in sides or toolchain.follows_host):
        from gpudefs.driver.options.combinations import check_mitigations

        check_mitigations(args)
    return Compilation(
        toolchain, mode, sides, tuple(active), tuple(without_rule), "-Xarch_" in args
    )
