"""The macros that the OpenCL base header adds."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby

from gpudefs._tables.opencl_header import MACROS, SECTIONS
from gpudefs.errors import SourceError
from gpudefs.macros.defines import Defines, known_macros, layers_of, with_layer
from gpudefs.macros.layer import Layer
from gpudefs.macros.macro import Definition
from gpudefs.preprocessor.conditions import evaluate
from gpudefs.preprocessor.definitions import parse_definition
from gpudefs.preprocessor.expansion import Expander
from gpudefs.preprocessor.tokens import IDENTIFIER, Dialect, Token
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span

_GUARD = "_OPENCL_BASE_H_"
_DIALECT = Dialect()
_TESTED = frozenset(name for _, test in SECTIONS.values() for name in IDENTIFIER.findall(test))

# What a header does: the macros that it defines, and the names that it undefines.
_Effect = tuple[Layer, list[str]]


class _Scope(dict[str, Definition]):
    def lookup(self, name: str) -> Definition | None:
        return self.get(name)

    def compute(self, name: str, operand: Sequence[Token]) -> Token:
        raise SourceError(f"{name} is not defined")


def with_base_header(defines: Defines, release: Release, changed_by_user: bool) -> Defines:
    if changed_by_user and _GUARD in defines:
        return defines
    shared, overlay = layers_of(defines)
    tested = _tested_in(shared) | {name: overlay[name] for name in _TESTED.intersection(overlay)}
    # The user's text for a tested name may refer to any other macro.
    if changed_by_user and not all(v is None or str(v).isdigit() for v in tested.values()):
        return with_layer(defines, *_effect(release, known_macros(defines)))
    return with_layer(defines, *_usual_effect(release, frozenset(tested.items())))


@lru_cache(maxsize=256)
def _tested_in(layer: Layer) -> dict[str, Definition | None]:
    return {**layer.among(_TESTED)}


@lru_cache(maxsize=512)
def _usual_effect(release: Release, tested: frozenset[tuple[str, Definition | None]]) -> _Effect:
    return _effect(release, {name: found for name, found in tested if found is not None})


def _effect(release: Release, macros: Mapping[str, Definition]) -> _Effect:
    scope = _Scope(macros)
    defined: dict[str, Definition] = {}
    undefined = []
    for _, sections in groupby(_sections(release), key=lambda section: SECTIONS[section][0]):
        for section in [s for s in sections if _holds(SECTIONS[s][1], scope)]:
            for row in _sections(release)[section]:
                if row.startswith("-"):
                    undefined.append(row[1:])
                else:
                    name, definition = _parsed(row)
                    scope[name] = defined[name] = definition
    return Layer(defined), undefined


def _holds(condition: str, scope: _Scope) -> bool:
    return bool(evaluate(condition, Expander(scope, _DIALECT))[0].truth)


@cache
def _sections(release: Release) -> dict[int, list[str]]:
    sections: dict[int, list[str]] = {}
    for (section, row), where in MACROS.items():
        if release in span(where):
            sections.setdefault(section, []).append(row)
    return sections


@cache
def _parsed(row: str) -> tuple[str, Definition]:
    return parse_definition(row, _DIALECT)
