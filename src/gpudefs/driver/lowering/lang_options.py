"""From the front end's options to `LangOptions`, as clang's `CompilerInvocation` does it."""

from gpudefs.driver.lowering.microsoft import gnuc_version, version_parts
from gpudefs.driver.lowering.unwinding import CFI_OPTION
from gpudefs.driver.options.arguments import Args
from gpudefs.driver.options.toolchain import HIP, Toolchain
from gpudefs.errors import UnsupportedFlagError
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import (
    ASSEMBLY,
    Standard,
    default_standard,
    parse_cl_standard,
    parse_standard,
)

_NAMED_LEVELS = ("", "g", "s", "z", "fast")
# The position of each is its value in `__CET__`.
_CF_PROTECTION = ("none", "branch", "return", "full")
_MATH_RELAXATIONS = (
    "-menable-no-infs",
    "-menable-no-nans",
    "-fno-signed-zeros",
    "-cl-no-signed-zeros",
    "-freciprocal-math",
    "-fapprox-func",
)


def language_options(args: Args, toolchain: Toolchain) -> LangOptions:
    """`args` are all that the front end gets: the driver's options, and then the user's."""
    release, is_gpu = toolchain.release, toolchain.triple.is_gpu
    standard = _standard(args, toolchain)
    is_cplusplus, is_opencl = standard.cplusplus, bool(standard.opencl)
    cplusplus_year = standard.year if is_cplusplus else 0
    optimize = _optimizes(args, toolchain)
    may_throw = not toolchain.is_openmp_device and not (is_opencl and is_cplusplus)
    takes_char8 = is_cplusplus or release in rules.CHAR8_FLAG_APPLIES_TO_C
    is_sized = cplusplus_year >= 2014 and release in rules.SIZED_DEALLOCATION_BY_DEFAULT

    fast_math = "-ffast-math" in args or "-cl-fast-relaxed-math" in args
    unsafe_math = fast_math or args.has_any(
        "-funsafe-math-optimizations", "-cl-unsafe-math-optimizations"
    )
    finite_math = (
        fast_math
        or args.has_any("-ffinite-math-only", "-cl-finite-math-only")
        or ("-menable-no-infs" in args and "-menable-no-nans" in args)
    )
    stream = args.get("-fgpu-default-stream=")
    protector, protection = args.get("-stack-protector"), args.get("-fcf-protection=")
    return LangOptions(
        standard=standard,
        assembly=toolchain.language == ASSEMBLY,
        predefines="-undef" not in args,
        freestanding="-ffreestanding" in args,
        hip=toolchain.offload == HIP,
        is_device=toolchain.is_device,
        openmp_version=args.number("-fopenmp-version="),
        relocatable_device_code="-fgpu-rdc" in args,
        per_thread_default_stream=(
            stream is not None and stream.choice(("legacy", "per-thread")) == "per-thread"
        ),
        standard_parallelism="--hipstdpar" in args,
        approx_transcendentals="-fgpu-approx-transcendentals" in args,
        unsafe_fp_atomics="-munsafe-fp-atomics" in args,
        opencl_header=is_opencl and _includes_opencl_header(args, release),
        opencl_extensions=",".join([arg.value for arg in args.all("-cl-ext=")]),
        optimize=optimize,
        optimize_size=args.value("-O") in ("s", "z"),
        no_inline=not optimize or "-fno-inline" in args,
        pic_level=args.number("-pic-level"),
        pie="-pic-is-pie" in args,
        code_model=args.value("-mcmodel=", "" if toolchain.is_device else "small"),
        stack_protector=int(protector.choice("0123")) if protector else 0,
        cf_protection=_CF_PROTECTION.index(protection.choice(_CF_PROTECTION)) if protection else 0,
        sanitize_address="-fsanitize=address" in args,
        dwarf_cfi_asm=CFI_OPTION in args and release in rules.CFI_MACRO_FROM_FRONT_END,
        posix_threads="-pthread" in args,
        fast_math=fast_math,
        fast_relaxed_math="-cl-fast-relaxed-math" in args,
        finite_math_only=finite_math,
        unsafe_math=unsafe_math,
        imprecise_math=unsafe_math or finite_math or args.has_any(*_MATH_RELAXATIONS),
        math_errno="-fmath-errno" in args and not is_opencl,
        fp_contract="-ffp-contract=off" not in args,
        rounding_math="-frounding-math" in args and not is_gpu,
        strict_fp_exceptions="-ftrapping-math" in args and not is_gpu,
        exceptions=may_throw and "-fexceptions" in args,
        cxx_exceptions=may_throw and "-fcxx-exceptions" in args,
        rtti=is_cplusplus and "-fno-rtti" not in args,
        rtti_data="-fno-rtti-data" not in args,
        threadsafe_statics="-fno-threadsafe-statics" not in args,
        char8=takes_char8 and args.has_flag("-fchar8_t", cplusplus_year >= 2020),
        sized_deallocation=args.has_flag("-fsized-deallocation", is_sized),
        aligned_allocation=args.has_flag("-faligned-allocation", cplusplus_year >= 2017),
        deprecated_macro="-fdeprecated-macro" in args,
        blocks="-fblocks" in args,
        signed_char="-fno-signed-char" not in args or is_opencl,
        wchar_type=args.value("-fwchar-type="),
        gnuc_version=gnuc_version(args.get("-fgnuc-version=")),
        ms_extensions="-fms-extensions" in args or "-fms-compatibility" in args,
        ms_compatibility="-fms-compatibility" in args,
        ms_version=_ms_version(args),
        ms_volatile="-fms-volatile" in args,
    )


def _standard(args: Args, toolchain: Toolchain) -> Standard:
    language, release = toolchain.language, toolchain.release
    given = args.get("-std=")
    # A bad -std= is an error even where -cl-std= overrides it.
    standard = parse_standard(given.value, language, release) if given else None
    if opencl := args.get("-cl-std="):
        standard = parse_cl_standard(opencl.value, release)
    return standard or default_standard(language, release)


def _optimizes(args: Args, toolchain: Toolchain) -> bool:
    if level := args.get("-O"):
        return level.value in _NAMED_LEVELS or level.number() > 0
    return toolchain.is_opencl and "-cl-opt-disable" not in args


def _includes_opencl_header(args: Args, release: Release) -> bool:
    if "-finclude-default-header" not in args:
        return False
    if "-fdeclare-opencl-builtins" in args and release in rules.OPENCL_DEFAULT_HEADER:
        return True
    raise UnsupportedFlagError(
        "gpudefs does not model the whole of opencl-c.h, "
        f"which -finclude-default-header reads here in {release}"
    )


def _ms_version(args: Args) -> int:
    """The value of `_MSC_FULL_VER`, or 0 if no Microsoft compiler is imitated."""
    arg = args.get("-fms-compatibility-version=")
    if arg is None:
        return 0
    major, minor, build = version_parts(arg)
    return (major * 10_000_000 + minor * 100_000 + build) % 2**32
