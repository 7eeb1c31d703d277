"""The formats for tools that read source code without compiling it."""

import re
from collections.abc import Sequence

from gpudefs.basic.macro import Macro
from gpudefs.formats.build_tools import json_text
from gpudefs.formats.compilers import cannot_carry, directive, lines

# Doxygen reads these pairs as one, so their second half cannot escape a quote.
_DOXYGEN_PIECE = re.compile(r'[\\@][\\@]|\\"|.')


def doxygen(macros: Sequence[Macro]) -> str:
    items = "".join(f' \\\n  "{_doxygen_item(macro)}"' for macro in macros)
    return f"MACRO_EXPANSION = YES\nPREDEFINED +={items}\n"


def _doxygen_item(macro: Macro) -> str:
    if re.search(r"\$\(", macro.body):
        raise cannot_carry("doxygen", macro, "'$(', which Doxygen reads as a variable")
    text = f"{macro.head}={macro.body}".replace('"', '\\"')
    *inside, closing = _DOXYGEN_PIECE.findall(text + '"')
    if '"' in inside or closing != '"':
        raise cannot_carry("doxygen", macro, "a backslash or '@' before a quote or at the end")
    return text


def unifdef(macros: Sequence[Macro]) -> str:
    """unifdef leaves a name that it is not told of undecided, and misreads function-like macros."""
    from gpudefs.basic.target_macros import MATH_MACROS, clang_target_macros

    defined = {macro.name for macro in macros}
    # `target_only` leaves these out, so their absence says something only in a whole set.
    absent = clang_target_macros().union(MATH_MACROS if "__clang__" in defined else ()) - defined
    plain = (directive(macro, "unifdef").rstrip() for macro in macros if macro.head == macro.name)
    return lines((*plain, *(f"#undef {name}" for name in sorted(absent))))


def vscode(macros: Sequence[Macro]) -> str:
    # An empty compilerPath stops the extension from adding a host compiler's macros.
    configuration = {"name": "gpudefs", "compilerPath": "", "defines": [m.flag[2:] for m in macros]}
    return json_text({"version": 4, "configurations": [configuration]})
