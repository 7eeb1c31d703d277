"""Evaluating the condition of an `#if`."""

from gpudefs.errors import LimitError, SourceError, quote
from gpudefs.macros.expressions import arithmetic
from gpudefs.macros.expressions.arithmetic import Number, Undecided, Value
from gpudefs.macros.expressions.definitions import NAMED_OPERATORS
from gpudefs.macros.expressions.expansion import Expander
from gpudefs.macros.expressions.tokens import Dialect, Token, is_identifier, tokenize

MAX_EXPRESSION_DEPTH = 256

_LEVELS = (",", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_END = Token("")


def evaluate(condition: str, expander: Expander) -> tuple[Value, list[str]]:
    """The value, and the names that were evaluated as 0 because no macro has them."""
    try:
        tokens = expander.expand(tokenize(condition, expander.dialect))
        if expander.may_regroup:
            return Undecided(expander.depends_on), []
        parser = _Parser(tokens, expander.dialect)
        return parser.whole(), parser.zeroed
    except SourceError:
        # What could not be known may be the very text that makes the condition well formed.
        if expander.depends_on:
            return Undecided(expander.depends_on), []
        raise


class _Parser:
    def __init__(self, tokens: list[Token], dialect: Dialect) -> None:
        self.zeroed: list[str] = []
        if dialect.operator_names:
            tokens = [
                Token(NAMED_OPERATORS[t.text]) if t.text in NAMED_OPERATORS else t for t in tokens
            ]
        self._tokens = [_END, *reversed(tokens)]
        self._dialect = dialect
        self._width = dialect.intmax_width

    def whole(self) -> Value:
        value = self._expression(_PRECEDENCE["?"], True, 0)
        self._expect("")
        return value

    def _expression(self, lowest: int, evaluated: bool, depth: int) -> Value:
        left = self._operand(evaluated, depth)
        while (level := _PRECEDENCE.get(sign := self._tokens[-1].text, -1)) >= lowest:
            if self._tokens.pop().unknown:
                raise SourceError("an operator is missing in a condition")
            if sign == "?":
                first = self._expression(0, evaluated and left.truth is True, depth + 1)
                self._expect(":")
                second = self._expression(level, evaluated and left.truth is False, depth + 1)
                left = arithmetic.choose(left, first, second, self._width)
            else:
                reached = sign not in ("&&", "||") or left.truth is (sign == "&&")
                right = self._expression(level + 1, evaluated and reached, depth + 1)
                left = arithmetic.binary(sign, left, right, self._width, evaluated)
        return left

    def _operand(self, evaluated: bool, depth: int) -> Value:
        if depth > MAX_EXPRESSION_DEPTH:
            raise LimitError(f"a condition nests deeper than the limit of {MAX_EXPRESSION_DEPTH}")
        if self._tokens[-1] is _END:
            raise SourceError("a value is missing at the end of a condition")
        token = self._tokens.pop()
        if token.unknown:
            return arithmetic.within(token.bounds, Undecided(token.unknown))
        if token.text in ("!", "-", "+", "~"):
            return arithmetic.unary(token.text, self._operand(evaluated, depth + 1), self._width)
        if token.text == "(":
            value = self._expression(0, evaluated, depth + 1)
            self._expect(")")
            return value
        if not is_identifier(token.text):
            return arithmetic.literal(token.text, self._dialect)
        if self._tokens[-1].text == "(":
            raise SourceError(f"the function-like macro {quote(token.text)} is not defined")
        if evaluated and not (token.text in ("true", "false") and self._dialect.bool_keywords):
            self.zeroed.append(token.text)
        return Number(int(token.text == "true" and self._dialect.bool_keywords))

    def _expect(self, text: str) -> None:
        found = self._tokens.pop().text
        if found != text:
            wanted = repr(text) if text else "an operator"
            place = f"before {quote(found)} in" if found else "at the end of"
            raise SourceError(f"{wanted} is missing {place} a condition")
