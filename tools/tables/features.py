"""Each GPU's default target features, and each triple's data layout."""

import re
from collections.abc import Iterator

from gpudefs.gpus.lookup import list_gpus
from gpudefs.releases.release import Release
from tools.compilers import reference
from tools.tables.common import emit_ir, grouped, ir_features, nested, table

_TRIPLES = {
    "aarch64-linux": "aarch64-unknown-linux-gnu",
    "amdgcn": "amdgcn-amd-amdhsa",
    "r600": "r600",
    "spirv64": "spirv64-amd-amdhsa",
    "x86_64-linux": "x86_64-unknown-linux-gnu",
    "x86_64-windows": "x86_64-pc-windows-msvc",
}
# `adjust_target_options` computes these.
_DENORMALS = ("fp32-denormals", "fp64-fp16-denormals")
_WAVE_SIZES = ("wavefrontsize32", "wavefrontsize64")


def backend_features(release: Release, arch: str) -> list[str]:
    listing = ["-cc1", "-triple", arch, "-target-feature", "+help", "-S", "-o", "-", "-"]
    text = reference(release).run(listing).stderr.partition("Available features")[2]
    return sorted(set(re.findall(r"^  (\S+) +- ", text, re.MULTILINE)))


def _written(release: Release, target: list[str], *features: str) -> set[str] | None:
    flags = [word for feature in features for word in ("-target-feature", feature)]
    ir = emit_ir(release, [*target, *flags])
    return {name[1:] for name in ir_features(ir)} if ir else None


def _defaults(release: Release, target: list[str], names: list[str]) -> tuple[set[str], set[str]]:
    """The features that are on by default, and those that the user cannot set.

    Newer releases write only what differs from the default, so a default is a feature that shows
    when it is turned off but not when it is turned on.
    """
    shown = _written(release, target)
    turned_on = _written(release, target, *(f"+{name}" for name in names))
    turned_off = _written(release, target, *(f"-{name}" for name in names))
    hidden = set(names) - turned_on
    fixed = hidden - turned_off
    for size in _WAVE_SIZES if hidden - fixed else ():
        if _written(release, target, f"+{size}") == set():
            hidden.add(size)
    return (shown | hidden) - fixed - set(_DENORMALS), fixed


def measure(release: Release) -> Iterator[tuple]:
    for key, triple in _TRIPLES.items():
        if layout := re.search(r'datalayout = "(.*)"', emit_ir(release, ["-triple", triple])):
            yield "layout", key, layout[1]
    names = [name for name in backend_features(release, "amdgcn") if name not in _WAVE_SIZES]
    for gpu in (None, *list_gpus(clang=release)):
        target = ["-triple", _TRIPLES[gpu.arch if gpu else "amdgcn"]]
        target += ["-target-cpu", gpu.value] if gpu else []
        defaults, fixed = _defaults(release, target, names)
        yield from (("default", gpu.value if gpu else "", name) for name in defaults)
        yield from (("fixed", name) for name in fixed if gpu and gpu.arch == "amdgcn")


def render(facts: dict[tuple, str]) -> str:
    return (
        table(
            "{GPU: {features: releases}}",
            "DEFAULTS: dict[str, dict[str, str]]",
            grouped(nested(facts, "default")),
        )
        + table(
            "Features that clang drops when the user writes them: {feature: releases}",
            "READ_ONLY: dict[str, str]",
            nested(facts, "fixed"),
        )
        + table(
            "{target: {layout: releases}}",
            "DATA_LAYOUTS: dict[str, dict[str, str]]",
            nested(facts, "layout"),
        )
    )
