"""Lists of targets, folded into families so that they read at a glance."""

from collections.abc import Collection, Sequence

from gpudefs.gpus.lookup import GPU
from gpudefs.guards.report import HOST

_FAMILY = {gpu.value: gpu.family for gpu in GPU}
_AGE = {name: position for position, name in enumerate(_FAMILY)}
_SMALLEST_FOLD = 3


def fold(targets: Collection[str], among: Sequence[str]) -> str:
    """Such as "gfx90a, all gfx10, all gfx11 but gfx1103". "all" speaks of `among` only."""
    gpus = [name for name in among if name != HOST]
    if not targets:
        return "none"
    if len(gpus) >= _SMALLEST_FOLD and all(name in targets for name in gpus):
        return f"all GPUs, {HOST}" if HOST in targets else "all GPUs"
    families: dict[str, list[str]] = {}
    for name in sorted(among, key=lambda name: _AGE.get(name.partition(":")[0], len(_AGE))):
        families.setdefault(_FAMILY.get(name.partition(":")[0], name), []).append(name)
    parts = []
    for family, members in families.items():
        inside = [name for name in members if name in targets]
        outside = [name for name in members if name not in targets]
        if len(inside) < _SMALLEST_FOLD or 2 * len(outside) >= len(inside):
            parts += inside
        else:
            parts.append(f"all {family}" + (f" but {' and '.join(outside)}" if outside else ""))
    return ", ".join(parts)
