"""`Compilation`: what kind of compile a command is, whichever GPUs and macros it names."""

from functools import lru_cache

from attrs import frozen

from gpudefs.driver.lowering import openmp, sanitizers
from gpudefs.driver.lowering.offload import compiles_openmp
from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import Args, Options
from gpudefs.driver.options.combinations import check_combinations, check_mitigations
from gpudefs.driver.options.request import MACRO_OPTIONS, DriverFlags
from gpudefs.driver.options.support import support_for
from gpudefs.driver.options.toolchain import HIP, OPENMP, ClangClOptions, Offload, Side, Toolchain
from gpudefs.errors import NotAMDGPUError, TripleError, UnsupportedFlagError
from gpudefs.releases import rules
from gpudefs.targets.standards import parse_language
from gpudefs.targets.triple import DEFAULT_HOST, parse_triple


@frozen(eq=False, slots=False)
class Compilation:
    """A command whose flags gpudefs supports, one by one and together."""

    flags: DriverFlags
    # That of the command's own triple, which is the host's in an offload compile.
    toolchain: Toolchain
    # The sides that have passes.
    sides: tuple[Side, ...]
    # The flags that can change a macro: the modelled and the measured ones.
    active: Options
    # The harmless and the measured ones.
    unmodelled: Options
    has_xarch: bool
    # Whether two GPUs may get different flags, through -Xarch_ or a sanitizer.
    treats_gpus_apart: bool


@lru_cache(maxsize=512)
def compilation_of(
    flags: DriverFlags, names_arch: bool, clang_cl: ClangClOptions | None
) -> Compilation:
    """`names_arch` says whether the command has an --offload-arch."""
    args, release = Args(flags.args), flags.version.release
    toolchain = _toolchain(flags, args, names_arch, clang_cl)
    openmp.check_openmp(args, toolchain, names_arch)
    sides = _sides(args, toolchain)

    mode = toolchain.mode
    active, unmodelled = [], []
    for arg in flags.args:
        support = "modelled" if arg.name in MACRO_OPTIONS else support_for(arg, mode, release)
        if support != "harmless":
            active.append(arg)
        if support != "modelled":
            unmodelled.append(arg)
    has_xarch, has_sanitizer = "-Xarch_" in args, args.has_any("-fsanitize=", "-fno-sanitize=")
    if has_xarch or has_sanitizer:
        sanitizers.check_usage(flags.args, toolchain)
    if unmodelled:
        check_combinations(unmodelled, args, mode, release)
    if toolchain.triple.arch == "x86_64" and ("host" in sides or toolchain.follows_host):
        check_mitigations(args)
    return Compilation(
        flags,
        toolchain,
        sides,
        tuple(active),
        tuple(unmodelled),
        has_xarch,
        treats_gpus_apart=has_xarch or has_sanitizer,
    )


def _toolchain(
    flags: DriverFlags, args: Args, names_arch: bool, clang_cl: ClangClOptions | None
) -> Toolchain:
    release = flags.version.release
    language = parse_language(flags.language, release)
    triple = parse_triple(args.value("--target=", DEFAULT_HOST), release)
    offload: Offload = ""
    if language == "hip":
        offload = HIP
    elif (names_arch or "-fopenmp-targets=" in args) and compiles_openmp(args):
        offload = OPENMP
    if triple.is_gpu and offload:
        raise TripleError(f"an offload compile needs a host's triple, not {triple}")
    if not triple.is_gpu and not offload:
        raise NotAMDGPUError(f"the command compiles {language} for {triple}, and for no AMD GPU")
    return Toolchain(
        release,
        language,
        triple,
        host=triple if offload else None,
        offload=offload,
        rtti=args.has_flag("-frtti", True),
        runs=spellings.SIDE_FLAGS.get(args.last_name(*spellings.SIDE_FLAGS), "both"),
        clang_cl=clang_cl,
    )


def _sides(args: Args, toolchain: Toolchain) -> tuple[Side, ...]:
    release, runs = toolchain.release, toolchain.runs
    if "--hip-link" in args:
        if toolchain.triple.is_gpu and release in rules.HIP_LINK_SETS_THE_STANDARD:
            raise UnsupportedFlagError(f"with --hip-link, {release} compiles any language as C++11")
        if toolchain.offload == OPENMP:
            # The GPUs then belong to HIP, and there is no HIP input to compile for them.
            if runs == "device":
                raise UnsupportedFlagError("with --hip-link, OpenMP has no device pass")
            return ("host",)
    return ("device", "host") if runs == "both" else (runs,)
