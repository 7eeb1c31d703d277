"""ROCm's names for families of GPUs, such as `gfx110X-all`.

From ROCm/TheRock, `cmake/therock_amdgpu_targets.cmake`, on the branch of each release.
"""

from collections.abc import Iterable, Iterator

from gpudefs.releases.release import Release
from gpudefs.releases.rocm import version_key

_FIRST_WITH_FAMILIES = (7, 9)
# (the first release that has them, the GPUs, their families)
_MEMBERS = (
    ((7, 13), "gfx900", "dgpu-all gfx900-dgpu"),
    ((7, 9), "gfx906", "dgpu-all"),
    ((7, 12), "gfx906", "gfx906-dgpu"),
    ((7, 9), "gfx908 gfx90a", "dcgpu-all"),
    ((7, 12), "gfx908", "gfx908-dcgpu"),
    ((7, 12), "gfx90a", "gfx90a-dcgpu"),
    ((7, 13), "gfx90c", "igpu-all gfx90c-igpu"),
    ((7, 9), "gfx942", "dcgpu-all gfx94x-all gfx94x-dcgpu"),
    ((7, 9), "gfx950", "dcgpu-all gfx950-all gfx950-dcgpu"),
    ((7, 9), "gfx1010 gfx1011 gfx1012", "dgpu-all gfx101x-all gfx101x-dgpu"),
    ((7, 9), "gfx1030", "dgpu-all gfx103x-all gfx103x-dgpu"),
    ((7, 12), "gfx1031", "dgpu-all gfx103x-all gfx103x-dgpu"),
    ((7, 9), "gfx1032", "dgpu-all gfx103x-all gfx103x-dgpu"),
    ((7, 12), "gfx1033", "igpu-all gfx103x-all gfx103x-igpu"),
    ((7, 12), "gfx1034", "dgpu-all gfx103x-all gfx103x-dgpu"),
    ((7, 9), "gfx1035", "gfx103x-all gfx103x-igpu"),
    ((7, 12), "gfx1035", "igpu-all"),
    ((7, 9), "gfx1036", "igpu-all gfx103x-all gfx103x-igpu"),
    ((7, 9), "gfx1100 gfx1101 gfx1102", "dgpu-all gfx110x-all gfx110x-dgpu"),
    ((7, 9), "gfx1103", "igpu-all gfx110x-all gfx110x-igpu"),
    ((7, 9), "gfx1150 gfx1151", "igpu-all gfx115x-all gfx115x-igpu"),
    ((7, 11), "gfx1152 gfx1153", "igpu-all gfx115x-all gfx115x-igpu"),
    ((7, 9), "gfx1200 gfx1201", "dgpu-all gfx120x-all"),
    ((7, 14), "gfx1250", "dcgpu-all gfx125x-all gfx125x-dcgpu"),
)
_DROPPED_IN = (7, 12)
_DROPPED = {
    "gfx90x-all": "gfx906 gfx908 gfx90a",
    "gfx90x-dcgpu": "gfx906 gfx908 gfx90a",
    "gfx90x-dgpu": "gfx906",
}


def family_members(name: str, release: Release) -> list[str]:
    """Empty if the release has no such family. A release before the first list has that list."""
    if not release.rocm or "-" not in name:
        return []
    family = name.lower()
    number = max(version_key(release.rocm), _FIRST_WITH_FAMILIES)
    if family in _DROPPED:
        return _DROPPED[family].split() if number < _DROPPED_IN else []
    return [
        gpu
        for first, gpus, families in _MEMBERS
        if first <= number and family in families.split()
        for gpu in gpus.split()
    ]


def with_families_expanded(entries: Iterable[str], release: Release) -> Iterator[str]:
    for entry in entries:
        yield from family_members(entry, release) or [entry]
