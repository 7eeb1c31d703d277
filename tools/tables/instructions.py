"""The instructions and modifiers that each GPU's assembler takes.

The mnemonics are read from LLVM's library. Each is assembled with no operands: the assembler then
says either that operands are missing, or that the GPU has no such instruction.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gpudefs.gpus.lookup import list_gpus
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from tools.compilers import reference
from tools.tables.common import grouped, library_path, nested, table

_MNEMONIC = rb"(?:buffer|cluster|ds|exp|flat|global|image|lds|s|scratch|tbuffer|tensor|v)[a-z0-9_]*"
_ENCODING_SUFFIXES = ("_e32", "_e64", "_dpp", "_sdwa", "_e64_dpp")
_LACKS = re.compile(r"not supported|invalid instruction|requires a CPU feature")
_CACHE_MODIFIERS = "glc slc dlc scc sc0 sc1 nt th:TH_DEFAULT scope:SCOPE_SYS".split()
_DPP_MODIFIERS = """row_bcast:15 wave_shl:1 wave_shr:1 wave_rol:1 wave_ror:1 row_share:1 row_xmask:1
    row_newbcast:1 dpp8:[0,1,2,3,4,5,6,7]""".split()
# {a class of instructions: (statements of which each GPU has some, the modifiers to try)}
_CLASSES = {
    "vector-memory": (
        (
            "flat_load_dword v0, v[0:1]",
            "flat_load_b32 v0, v[0:1]",
            "buffer_load_dword v0, off, s[0:3], s0",
        ),
        _CACHE_MODIFIERS,
    ),
    "scalar-memory": (("s_load_dword s0, s[0:1], 0", "s_load_b32 s0, s[0:1], 0"), _CACHE_MODIFIERS),
    "dpp": (("v_mov_b32 v0, v1", "v_mov_b64 v[0:1], v[2:3]"), _DPP_MODIFIERS),
}


def _mnemonics(release: Release) -> list[str]:
    """They are one run of strings, each after a byte that has its length."""
    image, names = library_path(release, "libLLVM").read_bytes(), []
    position = image.index(b"\x11buffer_atomic_add")
    while True:
        name = image[position + 1 : position + 1 + image[position]]
        if not re.fullmatch(_MNEMONIC, name):
            return names
        names.append(name.decode())
        position += 1 + len(name)


def _errors(release: Release, gpu: str, statements: Sequence[str]) -> dict[str, str]:
    source = "asm(" + "".join(f'"{statement}\\n"\n' for statement in statements) + ");"
    target = ["-triple", "amdgcn-amd-amdhsa", "-target-cpu", gpu, "-ferror-limit", "0"]
    run = reference(release).run(["-cc1", *target, "-emit-obj", "-o", "-", "-xc", "-"], source)
    found = re.findall(r"<inline asm>:(\d+):\d+: (?:error: )?(.*)", run.stderr)
    if run.status < 0 or not found:
        raise RuntimeError(f"{release} did not assemble for {gpu}: {run.stderr[-500:]}")
    return {statements[int(line) - 1]: message for line, message in found}


def _taken(release: Release, gpu: str, mnemonics: Sequence[str]) -> list[str]:
    errors = _errors(release, gpu, mnemonics)
    return [name for name in mnemonics if not _LACKS.search(errors.get(name, ""))]


def _modifiers(release: Release, gpu: str) -> set[str]:
    probes = {
        f"{statement} {modifier}": f"{kind}/{modifier.partition(':')[0]}"
        for kind, (statements, modifiers) in _CLASSES.items()
        for statement in statements
        for modifier in modifiers
    }
    errors = _errors(release, gpu, list(probes))
    return {name for probe, name in probes.items() if probe not in errors}


def measure(release: Release) -> Iterator[tuple]:
    if release not in rules.ASSEMBLER_REPORTS_UNSUPPORTED_INSTRUCTIONS:
        return
    mnemonics = _mnemonics(release)
    having = defaultdict(list)
    with_suffixes: dict[tuple[str, ...], list[str]] = {}
    for gpu in (gpu.value for gpu in list_gpus(clang=release) if gpu.arch == "amdgcn"):
        plain = tuple(_taken(release, gpu, mnemonics))
        # GPUs with the same instructions have the same encodings of them.
        if plain not in with_suffixes:
            vector = [name for name in plain if name.startswith("v_")]
            suffixed = [name + suffix for name in vector for suffix in _ENCODING_SUFFIXES]
            with_suffixes[plain] = _taken(release, gpu, suffixed)
        for name in (*plain, *with_suffixes[plain], *_modifiers(release, gpu)):
            having[name].append(gpu)
    # Instructions that are on the same GPUs form a group, which is named after its first.
    groups = defaultdict(list)
    for name, gpus in sorted(having.items()):
        groups[tuple(gpus)].append(name)
    for gpus, members in groups.items():
        yield from (("member", members[0], name) for name in members)
        yield from (("gpu", members[0], gpu) for gpu in gpus)


def render(facts: dict[tuple, str]) -> str:
    return table(
        '{group: {its mnemonics, or modifiers such as "dpp/row_bcast": releases}}',
        "MEMBERS: dict[str, dict[str, str]]",
        grouped(nested(facts, "member")),
    ) + table(
        "{group: {the GPUs that have it: releases}}",
        "GPUS: dict[str, dict[str, str]]",
        grouped(nested(facts, "gpu")),
    )
