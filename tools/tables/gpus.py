"""Every GPU that a release lists, with its aliases and feature bits."""

import re
from collections.abc import Iterator

from gpudefs.checks.compiler import reference_command
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from tools.compilers import reference
from tools.tables.common import (
    library_strings,
    literal,
    macros,
    nested,
    table,
)

_TRIPLES = {"r600": "r600", "amdgcn": "amdgcn-amd-amdhsa"}
_TO_TEXT = ("-S", "-o", "-", "-")
# Names that a release takes but does not list.
_UNLISTED = ("generic", "generic-hsa")


def _target(arch: str, name: str, *features: str) -> list[str]:
    written = [word for feature in features for word in ("-target-feature", feature)]
    return ["-triple", _TRIPLES[arch], "-target-cpu", name, *written]


def _plan(release: Release, *args: str) -> str:
    """The driver's plan for a command; empty if it rejects the command."""
    run = reference(release).run([*reference_command(args), "-###"])
    return "" if "error: " in run.stderr else run.stderr


def _assembled_wavefront_size(release: Release, direct: list[str]) -> str:
    run = reference(release).run(
        reference_command([*direct, "-x", "cl"], _TO_TEXT), "kernel void k() {}"
    )
    return re.search(r"\.wavefront_size: +(\d+)", run.stdout)[1]


def _amdgcn_features(release: Release, name: str, defined: dict) -> Iterator[str]:
    yield from ("FMA", "INT32_ATOMICS")
    if "FP_FAST_FMAF" in defined:
        yield "FAST_FMA_F32"
    if defined.get("__AMDGCN_CUMODE__") == "0":
        yield "WGP"
    direct = ["--target=amdgcn-amd-amdhsa", f"-mcpu={name}", "-x", "c"]
    kernel = "void f(void) {}"
    ir = reference(release).run(reference_command([*direct, "-emit-llvm"], _TO_TEXT), kernel).stdout
    if not re.search("-fp32-denormals|preserve-?sign", ir):
        yield "FAST_DENORMAL_F32"
    if (
        defined.get("__AMDGCN_WAVEFRONT_SIZE") or _assembled_wavefront_size(release, direct)
    ) == "32":
        yield "WAVE32"
    for size in (32, 64):
        if macros(release, _target("amdgcn", name, f"+wavefrontsize{size}")):
            yield f"ACCEPTS_WAVE{size}"
    offload = ["-x", "hip", f"--cuda-gpu-arch={name}", "--cuda-device-only"]
    if _plan(release, *offload):
        yield "HIP"
    if '"-fsanitize=address"' in _plan(release, *offload, "-fsanitize=address"):
        yield "SANITIZES_WITHOUT_XNACK"
    if "__HIP_NO_IMAGE_SUPPORT" in macros(
        release, [*_target("amdgcn", name), "-xhip", "-fcuda-is-device"]
    ):
        yield "NO_IMAGES"
    for feature in ("sramecc", "xnack") if release in rules.TARGET_IDS else ():
        if _plan(release, *direct, f"-mcpu={name}:{feature}+"):
            yield feature.upper()


def _r600_features(defined: dict) -> Iterator[str]:
    if "__HAS_FMAF__" in defined:
        yield "FMA"
    if "cl_khr_global_int32_base_atomics" in defined:
        yield "INT32_ATOMICS"


def measure(release: Release) -> Iterator[tuple]:
    for arch, triple in _TRIPLES.items():
        listed = reference(release).valid_cpus(triple)
        for name in (*listed, *_UNLISTED):
            defined = macros(release, [*_target(arch, name), "-x", "cl"])
            if defined is None:
                continue
            if name in _UNLISTED:
                yield "unlisted", name, next(n for n in listed if f"__{n}__" in defined)
                continue
            canonical = next(n for n in listed if f"__{n.replace('-', '_')}__" in defined)
            if canonical != name:
                yield "alias", canonical, name
                continue
            yield "gpu", arch, name
            bits = (
                _r600_features(defined)
                if arch == "r600"
                else _amdgcn_features(release, name, defined)
            )
            yield from (("feature", name, bit) for bit in bits)
            yield from (("family", name, m[2:-2].lower()) for m in defined if m.startswith("__GFX"))
    for spelling in library_strings(release, "libLLVM", r"\0(amdgpu(?:[0-9][0-9a-f.]*)?)(?=\0)"):
        triple = f"{spelling}-amd-amdhsa"
        if defined := macros(release, ["-triple", triple]):
            default = defined.get("__amdgcn_target_id__", "").strip('"')
            members = reference(release).valid_cpus(triple) if spelling != "amdgpu" else []
            yield "subarch", spelling, default, " ".join(members)


def _age(name: str) -> tuple:
    """Sorts r600 before gfx numbers, and a generic target after the family that it covers."""
    if not name.startswith("gfx"):
        return (0, 0, name)
    if name.endswith("generic"):
        return (int(name[3:].split("-")[0]), 1, name)
    return (int(name[3:-2]), 0, name)


def render(facts: dict[tuple, str]) -> str:
    aliases, features, families = (nested(facts, kind) for kind in ("alias", "feature", "family"))
    rows = []
    for arch, gpus in sorted(nested(facts, "gpu").items(), reverse=True):
        for name in sorted(gpus, key=_age):
            family = next(iter(families.get(name, [arch])))
            row = (name, arch, gpus[name], family, aliases.get(name, {}), features.get(name, {}))
            rows.append(f"    {name.upper().replace('-', '_')} = {literal(row)}\n")
    subarches = {
        fact[1]: (facts[fact], *fact[2:]) for fact in sorted(facts) if fact[0] == "subarch"
    }
    return (
        '# mypy: disable-error-code="var-annotated"\n'
        "\nfrom gpudefs.gpus.kind import GPUKind\n\n\nclass GPU(GPUKind):\n"
        '    """An AMD GPU."""\n\n'
        "    # name, arch, releases, family, {alias: releases}, {feature: releases}\n"
        + "".join(rows)
        + "\n"
        + table(
            "Names that only -mcpu takes: {name: {GPU: releases}}",
            "UNLISTED: dict[str, dict[str, str]]",
            nested(facts, "unlisted"),
        )
        + table(
            "A triple's first part: (releases, its default GPU, the names that it is limited to)",
            "SUBARCHES: dict[str, tuple[str, str, str]]",
            subarches,
        )
    )
