"""The pragmas that affect macros and includes, as directives and as `_Pragma`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from gpudefs.errors import SourceError, quote
from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.macros.expressions.tokens import Token, spell
from gpudefs.preprocessor.code_scope import expansions
from gpudefs.preprocessor.masks import parts
from gpudefs.preprocessor.missing import without_chain
from gpudefs.preprocessor.scanner import PRAGMA_IN_CODE, Directive, Source
from gpudefs.preprocessor.scopes import Context, by_group
from gpudefs.preprocessor.state import aliased_key, once_key, pushed_key

_MACRO_STACK = re.compile(r"(push|pop)_macro\s*(\(.*\))")
_STACKED_NAME = re.compile(r'\(\s*"([\w$]+)"\s*\)')
_ALIAS = re.compile(r'include_alias\s*\(\s*["<]([^">]+)')


def perform(context: Context, text: str, identity: str, passes: int) -> None:
    """`identity` is that of the file which has the pragma."""
    if re.match(r"once\b", text):
        context.state.set(once_key(identity), True, passes)
    elif (alias := _ALIAS.match(text)) and context.dialect.ms_extensions:
        context.state.set(aliased_key(alias[1]), True, passes)
    elif stack := _MACRO_STACK.match(text):
        for scope, operand in by_group(context, passes, lambda scope: scope.expanded(stack[2])):
            name = _STACKED_NAME.match(operand) if isinstance(operand, str) else None
            if name is None:
                raise SourceError(f"cannot tell which macro {quote(text)} names")
            (_push if stack[1] == "push" else _pop)(context, name[1], scope.alike)


def _push(context: Context, name: str, passes: int) -> None:
    """A macro's stack is a pair of the top meaning and the stack below it."""
    for some, below in parts(context.state.get(pushed_key(name)), passes):
        for fewer, meaning in parts(context.state.get(name), some):
            context.state.set(pushed_key(name), (without_chain(meaning), below), fewer)


def _pop(context: Context, name: str, passes: int) -> None:
    stack: Any
    for some, stack in parts(context.state.get(pushed_key(name)), passes):
        if isinstance(stack, Unknown):
            context.state.set(name, Unknown(stack.depends_on, is_operand=False), some)
        elif stack:
            context.state.set(name, stack[0], some)
            context.state.set(pushed_key(name), stack[1], some)


class PragmaMacros:
    """The macros that may expand to such a pragma. Code is expanded only where it may have one."""

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._sources: list[Source] = []

    def add(self, source: Source) -> bool:
        """Whether the source brings a new one, which earlier files may use."""
        self._sources.append(source)
        if not (source.may_have_pragmas or self._names):
            return False
        before = len(self._names)
        searched = [source]
        while found := {name for each in searched for name in self._leading_to_pragmas(each)}:
            self._names |= found
            searched = self._sources
        return len(self._names) > before

    def _leading_to_pragmas(self, source: Source) -> Iterator[str]:
        for item in source.definitions:
            if item.name not in self._names and (
                PRAGMA_IN_CODE.search(item.text) or not self._names.isdisjoint(item.words)
            ):
                yield item.name

    def may_be_in(self, code: Directive, source: Source) -> bool:
        if source.may_have_pragmas and PRAGMA_IN_CODE.search(code.text):
            return True
        return bool(self._names) and not self._names.isdisjoint(code.words)


def perform_in_code(context: Context, code: Directive, identity: str, passes: int) -> None:
    for expansion in expansions(context, code.text, passes):
        for text in _pragmas_in(expansion.tokens, context.dialect.ms_extensions):
            if expansion.depends_on:
                raise SourceError(f"cannot tell whether the pragma {quote(text)} is reached")
            perform(context, text, identity, expansion.passes)


def _pragmas_in(tokens: Sequence[Token], has_ms_extensions: bool) -> Iterator[str]:
    texts = [token.text for token in tokens]
    for position, text in enumerate(texts):
        operand = texts[position + 2 : position + 3]
        if text == "_Pragma" and operand and re.match(r'"\s*(?:once|push_|pop_)', operand[0]):
            yield operand[0][1:-1].replace('\\"', '"').strip()
        elif text in ("once", "push_macro", "pop_macro") and texts[position - 1] == "(":
            if texts[position - 2] == "__pragma":
                if has_ms_extensions:
                    yield spell(tokens[position : position + (1 if text == "once" else 4)])
            elif text != "once" and operand and operand[0].startswith('"'):
                raise SourceError(
                    f"cannot follow {text} through a macro that is not defined here; "
                    "add the -I for its header"
                )
