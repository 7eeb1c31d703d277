"""Expanding macros in code, as opposed to in directives."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from gpudefs.errors import SourceError
from gpudefs.macros.expressions.arithmetic import Number
from gpudefs.macros.expressions.conditions import evaluate
from gpudefs.macros.expressions.expansion import Meaning, Unknown
from gpudefs.macros.expressions.tokens import MAX_TEXT_SIZE, Token, joined, tokenize
from gpudefs.macros.macro import FunctionLike
from gpudefs.preprocessor.masks import NO_CAUSES
from gpudefs.preprocessor.scanner import BREAK
from gpudefs.preprocessor.scopes import Context, PassScope


class Expansion(NamedTuple):
    """What some passes make of a piece of code. It is sure unless it `depends_on` something."""

    passes: int
    tokens: Sequence[Token]
    depends_on: frozenset[str]


class _CodeScope(PassScope):
    """Here a name that nothing defines is just a name, and an unknown macro is one of its
    alternatives: that at the position `choice`, or else its last.
    """

    def __init__(self, context: Context, passes: int, choice: int) -> None:
        super().__init__(context, passes)
        self._choice = choice
        self.choices = 1
        self.depends_on = NO_CAUSES

    def lookup(self, name: str) -> Meaning:
        meaning: Hashable = self.own(self._state.get(name))
        if type(meaning) is Unknown:
            alternatives = meaning.alternatives or (None,)
            # The wrapper's attributes, such as __device__, are defined but have no known text.
            if meaning.alternatives or not name.startswith("__"):
                self.depends_on = joined(self.depends_on, meaning.depends_on)
            self.choices = max(self.choices, len(alternatives))
            meaning = alternatives[min(self._choice, len(alternatives) - 1)]
        return meaning if isinstance(meaning, str | FunctionLike) else None


def _scopes(context: Context, passes: int) -> Iterator[_CodeScope]:
    """A scope for each group of passes and each choice. Use each before asking for the next."""
    choice, choices = 0, 1
    while choice < choices:
        remaining = passes
        while remaining:
            scope = _CodeScope(context, remaining, choice)
            yield scope
            remaining &= ~scope.alike
            choices = max(choices, scope.choices)
        choice += 1


def expansions(context: Context, text: str, passes: int) -> Iterator[Expansion]:
    """Text that cannot be expanded, such as half of a macro's call, is given as it stands."""
    tokens = tokenize(text[:MAX_TEXT_SIZE].replace(BREAK, " "), context.dialect)
    for scope in _scopes(context, passes):
        try:
            expanded: Sequence[Token] = scope.expander().expand(tokens, 1)
        except SourceError:
            expanded = tokens
        yield Expansion(scope.alike, expanded, scope.depends_on)


def integer_values(context: Context, text: str, passes: int) -> Iterator[tuple[int, int]]:
    """`(passes, value)` for the passes in which an expression is surely a constant."""
    for scope in _scopes(context, passes):
        try:
            value, undefined = evaluate(text.replace(BREAK, " "), scope.expander())
        except SourceError:
            continue
        if isinstance(value, Number) and not undefined and not scope.depends_on:
            yield scope.alike, value.value
