"""Asking one question for many passes: once for each group that reads the same macros."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from gpudefs.errors import LimitError, SourceError, quote
from gpudefs.macros.expressions.arithmetic import Undecided
from gpudefs.macros.expressions.conditions import evaluate
from gpudefs.macros.expressions.expansion import Expander, Meaning, Unknown, stand_in
from gpudefs.macros.expressions.tokens import Dialect, Token, joined, spell, tokenize
from gpudefs.preprocessor.masks import NO_CAUSES, Split, parts
from gpudefs.preprocessor.missing import MISSING, Undefined, may_be_any_text, meaning_if_absent
from gpudefs.preprocessor.search import spelled_header
from gpudefs.preprocessor.state import State

Answer = TypeVar("Answer")

MAX_TOTAL_EXPANSION = 10_000_000
_MOST_WAYS_OF_A_CONDITION = 16


class Context(Protocol):
    """Where a question is asked: what the walk knows besides macros."""

    state: State
    dialect: Dialect
    expanded: int

    def compute(self, name: str, operand: str) -> Any:
        """The value of `__LINE__`, or of an operator such as `__has_builtin`, by pass."""

    def has_include(self, name: str, is_angled: bool, is_next: bool) -> int | None: ...


class Decision(NamedTuple):
    """The passes for which a condition is true, and those for which it cannot be told."""

    true: int
    undecided: int = 0
    causes: frozenset[str] = NO_CAUSES
    # Each name that was read, and each that counted as 0, with the passes for which it did.
    names: tuple[str, ...] = ()
    zeroes: tuple[tuple[str, int], ...] = ()
    faults: tuple[tuple[str, int], ...] = ()

    def negated(self, passes: int) -> "Decision":
        return Decision(passes & ~(self.true | self.undecided), *self[1:])


class PassScope:
    """The macros as the lowest of some passes sees them.

    `alike` shrinks to the passes for which each macro that was looked up is the same.
    """

    def __init__(self, context: Context, passes: int) -> None:
        self._context = context
        self._state = context.state
        self._pass = passes & -passes
        self._is_in_header_name = False
        self.alike = passes
        self.read: dict[Hashable, None] = {}
        self.is_repeatable = True

    def own(self, value: Any) -> Any:
        if type(value) is Split:
            for passes, each in value:
                if passes & self._pass:
                    self.alike &= passes
                    return each
        return value

    def lookup(self, name: str) -> Meaning:
        self.read[name] = None
        meaning = self.own(self._state.get(name))
        is_absent = meaning is None or type(meaning) is Undefined
        if not is_absent and (type(meaning) is not Unknown or meaning.is_defined):
            return meaning  # type: ignore[no-any-return]
        self.read[MISSING] = None
        missing = self.own(self._state.get(MISSING))
        if is_absent:
            return meaning_if_absent(name, meaning, missing)
        unknown: Unknown = meaning
        return unknown._replace(is_operand=False) if may_be_any_text(name, missing) else unknown

    def compute(self, name: str, operand: Sequence[Token]) -> Token:
        self.is_repeatable = False
        text = spell(operand)
        if name.startswith("__has_include"):
            header = self.header_name(text)
            answer = self._context.has_include(*header, name.endswith("next")) if header else None
        elif "attribute" in name and any(
            self.lookup(token.text) is not None
            for token in operand
            if token.text.isidentifier() and token.text.isupper()
        ):
            answer = None
        else:
            answer = self.own(self._context.compute(name, text))
        asked = f"{name}({text})" if operand else name
        return stand_in(frozenset((asked,))) if answer is None else Token(str(int(answer)))

    def header_name(self, text: str) -> tuple[str, bool] | None:
        """The name, and whether it is in angles; None if it depends on an unknown."""
        header = spelled_header(text)
        if header is None:
            if self._is_in_header_name:
                raise SourceError("a file's name cannot hold __has_include")
            self._is_in_header_name = True
            try:
                expanded = self.expanded(text)
            finally:
                self._is_in_header_name = False
            if expanded is None:
                return None
            header = spelled_header(expanded)
        if header is None:
            raise SourceError(f'{quote(text)} is not a "file" or a <file>')
        return header

    def expander(self) -> Expander:
        return Expander(self, self._context.dialect, self._spend)

    def expanded(self, text: str) -> str | None:
        expander = self.expander()
        tokens = expander.expand(tokenize(text, self._context.dialect))
        return None if expander.depends_on else spell(tokens)

    def _spend(self, tokens: int) -> None:
        self._context.expanded += tokens
        if self._context.expanded > MAX_TOTAL_EXPANSION:
            raise LimitError(
                f"macro expansion passes the limit of {MAX_TOTAL_EXPANSION:,} tokens in all"
            )


def by_group(
    context: Context, passes: int, ask: Callable[[PassScope], Answer]
) -> Iterator[tuple[PassScope, Answer | SourceError]]:
    while passes:
        scope = PassScope(context, passes)
        try:
            answer: Answer | SourceError = ask(scope)
        except SourceError as error:
            answer = error
        passes &= ~scope.alike
        yield scope, answer


def decide_defined(state: State, name: str, passes: int, *, sees_missing: bool) -> Decision:
    true = undecided = 0
    causes = NO_CAUSES
    for some, meaning in parts(state.get(name), passes):
        if meaning is None or type(meaning) is Undefined:
            for fewer, missing in parts(state.get(MISSING), some) if sees_missing else ():
                presumed = meaning_if_absent(name, meaning, missing)
                if isinstance(presumed, Unknown):
                    undecided, causes = undecided | fewer, causes | {name}
                elif presumed is not None:
                    true |= fewer
        elif type(meaning) is Unknown and not meaning.is_defined:
            undecided, causes = undecided | some, joined(causes, meaning.depends_on)
        else:
            true |= some
    return Decision(true, undecided, causes, (name,))


class Conditions:
    """Decides conditions, and remembers each decision by the values that it read."""

    def __init__(self) -> None:
        self._known: dict[str, dict[tuple[Hashable, ...], dict[tuple[Any, ...], Decision]]] = {}

    def decide(self, context: Context, text: str, passes: int) -> Decision:
        known, table = self._known.setdefault(text, {}), context.state.table
        for keys, by_values in known.items():
            if decision := by_values.get((passes, *map(table.get, keys))):
                for key in keys:
                    context.state.get(key)
                return decision
        true = undecided = 0
        causes, is_repeatable = NO_CAUSES, True
        read: dict[Hashable, None] = {}
        zeroes: list[tuple[str, int]] = []
        faults = []
        for scope, answer in by_group(
            context, passes, lambda scope: evaluate(text, scope.expander())
        ):
            read |= scope.read
            is_repeatable &= scope.is_repeatable
            if isinstance(answer, SourceError):
                faults.append((str(answer), scope.alike))
                undecided |= scope.alike
                continue
            value, zeroed = answer
            zeroes += ((name, scope.alike) for name in zeroed)
            if isinstance(value, Undecided) and value.truth is None:
                undecided, causes = undecided | scope.alike, joined(causes, value.depends_on)
            elif value.truth:
                true |= scope.alike
        names = tuple(key for key in read if isinstance(key, str))
        decision = Decision(true, undecided, causes, names, tuple(zeroes), tuple(faults))
        if is_repeatable and len(known) < _MOST_WAYS_OF_A_CONDITION:
            known.setdefault(tuple(read), {})[(passes, *map(table.get, read))] = decision
        return decision
