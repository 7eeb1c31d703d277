"""What a file silently gets wrong since the wavefront macros were removed. See `Roster`."""

from collections.abc import Iterator
from functools import partial

from gpudefs.errors import SourceError
from gpudefs.gpus.macro_names import WAVEFRONT_MACROS
from gpudefs.guards.events import WrongSize
from gpudefs.guards.inspection import Inspection
from gpudefs.macros.expressions.arithmetic import Number
from gpudefs.macros.expressions.conditions import evaluate
from gpudefs.macros.macro import FunctionLike
from gpudefs.preprocessor.masks import Split, parts
from gpudefs.preprocessor.scopes import PassScope, by_group

_UNDEFINED = "undefined"
_WITH_BOTH_SHADOWS = 0b111


def wrong_macros(walk: Inspection, with_shadows: int) -> Iterator[tuple[WrongSize, int]]:
    """At the end of a file: the macros that followed the size, and now have another value."""
    table, passes = walk.state.table, with_shadows & walk.state.everyone
    if not (passes and walk.suspects.mentions_wavefront):
        return
    for name, definitions in walk.suspects.definitions.items():
        if type(table.get(name)) is not Split or all(
            some & passes == some >> 1 & passes for some, _ in table[name]
        ):
            continue
        asked = by_group(walk, passes * _WITH_BOTH_SHADOWS, partial(_value, name))
        values = [(scope.alike, value) for scope, value in asked]
        for now, new in values:
            for before, old in values:
                wrong = passes & now & before >> 1 & ~(before >> 2)
                if wrong and isinstance(old, str) and isinstance(new, str) and old != new:
                    in_force = [meaning for _, meaning in parts(table[name], wrong)]
                    at = next((d for d in definitions if d.definition in in_force), definitions[0])
                    yield WrongSize(at, name, old, new), wrong


def _value(name: str, scope: PassScope) -> str | None:
    """A number, or the word for no macro; None if it is anything else."""
    meaning = scope.lookup(name)
    if meaning is None:
        return None if name in WAVEFRONT_MACROS else _UNDEFINED
    if meaning == "":
        return "defined"
    try:
        value, zeroed = evaluate(
            f"{name}()" if isinstance(meaning, FunctionLike) else name, scope.expander()
        )
    except SourceError:
        return None
    return str(value.value) if isinstance(value, Number) and not zeroed else None
