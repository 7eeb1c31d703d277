"""Whole commands, as builds run them."""

import os
from collections.abc import Callable

from attrs import evolve

from gpudefs.api.configuration import Words, harmless_flags
from gpudefs.api.forced_includes import find_forced_includes
from gpudefs.api.passes import Pass, native_gpu_pass, pass_of
from gpudefs.driver.lowering.offload import asks_for_openmp
from gpudefs.driver.options.arguments import Arg, Args, Options
from gpudefs.driver.options.request import Request
from gpudefs.driver.options.spellings import GPU_OPTIONS
from gpudefs.driver.passes.results import CommandResult, run_passes
from gpudefs.driver.words.inputs import NOT_PREPROCESSED
from gpudefs.driver.words.invocation import Context, Invocation, find_compile, read_invocation
from gpudefs.errors import CommandError, NativeGPUError, UnsupportedFlagError, quote
from gpudefs.releases.versions import ClangArgument, parse_version

_NAME_GPUS = (*GPU_OPTIONS, "-Xopenmp-target", "-Xopenmp-target=")
# Every release has this one.
_ANY_GPU = "gfx906"


def from_command(
    command: Words,
    *,
    clang: ClangArgument = None,
    directory: str | os.PathLike[str] = "",
    windows: bool | None = None,
    harmless: Words = (),
) -> tuple[Pass, ...]:
    """The passes that a command runs: those of the devices in clang's order, then the host's.

    `command` is a list of words, or a line as a shell or a build's log has it. `clang` overrides
    the release that the program's path names. `directory` is where the command runs. `windows`
    chooses the line's quoting; by default that is Windows's if the program is a Windows one.
    `harmless` are flags that you know to change no macro; a trailing `*` matches any value.
    If the machine chooses the GPU, one device pass stands for it, with its own macros unknown.

    Raises `NotAMDGPUError` if the command is for something else, `CannotTellError` if gpudefs
    cannot tell the answer, and another `GpudefsError` if the command is at fault.
    """
    context = context_for(clang, harmless, os.fspath(directory), windows)
    return passes_of(invocation_of(command, context))


def context_for(
    clang: ClangArgument, harmless: Words, directory: str = "", windows: bool | None = None
) -> Context:
    version = None if clang is None else parse_version(clang)
    return Context(version, directory, windows, harmless_flags(harmless))


def invocation_of(command: Words, context: Context) -> Invocation:
    try:
        words = command if isinstance(command, str) else [os.fspath(w) for w in command or ()]
    except TypeError:
        raise CommandError(f"{quote(command)} is neither text nor a list of words") from None
    return read_invocation(find_compile(words, context), context)


def passes_of(invocation: Invocation) -> tuple[Pass, ...]:
    forced = find_forced_includes(invocation.args, invocation.directory)
    try:
        return tuple([pass_of(result, forced) for result in results_of(invocation).passes])
    except NativeGPUError:
        if forced or _may_treat_gpus_apart(invocation.args):
            raise
    return _with_native_gpu(invocation)


def _with_native_gpu(invocation: Invocation) -> tuple[Pass, ...]:
    """The passes for the GPUs that are named, one for the machine's, and the host's."""
    passes = []
    if any(arg.value != "native" for arg in invocation.args.all(*GPU_OPTIONS)):
        named = results_of(_with_requests(invocation, _without_native)).passes
        passes = [pass_of(result) for result in named if result.options.target_id]
    for result in results_of(for_target(invocation, _ANY_GPU)).passes:
        passes.append(native_gpu_pass(result) if result.options.target_id else pass_of(result))
    return tuple(passes)


def _without_native(request: Request) -> Request:
    gpus = tuple(arg for arg in request.gpus if arg.value != "native")
    return evolve(request, gpus=gpus, adds_native_gpus=False)


def _may_treat_gpus_apart(args: Args) -> bool:
    """Whether more than the GPU's own macros may depend on which GPU the machine has."""
    if args.has_any("-fsanitize=", "--no-offload-arch=", "-mcpu="):
        return True
    if any("gfx" in arg.spelling or "sanitize" in arg.value for arg in args.all("-Xarch_")):
        return True
    with_native = [arg.value for arg in args.all(*GPU_OPTIONS) if "native" in arg.value]
    return with_native not in ([], ["native"])


def for_target(invocation: Invocation, target: str) -> Invocation:
    """The command with one GPU in the place of its own."""

    def without_gpus(args: Options) -> Options:
        return tuple(arg for arg in args if arg.name not in _NAME_GPUS)

    def retargeted(request: Request) -> Request:
        flags = request.flags
        is_offload = flags.language == "hip" or asks_for_openmp(Args(flags.args))
        gpu = Arg("--offload-arch=" if is_offload else "-mcpu=", target)
        flags = evolve(flags, args=without_gpus(flags.args), cl_args=without_gpus(flags.cl_args))
        return Request(flags, (gpu,), request.macros)

    return _with_requests(invocation, retargeted)


def _with_requests(invocation: Invocation, change: Callable[[Request], Request]) -> Invocation:
    return invocation._replace(requests=tuple(map(change, invocation.requests)))


def results_of(invocation: Invocation) -> CommandResult:
    first, *others = map(_run, invocation.requests)
    for other in others:
        if [p.defines for p in other.passes] != [p.defines for p in first.passes]:
            raise UnsupportedFlagError(
                "versions of hipcc put HIPCC_COMPILE_FLAGS_APPEND before or after the other flags, "
                "which matters here; write its flags in the command"
            )
    return first


def _run(request: Request) -> CommandResult:
    return CommandResult(()) if request.flags.language in NOT_PREPROCESSED else run_passes(request)
