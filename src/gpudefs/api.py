"""The main entry points: a configuration or a command in, macros out."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache

from gpudefs.basic.errors import CommandError, LanguageError, TripleError, quote
from gpudefs.basic.gpu_kind import GPUKind
from gpudefs.basic.gpus import name_index
from gpudefs.basic.releases import ClangArgument, parse_version
from gpudefs.basic.target_id import SPIRV_PROCESSOR, TargetID
from gpudefs.basic.triple import AMDHSA, DEFAULT_HOST, SPIRV, parse_triple
from gpudefs.driver.arguments import INPUT, Arg, Args, parse_arguments
from gpudefs.driver.invocation import Request, read_invocation, significant
from gpudefs.driver.lowering import uses_openmp
from gpudefs.driver.plan import Job, plan
from gpudefs.driver.words import expand_response_files, looks_like_windows, split_command
from gpudefs.macro_set import Defines
from gpudefs.passes import Pass, job_defines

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
    amd_compat: bool = False,
) -> Defines:
    """The macros that clang predefines for one GPU, or for none if `target` is None.

    `lang` is a name that -x takes. `host` and `side` apply to HIP, and to C or C++ with -fopenmp
    among the flags, which is OpenMP offload unless a `triple` is given.
    """
    words = flag_words(flags) if flags else ()
    return _defines(target, lang, clang, triple, host, side, words, amd_compat)


def get_pass(
    target: Target,
    *,
    lang: str = "c",
    clang: ClangArgument = None,
    triple: str | None = None,
    host: str = DEFAULT_HOST,
    side: str = "device",
    flags: Words = (),
    amd_compat: bool = False,
) -> Pass:
    """The whole `Pass` for the arguments that `defines` takes."""
    return Pass.from_job(
        _job(target, lang, clang, triple, host, side, flag_words(flags), amd_compat)
    )


def from_command(
    command: Words,
    *,
    clang: ClangArgument = None,
    directory: str | os.PathLike[str] = "",
    windows: bool | None = None,
) -> tuple[Pass, ...]:
    """The passes that a command runs: those of the devices in clang's order, then the host's.

    `directory` is where response files are looked for. `windows` chooses the quoting rules; by
    default they are Windows's if the command starts with a program such as `clang.exe`.
    """
    return passes_of(read_invocation(command_words(command, directory, windows), clang))


def command_words(
    command: Words, directory: str | os.PathLike[str], windows: bool | None
) -> list[str]:
    if isinstance(command, str):
        windows = looks_like_windows(command) if windows is None else windows
        words = split_command(command.lstrip("\ufeff"), windows)
    else:
        words = [os.fspath(word) for word in command]
        windows = bool(words) and looks_like_windows(words[0]) if windows is None else windows
    return expand_response_files(words, os.fspath(directory), windows)


@lru_cache(maxsize=128)
def passes_of(request: Request) -> tuple[Pass, ...]:
    return tuple(map(Pass.from_job, plan(request)))


def flag_words(flags: Words) -> tuple[str, ...]:
    words = split_command(flags, windows=False) if isinstance(flags, str) else map(os.fspath, flags)
    return tuple(expand_response_files(words, "", windows=False))


@lru_cache(maxsize=512, typed=True)
def _defines(
    target: Target,
    lang: str,
    clang: ClangArgument,
    triple: str | None,
    host: str,
    side: str,
    words: tuple[str, ...],
    amd_compat: bool,
) -> Defines:
    return job_defines(_job(target, lang, clang, triple, host, side, words, amd_compat))


def _job(
    target: Target,
    lang: str,
    clang: ClangArgument,
    triple: str | None,
    host: str,
    side: str,
    words: tuple[str, ...],
    amd_compat: bool,
) -> Job:
    version = parse_version(clang)
    release = version.release
    name = "" if target is None else str(target).strip().lower()
    given, lang, has_openmp = _read_flags(words, lang)
    if side not in ("device", "host"):
        raise LanguageError(f"a side is 'device' or 'host', not {quote(side)}")

    if lang == "hip" or (has_openmp and triple is None):
        own = (Arg(f"--offload-{side}-only"), *_offload_arguments(name, triple, host, release))
    elif side == "host":
        raise LanguageError(f"{quote(lang)} has no host side; HIP and OpenMP offload do")
    else:
        own = _direct_arguments(name, triple, release)
    jobs = plan(Request(version, lang, own + given, False, amd_compat))
    if len(jobs) > 1:
        raise CommandError(
            f"the target and the flags make {len(jobs)} passes; name one GPU and one side"
        )
    return jobs[0]


@lru_cache(maxsize=256)
def _read_flags(words: tuple[str, ...], lang: str) -> tuple[tuple[Arg, ...], str, bool]:
    """The flags that count, the language after any -x, and whether OpenMP is on."""
    args = Args(parse_arguments(words))
    for arg in args.all(INPUT, "-W", "-I"):
        if arg.name == INPUT or re.search(" -[A-Za-z]", arg.value):
            raise CommandError(f"{quote(arg)} is not a flag; give each flag as its own word")
    return significant(list(args)), args.value("-x", lang).strip().lower(), uses_openmp(args)


def _offload_arguments(name: str, triple: str | None, host: str, release: int) -> tuple[Arg, ...]:
    expected = SPIRV if name == SPIRV_PROCESSOR else AMDHSA
    if triple is not None and str(parse_triple(triple, release)) != expected:
        raise TripleError(
            f"HIP compiles this target for {expected}, not {quote(triple)}; a host goes in 'host'"
        )
    if "," in name:
        raise CommandError(f"{quote(name)} is a list; give one GPU")
    on_host = Arg("--target=", host)
    return (on_host, Arg("--offload-arch=", name)) if name else (on_host,)


def _direct_arguments(name: str, triple: str | None, release: int) -> tuple[Arg, ...]:
    if name == SPIRV_PROCESSOR:
        TargetID.parse(name, clang=release)
        return (Arg("--target=", triple or SPIRV),)
    if triple is None:
        triple = "r600" if name_index(release, "r600").find(name) else AMDHSA
    on_gpu = Arg("--target=", triple.strip())
    return (on_gpu, Arg("-mcpu=", name)) if name else (on_gpu,)
