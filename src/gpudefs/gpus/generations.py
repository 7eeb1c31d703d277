"""The generations of GPUs, as LLVM counts them and as AMD names them."""

from enum import IntEnum
from functools import cache

from gpudefs._tables.gpus import SUBARCHES
from gpudefs.gpus.lookup import GPU


class Generation(IntEnum):
    """LLVM's generations, oldest first."""

    R600 = 1
    R700 = 2
    EVERGREEN = 3
    NORTHERN_ISLANDS = 4
    SOUTHERN_ISLANDS = 6
    SEA_ISLANDS = 7
    VOLCANIC_ISLANDS = 8
    GFX9 = 9
    GFX10 = 10
    GFX11 = 11
    GFX12 = 12
    GFX13 = 13


_BEFORE_GCN = {
    Generation.R600: "r600 r630 rs880 rv670",
    Generation.R700: "rv710 rv730 rv770",
    Generation.EVERGREEN: "cedar cypress juniper redwood sumo",
    Generation.NORTHERN_ISLANDS: "barts caicos cayman turks",
}
# By the start of the name; the longest start that fits decides. From LLVM's AMDGPUUsage and AMD's
# ISA guides. A family that AMD has not named goes by its number.
_ARCHITECTURES = {
    "gfx6": "GCN1",
    "gfx7": "GCN2",
    "gfx8": "GCN3",
    "gfx9": "GCN5",
    "gfx908": "CDNA1",
    "gfx90a": "CDNA2",
    "gfx94": "CDNA3",
    "gfx9-4": "CDNA3",
    "gfx950": "CDNA4",
    "gfx101": "RDNA1",
    "gfx10-1": "RDNA1",
    "gfx103": "RDNA2",
    "gfx10-3": "RDNA2",
    "gfx11": "RDNA3",
    "gfx115": "RDNA3.5",
    "gfx117": "RDNA4m",
    "gfx11-7": "RDNA4m",
    "gfx12": "RDNA4",
    "gfx125": "CDNA5",
    "gfx12-5": "CDNA5",
}


def generation(gpu: GPU) -> Generation:
    if gpu.arch == "amdgcn":
        return Generation(int(gpu.family.removeprefix("gfx")))
    return next(known for known, names in _BEFORE_GCN.items() if gpu.value in names.split())


@cache
def architecture_name(gpu: GPU) -> str:
    if gpu.arch == "r600":
        is_second = generation(gpu) >= Generation.EVERGREEN
        return f"TeraScale{3 if gpu is GPU.CAYMAN else 2 if is_second else 1}"
    starts = [start for start in _ARCHITECTURES if gpu.value.startswith(start)]
    return _ARCHITECTURES[max(starts, key=len)] if starts else gpu.family.upper()


def covered_by(gpu: GPU) -> list[str]:
    """The GPUs that run a generic target's code, which are those that its own triple allows."""
    if not gpu.is_generic:
        return []
    limits = (names for _, default, names in SUBARCHES.values() if default == gpu.value)
    return [name for name in next(limits, "").split() if name != gpu.value]
