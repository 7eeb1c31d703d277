"""The macros that the OpenCL base header adds."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby

from gpudefs._tables.opencl_header import MACROS, SECTIONS
from gpudefs.basic.errors import SourceError
from gpudefs.basic.macro import Definition, MacroBuilder
from gpudefs.basic.releases import span
from gpudefs.preprocessor.conditions import evaluate
from gpudefs.preprocessor.definitions import parse_definition
from gpudefs.preprocessor.tokens import IDENTIFIER, Dialect, Token

_GUARD = "_OPENCL_BASE_H_"
_DIALECT = Dialect()
_TESTED = tuple({name for _, test in SECTIONS.values() for name in IDENTIFIER.findall(test)})

# What a header does: the macros that it defines, and the names that it undefines.
_Effect = tuple[dict[str, Definition], list[str]]


class _Scope(dict[str, Definition]):
    def lookup(self, name: str) -> Definition | None:
        return self.get(name)

    def compute(self, name: str, operand: Sequence[Token]) -> Token:
        raise SourceError(f"{name} is not defined")


def include_base_header(release: int, changed_by_user: bool, out: MacroBuilder) -> None:
    if _GUARD in out:
        return
    # The user's text for a tested name may refer to any other macro.
    if changed_by_user and any(not str(out.get(name, "1")).isdigit() for name in _TESTED):
        defined, undefined = _effect(release, out)
    else:
        defined, undefined = _usual_effect(release, tuple(map(out.get, _TESTED)))
    out.update(defined)
    for name in undefined:
        out.pop(name, None)


@lru_cache(maxsize=512)
def _usual_effect(release: int, values: tuple[Definition | None, ...]) -> _Effect:
    return _effect(release, {n: v for n, v in zip(_TESTED, values, strict=True) if v is not None})


def _effect(release: int, macros: Mapping[str, Definition]) -> _Effect:
    scope = _Scope(macros)
    defined: dict[str, Definition] = {}
    undefined = []
    for _, sections in groupby(_sections(release), key=lambda section: SECTIONS[section][0]):
        for section in [s for s in sections if evaluate(SECTIONS[s][1], scope, _DIALECT).truth]:
            for row in _sections(release)[section]:
                if row.startswith("-"):
                    undefined.append(row[1:])
                else:
                    name, definition = _parsed(row)
                    scope[name] = defined[name] = definition
    return defined, undefined


@cache
def _sections(release: int) -> dict[int, list[str]]:
    sections: dict[int, list[str]] = {}
    for (section, row), where in MACROS.items():
        if release in span(where):
            sections.setdefault(section, []).append(row)
    return sections


@cache
def _parsed(row: str) -> tuple[str, Definition]:
    return parse_definition(row, _DIALECT)
