"""The main entry point: one configuration in, its macros out."""

import os
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from gpudefs.api.forced_includes import ForcedIncludes, find_forced_includes
from gpudefs.driver.lowering.offload import compiles_openmp
from gpudefs.driver.options.arguments import INPUT, Arg, Args, Options, without_flags
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.request import DriverFlags, Request, partition_options
from gpudefs.driver.options.spellings import SIDE_FLAGS
from gpudefs.driver.passes.results import PassResult, run_passes
from gpudefs.driver.words.quoting import check_word_spaces
from gpudefs.driver.words.response_files import with_files_expanded
from gpudefs.driver.words.shell import flags_in
from gpudefs.errors import CommandError, LanguageError, TripleError, quote
from gpudefs.gpus.kind import GPUKind
from gpudefs.gpus.lookup import R600_NAMES, name_index
from gpudefs.gpus.target_id import SPIRV_PROCESSOR, TargetID
from gpudefs.macros.defines import Defines
from gpudefs.releases.release import Release
from gpudefs.releases.versions import ClangArgument, parse_version
from gpudefs.targets.triple import AMDHSA, DEFAULT_HOST, SPIRV, parse_triple

Target = str | TargetID | GPUKind | None
Words = str | Iterable[str]


def defines(
    target: Target,
    *,
    lang: str = "c",
    clang: ClangArgument = None,
    triple: str | None = None,
    host: str = DEFAULT_HOST,
    side: str = "device",
    flags: Words = (),
    harmless: Words = (),
    amd_compat: bool = False,
) -> Defines:
    """The macros that clang predefines for one GPU, or for none if `target` is None.

    `lang` is a name that -x takes. `clang` is a release such as 22 or "rocm-7.2"; by default the
    newest upstream one. `flags` are clang's, as a list or one string. `host` and `side` apply to
    HIP, and to C or C++ with -fopenmp among the flags, which is OpenMP offload unless a `triple` is
    given. `harmless` are flags that you know to change no macro; a trailing `*` matches any value.
    `amd_compat` adds the device macros of AMD's own OpenCL compiler.

    Raises `CannotTellError` if gpudefs cannot tell the answer, and another `GpudefsError` if clang
    would reject the configuration.
    """
    configuration = Configuration(
        lang, clang, triple, host, side, flag_words(flags), harmless_flags(harmless), amd_compat
    )
    result, forced = configured_pass(None if target is None else str(target), configuration)
    return forced.applied_to(result) if forced else result.defines


class Configuration(NamedTuple):
    """The arguments of `defines` other than the target, in a form that can be hashed."""

    lang: str
    clang: ClangArgument
    triple: str | None = None
    host: str = DEFAULT_HOST
    side: str = "device"
    flags: tuple[str, ...] = ()
    harmless: tuple[str, ...] = ()
    amd_compat: bool = False


def flag_words(flags: Words) -> tuple[str, ...]:
    """The words of `flags=`, with any response and configuration files read in."""
    if not flags:
        return ()
    words = flags_in(flags) if isinstance(flags, str) else list(map(os.fspath, flags))
    check_word_spaces(["clang", *words])
    return tuple(with_files_expanded(words))


def harmless_flags(harmless: Words) -> tuple[str, ...]:
    return (harmless,) if isinstance(harmless, str) else tuple(harmless)


@lru_cache(maxsize=512)
def configured_pass(
    target: str | None, configuration: Configuration
) -> tuple[PassResult, ForcedIncludes | None]:
    name = "" if target is None else target.strip().lower()
    if target is not None and not name:
        raise CommandError("the target is empty; name a GPU, or give None for no GPU")
    gpu_triple = SPIRV if name == SPIRV_PROCESSOR else "r600" if name in R600_NAMES else AMDHSA
    command = _command_for(configuration, gpu_triple)
    if command.is_offload and "," in name:
        raise CommandError(f"{quote(name)} is a list; give one GPU")
    gpus = command.gpus
    if command.is_offload and name:
        gpus = (Arg("--offload-arch=", name), *gpus)
    elif name and name != SPIRV_PROCESSOR:
        gpus = (Arg("-mcpu=", name), *gpus)

    passes = run_passes(Request(command.flags, gpus, command.macros)).passes
    if len(passes) != 1:
        raise CommandError(
            f"the target and the flags make {len(passes)} passes; name one GPU and one side"
        )
    if command.may_choose_pass:
        _check_is_the_named_pass(passes[0], name if command.gpus else "", configuration.side)
    return passes[0], command.forced_includes


def _check_is_the_named_pass(result: PassResult, name: str, side: str) -> None:
    options = result.options
    if options.side.toolchain.side != side:
        raise CommandError(f"the flags ask for the other pass, but the side is {side!r}")
    find = name_index(options.version.release).get
    if name and side == "device" and find(options.target.cpu) is not find(name.partition(":")[0]):
        raise CommandError(f"the target is {quote(name)}, but the flags name another GPU")


class _Command(NamedTuple):
    """A configuration as the command that asks for it, without the option for its GPU."""

    flags: DriverFlags
    gpus: Options
    macros: tuple[str, ...]
    is_offload: bool
    # The user's flags name a GPU, a side or a triple.
    may_choose_pass: bool
    forced_includes: ForcedIncludes | None


@lru_cache(maxsize=256)
def _command_for(configuration: Configuration, gpu_triple: str) -> _Command:
    """`gpu_triple` is the usual triple of the GPU that is asked about."""
    lang, clang, triple, host, side, words, harmless, amd_compat = configuration
    args = Args(without_flags(parse_arguments(words), harmless))
    for arg in args.all(INPUT, "-W"):
        if arg.name == INPUT or " -" in arg.value:
            raise CommandError(f"{quote(arg)} is not a flag; give each flag as its own word")
    language = args.value("-x", str(lang)).strip().lower()
    is_offload = language == "hip" or (triple is None and compiles_openmp(args))
    if side not in ("device", "host"):
        raise LanguageError(f"a side is 'device' or 'host', not {quote(side)}")
    if side == "host" and not is_offload:
        raise LanguageError(f"{quote(lang)} has no host side; HIP and OpenMP offload do")

    version = parse_version(clang)
    release = version.release.variants[0]
    host_triple = parse_triple(host, release)
    if host_triple.is_gpu:
        raise TripleError(f"{quote(host)} is a GPU's triple, not a host's")
    if is_offload:
        _check_offload_triple(triple, SPIRV if gpu_triple == SPIRV else AMDHSA, release)
        implied = [Arg(f"--offload-{side}-only"), Arg("--target=", host)]
    else:
        if gpu_triple == SPIRV:
            TargetID.parse(SPIRV_PROCESSOR, clang=release)
        implied = [Arg("--target=", gpu_triple if triple is None else triple.strip())]
    rest, gpus, macros = partition_options((*implied, *args.every))
    flags = DriverFlags(
        version.on_host(host_triple.os),
        language,
        rest,
        amd_compat=bool(amd_compat),
        silences_unused="-Qunused-arguments" in args,
    )
    may_choose_pass = bool(gpus) or args.has_any("--target=", *SIDE_FLAGS)
    return _Command(flags, gpus, macros, is_offload, may_choose_pass, find_forced_includes(args))


def _check_offload_triple(triple: str | None, expected: str, release: Release) -> None:
    if triple is not None and str(parse_triple(triple, release)) != expected:
        raise TripleError(
            f"HIP compiles this target for {expected}, not {quote(triple)}; a host goes in 'host'"
        )
