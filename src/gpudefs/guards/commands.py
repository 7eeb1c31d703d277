"""The passes that files are followed for: those of a command, or of some targets and flags."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gpudefs.api.commands import for_target, results_of
from gpudefs.api.configuration import Configuration, configured_pass
from gpudefs.api.preprocessing import dialect_for, environment_for, includes_of, options_reaching
from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.passes.results import PassResult
from gpudefs.driver.words.invocation import Invocation
from gpudefs.errors import FeatureError
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.lookup import list_gpus
from gpudefs.gpus.macro_names import WAVEFRONT_MACROS
from gpudefs.guards.pass_set import Label, PassSet
from gpudefs.guards.report import HOST
from gpudefs.macros.defines import changed
from gpudefs.macros.expressions.tokens import Dialect
from gpudefs.preprocessor.environment import Environment
from gpudefs.preprocessor.libraries import HIP_WRAPPER
from gpudefs.releases import rules
from gpudefs.releases.versions import Version
from gpudefs.targets.amdgpu import AMDGPUTargetInfo

Passes = dict[Label, PassResult]


class Group(NamedTuple):
    """The passes of a command that one walk can serve."""

    dialect: Dialect
    environment: Environment


def passes_for_flags(
    chosen: Mapping[Version, Sequence[str] | None],
    language: str,
    flags: tuple[str, ...],
    harmless: Sequence[str],
) -> Passes:
    """None stands for all the GPUs of a release that can take the flags."""
    passes: Passes = {}
    for version, named in chosen.items():
        names = _every_gpu(version, language == "hip") if named is None else named
        configuration = Configuration(language, version, flags=flags, harmless=tuple(harmless))
        devices = {}
        for name in names:
            try:
                devices[name], _ = configured_pass(name, configuration)
            except FeatureError:
                if named is not None or (name == names[-1] and not devices):
                    raise
        passes |= {Label(version, name): each for name, each in devices.items()}
        for name, each in list(devices.items())[:1]:
            if each.options.side.lang.is_device:
                host, _ = configured_pass(name, configuration._replace(side="host"))
                passes[Label(version, HOST)] = host
    return passes


def _every_gpu(version: Version, is_hip: bool) -> list[str]:
    gpus = list_gpus(clang=version)
    return [gpu.value for gpu in gpus if not is_hip or GPUFeature.HIP in gpu.features(version)]


def passes_for_command(invocation: Invocation, targets: Sequence[str] | None) -> Passes:
    """`targets` take the place of the command's own GPUs."""
    passes: Passes = {}
    for each in [invocation] if targets is None else (for_target(invocation, t) for t in targets):
        for result in results_of(each).passes:
            is_host = result.options.side.toolchain.side == "host"
            name = HOST if is_host else str(result.options.target_id)
            passes.setdefault(Label(each.requests[0].flags.version, name), result)
    return passes


def groups_of(
    passes: Passes, args: Sequence[Arg], directory: str, pass_set: PassSet
) -> list[Group]:
    alike: dict[tuple[Dialect, bool, Hashable], tuple[Args, dict[int, PassResult]]] = {}
    has_xarch = any(arg.name == "-Xarch_" for arg in args)
    own = None
    for label, result in passes.items():
        options = result.options
        own = options_reaching(args, options) if own is None or has_xarch else own
        has_wrapper = (
            options.side.lang.hip
            and options.version.release in rules.HIP_WRAPPER_HEADER
            and own.last_name("--no-offload-inc", "--offload-inc") != "--no-offload-inc"
        )
        key = (dialect_for(result, own), has_wrapper, own.every if has_xarch else ())
        alike.setdefault(key, (own, {}))[1].update(_with_shadows(result, label, pass_set))
    groups = []
    for (dialect, has_wrapper, _), (own, by_bit) in alike.items():
        includes = includes_of(own, directory, dialect.cplusplus)
        # ROCm's own headers are the system's, even if the build names them with -I.
        rocms = (d for d in includes.path.directories if os.path.isfile(f"{d}/hip/hip_runtime.h"))
        path = includes.path._replace(system=includes.path.system.union(rocms))
        includes = includes._replace(path=path, implicit=(HIP_WRAPPER,) if has_wrapper else ())
        groups.append(Group(dialect, environment_for(by_bit, own, includes, directory)))
    return groups


def _with_shadows(
    result: PassResult, label: Label, pass_set: PassSet
) -> Iterator[tuple[int, PassResult]]:
    """A pass by its bit, and the shadows that `PassSet` describes."""
    bit = pass_set.add(label, result)
    yield bit, result
    options = result.options
    is_gone = all(result.defines.look_up(name) is None for name in WAVEFRONT_MACROS)
    if is_gone and label.release.major >= rules.WAVEFRONT_MACROS_REMOVED_IN:
        target = options.configure_target()
        if isinstance(target, AMDGPUTargetInfo) and options.named_macros.isdisjoint(
            WAVEFRONT_MACROS
        ):
            pass_set.with_shadows |= bit
            own = target.wavefront_size
            for shift, size in ((1, own), (2, 32 if own == 64 else 64)):
                restored = changed(result.defines, dict.fromkeys(WAVEFRONT_MACROS, str(size)))
                yield bit << shift, result._replace(defines=restored)
