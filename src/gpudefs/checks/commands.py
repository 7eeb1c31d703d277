"""Checking one compile command: whether it builds, and builds for every GPU that it names."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudefs.api.commands import results_of
from gpudefs.checks.problems import Problem, code_object_problems, comma_problems, problem_of
from gpudefs.checks.warnings.problems import warning_problems
from gpudefs.driver.lowering.offload import asks_for_openmp
from gpudefs.driver.lowering.offload_arches import dropped_by_comma
from gpudefs.driver.options.arguments import Args
from gpudefs.driver.passes.results import PassResult
from gpudefs.driver.words.invocation import (
    Context,
    Invocation,
    compiler_version,
    named_gpus,
    read_invocation,
)
from gpudefs.driver.words.launchers import Command
from gpudefs.errors import GpudefsError, NotAMDGPUError, RejectedFlagError, ReleaseError, quote
from gpudefs.gpus.offload import parse_offload_arch
from gpudefs.gpus.target_id import TargetID, parse_target_id
from gpudefs.releases import rules
from gpudefs.releases.release import NEWEST, Release
from gpudefs.targets.standards import ASSEMBLY

_GPU_OPTIONS = ("--offload-arch=", "--cuda-gpu-arch=", "--amdgpu-target=")


class CommandCheck(NamedTuple):
    # By release. It is empty if the command has no AMD pass and names no AMD GPU.
    problems: dict[Release, list[Problem]]
    # Nothing named the release, so the newest was taken.
    is_assumed: bool = False
    # The GPUs that it builds for, if it could be read.
    targets: tuple[TargetID, ...] = ()


def check_command(command: Command, context: Context) -> CommandCheck:
    """Against the context's release, or else that of the command's own compiler."""
    release, is_assumed, has_release = NEWEST, False, True
    try:
        known = compiler_version(command, context)
        release, is_assumed = (known.release, False) if known else (NEWEST, True)
    except ReleaseError:
        has_release = False

    gpus = named_gpus(command.words)
    empty = [word for word in command.words if word in _GPU_OPTIONS]
    if empty:
        # hipcc drops the option, and clang rejects it or takes its default GPU.
        cause = f"{quote(empty[0])} names no GPU, so the build fails or is for a default one"
        return CommandCheck({release: [Problem(f"{cause}; name the GPU")]}, is_assumed)
    targets: tuple[TargetID, ...] = ()
    invocation = None
    try:
        invocation = read_invocation(command, context)
        gpus = named_gpus(map(str, invocation.args.every))
        passes, uncertain = results_of(invocation)
    except NotAMDGPUError:
        if not gpus:
            return CommandCheck({})
        problems = list(_gpu_problems(gpus, release))
    except GpudefsError as error:
        # The first error may hide one about a GPU, which matters as much.
        problems = [command_problem(error, invocation)]
        problems += _gpu_problems(gpus, release) if has_release else ()
    else:
        problems = [Problem(message, is_sure=False) for message in uncertain]
        if passes:
            problems += _build_problems(invocation, passes, release)
            targets = tuple(filter(None, (each.options.target_id for each in passes)))
        else:
            problems += _gpu_problems(gpus, release)
    return CommandCheck({release: list(dict.fromkeys(problems))}, is_assumed, targets)


def command_problem(error: GpudefsError, invocation: Invocation | None) -> Problem:
    """The problem for an error that the command has with -E, which a compile may not have."""
    is_target_flag = isinstance(error, RejectedFlagError) and error.flag.startswith("-m")
    if is_target_flag and invocation and _may_run_more_jobs(invocation):
        return Problem(f"{error}, unless the assembler or the host pass takes it", is_sure=False)
    return problem_of(error)


def _may_run_more_jobs(invocation: Invocation) -> bool:
    """clang rejects a -m flag that no job uses, but only warns if one job is the assembler."""
    args = invocation.args
    is_assembly = invocation.requests[0].flags.language == ASSEMBLY
    has_assembler = is_assembly or args.has_any("-save-temps=", "-fno-integrated-as")
    # OpenMP runs its host pass even to compile for the device alone.
    return has_assembler or (asks_for_openmp(args) and "--offload-device-only" in args)


def _gpu_problems(names: Sequence[str], release: Release) -> Iterator[Problem]:
    for name in names:
        try:
            if name.startswith("gfx"):
                parse_offload_arch(name, release)
            elif name != "native":
                parse_target_id(name, release, None)
        except GpudefsError as error:
            yield problem_of(error)


def _build_problems(
    invocation: Invocation, passes: Sequence[PassResult], release: Release
) -> Iterator[Problem]:
    """What goes wrong in a command whose macros are fine."""
    for each in passes:
        if target := each.options.target_id:
            stated = each.options.side.args.get("-mcode-object-version=")
            yield from code_object_problems(target, stated.number() if stated else None, release)
    if passes[0].options.side.lang.hip:
        yield from _dropped_gpus(invocation.args, release)
    yield from _shared_output(invocation, passes, release)
    yield from warning_problems(invocation.args, passes)


def _shared_output(
    invocation: Invocation, passes: Sequence[PassResult], release: Release
) -> Iterator[Problem]:
    """clang-cl gives the name after /Fo to every device job (ROCm/AMDMIGraphX#4920)."""
    gpus = [str(each.options.target_id) for each in passes if each.options.target_id]
    args = invocation.args
    if len(gpus) < 2 or "/Fo" not in args:
        return
    if args.has_flag("-fgpu-rdc") and not any(
        each in rules.CL_RDC_JOBS_SHARE_OUTPUT for each in release.neighbours
    ):
        return
    yield Problem(
        f"with /Fo, clang-cl writes the code for {', '.join(gpus)} to one file, so all GPUs but "
        "one are dropped; name the output with -o, or use clang++"
    )


def _dropped_gpus(args: Args, release: Release) -> list[Problem]:
    if not release.is_reference:
        return []
    dropped = [name for arg in args.every for name in dropped_by_comma(arg, release)]
    if not dropped:
        return []
    return comma_problems(release, ", ".join(dropped), "give one flag for each GPU")
