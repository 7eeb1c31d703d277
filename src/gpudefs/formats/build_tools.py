"""The formats that a build system reads."""

import re
from collections.abc import Sequence

from gpudefs.basic.macro import Macro
from gpudefs.formats.compilers import cannot_carry, lines, with_comment


def json_text(value: object) -> str:
    import json

    return json.dumps(value, indent=2) + "\n"


def plain_json(macros: Sequence[Macro]) -> str:
    return json_text({macro.head: macro.body for macro in macros})


def cmake(macros: Sequence[Macro]) -> str:
    return lines(("set(GPUDEFS_OPTIONS", *(f"  {_cmake_item(macro)}" for macro in macros), ")"))


def _cmake_item(macro: Macro) -> str:
    if re.search(r"\$\([A-Za-z_]*\)", macro.body):
        raise cannot_carry("cmake", macro, "'$(NAME)', which CMake leaves to the build tool")
    # In a CMake list, an unmatched bracket or a last backslash would swallow the items after it.
    unclosed = macro.body.count("[") - macro.body.count("]")
    if unclosed or macro.body.endswith("\\"):
        macro = with_comment(macro, "]" * unclosed + "[" * -unclosed, "cmake")
    text = macro.flag.replace("$<", "$<1:$><").replace(";", "\\$<SEMICOLON>")
    fence = "=" * (1 + max(map(len, re.findall(r"\](=*)", text)), default=0))
    return f"[{fence}[{text}]{fence}]"
