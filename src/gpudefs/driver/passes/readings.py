"""The passes of a command, under each set of rules that its compiler may follow."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from gpudefs.driver.options.request import Request, without_flags
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.driver.passes.plan import plan
from gpudefs.errors import (
    CannotTellError,
    GpudefsError,
    RejectedFlagError,
    UnsupportedFlagError,
    quote,
)
from gpudefs.gpus.target_id import TargetID
from gpudefs.macros.defines import Defines
from gpudefs.releases.release import Release
from gpudefs.releases.wording import describe

# From AMD's "ROCm compiler reference" and OpenMP guide, and the build files of clr and rocWMMA.
# They choose how the compiler works and optimises, and none is said to define a macro.
_AMDS_OWN_FLAGS = (
    "-parallel-jobs=*",
    "-Xclang -fallow-half-arguments-and-returns",
    *"""-famd-opt -fno-amd-opt -finline-aggressive -fitodcalls -fitodcallsbyclone -fnt-store
    -fnt-store=* -fremap-arrays -fstruct-layout=* -fuse-tile-inner-loop -fopenmp-target-fast
    -fopenmp-target-ignore-env-vars -fno-openmp-target-ignore-env-vars""".split(),
)


class Reading(NamedTuple):
    """One pass under one set of rules."""

    options: PassOptions
    target: TargetID | None
    defines: Defines


class PassReadings(NamedTuple):
    """Each pass in each of its readings. `unsure` says why the compiler may reject the command."""

    readings: Sequence[Sequence[Reading]]
    unsure: tuple[str, ...] = ()


def read_passes(request: Request) -> PassReadings:
    release = request.version.release
    if release.is_upstream:
        return PassReadings([(reading,) for reading in _readings(request)])
    request = request._replace(args=without_flags(request.args, _AMDS_OWN_FLAGS))
    lacking: dict[str, list[Release]] = {}
    errors: dict[Release, GpudefsError] = {}
    answers = []
    for reading, neighbour in zip(release.readings, release.neighbours, strict=True):
        try:
            found, dropped = _readings_of_known_flags(request, reading)
        except GpudefsError as error:
            errors[neighbour] = error
            continue
        answers.append({(each.options.side, each.target): each for each in found})
        for flag in dropped:
            lacking.setdefault(flag, []).append(neighbour)
    if errors:
        raise _disputed(release, errors)
    if any(answer.keys() != answers[0].keys() for answer in answers):
        raise CannotTellError(
            f"cannot tell which GPUs {release} builds for: {describe(release.neighbours)} differ; "
            "give one --offload-arch for each GPU"
        )
    unsure = []
    for flag, neighbours in lacking.items():
        unsure.append(
            f"cannot tell whether {release} takes {quote(flag)}, which is rejected by "
            f"{describe(neighbours)}; if it does, and no macro changes, name the flag as harmless"
        )
        if len(neighbours) == len(answers):
            raise UnsupportedFlagError(unsure[-1])
    return PassReadings([[answer[key] for answer in answers] for key in answers[0]], tuple(unsure))


def _readings(request: Request) -> list[Reading]:
    version, language, args, macros, syntax, amd_compat = request
    found = []
    if macros:
        request = Request(version, language, args, (), syntax, amd_compat)
    for options, target, defines in _before_macros(request):
        options = PassOptions(*options[:-1], macros) if macros else options
        found.append(Reading(options, target, options.completed(defines)))
    return found


@lru_cache(maxsize=256)
def _before_macros(request: Request) -> list[tuple[PassOptions, TargetID | None, Defines]]:
    return [(options, *options.compilers_macros()) for options in plan(request)]


def read_afresh(request: Request) -> Sequence[Sequence[Reading]]:
    """For a caller that keeps its own answers, and so needs the shared part only beside a -D."""
    if request.macros or not request.version.release.is_upstream:
        return read_passes(request).readings
    found = []
    for options in plan(request):
        target, defines = options.compilers_macros()
        found.append((Reading(options, target, options.completed(defines)),))
    return found


def _readings_of_known_flags(request: Request, reading: Release) -> tuple[list[Reading], list[str]]:
    """A neighbour that rejects a flag is asked without it, so what the flag changes is unknown."""
    request = request._replace(version=request.version._replace(release=reading))
    dropped: list[str] = []
    while True:
        try:
            return _readings(request), dropped
        except RejectedFlagError as error:
            rest = without_flags(request.args, [error.flag])
            if len(rest) == len(request.args):
                raise
            request = request._replace(args=rest)
            dropped.append(error.flag)


def _disputed(release: Release, errors: dict[Release, GpudefsError]) -> GpudefsError:
    first = next(iter(errors.values()))
    is_certain = len(errors) == len(release.neighbours) and not isinstance(first, RejectedFlagError)
    if is_certain or isinstance(first, CannotTellError):
        return first
    return CannotTellError(f"cannot tell for {release}, since {first}")


def predefined(readings: Sequence[Reading]) -> Defines:
    options, _, defines = readings[0]
    release = options.version.release
    if release.follows is release:
        return defines

    from gpudefs.macros.agreement import snapshot_macros
    from gpudefs.preprocessor.libraries import VENDORS_OWN

    return snapshot_macros([each.defines for each in readings], release.build, VENDORS_OWN)
