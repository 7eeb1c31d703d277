"""The formats for tools that read source code without compiling it."""

import re
from collections.abc import Container, Sequence

from gpudefs.gpus.macro_names import CLANG_TARGET_MACROS, MATH_MACROS
from gpudefs.macros.formats.build_tools import json_text
from gpudefs.macros.formats.compilers import cannot_carry, directive, lines
from gpudefs.macros.macro import Macro

# Doxygen reads these pairs as one, so their second half cannot escape a quote.
_DOXYGEN_PIECE = r'[\\@][\\@]|\\"|.'


def doxygen(items: Sequence[str], _: Container[str]) -> str:
    return " \\\n  ".join(("MACRO_EXPANSION = YES\nPREDEFINED +=", *items)) + "\n"


def doxygen_item(macro: Macro) -> str:
    if re.search(r"\$\(", macro.body):
        raise cannot_carry("doxygen", macro, "'$(', which Doxygen reads as a variable")
    text = f"{macro.head}={macro.body}".replace('"', '\\"')
    *inside, closing = re.findall(_DOXYGEN_PIECE, text + '"')
    if '"' in inside or closing != '"':
        raise cannot_carry("doxygen", macro, "a backslash or '@' before a quote or at the end")
    return f'"{text}"'


def unifdef_line(macro: Macro) -> str:
    """unifdef misreads function-like macros."""
    return directive(macro, "unifdef") if macro.head == macro.name else ""


def unifdef(texts: Sequence[str], defined: Container[str]) -> str:
    """unifdef leaves a name that it is not told of undecided."""
    # `target_only` leaves these out, so their absence says something only in a whole set.
    names = CLANG_TARGET_MACROS.union(MATH_MACROS if "__clang__" in defined else ())
    denials = [f"#undef {name}" for name in sorted(names) if name not in defined]
    return lines((*filter(None, texts), *denials))


def vscode_item(macro: Macro) -> str:
    return json_text(f"{macro.head}={macro.body}").rstrip()


def vscode(items: Sequence[str], _: Container[str]) -> str:
    # An empty compilerPath stops the extension from adding a host compiler's macros.
    listed = ",\n        ".join(items)
    return f"""{{
  "version": 4,
  "configurations": [
    {{
      "name": "gpudefs",
      "compilerPath": "",
      "defines": [
        {listed}
      ]
    }}
  ]
}}
"""
