"""The passes that an analysis is made for."""

from collections.abc import Iterator
from typing import NamedTuple

from gpudefs.api import get_pass
from gpudefs.arch_lists import TargetList, targets_by_release
from gpudefs.basic.errors import FeatureError
from gpudefs.basic.gpu_kind import GPUFeature
from gpudefs.basic.gpus import list_gpus
from gpudefs.basic.releases import ClangArgument, parse_versions
from gpudefs.guards.report import HOST
from gpudefs.passes import Pass


class Subject(NamedTuple):
    version: str
    name: str
    compile: Pass


def subjects(
    targets: TargetList | None, lang: str, clang: ClangArgument, flags: tuple[str, ...]
) -> Iterator[Subject]:
    """A target is left out of the releases that do not know it."""
    is_hip = lang == "hip"
    if targets is None:
        chosen = {version: _every_gpu(version, is_hip) for version in parse_versions(clang)}
    else:
        chosen = {
            v: [str(t) for t in listed] for v, listed in targets_by_release(targets, clang).items()
        }
    for version, names in chosen.items():
        usable = []
        for name in names:
            try:
                usable.append(
                    Subject(version, name, get_pass(name, lang=lang, clang=version, flags=flags))
                )
            except FeatureError:
                # Of all GPUs, some cannot take a flag such as -mwavefrontsize64.
                if targets is not None or (name == names[-1] and not usable):
                    raise
        yield from usable
        if usable and usable[0].compile.lang_options.is_device:
            host = get_pass(usable[0].name, lang=lang, clang=version, side="host", flags=flags)
            yield Subject(version, HOST, host)


def _every_gpu(version: str, is_hip: bool) -> list[str]:
    gpus = list_gpus(clang=version)
    return [gpu.value for gpu in gpus if not is_hip or GPUFeature.HIP in gpu.features(version)]
