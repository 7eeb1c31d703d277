"""Reading what follows `#define` and `#undef`."""

import re

from gpudefs.errors import SourceError, quote
from gpudefs.macros.expressions.tokens import IDENTIFIER, Dialect, Token, spell, tokenize
from gpudefs.macros.macro import Definition, FunctionLike

NAMED_OPERATORS = {
    "and": "&&",
    "and_eq": "&=",
    "bitand": "&",
    "bitor": "|",
    "compl": "~",
    "not": "!",
    "not_eq": "!=",
    "or": "||",
    "or_eq": "|=",
    "xor": "^",
    "xor_eq": "^=",
}
PASTE = ("##", "%:%:")
STRINGIZE = ("#", "%:")
_PARAMETER = re.compile(rf"{IDENTIFIER.pattern}|(?P<variadic>(?:{IDENTIFIER.pattern} ?)?\.\.\.)")


def macro_name(text: str, dialect: Dialect, *, defining: bool = True) -> str:
    """The name that a directive starts with."""
    match = IDENTIFIER.match(text.lstrip())
    if match is None:
        raise SourceError(f"a macro name must be an identifier, unlike {quote(text.strip())}")
    names_operators = dialect.operator_names and not dialect.ms_extensions
    if (defining and match[0] == "defined") or (names_operators and match[0] in NAMED_OPERATORS):
        raise SourceError(f"{match[0]!r} cannot be a macro name")
    return match[0]


def parameter_names(macro: FunctionLike) -> list[str]:
    return [name.removesuffix("...") or "__VA_ARGS__" for name in macro.parameters]


def parse_definition(text: str, dialect: Dialect) -> tuple[str, Definition]:
    """A macro's name and definition, spelled as `-dM` would print it."""
    name = macro_name(text, dialect)
    after = text.lstrip()[len(name) :]
    if after[:1] == " " and after[1:].isascii() and after[1:].isalnum():
        return name, after[1:]
    rest = tokenize(after, dialect)
    if not rest or rest[0] != Token("("):
        _check_body(name, rest, None, dialect)
        return name, spell(rest)
    close = next((index for index, token in enumerate(rest) if token.text == ")"), None)
    if close is None:
        raise SourceError(f"the parameter list of {quote(name)} has no ')'")
    body = rest[close + 1 :]
    macro = FunctionLike(_parameters(name, spell(rest[1:close])), spell(body))
    names = parameter_names(macro)
    if len(set(names)) < len(names):
        raise SourceError(f"{quote(name)} has the same parameter twice")
    _check_body(name, body, {*names, "__VA_OPT__"}, dialect)
    return name, macro


def _parameters(name: str, listed: str) -> tuple[str, ...]:
    parameters = [part.strip() for part in listed.split(",")] if listed else []
    for position, parameter in enumerate(parameters, 1):
        match = _PARAMETER.fullmatch(parameter)
        if match is None or (match["variadic"] and position < len(parameters)):
            raise SourceError(f"{quote(parameter)} is no parameter, in {quote(name)}")
    return tuple(parameter.replace(" ", "") for parameter in parameters)


def _check_body(
    name: str, body: tuple[Token, ...], parameters: set[str] | None, dialect: Dialect
) -> None:
    if body and (body[0].text in PASTE or body[-1].text in PASTE):
        raise SourceError(f"'##' cannot start or end the body of {quote(name)}")
    if parameters is not None and not dialect.assembly:
        for token, following in zip(body, (*body[1:], Token("")), strict=False):
            if token.text in STRINGIZE and following.text not in parameters:
                raise SourceError(f"'#' is not followed by a parameter in {quote(name)}")
