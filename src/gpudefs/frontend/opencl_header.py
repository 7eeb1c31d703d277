"""The macros that the OpenCL base header, opencl-c-base.h, adds.

The table has the header in sections. Each has a condition, which may test the compiler's macros
and those of the sections in earlier stages.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from gpudefs.errors import SourceError
from gpudefs.macros.defines import Defines, known_macros, layers_of, with_layer
from gpudefs.macros.expressions.conditions import evaluate
from gpudefs.macros.expressions.definitions import parse_definition
from gpudefs.macros.expressions.expansion import Expander
from gpudefs.macros.expressions.tokens import Dialect, Token
from gpudefs.macros.layer import Layer
from gpudefs.macros.macro import Definition
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span

_GUARD = "_OPENCL_BASE_H_"
_DIALECT = Dialect()
_Macros = frozenset[tuple[str, Definition | None]]


class _Header(NamedTuple):
    """What reading the header does. `layer` may have other layers below its own macros."""

    layer: Layer
    defined: Mapping[str, Definition]
    undefined: Sequence[str]


class _Scope(dict[str, Definition]):
    def lookup(self, name: str) -> Definition | None:
        return self.get(name)

    def compute(self, name: str, operand: Sequence[Token]) -> Token:
        raise SourceError(f"{name} is not defined")


def with_base_header(defines: Defines, release: Release, has_user_macros: bool) -> Defines:
    from gpudefs._tables.opencl_header import TESTED

    if has_user_macros and _GUARD in defines:
        return defines
    shared, overlay = layers_of(defines)
    tested = {name: overlay[name] for name in TESTED.intersection(overlay)}
    # The user's text for a tested name may refer to any other macro.
    if has_user_macros and not all(text is None or str(text).isdigit() for text in tested.values()):
        tested = dict(known_macros(defines)) | tested
    header = _on_top_of(shared, frozenset(tested.items()), release)
    return with_layer(defines, header.layer, header.defined, header.undefined)


@lru_cache(maxsize=256)
def _on_top_of(shared: Layer, overrides: _Macros, release: Release) -> _Header:
    from gpudefs._tables.opencl_header import TESTED

    tested = {**shared.among(TESTED), **dict(overrides)}
    header = _read_header(frozenset(tested.items()), release)
    return header._replace(layer=shared.under(header.layer))


@lru_cache(maxsize=512)
def _read_header(tested: _Macros, release: Release) -> _Header:
    from gpudefs._tables.opencl_header import MACROS, SECTIONS

    rows: dict[int, list[str]] = {}
    for (section, row), where in MACROS.items():
        if release in span(where):
            rows.setdefault(section, []).append(row)
    scope = _Scope((name, text) for name, text in tested if text is not None)
    defined: dict[str, Definition] = {}
    undefined = []
    for _, stage in groupby(rows, key=lambda section: SECTIONS[section][0]):
        taken = [section for section in stage if _holds(SECTIONS[section][1], scope)]
        for row in (row for section in taken for row in rows[section]):
            if row.startswith("-"):
                undefined.append(row[1:])
            else:
                name, definition = parse_definition(row, _DIALECT)
                scope[name] = defined[name] = definition
    return _Header(Layer(defined), defined, undefined)


def _holds(condition: str, scope: _Scope) -> bool:
    value, _ = evaluate(condition, Expander(scope, _DIALECT))
    return bool(value.truth)
