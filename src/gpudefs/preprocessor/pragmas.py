"""The pragmas that bear on macros and includes."""

import re
from typing import Any

from gpudefs.errors import SourceError, quote
from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.preprocessor.masks import parts
from gpudefs.preprocessor.missing import without_remark
from gpudefs.preprocessor.scanner import FROM_A_MACRO
from gpudefs.preprocessor.scopes import Context, by_group
from gpudefs.preprocessor.state import Aliased, Once, Pushed

_MACRO_STACK = re.compile(r"(push|pop)_macro\s*(\(.*\))")
_STACKED_NAME = re.compile(r'\(\s*"([\w$]+)"\s*\)')
_ALIAS = re.compile(r'include_alias\s*\(\s*["<]([^">]+)')


def perform(context: Context, text: str, identity: str, passes: int) -> None:
    """`identity` is that of the file which has the pragma."""
    if text == FROM_A_MACRO:
        raise SourceError("gpudefs cannot follow once, push_macro or pop_macro through a macro")
    if re.match(r"once\b", text):
        context.state.set(Once(identity), True, passes)
    elif (alias := _ALIAS.match(text)) and context.dialect.ms_extensions:
        context.state.set(Aliased(alias[1]), True, passes)
    elif stack := _MACRO_STACK.match(text):
        for scope, operand in by_group(context, passes, lambda scope: scope.expanded(stack[2])):
            name = _STACKED_NAME.match(operand) if isinstance(operand, str) else None
            if name is None:
                raise SourceError(f"cannot tell which macro {quote(text)} names")
            (_push if stack[1] == "push" else _pop)(context, name[1], scope.alike)


def _push(context: Context, name: str, passes: int) -> None:
    for some, below in parts(context.state.get(Pushed(name)), passes):
        for fewer, meaning in parts(context.state.get(name), some):
            context.state.set(Pushed(name), (without_remark(meaning), below), fewer)


def _pop(context: Context, name: str, passes: int) -> None:
    stack: Any
    for some, stack in parts(context.state.get(Pushed(name)), passes):
        if isinstance(stack, Unknown):
            context.state.set(name, Unknown(stack.depends_on, is_operand=False), some)
        elif stack:
            context.state.set(name, stack[0], some)
            context.state.set(Pushed(name), stack[1], some)
