"""Which `__builtin_amdgcn_*` names `__has_builtin` reports for each GPU."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gpudefs.gpus.lookup import list_gpus
from gpudefs.releases.release import Release
from tools.compilers import reference
from tools.tables.common import grouped, library_strings, nested, table

_PREFIX = "__builtin_amdgcn_"
_HOST = "x86_64-unknown-linux-gnu"
_GCN = "amdgcn-amd-amdhsa"
_SPIRV = "spirv64-amd-amdhsa"


def _configurations(release: Release) -> Iterator[tuple[str, list[str]]]:
    yield "host", ["-x", "hip", "-triple", _HOST, "-aux-triple", _GCN]
    yield "spirv-host", ["-x", "hip", "-triple", _HOST, "-aux-triple", _SPIRV]
    yield "amdgcnspirv", ["-x", "hip", "-fcuda-is-device", "-triple", _SPIRV, "-aux-triple", _HOST]
    gpus = [gpu.value for gpu in list_gpus(clang=release) if gpu.arch == "amdgcn"]
    for name in ("", *gpus):
        target = ["-triple", _GCN, *(["-target-cpu", name] if name else [])]
        yield name or "none", target
        yield f"{name or 'none'}/64", [*target, "-target-feature", "+wavefrontsize64"]


def measure(release: Release) -> Iterator[tuple]:
    names = library_strings(release, "libclang-cpp", _PREFIX + r"(\w+)")
    probe = "".join(f'#if __has_builtin({_PREFIX}{name})\n"{name}"\n#endif\n' for name in names)
    having = defaultdict(list)
    for label, args in _configurations(release):
        run = reference(release).run(["-cc1", *args, "-E", "-P", "-"], probe)
        for name in re.findall(r'"(\w+)"', run.stdout) if not run.status else ():
            having[name].append(label)
    # Builtins that need the same features are on the same targets: name each such group once.
    groups = defaultdict(list)
    for name, labels in sorted(having.items()):
        groups[tuple(labels)].append(name)
    for labels, members in groups.items():
        yield from (("member", name, members[0]) for name in members)
        yield from (("target", members[0], label) for label in labels)


def render(facts: dict[tuple, str]) -> str:
    return table(
        f"{{name after {_PREFIX}: {{the first builtin with the same targets: releases}}}}",
        "GROUP_OF: dict[str, dict[str, str]]",
        nested(facts, "member"),
    ) + table(
        '{group: {targets: releases}}. "gfx1100/64" is gfx1100 with -mwavefrontsize64.',
        "TARGETS: dict[str, dict[str, str]]",
        grouped(nested(facts, "target")),
    )
