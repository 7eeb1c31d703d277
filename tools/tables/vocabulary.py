"""The names that are the compiler's own, and so no header's."""

from collections.abc import Iterator

from gpudefs._tables.x86 import CPU_MACROS, FEATURE_MACROS
from gpudefs.releases.release import Release
from tools.compilers import reference
from tools.tables.common import library_strings, macros, nested, table

_EVERYTHING = """-Os -ffast-math -fexceptions -fstack-protector-strong -pthread -fms-extensions -g
    -fshort-wchar -funsigned-char -fblocks -fsized-deallocation -fgpu-rdc -fcf-protection -fPIE
    -cl-fast-relaxed-math -fopenmp -fcuda-approx-transcendentals"""
_HIP = "-xhip --cuda-gpu-arch=gfx906"
_DIRECT = "--target=amdgcn-amd-amdhsa -mcpu=gfx906"
# A release that rejects one of these adds nothing by it.
_COMMANDS = (
    *(f"{_HIP} -std={year}" for year in ("c++17", "gnu++2a", "c++2b", "c++2c", "c++2d")),
    *(f"{_HIP} {flags}" for flags in (_EVERYTHING, "-fstack-protector", "-fstack-protector-all")),
    *(f"{_HIP} {flag}" for flag in ("-fgpu-default-stream=per-thread", "-fsanitize=address")),
    *(f"{_HIP} {flag}" for flag in ("-march=skx", "-mapxf")),
    f"{_HIP}:xnack+:sramecc+ -munsafe-fp-atomics",
    f"{_HIP} --target=x86_64-pc-windows-msvc",
    f"{_HIP} --target=aarch64-linux-gnu",
    "-xhip --offload-arch=gfx942",
    "-xhip --offload-arch=amdgcnspirv",
    f"{_DIRECT} -xc -std=c2x",
    f"{_DIRECT} -xassembler-with-cpp",
    "--target=r600 -mcpu=cypress -xc",
)
_OTHER_TRIPLES = """i386-linux-gnu armv7-linux-gnueabihf arm64-apple-macosx powerpc64le-linux-gnu
    powerpc64-linux-gnu riscv64-linux-gnu s390x-linux-gnu mips64-linux-gnu sparcv9-linux-gnu wasm32
    x86_64-w64-mingw32 x86_64-pc-cygwin i386-pc-windows-msvc aarch64-pc-windows-msvc spir64 nvptx64
    x86_64-unknown-freebsd x86_64-unknown-netbsd x86_64-unknown-openbsd aarch64-linux-android"""
_OTHER_COMMANDS = (
    *(f"-xc++ -triple {triple}" for triple in _OTHER_TRIPLES.split()),
    "-xcuda -fcuda-is-device -triple nvptx64-nvidia-cuda -target-cpu sm_60",
    "-xobjective-c -triple x86_64-linux-gnu",
    *(f"-xcl -cl-std={name} -triple spir64" for name in ("CL2.0", "CL3.0", "CLC++")),
)


def _computed(release: Release, language: str) -> list[str]:
    """The macros that -dM does not list, because the compiler works out their values."""
    pattern = r"(__(?:has|is|building)_\w+|__[A-Z_]+__|_Pragma)(?=\0)"
    names = library_strings(release, "libclang-cpp", pattern)
    probe = "".join(f'#ifdef {name}\n"{name}"\n#endif\n' for name in names)
    command = ["-cc1", "-triple", "amdgcn", "-x", language, "-undef"]
    defined = reference(release).run([*command, "-E", "-P", "-"], probe).stdout.replace('"', " ")
    return [name for name in defined.split() if name not in macros(release, command[1:])]


def measure(release: Release) -> Iterator[tuple]:
    for command in _COMMANDS:
        for defined in reference(release).observe(command.split()).passes:
            yield from (("name", name) for name in defined if name.startswith("_"))
    for command in _OTHER_COMMANDS:
        defined = macros(release, command.split()) or {}
        yield from (
            ("other", name) for name in defined if name.startswith(("_", "cl_", "CL_VERSION"))
        )
    for language in ("c", "c++"):
        yield from (("computed", name, language) for name in _computed(release, language))


def render(facts: dict[tuple, str]) -> str:
    names = nested(facts, "name")
    x86 = (row for rows in (CPU_MACROS, FEATURE_MACROS) for row in rows.values())
    others = {name for row in x86 for listed in row for name in listed.split()}
    return (
        table(
            "Defined for an AMD GPU or its host: {name: releases}", "NAMES: dict[str, str]", names
        )
        + table(
            "Defined for other targets, languages or CPUs.",
            "OTHER_NAMES: tuple[str, ...]",
            sorted(others.union(nested(facts, "other")).difference(names)),
        )
        + table(
            "{name: {language: releases}}",
            "COMPUTED: dict[str, dict[str, str]]",
            nested(facts, "computed"),
        )
    )
