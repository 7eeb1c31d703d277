"""From a command, as a build runs it, to what the driver is asked."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import INPUT, Arg, Args
from gpudefs.driver.options.parsing import Syntax, parse_arguments
from gpudefs.driver.options.request import Request, significant, without_flags
from gpudefs.driver.words import programs
from gpudefs.driver.words.inputs import (
    BEAR_ON_THE_LANGUAGE,
    FILE_LIKE,
    input_language,
    suffix_language,
)
from gpudefs.driver.words.launchers import Command, launched
from gpudefs.driver.words.programs import Program, Recorded
from gpudefs.driver.words.quoting import split_command
from gpudefs.driver.words.response_files import (
    check_word_count,
    configuration_words,
    expand_response_files,
)
from gpudefs.driver.words.shell import UNEXPANDED, commands_in, looks_like_windows
from gpudefs.errors import (
    CommandError,
    FileError,
    NotAMDGPUError,
    RejectedFlagError,
    ReleaseError,
    UnsupportedFlagError,
    quote,
)
from gpudefs.releases.versions import Version, parse_version
from gpudefs.targets.triple import WINDOWS_HOST, names_amd_gpu

_ASK_FOR_OFFLOAD = ("--offload-arch=", "--amdgpu-target=", "-fopenmp-targets=")
_MODE_OPTION = "--driver-mode="
_MODES = {"clang": "gcc", "cc": "gcc", "clang_cc1": "gcc", "clang-cl": "cl"}
_OTHER_VENDORS = ("sm_", "nvptx", "x86", "spir", "aarch64", "ppc")


class Context(NamedTuple):
    """What the caller says of a command."""

    version: Version | None = None
    directory: str = ""
    windows: bool | None = None
    harmless: tuple[str, ...] = ()
    # A compile database has a shell's quoting, but none of its other syntax.
    has_shell: bool = True
    recorded: Callable[[str], Recorded | None] = lambda path: None


class Invocation(NamedTuple):
    """There are several `requests` where the versions of hipcc differ, which must then agree."""

    requests: tuple[Request, ...]
    source: str
    directory: str
    # All options, with the include path among them.
    args: Args
    # Nothing said which release the compiler is.
    is_assumed: bool


def find_compile(command: str | Sequence[str], context: Context) -> Command:
    """The one compile in a line."""
    if isinstance(command, str):
        line = command.lstrip("\ufeff")
        windows = looks_like_windows(line) if context.windows is None else context.windows
        split = commands_in(line, windows) if context.has_shell else [split_command(line, windows)]
    else:
        split = [list(command)]
    found = list(launched(split, context.directory))
    for test in (_may_compile, _has_source):
        found = found if len(found) < 2 else list(filter(test, found)) or found
    if len(found) != 1:
        problem = f"has {len(found)} commands that may compile; give one" if found else "is empty"
        raise CommandError(f"the command {problem}")
    check_word_count(found[0].words)
    return found[0]


def _may_compile(command: Command) -> bool:
    return _program(command.words).name != "other" or bool(named_gpus(command.words))


def _has_source(command: Command) -> bool:
    return any(map(suffix_language, command.words))


def named_gpus(words: Iterable[str]) -> list[str]:
    """The AMD GPUs in a command's words, whatever else is wrong with them."""
    options = ("--offload-arch=", "--cuda-gpu-arch=", "--amdgpu-target=", "-march=gfx", "-mcpu=gfx")
    lists = (word.partition("=")[2] for word in words if word.startswith(options))
    names = (name for listed in lists for name in listed.split(","))
    return [n for n in names if n and not n.startswith(_OTHER_VENDORS) and UNEXPANDED not in n]


def _program(words: Sequence[str]) -> Program:
    is_an_argument = words[0].startswith(("-", "@")) or suffix_language(words[0])
    return Program() if is_an_argument else programs.identify(words[0])


def compiler_version(command: Command, context: Context) -> Version | None:
    """The caller's word wins, then the program's path, then what the build system recorded."""
    program = _program(command.words)
    recorded = None if context.version else context.recorded(program.path)
    return context.version or programs.version_of(program, command.variables, recorded)


def read_invocation(command: Command, context: Context) -> Invocation:
    program = _program(command.words)
    words = command.words[bool(program.path) :]
    if UNEXPANDED in program.path:
        _check_unexpanded([Arg("", programs.program_name(program.path))])
    if "CCC_OVERRIDE_OPTIONS" in command.variables:
        raise UnsupportedFlagError("CCC_OVERRIDE_OPTIONS changes the flags; write them out")
    # An entry for something else needs no release, so a fault in finding one must wait.
    try:
        known = compiler_version(command, context)
        fault = None
    except ReleaseError as error:
        known, fault = None, error
    version = known or parse_version(None)
    variants = [words]
    if program.name == "hipcc":
        from gpudefs.driver.words.hipcc import hipcc_words

        variants = [
            *hipcc_words(words, command.variables, version.release, program.runs_on_windows)
        ]
    read = [_read(program, each, command.directory, version, context) for each in variants]
    if fault:
        raise fault
    _, source, args = read[0]
    requests = tuple(request for request, _, _ in read)
    return Invocation(requests, source, command.directory, args, known is None)


