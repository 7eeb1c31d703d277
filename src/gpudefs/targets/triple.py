"""The triples that gpudefs models."""

import re
from functools import lru_cache
from typing import NamedTuple

from gpudefs._tables.gpus import SUBARCHES
from gpudefs.errors import TripleError, UnmodelledTripleError, did_you_mean, quote
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import Span, span
from gpudefs.releases.wording import supported_in

AMDHSA = "amdgcn-amd-amdhsa"
SPIRV = "spirv64-amd-amdhsa"
DEFAULT_HOST = "x86_64-unknown-linux-gnu"
WINDOWS_HOST = "x86_64-pc-windows-msvc"

_GPU_SYSTEMS = ("amdhsa", "amdpal", "mesa3d")
_SYSTEMS = {*_GPU_SYSTEMS, "linux", "windows", "win32"}
_VENDORS = {"", "unknown", "amd", "mesa", "pc", "redhat", "suse", "conda"}
_HOST_ARCHES = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64"}
_EXAMPLES = (
    AMDHSA,
    "amdgcn-amd-amdpal",
    "amdgcn-mesa-mesa3d",
    "amdgcn",
    "r600",
    SPIRV,
    DEFAULT_HOST,
    WINDOWS_HOST,
    "aarch64-unknown-linux-gnu",
)


class Triple(NamedTuple):
    """A normalised triple. `arch` is "amdgcn" for the `amdgpu` spellings too."""

    arch: str
    spelled_arch: str
    vendor: str
    os: str
    environment: str

    @property
    def is_gpu(self) -> bool:
        return self.arch in ("amdgcn", "r600", "spirv64")

    @property
    def is_elf(self) -> bool:
        return self.os != "windows" and self.arch != "spirv64"

    def __str__(self) -> str:
        parts = (self.spelled_arch, self.vendor or "unknown", self.os or "unknown")
        return "-".join((*parts, self.environment) if self.environment else parts)


def names_amd_gpu(text: str) -> bool:
    """Whether a triple is for an AMD GPU, whether or not it is valid."""
    return text.startswith(("amdgcn", "amdgpu", "r600", "spirv64-amd"))


@lru_cache(maxsize=512)
def parse_triple(text: str, release: Release) -> Triple:
    spelled_arch, *rest = text.split("-")
    if rest and rest[0] in _SYSTEMS:
        rest.insert(0, "")
    vendor, system, environment, *extra = (
        "" if part == "unknown" else part for part in (*rest, "", "", "")
    )
    arch = "amdgcn" if spelled_arch in SUBARCHES else _HOST_ARCHES.get(spelled_arch, spelled_arch)
    if system in ("windows", "win32"):
        system, environment = "windows", environment or "msvc"
    triple = Triple(arch, spelled_arch, vendor, system, environment)

    supporting = _releases_supporting(triple) if vendor in _VENDORS and not any(extra) else None
    if supporting is None:
        hint = did_you_mean(text, _EXAMPLES) or f"; it models {', '.join(_EXAMPLES)}"
        raise UnmodelledTripleError(f"gpudefs does not model the triple {quote(text)}{hint}")
    if release not in supporting:
        raise TripleError(
            f"{release} does not know the triple {quote(text)}{supported_in(supporting)}; "
            f"did you mean {AMDHSA!r}?"
        )
    return triple


def _releases_supporting(triple: Triple) -> Span | None:
    match triple.arch, triple.os, triple.environment:
        case "amdgcn", "amdhsa", "opencl" if triple.spelled_arch == "amdgcn":
            return rules.OPENCL_ENVIRONMENT
        case "amdgcn" | "r600", system, "" if system in ("", *_GPU_SYSTEMS):
            subarch = SUBARCHES.get(triple.spelled_arch)
            return span(subarch[0]) if subarch else rules.ALWAYS
        case "spirv64", "amdhsa", "" if triple.vendor == "amd":
            return rules.SPIRV_TARGET
        case "x86_64" | "aarch64", "linux", "" | "gnu":
            return rules.ALWAYS
        case "x86_64", "windows", environment if re.fullmatch(
            r"msvc([0-9]{1,2}(\.[0-9]{1,5}){0,2})?", environment
        ):
            return rules.ALWAYS
    return None
