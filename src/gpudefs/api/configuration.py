"""The main entry point: one configuration in, its macros out."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from gpudefs.driver.lowering.offload import compiles_openmp
from gpudefs.driver.options.arguments import INPUT, Arg, Args
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.request import Forcing, Request, forcing_of, significant, without_flags
from gpudefs.driver.options.spellings import GPU_OPTIONS, SIDE_FLAGS
from gpudefs.driver.passes.pass_options import Compiled
from gpudefs.driver.passes.readings import Reading, predefined, read_afresh
from gpudefs.errors import CommandError, LanguageError, TripleError, quote
from gpudefs.gpus.kind import GPUKind
from gpudefs.gpus.lookup import name_index
from gpudefs.gpus.target_id import SPIRV_PROCESSOR, TargetID
from gpudefs.macros.defines import Defines
from gpudefs.releases.release import NEWEST, Release
from gpudefs.releases.versions import ClangArgument, Version, parse_version
from gpudefs.targets.triple import AMDHSA, DEFAULT_HOST, SPIRV, parse_triple

Target = str | TargetID | GPUKind | None
Words = str | Iterable[str]

_NAME_A_PASS = (*GPU_OPTIONS, *SIDE_FLAGS, "--target=")


def defines(
    target: Target,
    *,
    lang: str = "c",
    clang: ClangArgument = None,
    triple: str | None = None,
    host: str = DEFAULT_HOST,
    side: str = "device",
    flags: Words = (),
    amd_compat: bool = False,
) -> Defines:
    """The macros that clang predefines for one GPU, or for none if `target` is None.

    `lang` is a name that -x takes. `clang` is a release such as 22 or "rocm-6.4"; by default the
    newest upstream one. `flags` are clang's, as a list or one string. `host` and `side` apply to
    HIP, and to C or C++ with -fopenmp among the flags, which is OpenMP offload unless a `triple` is
    given. `amd_compat` adds the device macros of AMD's own OpenCL compiler.

    Raises `CannotTellError` if gpudefs cannot vouch for the answer, and another `GpudefsError` if
    clang would reject the configuration.
    """
    words = flag_words(flags) if flags else ()
    name = None if target is None else str(target)
    readings, forcing, macros = configured_pass(
        name, lang, clang, triple, host, side, words, amd_compat
    )
    if forcing is None:
        return macros

    from gpudefs.api.forced_headers import with_forced_headers

    return with_forced_headers(Compiled(macros, [each.options for each in readings]), *forcing)


def flag_words(flags: Words) -> tuple[str, ...]:
    if not isinstance(flags, str):
        flags = tuple(map(os.fspath, flags or ()))
        if "@" not in "".join(flags):
            return flags
    from gpudefs.driver.words.response_files import expand_response_files
    from gpudefs.driver.words.shell import flags_in

    return tuple(
        expand_response_files(flags_in(flags) if isinstance(flags, str) else flags, "", NEWEST)
    )


@lru_cache(maxsize=512, typed=True)
def configured_pass(
    target: str | None,
    lang: str,
    clang: ClangArgument,
    triple: str | None,
    host: str,
    side: str,
    words: tuple[str, ...],
    amd_compat: bool,
    harmless: tuple[str, ...] = (),
) -> tuple[Sequence[Reading], Forcing, Defines]:
    name = "" if target is None else target.strip().lower()
    if target is not None and not name:
        raise CommandError("the target is empty; name a GPU, or give None for no GPU")
    flags = _read_flags(words, lang, harmless)
    is_offload = flags.language == "hip" or (flags.has_openmp and triple is None)
    if side == "host" and not is_offload:
        raise LanguageError(f"{quote(lang)} has no host side; HIP and OpenMP offload do")
    version, own = _as_options(name, clang, triple, host, side, is_offload)
    request = Request(version, flags.language, own + flags.args, flags.macros, "gcc", amd_compat)
    passes = read_afresh(request)
    if len(passes) != 1:
        raise CommandError(
            f"the target and the flags make {len(passes)} passes; name one GPU and one side"
        )
    if flags.names_a_pass:
        options = passes[0][0].options
        if options.side != side:
            raise CommandError(f"the flags ask for the other pass, but the side is {side!r}")
        find = name_index(version.release.readings[0]).get
        is_named = find(options.target.cpu) is find(name.partition(":")[0])
        if name and side == "device" and not is_named and Args(flags.args).has_any(*GPU_OPTIONS):
            raise CommandError(f"the target is {quote(name)}, but the flags name another GPU")
    return passes[0], flags.forcing, predefined(passes[0])


class _Flags(NamedTuple):
    """`language` is that after any -x. `args` and `macros` are as in a `Request`."""

    language: str
    args: tuple[Arg, ...]
    macros: tuple[str, ...]
    has_openmp: bool
    names_a_pass: bool
    forcing: Forcing


@lru_cache(maxsize=256)
def _read_flags(words: tuple[str, ...], lang: str, harmless: tuple[str, ...]) -> _Flags:
    args = Args(without_flags(parse_arguments(words), harmless))
    for arg in args.all(INPUT, "-W"):
        if arg.name == INPUT or " -" in arg.value:
            raise CommandError(f"{quote(arg)} is not a flag; give each flag as its own word")
    return _Flags(
        args.value("-x", str(lang)).strip().lower(),
        *significant(args),
        compiles_openmp(args),
        args.has_any(*_NAME_A_PASS),
        forcing_of(args),
    )


@lru_cache(maxsize=1024, typed=True)
def _as_options(
    name: str, clang: ClangArgument, triple: str | None, host: str, side: str, is_offload: bool
) -> tuple[Version, tuple[Arg, ...]]:
    """The compiler, and the options that say what the other arguments do."""
    version = parse_version(clang)
    release = version.release.readings[0]
    if side not in ("device", "host"):
        raise LanguageError(f"a side is 'device' or 'host', not {quote(side)}")
    host_triple = parse_triple(host, release)
    if host_triple.is_gpu:
        raise TripleError(f"{quote(host)} is a GPU's triple, not a host's")
    if is_offload:
        own = (Arg(f"--offload-{side}-only"), *_offload_arguments(name, triple, host, release))
    else:
        own = _direct_arguments(name, triple, release)
    return version.on_host(host_triple.os), own


def _offload_arguments(
    name: str, triple: str | None, host: str, release: Release
) -> tuple[Arg, ...]:
    expected = SPIRV if name == SPIRV_PROCESSOR else AMDHSA
    if triple is not None and str(parse_triple(triple, release)) != expected:
        raise TripleError(
            f"HIP compiles this target for {expected}, not {quote(triple)}; a host goes in 'host'"
        )
    if "," in name:
        raise CommandError(f"{quote(name)} is a list; give one GPU")
    on_host = Arg("--target=", host)
    return (on_host, Arg("--offload-arch=", name)) if name else (on_host,)


def _direct_arguments(name: str, triple: str | None, release: Release) -> tuple[Arg, ...]:
    if name == SPIRV_PROCESSOR:
        TargetID.parse(name, clang=release)
        return (Arg("--target=", triple or SPIRV),)
    if triple is None:
        triple = "r600" if name_index(release, "r600").get(name) else AMDHSA
    on_gpu = Arg("--target=", triple.strip())
    return (on_gpu, Arg("-mcpu=", name)) if name else (on_gpu,)
