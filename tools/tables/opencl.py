"""OpenCL's extensions and optional features: when each has a macro, and who supports it."""

import re
from collections.abc import Iterator

from gpudefs._tables.standards import STANDARDS
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span
from tools.compilers import reference
from tools.tables.common import grouped, macros, nested, table

_TARGETS = {
    "aarch64": ["-triple", "aarch64-linux-gnu"],
    "amdgcn": ["-triple", "amdgcn-amd-amdhsa", "-target-cpu", "gfx900"],
    "evergreen": ["-triple", "r600", "-target-cpu", "cypress"],
    "gfx6": ["-triple", "amdgcn-amd-amdhsa", "-target-cpu", "gfx600"],
    "r600": ["-triple", "r600", "-target-cpu", "rv770"],
    "spirv64": ["-triple", "spirv64-amd-amdhsa"],
    "x86_64": ["-triple", "x86_64-linux-gnu"],
}


def _extensions(release: Release, target: str, standard: str, *flags: str) -> set[str]:
    defined = macros(release, [*_TARGETS[target], "-x", "cl", f"-std={standard}", *flags]) or {}
    return {name for name in defined if re.match(r"cl_|cles_|__cl_|__opencl_c_", name)}


def measure(release: Release) -> Iterator[tuple]:
    dialects = {
        f"{'CLC++' if language == 'c++' else 'CL'}{version}": spelling
        for spelling, meanings in STANDARDS.items()
        for (language, _, _, version), releases in meanings.items()
        if version and release in span(releases)
    }
    optional = set()
    for dialect, spelling in dialects.items():
        always = _extensions(release, "amdgcn", spelling, "-cl-ext=-all")
        possible = _extensions(release, "amdgcn", spelling, "-cl-ext=+all") - always
        optional |= possible
        yield from (("always", name, dialect) for name in always)
        yield from (("optional", name, dialect) for name in possible)
        for target in _TARGETS:
            supported = _extensions(release, target, spelling) & possible
            yield from (("supported", name, target) for name in supported)
    # Before OpenCL 3.0 a missing prerequisite is no error, so its silent effect shows.
    everything = _extensions(release, "amdgcn", "cl2.0", "-cl-ext=+all")
    for needed in optional:
        lost = everything - _extensions(release, "amdgcn", "cl2.0", f"-cl-ext=+all,-{needed}")
        yield from (("follows", name, needed) for name in lost - {needed})
    for name in optional if "CL300" in dialects else ():
        if (
            name.startswith("__opencl_c_")
            or f"__opencl_c_{name.removeprefix('cl_khr_')}" in optional
        ):
            alone = [
                "-cc1",
                *_TARGETS["amdgcn"],
                "-x",
                "cl",
                "-cl-std=CL3.0",
                f"-cl-ext=-all,+{name}",
            ]
            complaints = reference(release).run([*alone, "-E", "-"]).stderr
            for needed in set(re.findall(r"\b(?:cl_khr_|__opencl_c_)\w+", complaints)) - {name}:
                yield "needs", name, needed


def render(facts: dict[tuple, str]) -> str:
    comments = {
        "always": "Defined whatever the target supports: {name: {dialects: releases}}",
        "optional": "Defined if the target supports it: {name: {dialects: releases}}",
        "supported": "Supported unless -cl-ext says otherwise: {name: {targets: releases}}",
        "follows": "Silently left out without these others: {name: {others: releases}}",
        "needs": "From OpenCL 3.0, an error without these others: {name: {others: releases}}",
    }
    return "".join(
        table(comment, f"{kind.upper()}: dict[str, dict[str, str]]", grouped(nested(facts, kind)))
        for kind, comment in comments.items()
    )
