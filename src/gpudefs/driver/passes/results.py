"""From a request to the macros of each pass, for a reference compiler or a derived release."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import evolve

from gpudefs.driver.options.request import DriverFlags, Request
from gpudefs.driver.options.support import harmless_advice
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.driver.passes.plan import plan
from gpudefs.errors import (
    CannotTellError,
    GpudefsError,
    RejectedFlagError,
    UnsupportedFlagError,
    quote,
)
from gpudefs.macros.agreement import derived_macros
from gpudefs.macros.defines import Defines
from gpudefs.releases.release import Release
from gpudefs.releases.wording import describe

# AMD's own flags, from its "ROCm compiler reference" and OpenMP guide and the build files of clr
# and rocWMMA. Upstream rejects them. The measured ROCm builds that take one change no macro for it.
AMD_FLAGS = [
    "-parallel-jobs=*",
    "-Xclang -fallow-half-arguments-and-returns",
    *"""-famd-opt -fno-amd-opt -finline-aggressive -fitodcalls -fitodcallsbyclone -fnt-store
    -fnt-store=* -fremap-arrays -fstruct-layout=* -fuse-tile-inner-loop
    -fopenmp-target-ignore-env-vars -fno-openmp-target-ignore-env-vars""".split(),
]


class PassResult(NamedTuple):
    """One pass before any file is read."""

    defines: Defines
    # Its options in each variant of the release. A reference compiler has one.
    variants: Sequence[PassOptions]

    @property
    def options(self) -> PassOptions:
        """Those of the closest variant, for what all have in common."""
        return self.variants[0]


class CommandResult(NamedTuple):
    passes: Sequence[PassResult]
    # A message for each flag that a derived release may reject.
    uncertain: tuple[str, ...] = ()


def run_passes(request: Request) -> CommandResult:
    if request.flags.version.release.is_reference:
        return CommandResult(_reference_passes(request))
    return _derived_passes(request)


def _reference_passes(request: Request) -> list[PassResult]:
    return [PassResult(options.defines(), (options,)) for options in plan(request)]


def _derived_passes(request: Request) -> CommandResult:
    release = request.flags.version.release
    rejecting: dict[str, list[Release]] = {}
    errors = []
    # For each variant, its passes by their side and GPU. Releases differ in the order of passes.
    answers = []
    for flags in _flags_of_variants(request.flags):
        asked = Request(flags, request.gpus, request.macros, request.adds_native_gpus)
        try:
            passes, dropped = _without_rejected_flags(asked)
        except GpudefsError as error:
            errors.append(error)
            continue
        answers.append({(p.options.side.toolchain.side, p.options.target_id): p for p in passes})
        for flag in dropped:
            rejecting.setdefault(flag, []).append(flags.version.release.neighbours[0])
    if errors:
        raise _error_for(release, errors)
    if any(answer.keys() != answers[0].keys() for answer in answers):
        raise CannotTellError(
            f"cannot tell which GPUs {release} builds for, since {describe(release.neighbours)} "
            "read these flags differently; give one --offload-arch for each GPU"
        )

    uncertain = []
    for flag, neighbours in rejecting.items():
        uncertain.append(
            f"cannot tell whether {release} takes {quote(flag)}, which is rejected by "
            f"{describe(neighbours)}. {harmless_advice(flag)}"
        )
        if len(neighbours) == len(answers):
            raise UnsupportedFlagError(uncertain[-1])
    results = []
    for key in answers[0]:
        same_pass = [answer[key] for answer in answers]
        named = same_pass[0].options.named_macros if release.is_newer_than_references else ()
        defines = derived_macros([each.defines for each in same_pass], release, named)
        results.append(PassResult(defines, [each.options for each in same_pass]))
    return CommandResult(results, tuple(uncertain))


@lru_cache(maxsize=256)
def _flags_of_variants(flags: DriverFlags) -> list[DriverFlags]:
    upstream_flags = Request(flags).without(AMD_FLAGS).flags
    return [
        evolve(upstream_flags, version=flags.version._replace(release=variant))
        for variant in flags.version.release.variants
    ]


def _without_rejected_flags(request: Request) -> tuple[list[PassResult], list[str]]:
    """A variant that rejects a flag is asked without it, so what the flag changes is unknown."""
    dropped: list[str] = []
    while True:
        try:
            return _reference_passes(request), dropped
        except RejectedFlagError as error:
            shorter = request.without([error.flag])
            if shorter == request:
                raise
            request = shorter
            dropped.append(error.flag)


def _error_for(release: Release, errors: Sequence[GpudefsError]) -> GpudefsError:
    """An error is definite only if every variant has it, and no vendor's flag can explain it."""
    first = errors[0]
    is_definite = (
        len(errors) == len(release.neighbours)
        and not isinstance(first, RejectedFlagError)
        and not release.is_newer_than_references
    )
    if is_definite or isinstance(first, CannotTellError):
        return first
    return CannotTellError(f"cannot tell for {release}, since {first}")
