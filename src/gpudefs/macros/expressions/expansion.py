"""Macro expansion for the text of a directive."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple, Protocol

from gpudefs.errors import LimitError, SourceError, quote
from gpudefs.macros.expressions.definitions import (
    NAMED_OPERATORS,
    PASTE,
    STRINGIZE,
    parameter_names,
)
from gpudefs.macros.expressions.tokens import Dialect, Token, is_identifier, joined, spell, tokenize
from gpudefs.macros.macro import Definition, FunctionLike

MAX_EXPANSION = 1_000_000
MAX_ARGUMENT_DEPTH = 128

_PLACEMARKER = Token("")
_PASTE = Token("##", inert=True)


class Unknown(NamedTuple):
    """A macro that cannot be known, except perhaps that it is defined."""

    depends_on: frozenset[str]
    is_defined: bool = False
    # False if its text may be such as `1 || 0`, which regroups the condition around it.
    is_operand: bool = True
    # The lowest and the highest value that it may have in a condition, if those are known.
    bounds: tuple[int, int] | None = None
    # Some of the meanings that it may have, if those are kept.
    alternatives: tuple[Hashable, ...] = ()


class Builtin(NamedTuple):
    """A macro that the compiler computes, such as `__has_builtin` or `__LINE__`."""

    takes_operand: bool


Meaning = Definition | Unknown | Builtin | None


class Scope(Protocol):
    def lookup(self, name: str) -> Meaning: ...

    def compute(self, name: str, operand: Sequence[Token]) -> Token:
        """The value of a name for which `lookup` gives a `Builtin`."""


def stand_in(depends_on: frozenset[str], bounds: tuple[int, int] | None = None) -> Token:
    return Token("?", unknown=depends_on, bounds=bounds)


class _Stream:
    """Tokens still to be read. A macro stays disabled until the reader has left its expansion."""

    def __init__(self, tokens: Sequence[Token], disabled: set[str]) -> None:
        self._frames = [("", list(reversed(tokens)))]
        self._disabled = disabled

    def push(self, macro: str, tokens: Sequence[Token]) -> None:
        self._disabled.add(macro)
        self._frames.append((macro, list(reversed(tokens))))

    def take(self) -> Token | None:
        while self._frames:
            macro, tokens = self._frames[-1]
            if tokens:
                token = tokens.pop()
                return token._replace(inert=True) if token.text in self._disabled else token
            self._disabled.discard(macro)
            self._frames.pop()
        return None

    def at_parenthesis(self) -> bool:
        return next((tokens[-1].text for _, tokens in reversed(self._frames) if tokens), "") == "("

    def take_parenthesized(self, name: str) -> list[Token]:
        self.take()
        inside: list[Token] = []
        depth = 1
        while token := self.take():
            depth += (token.text == "(") - (token.text == ")")
            if not depth:
                return inside
            inside.append(token)
        raise SourceError(f"the arguments of {quote(name)} have no ')'")


class Expander:
    """Expands one directive. `depends_on` gathers every unknown that it meets."""

    def __init__(
        self, scope: Scope, dialect: Dialect, on_spending: Callable[[int], None] | None = None
    ) -> None:
        self._on_spending = on_spending
        self._scope = scope
        self.dialect = dialect
        self._disabled: set[str] = set()
        self._budget = MAX_EXPANSION
        self.depends_on: frozenset[str] = frozenset()
        self.may_regroup = False

    def expand(self, tokens: Sequence[Token], depth: int = 0) -> list[Token]:
        """Expand fully. Outside macro arguments, `defined X` is answered too."""
        if depth > MAX_ARGUMENT_DEPTH:
            raise LimitError(f"macro arguments nest deeper than the limit of {MAX_ARGUMENT_DEPTH}")
        stream = _Stream(tokens, self._disabled)
        out = []
        while token := stream.take():
            if token.text == "defined" and not depth:
                token = self._defined(stream)
            elif not token.inert and is_identifier(token.text) and not self._is_keyword(token.text):
                replaced = self._replace(token, stream, depth)
                if replaced is None:
                    continue
                token = replaced
            if token.unknown:
                self.depends_on = joined(self.depends_on, token.unknown)
                while stream.at_parenthesis():
                    stream.take_parenthesized(token.text)
            out.append(token)
        return out

    def _is_keyword(self, name: str) -> bool:
        """No header can change these, so they are never unknown."""
        dialect = self.dialect
        if name in ("true", "false") and dialect.bool_keywords:
            return isinstance(self._scope.lookup(name), Unknown)
        return dialect.operator_names and name in NAMED_OPERATORS

    def _replace(self, name: Token, stream: _Stream, depth: int) -> Token | None:
        """The token that a name leaves behind; None once its expansion is on the stream."""
        meaning = self._scope.lookup(name.text)
        if isinstance(meaning, Unknown):
            self.may_regroup |= not meaning.is_operand
            return stand_in(meaning.depends_on, meaning.bounds)
        if isinstance(meaning, Builtin):
            if meaning.takes_operand and not stream.at_parenthesis():
                raise SourceError(f"{name.text} needs an operand in parentheses")
            operand = stream.take_parenthesized(name.text) if meaning.takes_operand else []
            return self._scope.compute(name.text, operand)
        if isinstance(meaning, str):
            body = self._substitute(tokenize(meaning, self.dialect), None, depth)
        elif meaning is not None and stream.at_parenthesis():
            call = _Call(name.text, meaning, stream.take_parenthesized(name.text))
            self._spend(call.size)
            if call.variadic and self.dialect.ms_extensions:
                # Microsoft's rules for commas among such arguments are not modelled.
                self.may_regroup = True
                return stand_in(frozenset((f"{name.text}(...)",)))
            body = self._substitute(tokenize(meaning.body, self.dialect), call, depth)
        else:
            return name
        body = [token for token in body if token.text]
        if body:
            body[0] = body[0]._replace(spaced=name.spaced)
        stream.push(name.text, body)
        return None

    def _defined(self, stream: _Stream) -> Token:
        operand = (
            stream.take_parenthesized("defined") if stream.at_parenthesis() else [stream.take()]
        )
        name = operand[0] if len(operand) == 1 else None
        if name is None or not (name.unknown or is_identifier(name.text)):
            raise SourceError("'defined' needs one macro name")
        meaning = Unknown(name.unknown) if name.unknown else self._scope.lookup(name.text)
        if isinstance(meaning, Unknown) and not meaning.is_defined:
            return stand_in(meaning.depends_on)
        return Token("0" if meaning is None else "1")

    def _substitute(self, body: Sequence[Token], call: "_Call | None", depth: int) -> list[Token]:
        out: list[Token] = []
        pasting = False
        for piece in self._pieces(body, call, depth):
            self._spend(len(piece))
            if piece[0] is _PASTE:
                pasting = True
            elif pasting:
                out[-1:] = [self._paste(out[-1], piece[0]), *piece[1:]]
                pasting = False
            else:
                out += piece
        return out

    def _pieces(
        self, body: Sequence[Token], call: "_Call | None", depth: int
    ) -> Iterator[Sequence[Token]]:
        """What each token of a body becomes, before pasting. A piece is never empty."""
        texts = ["", *(token.text for token in body), "", ""]
        position = 0
        while position < len(body):
            token = body[position]
            before, _, after, second_after = texts[position : position + 4]
            position += 1
            if token.text in PASTE:
                if not before or not after:
                    raise SourceError("'##' has nothing to paste on one side")
                # GNU's ", ## __VA_ARGS__" pastes nothing.
                if not (call and before == "," and after == call.variadic):
                    yield [_PASTE]
            elif call is None:
                yield [token]
            elif token.text == "," and after in PASTE and second_after == call.variadic:
                yield [_PLACEMARKER if call.omits_variadic(self.dialect) else token]
            elif token.text in STRINGIZE and after in call.arguments:
                position += 1
                yield [_stringize(call.arguments[after])._replace(spaced=token.spaced)]
            elif token.text == "__VA_OPT__" and call.variadic and after == "(":
                optional = _Stream(body[position:], set()).take_parenthesized(token.text)
                if any(inner.text == token.text for inner in optional):
                    raise SourceError("__VA_OPT__ cannot be nested")
                position += len(optional) + 2
                present = self._expanded(call, call.variadic, depth)
                if present and all(inner.unknown for inner in present):
                    yield present[:1]
                else:
                    yield self._substitute(optional if present else (), call, depth) or [
                        _PLACEMARKER
                    ]
            elif token.text in call.arguments:
                pasted = before in PASTE or after in PASTE
                raw = call.arguments[token.text]
                first, *rest = (raw if pasted else self._expanded(call, token.text, depth)) or [
                    _PLACEMARKER
                ]
                yield [first._replace(spaced=token.spaced), *rest]
            else:
                yield [token]

    def _expanded(self, call: "_Call", parameter: str, depth: int) -> list[Token]:
        if parameter not in call.expanded:
            call.expanded[parameter] = self.expand(call.arguments[parameter], depth + 1)
        return call.expanded[parameter]

    def _paste(self, left: Token, right: Token) -> Token:
        if not left.text or not right.text:
            return (left if left.text else right)._replace(spaced=left.spaced)
        if left.unknown or right.unknown:
            return stand_in(joined(left.unknown, right.unknown))
        text = left.text + right.text
        self._spend(len(text))
        if tokenize(text, self.dialect) != (Token(text),):
            raise SourceError(f"pasting gives {quote(text)}, which is not one token")
        return Token(text, left.spaced)

    def _spend(self, tokens: int) -> None:
        self._budget -= tokens
        if self._on_spending:
            self._on_spending(tokens)
        if self._budget < 0:
            raise LimitError(f"macro expansion passes the limit of {MAX_EXPANSION:,} tokens")


class _Call:
    """The arguments of one use of a function-like macro, by parameter."""

    def __init__(self, name: str, macro: FunctionLike, inside: list[Token]) -> None:
        names = parameter_names(macro)
        self.variadic = names[-1] if names and macro.parameters[-1].endswith("...") else ""
        self.size = len(inside)
        given: list[list[Token]] = [[]] if inside or names else []
        depth = 0
        for token in inside:
            depth += (token.text == "(") - (token.text == ")")
            if token.text == "," and not depth and not (self.variadic and len(given) == len(names)):
                given.append([])
            else:
                given[-1].append(token)
        self._stops_short = bool(self.variadic) and len(given) == len(names) - 1
        if self._stops_short:
            given.append([])
        if len(given) != len(names):
            raise SourceError(f"{quote(name)} takes {len(names)} arguments, not {len(given)}")
        self.arguments = dict(zip(names, given, strict=True))
        self.expanded: dict[str, list[Token]] = {}

    def omits_variadic(self, dialect: Dialect) -> bool:
        """`F(a)` does and `F(a,)` does not. In strict C99, `F()` passes one empty argument."""
        is_bare = len(self.arguments) == 1 and not self.size
        return self._stops_short or (is_bare and not dialect.strict_c99)


def _stringize(tokens: Sequence[Token]) -> Token:
    if depends_on := frozenset().union(*(token.unknown for token in tokens)):
        return stand_in(depends_on)
    text = spell(tokens).replace("\\", "\\\\").replace('"', '\\"')
    if len(text) > MAX_EXPANSION:
        raise LimitError(f"a string made with '#' passes the limit of {MAX_EXPANSION:,} characters")
    return Token(f'"{text}"')
