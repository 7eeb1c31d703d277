"""Whole commands, as builds run them."""

import os
from collections.abc import Callable, Iterable

from gpudefs.api.configuration import Words
from gpudefs.api.passes import Pass, for_the_machines_gpu, pass_of
from gpudefs.driver.lowering.offload import asks_for_openmp
from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.request import Request, forcing_of
from gpudefs.driver.options.spellings import GPU_OPTIONS
from gpudefs.driver.passes.readings import PassReadings, read_passes
from gpudefs.driver.words.inputs import NOT_PREPROCESSED
from gpudefs.driver.words.invocation import Context, Invocation, find_compile, read_invocation
from gpudefs.errors import CommandError, MachinesGPUError, UnsupportedFlagError, quote
from gpudefs.releases.versions import ClangArgument, parse_version

_NAME_GPUS = (*GPU_OPTIONS, "-Xopenmp-target", "-Xopenmp-target=")
_BEAR_ON_THE_CHOICE = ("-fsanitize=", "--no-offload-arch=", "-mcpu=")
# Every release has this one.
_ANY_GPU = "gfx906"


def from_command(
    command: Words,
    *,
    clang: ClangArgument = None,
    directory: str | os.PathLike[str] = "",
    windows: bool | None = None,
    harmless: Iterable[str] = (),
) -> tuple[Pass, ...]:
    """The passes that a command runs: those of the devices in clang's order, then the host's.

    `command` is a list of words, or a line as a shell or a build's log has it. `clang` overrides
    the release that the program's path names. `directory` is where the command runs. `windows`
    chooses the line's quoting; by default that is Windows's if the program is a Windows one.
    `harmless` are flags that you know to change no macro; a trailing `*` matches any value.
    If the machine chooses the GPU, one device pass stands for it, with its own macros unknown.

    Raises `NotAMDGPUError` if the command is for something else, `CannotTellError` if gpudefs
    cannot vouch for the answer, and another `GpudefsError` if the command is at fault.
    """
    context = context_for(clang, harmless, os.fspath(directory), windows)
    return passes_of(read_invocation(find_compile(as_words(command), context), context))


def context_for(
    clang: ClangArgument, harmless: Iterable[str], directory: str = "", windows: bool | None = None
) -> Context:
    vouched = (harmless,) if isinstance(harmless, str) else tuple(harmless)
    return Context(None if clang is None else parse_version(clang), directory, windows, vouched)


def as_words(command: Words) -> str | list[str]:
    try:
        return command if isinstance(command, str) else [os.fspath(w) for w in command or ()]
    except TypeError:
        raise CommandError(f"{quote(command)} is neither text nor a list of words") from None


def passes_of(invocation: Invocation) -> tuple[Pass, ...]:
    forcing = forcing_of(invocation.args, invocation.directory)
    try:
        return tuple([pass_of(readings, forcing) for readings in readings_of(invocation).readings])
    except MachinesGPUError:
        if forcing or _treats_gpus_apart(invocation.args):
            raise
    found = [pass_of(each) for each in readings_of(for_target(invocation, _ANY_GPU)).readings]
    passes = [for_the_machines_gpu(each) if each.target else each for each in found]
    if len(invocation.args.all(*GPU_OPTIONS)) < 2:
        return tuple(passes)
    named = _with_options(invocation, _less_native)
    return (*(each for each in map(pass_of, readings_of(named).readings) if each.target), *passes)


def _less_native(request: Request) -> Iterable[Arg]:
    return (arg for arg in request.args if (arg.name, arg.value) != ("--offload-arch=", "native"))


def _treats_gpus_apart(args: Args) -> bool:
    by_gpu = [a for a in args.all("-Xarch_") if "gfx" in a.spelling or "sanitize" in a.value]
    arches = [arg.value for arg in args.all(*GPU_OPTIONS)]
    is_plain = arches.count("native") == 1 or not any("native" in arch for arch in arches)
    return bool(by_gpu) or args.has_any(*_BEAR_ON_THE_CHOICE) or not is_plain


def for_target(invocation: Invocation, target: str) -> Invocation:
    """The command with one GPU in the place of its own."""

    def options(request: Request) -> Iterable[Arg]:
        is_offload = request.language == "hip" or asks_for_openmp(Args(request.args))
        yield Arg("--offload-arch=" if is_offload else "-mcpu=", target)
        yield from (arg for arg in request.args if arg.name not in _NAME_GPUS)

    return _with_options(invocation, options)


def _with_options(invocation: Invocation, of: Callable[[Request], Iterable[Arg]]) -> Invocation:
    requests = (request._replace(args=tuple(of(request))) for request in invocation.requests)
    return invocation._replace(requests=tuple(requests))


def readings_of(invocation: Invocation) -> PassReadings:
    first, *others = map(_read_passes, invocation.requests)
    for other in others:
        if [r[0].defines for r in other.readings] != [r[0].defines for r in first.readings]:
            raise UnsupportedFlagError(
                "versions of hipcc put HIPCC_COMPILE_FLAGS_APPEND before or after the other flags, "
                "which matters here; write its flags in the command"
            )
    return first


def _read_passes(request: Request) -> PassReadings:
    return PassReadings(()) if request.language in NOT_PREPROCESSED else read_passes(request)
