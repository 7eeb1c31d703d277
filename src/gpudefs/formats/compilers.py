"""The formats that a compiler reads."""

import re
from collections.abc import Iterable, Sequence

from gpudefs.basic.errors import FormatError, quote
from gpudefs.basic.macro import Macro

_CLOSED_QUOTES = r"""(?:[^"']|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')*"""


def cannot_carry(format: str, macro: Macro, what: str) -> FormatError:
    return FormatError(f"the {format} format cannot carry {what}, as in {quote(macro.flag)}")


def lines(texts: Iterable[str]) -> str:
    return "\n".join((*texts, ""))


def with_comment(macro: Macro, comment: str, format: str) -> Macro:
    """The same macro to a preprocessor, with text after it for the sake of whatever carries it."""
    if not re.fullmatch(_CLOSED_QUOTES, macro.body):
        raise cannot_carry(format, macro, "this text after an unclosed quote")
    gap = " " * macro.body.endswith("/")
    return Macro(macro.head, f"{macro.body}{gap}/*{comment}*/")


def directive(macro: Macro, format: str) -> str:
    """A `#define` that does not run on into the next line."""
    return (with_comment(macro, "", format) if macro.body.endswith("\\") else macro).directive


def flags(macros: Sequence[Macro]) -> str:
    return lines([macro.flag for macro in macros])


def dump(macros: Sequence[Macro]) -> str:
    return lines([macro.directive for macro in macros])


def shell(macros: Sequence[Macro]) -> str:
    import shlex

    return shlex.join(macro.flag for macro in macros) + "\n"


def response_file(macros: Sequence[Macro]) -> str:
    escaped = (macro.flag.replace("\\", "\\\\").replace('"', '\\"') for macro in macros)
    return lines(f'"{flag}"' for flag in escaped)


def header(macros: Sequence[Macro]) -> str:
    # Only a system header may redefine the compiler's own macros without a warning.
    opening = ("#if __INCLUDE_LEVEL__", "#pragma GCC system_header", "#endif")
    pairs = (f"#undef {macro.name}\n{directive(macro, 'header').rstrip()}" for macro in macros)
    return lines((*opening, *pairs))