def _read(
    program: Program, words: Sequence[str], directory: str, version: Version, context: Context
) -> tuple[Request, str, Args]:
    # Most commands have none of these, which one search of the whole text shows soonest.
    text = " ".join(words)
    mode = _MODES.get(program.name, "g++")
    if _MODE_OPTION in text:
        stated = (w.removeprefix(_MODE_OPTION) for w in words[::-1] if w.startswith(_MODE_OPTION))
        mode = next(stated, mode)
    if mode not in ("gcc", "g++", "cl"):
        raise UnsupportedFlagError(f"gpudefs does not model --driver-mode={mode}")
    if "@" in text:
        words = _expanded(program, words, directory, version, mode == "cl")
    has_cc1_flag = list(words[:1]) == ["-cc1"]
    syntax: Syntax = "cl" if mode == "cl" else "gcc"
    syntax = "cc1" if has_cc1_flag or program.name == "clang_cc1" else syntax
    args = _arguments(words[has_cc1_flag:], syntax, context.harmless)
    if "-config" in text or "@" in text:
        named = [arg.value for arg in args if arg.name == "--config="]
        first = [word for name in named for word in configuration_words(name, directory)]
        args[:0] = parse_arguments(first, syntax)
    if syntax != "cc1" and (host := _default_triple(program, mode)):
        args[:0] = [
            Arg("--target=", host),
            *[Arg(spellings.RUNS_ON_WINDOWS)] * program.runs_on_windows,
        ]
    options = Args(args)
    if UNEXPANDED in text:
        _check_unexpanded(args)
    inputs = Args([arg for arg in args if arg.name in BEAR_ON_THE_LANGUAGE])
    language, source = input_language(inputs, mode == "g++", "--hipstdpar" in options)
    _check_program(program, options, language, context.version is not None)
    early = options.last(*spellings.ONLY_WITH_E) if syntax == "gcc" else None
    if early or "-Xarch_" in options:
        _check_preprocesses(early, options)
    for stray in inputs.every:
        if stray.name == INPUT and not FILE_LIKE.match(stray.value):
            raise CommandError(f"{quote(stray.value)} is neither a flag nor a file with a suffix")
    if not version.release.is_upstream and "-windows" in options.value("--target="):
        version = version.on_host("windows")
    return Request(version, language, *significant(options, syntax), syntax), source, options


def _check_preprocesses(early: Arg | None, options: Args) -> None:
    """`early` is a flag that clang takes only with -E."""
    if not options.has_any("-c", "-S") or options.has_any("-E", "-M", "-MM"):
        return
    if early:
        raise RejectedFlagError(f"clang takes {quote(early)} only with -E", early)
    for arg in options.all("-Xarch_"):
        if "-" + arg.value.lstrip("-") in spellings.ONLY_WITH_E:
            raise UnsupportedFlagError(f"where {quote(arg)} reaches a pass, it needs -E")


def _expanded(
    program: Program, words: Sequence[str], directory: str, version: Version, is_cl: bool
) -> Sequence[str]:
    try:
        return expand_response_files(words, directory, version.release, is_cl=is_cl)
    except FileError:
        # Another compiler's response file may not exist yet, and does not matter.
        if program.name not in ("gcc", "other"):
            raise
        return [word for word in words if not word.startswith("@")]


def _arguments(words: Sequence[str], syntax: Syntax, harmless: Sequence[str]) -> list[Arg]:
    args = parse_arguments(words, syntax)
    if syntax == "cl":
        from gpudefs.driver.options.clang_cl import split_off_passed

        args = split_off_passed(args)
    return list(without_flags(args, harmless)) if harmless else args


def _default_triple(program: Program, mode: str) -> str:
    return program.triple or (WINDOWS_HOST if mode == "cl" or program.runs_on_windows else "")


def _check_unexpanded(args: Sequence[Arg]) -> None:
    """A variable may stand for a path, but not where it could hold flags."""
    for arg in args:
        if UNEXPANDED in arg.text or UNEXPANDED in arg.value:
            is_source = arg.name == INPUT and suffix_language(arg.value)
            is_path = arg.name in spellings.HARMLESS_BY_KIND or arg.name.endswith("-path=")
            if not (is_source or is_path):
                raise CommandError(
                    f"{quote(str(arg).replace(UNEXPANDED, '$'))} needs a shell; "
                    "give the command with its variables expanded, or quote the text"
                )


def _check_program(program: Program, args: Args, language: str, is_named: bool) -> None:
    """Raise unless clang compiles for an AMD GPU."""
    if language == "hip" and program.name not in ("gcc", "other"):
        return
    offloads = [arg for arg in args.all(*_ASK_FOR_OFFLOAD) if _may_be_amds(arg.value)]
    triples = (args.value("--target="), args.value("-triple"))
    is_openmp = args.has_any("-fopenmp", "-fopenmp=") and language != "cuda"
    is_amd = language == "hip" or any(map(names_amd_gpu, triples)) or (offloads and is_openmp)
    name = quote(os.path.basename(program.path))
    leaked = next((arg for arg in offloads if not arg.name.startswith("-fopenmp")), None)
    if program.name == "gcc" and (leaked or is_amd):
        raise RejectedFlagError(f"{name} is not clang, and rejects {quote(leaked or language)}")
    if program.name in ("cc", "c++") and leaked and not is_amd:
        raise RejectedFlagError(f"{quote(leaked)} is in a host compile by {name}; GCC rejects it")
    if program.name == "other" and not is_named and (is_amd or offloads):
        raise UnsupportedFlagError(
            f"gpudefs models clang and hipcc, not {name}; if that only runs clang, name the release"
        )
    if language == "cuda" and leaked:
        raise RejectedFlagError(f"clang rejects {quote(leaked)} for CUDA; add -x hip")
    if not is_amd:
        raise NotAMDGPUError(
            f"the command compiles {language} for no AMD GPU; that takes -x hip, "
            "-fopenmp with --offload-arch, or a --target such as amdgcn-amd-amdhsa"
        )


def _may_be_amds(listed: str) -> bool:
    return not all(name.startswith(_OTHER_VENDORS) for name in listed.split(","))
