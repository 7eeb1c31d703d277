"""Which GPUs an offload command names, and which flags reach each of its passes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudefs.basic import changes
from gpudefs.basic.errors import (
    TargetIDError,
    UnknownGPUError,
    quote,
)
from gpudefs.basic.gpu_kind import GPUFeature
from gpudefs.basic.gpus import BY_NAME
from gpudefs.basic.releases import others_do
from gpudefs.basic.target_id import SPIRV_PROCESSOR, TargetID, clashes, parse_target_id
from gpudefs.driver.arguments import Arg

ARCH_OPTIONS = ("--offload-arch=", "--no-offload-arch=")


class NamedGPU(NamedTuple):
    """A target, and its processor as it was written."""

    target: TargetID | None
    cpu: str


def parse_offload_arch(text: str, release: int) -> TargetID:
    name = text.partition(":")[0]
    target = parse_target_id(text, release, None if name == SPIRV_PROCESSOR else "amdgcn")
    gpu = target.gpu
    if gpu is None:
        return target
    if name != gpu.value and release not in changes.OFFLOAD_ARCH_TAKES_ALIASES:
        raise UnknownGPUError(
            f"clang {release} does not offload to {name!r}"
            f"{others_do(changes.OFFLOAD_ARCH_TAKES_ALIASES)}; did you mean {gpu.value!r}?"
        )
    if GPUFeature.HIP not in gpu.features(release):
        taking = (other for other in gpu.releases if GPUFeature.HIP in gpu.features(other))
        raise UnknownGPUError(f"clang {release} does not offload to {name!r}{others_do(taking)}")
    return target


def offload_arches(
    args: Sequence[Arg], release: int, *, for_openmp: bool, check_features: bool = True
) -> list[NamedGPU]:
    """The GPUs that remain after --offload-arch and --no-offload-arch, in the order of passes."""
    is_spirv = any(arg.value == SPIRV_PROCESSOR for arg in args)
    if (
        is_spirv
        and len(args) > 1
        and release in changes.SPIRV_TARGET - changes.SPIRV_BESIDE_OTHER_ARCHES
    ):
        raise TargetIDError(_spirv_stands_alone(release))
    by_text = release in changes.ARCHES_ARE_REMOVED_BY_TEXT
    listed: dict[str | TargetID, str] = {}
    for arg in args:
        for text in _items(arg, release, for_openmp):
            if arg.name == "--no-offload-arch=" and text == "all":
                listed.clear()
                continue
            key = text if by_text else parse_offload_arch(text, release)
            if arg.name == "--offload-arch=":
                listed[key] = text
            else:
                listed.pop(key, None)
    chosen = {
        parse_offload_arch(text if check_features else name, release): name
        for text in listed.values()
        for name in text.split(":")[:1]
    }
    if len(chosen) < 2:
        return [NamedGPU(*item) for item in chosen.items()]
    for problem in combination_problems(list(chosen), release):
        raise TargetIDError(problem)
    spirv_last = release in changes.SPIRV_PASS_COMES_LAST
    order = sorted(chosen, key=lambda target: (spirv_last and target.gpu is None, str(target)))
    if release in changes.PASSES_GO_BY_AGE:
        order.sort(key=lambda target: list(BY_NAME).index(target.processor))
    return [NamedGPU(target, chosen[target]) for target in order]


def combination_problems(targets: Sequence[TargetID], release: int) -> Iterator[str]:
    yield from clashes(targets)
    mixed = len(targets) > 1 and any(target.gpu is None for target in targets)
    if mixed and release not in changes.SPIRV_BESIDE_OTHER_ARCHES:
        yield _spirv_stands_alone(release)


def _spirv_stands_alone(release: int) -> str:
    others = others_do(changes.SPIRV_BESIDE_OTHER_ARCHES)
    return f"clang {release} does not build {SPIRV_PROCESSOR} beside other GPUs{others}"


def dropped_by_comma(arg: Arg, release: int) -> list[str]:
    """The GPUs that a release silently leaves out of `--offload-arch=a,b` in HIP."""
    if arg.name == "--offload-arch=" and release in changes.ARCH_LIST_KEEPS_ONLY_FIRST:
        return (
            [item for item in arg.value.split(",") if item][1:] if arg.spelling == arg.name else []
        )
    return []


def _items(arg: Arg, release: int, for_openmp: bool) -> list[str]:
    items = arg.value.split(",")
    if len(items) == 1:
        return [] if not arg.value and release in changes.ARCHES_ARE_REMOVED_BY_TEXT else items
    after_old_spelling = (
        changes.OPENMP_ARCH_LISTS_AFTER_OLD_SPELLING
        if for_openmp
        else changes.ARCH_LISTS_AFTER_OLD_SPELLING
    )
    taking = after_old_spelling if "cuda" in arg.spelling else changes.ARCH_LISTS
    if release not in taking and release in changes.ARCHES_ARE_REMOVED_BY_TEXT:
        return [arg.value]
    if release not in taking:
        raise TargetIDError(
            f"clang {release} does not take a list in {quote(arg)}{others_do(taking)}; "
            "give one flag for each GPU"
        )
    if release in changes.ARCH_LIST_SKIPS_EMPTY and arg.spelling == arg.name:
        items = [item for item in items if item] or _items(arg._replace(value=""), release, False)
    return items[:1] if dropped_by_comma(arg, release) and not for_openmp else items
