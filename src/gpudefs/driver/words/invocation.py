"""From a command, as a build runs it, to what the driver is asked."""

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import INPUT, Arg, Args, Options, without_flags
from gpudefs.driver.options.parsing import Syntax, parse_arguments
from gpudefs.driver.options.request import DriverFlags, Request, partition_options, significant
from gpudefs.driver.words import programs
from gpudefs.driver.words.hipcc import ClangCommand, hipcc_commands
from gpudefs.driver.words.inputs import (
    FILE_LIKE,
    LANGUAGE_OPTIONS,
    input_language,
    suffix_language,
)
from gpudefs.driver.words.launchers import Command, launched
from gpudefs.driver.words.programs import Program, Recorded
from gpudefs.driver.words.quoting import check_spaces, check_word_spaces, split_command
from gpudefs.driver.words.response_files import check_word_count, with_files_expanded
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
    # A database's command has a shell's quoting but no other syntax, unless it starts with cd.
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
    program: Program


def find_compile(command: str | Sequence[str], context: Context) -> Command:
    """The one compile in a line."""
    if isinstance(command, str):
        line = command.lstrip("\ufeff")
        windows = looks_like_windows(line) if context.windows is None else context.windows
        check_spaces(line)
        has_shell = context.has_shell or line.startswith(("cd ", "pushd "))
        split = commands_in(line, windows) if has_shell else [split_command(line, windows)]
    else:
        check_word_spaces(command)
        split = [list(command)]
        if split[0][:1] == ["cd"]:
            split = [list(words) for is_and, words in groupby(command, "&&".__eq__) if not is_and]
    found = list(launched(split, context.directory))
    for is_likely in (_may_compile, _has_source):
        if len(found) > 1:
            found = list(filter(is_likely, found)) or found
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
    """The caller's choice comes first, then the program's path, then the build system's record."""
    program = _program(command.words)
    recorded = None if context.version else context.recorded(program.path)
    return context.version or programs.version_of(program, command.variables, recorded)


def read_invocation(command: Command, context: Context) -> Invocation:
    program = _program(command.words)
    words = command.words[1:] if program.path else command.words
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
    commands = [ClangCommand(words)]
    if program.name == "hipcc":
        on_windows = program.runs_on_windows
        commands = hipcc_commands(words, command.variables, version.release, on_windows)
    parsed = [_parse(program, each, command.directory, known, context) for each in commands]
    if fault:
        raise fault
    requests = tuple([each.request for each in parsed])
    _, source, args = parsed[0]
    return Invocation(requests, source, command.directory, args, known is None, program)


class _Parsed(NamedTuple):
    request: Request
    source: str
    args: Args


def _parse(
    program: Program, command: ClangCommand, directory: str, known: Version | None, context: Context
) -> _Parsed:
    version = known or parse_version(None)
    mode = _driver_mode(program, command.words)
    words = _expanded(program, command.words, directory, version, mode == "cl")
    syntax: Syntax = "cl" if mode == "cl" else "gcc"
    if words and words[0] == "-cc1":
        syntax, words = "cc1", words[1:]
    elif program.name == "clang_cc1":
        syntax = "cc1"
    own = parse_arguments(words, syntax)
    # The words after clang-cl's /clang: are the usual driver's, and count as if they came last.
    passed = []
    if syntax == "cl":
        passed = parse_arguments(arg.value for arg in own if arg.name == "/clang:")
        own = [arg for arg in own if arg.name != "/clang:"]
    if syntax != "cc1" and (host := _default_triple(program, mode)):
        own.insert(0, Arg("--target=", host))
    own_args = without_flags(own, context.harmless)
    passed_args = without_flags(passed, context.harmless)

    args = Args(own_args + passed_args)
    if UNEXPANDED in "".join(words):
        _check_unexpanded(args.every)
    inputs = Args([arg for arg in args.every if arg.name in LANGUAGE_OPTIONS])
    language, source = input_language(inputs, mode == "g++", "--hipstdpar" in args)
    # "cc" may be clang itself, and then its path or the build's record is to be believed.
    is_named = context.version is not None or (known is not None and program.name != "other")
    _check_program(program, args, language, is_named)
    if syntax == "gcc":
        _check_preprocesses(args)
    for stray in inputs.all(INPUT):
        if not FILE_LIKE.match(stray.value):
            raise CommandError(f"{quote(stray.value)} is neither a flag nor a file with a suffix")
    if version.release.rocm and "-windows" in args.value("--target="):
        version = version.on_host("windows")

    gpus: Options = ()
    macros: tuple[str, ...] = ()
    if syntax == "gcc":
        flags, gpus, macros = partition_options(own_args)
    else:
        flags = significant(passed_args if syntax == "cl" else own_args, syntax)
    driver_flags = DriverFlags(
        version,
        language,
        flags,
        syntax,
        cl_args=significant(own_args, syntax) if syntax == "cl" else (),
        runs_on_windows=program.runs_on_windows,
        may_define_hip_fast_math=command.may_define_hip_fast_math,
        silences_unused="-Qunused-arguments" in args,
    )
    return _Parsed(Request(driver_flags, gpus, macros, command.adds_native_gpus), source, args)


def _driver_mode(program: Program, words: Sequence[str]) -> str:
    mode = _MODES.get(program.name, "g++")
    if _MODE_OPTION in " ".join(words):
        stated = [w.removeprefix(_MODE_OPTION) for w in words if w.startswith(_MODE_OPTION)]
        mode = stated[-1] if stated else mode
    if mode not in ("gcc", "g++", "cl"):
        raise UnsupportedFlagError(f"gpudefs does not model --driver-mode={mode}")
    return mode


def _check_preprocesses(options: Args) -> None:
    """clang takes a few flags, such as -C, only with -E."""
    if not options.has_any("-c", "-S") or options.has_any("-E", "-M", "-MM"):
        return
    for arg in options.all(*spellings.ONLY_WITH_E):
        raise RejectedFlagError(f"clang takes {quote(arg)} only with -E", arg)
    for arg in options.all("-Xarch_"):
        if "-" + arg.value.lstrip("-") in spellings.ONLY_WITH_E:
            raise UnsupportedFlagError(f"where {quote(arg)} reaches a pass, it needs -E")


def _expanded(
    program: Program, words: Sequence[str], directory: str, version: Version, is_cl: bool
) -> Sequence[str]:
    try:
        return with_files_expanded(words, directory, version.release, is_cl=is_cl)
    except FileError:
        # Another compiler's response file may not exist yet, and does not matter.
        if program.name not in ("gcc", "other"):
            raise
        return [word for word in words if not word.startswith("@")]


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
    may_be_a_wrapper = program.name in ("cc", "c++", "other")
    if language == "hip" and program.name != "gcc" and (is_named or not may_be_a_wrapper):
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
    if may_be_a_wrapper and not is_named and (is_amd or offloads):
        raise UnsupportedFlagError(
            f"gpudefs models clang and hipcc, not {name}; if that only runs clang, name the "
            "release with --rocm or --clang (clang= in Python)"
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
