"""Which entry of an arch list a device loads.

The rules are those of the HIP runtime (ROCm/rocm-systems, `hip_fatbin.cpp`) and LLVM's AMDGPUUsage.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from attrs import evolve

from gpudefs.api.configuration import Target
from gpudefs.errors import CannotTellError, QueryError, UnknownGPUError, quote
from gpudefs.gpus.arch_lists import TargetList, list_entries, parse_targets
from gpudefs.gpus.generations import covered_by
from gpudefs.gpus.hints import gpu_of_product
from gpudefs.gpus.lookup import name_index
from gpudefs.gpus.target_id import TargetID, id_features, newest_knowing, parse_target_id
from gpudefs.releases.release import Release
from gpudefs.releases.rocm import FIRST_TO_LOAD, MAY_LOAD_GENERIC_TARGETS, version_key
from gpudefs.releases.versions import ClangArgument, parse_version


def select_target(
    targets: TargetList, device: Target, *, clang: ClangArgument = None
) -> TargetID | None:
    """The entry of an arch list that a device loads, or None if it has "no kernel image".

    `device` is a target ID, a product's name or the output of `rocminfo`. With a ROCm release as
    `clang`, the rules are those of its runtime; otherwise those of the newest.

    Raises `CannotTellError` if the choice depends on an `xnack` or `sramecc` setting that `device`
    leaves out, and `ArchListError` if the list has faults.
    """
    first, *others = parse_devices(str(device))
    if others:
        raise QueryError(f"{quote(device)} names {len(others) + 1} devices; give one")
    release = parse_version(clang).release
    choices = loaded_entries(parse_targets(targets, clang=release), first, release)
    if len(set(choices.values())) > 1:
        raise CannotTellError(
            f"what {first} loads depends on its mode; give its target ID as rocminfo prints it, "
            f"such as '{next(iter(choices))}'"
        )
    return choices.popitem()[1]


def parse_devices(devices: TargetList) -> list[TargetID]:
    """The distinct devices in a list of target IDs and product names, or in `rocminfo`'s output."""
    found = []
    for entry in list_entries(devices):
        name = gpu_of_product(entry) or entry.lower()
        device = parse_target_id(name, newest_knowing(name), None)
        if device.gpu is None or device.gpu.is_generic:
            raise UnknownGPUError(f"{quote(entry)} is not a device; name a GPU such as 'gfx1100'")
        found.append(device)
    return list(dict.fromkeys(found))


def loaded_entries(
    targets: Sequence[TargetID], device: TargetID, release: Release
) -> dict[TargetID, TargetID | None]:
    """What a device loads in each mode, of `xnack` and `sramecc`, that it may be in."""
    return {mode: _loaded(targets, mode, release) for mode in _modes(device)}


def _modes(device: TargetID) -> Iterator[TargetID]:
    features = id_features(device.gpu, newest_knowing(device.processor)) if device.gpu else ()
    open_features = [name for name in features if name not in device.features]
    for settings in product((False, True), repeat=len(open_features)):
        chosen = device.features | dict(zip(open_features, settings, strict=True))
        yield evolve(device, sramecc=chosen.get("sramecc"), xnack=chosen.get("xnack"))


def _loaded(targets: Sequence[TargetID], device: TargetID, release: Release) -> TargetID | None:
    suitable = [target for target in targets if target.features.items() <= device.features.items()]
    for target in suitable:
        if target.processor == device.processor:
            return target
    # A runtime cannot use a device that is newer than it is.
    if release.rocm and device.processor not in name_index(release):
        return None
    for target in suitable:
        if target.gpu and device.processor in covered_by(target.gpu):
            if release.rocm == MAY_LOAD_GENERIC_TARGETS:
                raise CannotTellError(
                    f"cannot tell whether {release} loads {target}: AMD says that it does, but it "
                    f"has been seen to refuse generic targets; add {device.processor} to the list"
                )
            if _runtime_loads(target.processor, release) and _runtime_loads("generic", release):
                return target
    portable = (target for target in suitable if target.gpu is None)
    return next((t for t in portable if _runtime_loads(t.processor, release)), None)


def _runtime_loads(kind: str, release: Release) -> bool:
    if not release.rocm or kind not in FIRST_TO_LOAD:
        return True
    return version_key(release.rocm) >= version_key(FIRST_TO_LOAD[kind])
