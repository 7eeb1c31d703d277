"""The output formats, by name."""

import re
from collections.abc import Callable, Sequence

from gpudefs.basic.errors import FormatError, did_you_mean, quote
from gpudefs.basic.macro import Macro
from gpudefs.formats import build_tools, compilers, source_tools

_WRITERS: dict[str, Callable[[Sequence[Macro]], str]] = {
    "flags": compilers.flags,
    "dM": compilers.dump,
    "shell": compilers.shell,
    "rsp": compilers.response_file,
    "header": compilers.header,
    "json": build_tools.plain_json,
    "cmake": build_tools.cmake,
    "doxygen": source_tools.doxygen,
    "unifdef": source_tools.unifdef,
    "vscode": source_tools.vscode,
}
FORMATS = tuple(_WRITERS)
_BREAKS_A_LINE = re.compile("[\n\r\0]")


def render(macros: Sequence[Macro], format: str) -> str:
    if format not in _WRITERS:
        raise FormatError(
            f"{quote(format)} is not a format ({', '.join(FORMATS)})"
            + did_you_mean(str(format), FORMATS)
        )
    if _BREAKS_A_LINE.search("".join([macro.body for macro in macros])):
        broken = next(macro for macro in macros if _BREAKS_A_LINE.search(macro.body))
        raise compilers.cannot_carry(format, broken, "a newline or NUL")
    return _WRITERS[format](macros)
