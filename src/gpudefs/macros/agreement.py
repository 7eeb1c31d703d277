"""What several sets of macros agree on."""

from collections.abc import Sequence
from functools import lru_cache

from gpudefs.macros.defines import Defines, layered
from gpudefs.macros.layer import Layer
from gpudefs.macros.macro import Definition
from gpudefs.macros.unknowns import Doubt, Gap, Unknowns
from gpudefs.releases.release import Release
from gpudefs.releases.wording import describe


def snapshot_macros(readings: Sequence[Defines], snapshot: Release, own: frozenset[str]) -> Defines:
    """A macro of a snapshot is known where its readings agree, unless it may be its `own`."""
    cause, gap = _causes(snapshot, own)
    first, *others = readings
    shared, by_layers = _agreed_layers(tuple([each._shared for each in readings]), cause)
    # Nearly all that the readings have on top of their layers is the same in each.
    alike = first._overlay.items()
    for other in others:
        alike &= other._overlay.items()  # type: ignore[assignment]
    overlay: dict[str, Definition | None] = dict(alike)
    doubts = {name: doubt for name, doubt in by_layers.items() if name not in overlay}
    for each in readings:
        for name in (*(each._overlay.keys() - overlay.keys()), *each._unknowns.doubts):
            found = _agreed([reading.look_up(name) for reading in readings], cause)
            if isinstance(found, Doubt):
                overlay[name], doubts[name] = None, found
            else:
                overlay[name] = found
                doubts.pop(name, None)
    gaps = dict.fromkeys((gap, *(other for each in readings for other in each._unknowns.gaps)))
    return layered(shared, overlay | dict.fromkeys(doubts), Unknowns(doubts, tuple(gaps)))


def _agreed(found: Sequence[Definition | Doubt | None], cause: str) -> Definition | Doubt | None:
    doubt = next((each for each in found if isinstance(each, Doubt)), None)
    if doubt is None and found.count(found[0]) == len(found):
        return found[0]
    is_defined = all(f.is_defined if isinstance(f, Doubt) else f is not None for f in found)
    return Doubt(doubt.cause if doubt else cause, is_defined)


@lru_cache(maxsize=128)
def _agreed_layers(layers: tuple[Layer, ...], cause: str) -> tuple[Layer, dict[str, Doubt]]:
    common, disputed = common_layer(layers)
    return common, {
        name: Doubt(cause, all(name in layer.macros for layer in layers)) for name in disputed
    }


@lru_cache(maxsize=64)
def _causes(snapshot: Release, own: frozenset[str]) -> tuple[str, Gap]:
    return (
        f"the releases around {snapshot}, {describe(snapshot.neighbours)}, disagree",
        Gap(f"{snapshot} is no upstream release, and may define macros of its own", own),
    )


@lru_cache(maxsize=128)
def common_layer(layers: tuple[Layer, ...]) -> tuple[Layer, tuple[str, ...]]:
    """The macros that all layers have alike, and the names of the others."""
    first, *others = (layer.macros for layer in layers)
    common = {n: found for n, found in first.items() if all(o.get(n) == found for o in others)}
    return Layer(common), tuple(set(first).union(*others).difference(common))
