"""Which GPUs an offload command names."""

from collections.abc import Sequence
from functools import lru_cache

from gpudefs.driver.lowering.processors import NamedGPU
from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.errors import NativeGPUError, TargetIDError, UnsupportedFlagError, quote
from gpudefs.gpus.lookup import BY_NAME
from gpudefs.gpus.offload import combination_problems, parse_offload_arch, spirv_stands_alone
from gpudefs.gpus.target_id import SPIRV_PROCESSOR, TargetID
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.wording import supported_in

_NEW_DRIVER = "--offload-new-driver"


@lru_cache(maxsize=512)
def offload_arches(
    args: tuple[Arg, ...], release: Release, for_openmp: bool, check_features: bool = True
) -> Sequence[NamedGPU]:
    """The GPUs that remain after --offload-arch and --no-offload-arch, in the order of passes."""
    if release in rules.DEVICE_TRIPLE_FOLLOWS_WRITTEN_ARCHES:
        _check_written_spirv(args, release)
    by_text = release in rules.ARCHES_ARE_REMOVED_BY_TEXT
    listed: dict[str | TargetID, str] = {}
    for arg in args:
        for text in _items(arg, release, for_openmp):
            if arg.name == "--no-offload-arch=" and text == "all":
                listed.clear()
                continue
            _check_is_named(text, release, for_openmp)
            key = text if by_text else parse_offload_arch(text, release)
            if arg.name == "--offload-arch=":
                listed[key] = text
            else:
                listed.pop(key, None)
    # {target: its processor as it was written}
    chosen: dict[TargetID, str] = {}
    for text in listed.values():
        name = text.partition(":")[0]
        chosen[parse_offload_arch(text if check_features else name, release)] = name
    if len(chosen) < 2:
        return [NamedGPU(*item) for item in chosen.items()]
    for problem in combination_problems(list(chosen), release):
        raise TargetIDError(problem)
    spirv_last = _defaults_to_new_driver(release)
    order = sorted(chosen, key=lambda target: (spirv_last and target.gpu is None, str(target)))
    if release in rules.PASSES_GO_BY_AGE:
        order.sort(key=lambda target: list(BY_NAME).index(target.processor))
    return [NamedGPU(target, chosen[target]) for target in order]


def written_arches(args: Sequence[Arg]) -> list[str]:
    """Each name in some --offload-arch and --no-offload-arch flags, with repeats."""
    return [name for arg in args for name in arg.value.split(",") if name]


def _check_written_spirv(args: Sequence[Arg], release: Release) -> None:
    """These drivers choose the device's triple before they apply --no-offload-arch."""
    if SPIRV_PROCESSOR not in written_arches(args):
        return
    if any(arg.name == "--no-offload-arch=" for arg in args):
        raise UnsupportedFlagError(
            f"gpudefs does not model --no-offload-arch with {SPIRV_PROCESSOR} in {release}; "
            "name only the GPUs that you want"
        )
    if len(args) > 1 and release not in rules.SPIRV_BESIDE_OTHER_ARCHES:
        raise TargetIDError(spirv_stands_alone(release))


def check_new_driver(flags: Args, arches: Sequence[Arg], release: Release) -> None:
    """Refuse the GPU lists that HIP reads in another way under --offload-new-driver."""
    driver = flags.last_name(_NEW_DRIVER, "--no-offload-new-driver")
    if driver != _NEW_DRIVER or _defaults_to_new_driver(release):
        return
    names = written_arches(arches)
    if SPIRV_PROCESSOR in names and len(names) > 1:
        raise UnsupportedFlagError(
            f"gpudefs does not model {_NEW_DRIVER} with {SPIRV_PROCESSOR} beside other GPUs in "
            f"{release}; ask for {SPIRV_PROCESSOR} in a command of its own"
        )
    if release in rules.ARCH_LIST_KEEPS_ONLY_FIRST and any("," in arg.value for arg in arches):
        raise UnsupportedFlagError(
            f"gpudefs does not model {_NEW_DRIVER} with a comma list of GPUs in {release}; "
            "give one --offload-arch for each GPU"
        )


def _defaults_to_new_driver(release: Release) -> bool:
    """Whether HIP uses the new offload driver, which runs SPIR-V last. AMD's builds do not."""
    return release in rules.HIP_DEFAULTS_TO_NEW_DRIVER and not release.rocm


def _check_is_named(text: str, release: Release, for_openmp: bool) -> None:
    if text == "native" and release in rules.NATIVE_OFFLOAD_ARCH:
        raise NativeGPUError("'native' depends on the machine; name the GPU")
    if for_openmp and text.startswith("sm_"):
        raise UnsupportedFlagError(f"{quote(text)} is not AMD's; name only AMD GPUs")


def dropped_by_comma(arg: Arg, release: Release) -> list[str]:
    """The GPUs that a release silently leaves out of `--offload-arch=a,b` in HIP."""
    if arg.spelling == "--offload-arch=" and release in rules.ARCH_LIST_KEEPS_ONLY_FIRST:
        return [item for item in arg.value.split(",") if item][1:]
    return []


def _items(arg: Arg, release: Release, for_openmp: bool) -> list[str]:
    items = arg.value.split(",")
    if len(items) == 1:
        return [] if not arg.value and release in rules.ARCHES_ARE_REMOVED_BY_TEXT else items
    after_old_spelling = (
        rules.OPENMP_ARCH_LISTS_AFTER_OLD_SPELLING
        if for_openmp
        else rules.ARCH_LISTS_AFTER_OLD_SPELLING
    )
    supporting = after_old_spelling if "cuda" in arg.spelling else rules.ARCH_LISTS
    if release not in supporting and release in rules.ARCHES_ARE_REMOVED_BY_TEXT:
        return [arg.value]
    if release not in supporting:
        raise TargetIDError(
            f"{release} does not take a list in {quote(arg)}{supported_in(supporting)}; "
            "give one flag for each GPU"
        )
    if release in rules.ARCH_LIST_SKIPS_EMPTY and arg.spelling == arg.name:
        items = [item for item in items if item] or _items(arg._replace(value=""), release, False)
    return items[:1] if dropped_by_comma(arg, release) and not for_openmp else items
