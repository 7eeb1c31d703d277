"""The values of `#if`: `intmax_t`, `uintmax_t`, or undecided."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from gpudefs.errors import SourceError, quote
from gpudefs.macros.expressions.tokens import Dialect, joined

_INTEGER = re.compile(
    r"(?:0[xX](?P<x>[0-9a-fA-F]+)|0[bB](?P<b>[01]+)|(?P<o>0[0-7]*)|(?P<d>[1-9][0-9]{0,60}))"
    r"(?P<suffix>[uU]?(?:ll|LL|[lLzZ]|wb|WB)?|(?:ll|LL|[lLzZ]|wb|WB)[uU])"
)
# What these mean, or whether they are taken, changes with the release and the flags.
_UNMODELLED = re.compile(r"u8'.*|0[oO][0-7']+\w*|[0-9]\w*[iI](?:8|16|32|64|128)")
_LARGEST_BOUND = 2**62
_RADIX = {"x": 16, "b": 2, "o": 8, "d": 10}
_CHARACTER = re.compile(r"(u8|[uUL])?'((?:\\.|[^'\\])+)'")
_ESCAPE = re.compile(r"\\([0-7]{1,3})|\\[xuU]([0-9a-fA-F]+)|\\(.)|(.)")
_SIMPLE_ESCAPES = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v", strict=True))

_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def _divide(left: int, right: int) -> int:
    """C's division, which rounds toward zero."""
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - _divide(left, right) * right,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


class Number(NamedTuple):
    value: int
    unsigned: bool = False

    @property
    def truth(self) -> bool:
        return self.value != 0


class Undecided(NamedTuple):
    """A value that depends on something unknown. Whether it is zero may still be known."""

    depends_on: frozenset[str]
    truth: bool | None = None
    # Its lowest and its highest value, if it is known to be within a range that is not negative.
    bounds: tuple[int, int] | None = None


Value = Number | Undecided


def within(bounds: tuple[int, int] | None, value: Undecided) -> Value:
    """An undecided value that is known to be within some bounds."""
    if bounds is None or bounds[0] < 0 or bounds[1] >= _LARGEST_BOUND:
        return value
    if bounds[0] == bounds[1]:
        return Number(bounds[0])
    return Undecided(value.depends_on, True if bounds[0] > 0 else None, bounds)


def _bounded(sign: str, left: Value, right: Value) -> Value:
    """An operation on an undecided value. Most are monotonic, so their corners bound the result."""
    result = undecided(left, right)
    first, second = (
        v.bounds if isinstance(v, Undecided) else (v.value,) * 2 for v in (left, right)
    )
    if first is None or second is None or min(*first, *second) < 0:
        return result
    if sign in ("==", "!="):
        are_apart = first[1] < second[0] or second[1] < first[0]
        return Number(int(sign == "!=")) if are_apart else result
    if sign in _COMPARISONS:
        corners = [int(_COMPARISONS[sign](a, b)) for a in first for b in second]
    elif sign in ("+", "-", "*") or (sign == "/" and second[0] > 0):
        corners = [_ARITHMETIC[sign](a, b) for a in first for b in second]
    else:
        return result
    return within((min(corners), max(corners)), result)


def undecided(*values: Value) -> Undecided:
    return Undecided(joined(*(v.depends_on for v in values if isinstance(v, Undecided))))


def wrap(value: int, unsigned: bool, width: int) -> Number:
    value &= (1 << width) - 1
    return Number(value if unsigned or not value >> (width - 1) else value - (1 << width), unsigned)


def literal(text: str, dialect: Dialect) -> Value:
    if _UNMODELLED.fullmatch(text):
        return Undecided(frozenset((text,)))
    if character := _CHARACTER.fullmatch(text):
        return _character(character[1], character[2], dialect)
    match = _INTEGER.fullmatch(text.replace("'", "") if text[0].isdigit() else text)
    if match is None:
        raise SourceError(f"{quote(text)} is not an integer, in a condition")
    value = next(int(match[kind], radix) for kind, radix in _RADIX.items() if match[kind])
    if value >> dialect.intmax_width:
        raise SourceError(f"{quote(text)} is too large for any integer type")
    return Number(value, "u" in match["suffix"].lower() or value >> (dialect.intmax_width - 1) > 0)


def _character(prefix: str | None, body: str, dialect: Dialect) -> Number:
    codes = [
        int(octal, 8)
        if octal
        else int(hexadecimal, 16)
        if hexadecimal
        else ord(plain or _SIMPLE_ESCAPES.get(escaped, escaped))
        for octal, hexadecimal, escaped, plain in _ESCAPE.findall(body)
    ]
    if prefix:
        return wrap(codes[-1], prefix != "L" or dialect.unsigned_wchar, 32)
    packed = int.from_bytes(bytes(code & 0xFF for code in codes[-4:]), "big")
    return wrap(packed, dialect.unsigned_char, 8 if len(codes) == 1 else 32)


def unary(sign: str, operand: Value, width: int) -> Value:
    if sign == "!" and operand.truth is not None:
        return Number(int(not operand.truth))
    if isinstance(operand, Undecided):
        return undecided(operand)
    value = {"-": -operand.value, "~": ~operand.value, "+": operand.value}[sign]
    return wrap(value, operand.unsigned, width)


def _shift(sign: str, left: Number, right: Number, width: int) -> Number:
    """C leaves a count out of range undefined; clang's right shift reads its low 32 bits."""
    count = min(wrap(right.value, True, width).value, 2**64 - 1)
    if sign == "<<":
        return wrap(left.value << min(count, width), left.unsigned, width)
    return wrap(left.value >> min(count % 2**32, width - 1), left.unsigned, width)


def binary(sign: str, left: Value, right: Value, width: int, evaluated: bool) -> Value:
    """`evaluated` is false where `&&`, `||` or `?:` may skip the operation."""
    if sign == ",":
        return right
    if sign in ("&&", "||"):
        deciding = sign == "||"
        if deciding in (left.truth, right.truth):
            return Number(int(deciding))
        return undecided(left, right) if None in (left.truth, right.truth) else Number(1 - deciding)
    if isinstance(left, Undecided) or isinstance(right, Undecided):
        return _bounded(sign, left, right)
    if sign in ("<<", ">>"):
        return _shift(sign, left, right, width)
    unsigned = left.unsigned or right.unsigned
    first, second = (
        wrap(left.value, unsigned, width).value,
        wrap(right.value, unsigned, width).value,
    )
    if sign in _COMPARISONS:
        return Number(int(_COMPARISONS[sign](first, second)))
    if sign in "/%" and not second:
        if evaluated:
            raise SourceError("division by zero in a condition")
        return Number(0, unsigned)
    return wrap(_ARITHMETIC[sign](first, second), unsigned, width)


def choose(test: Value, first: Value, second: Value, width: int) -> Value:
    """`test ? first : second`, whose type depends on the operand that it skips too."""
    if test.truth is None:
        agreed = first.truth if first.truth == second.truth else None
        return undecided(test, first, second)._replace(truth=agreed)
    chosen, other = (first, second) if test.truth else (second, first)
    if isinstance(chosen, Number) and isinstance(other, Number):
        return wrap(chosen.value, chosen.unsigned or other.unsigned, width)
    return undecided(chosen, other)._replace(truth=chosen.truth)
