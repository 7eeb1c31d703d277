"""The warnings that the user's -D and -U earn."""

import re
from collections.abc import Sequence
from functools import lru_cache

from gpudefs.driver.warnings.severity import refuse_if_fatal
from gpudefs.errors import RejectedFlagError, quote
from gpudefs.frontend.command_line import dialect_of, macro_reader
from gpudefs.macros.defines import Defines
from gpudefs.macros.macro import Definition
from gpudefs.preprocessor.vocabulary import computed_macros
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.options import LangOptions

_REDEFINED, _BUILTIN = "macro-redefined", "builtin-macro-redefined"
_OF_THE_STANDARD = ("__STDC", "__cpp_", "__cplusplus")

# Closed literals with no prefix or suffix, and ASCII with no comment, digraph or odd character.
_LITERAL = r"""(?<!\w)(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])+')(?![\w$])"""
_PLAIN_TOKENS = rf"(?:{_LITERAL}|(?!//|/\*|<::)[\w !#%&()*+,./:;<=>?@\[\]^{{|}}~-])*"
_PLAIN = re.compile(rf"-U ?\w+|-D ?\w+(?:\([\w, .]*\))?(?:={_PLAIN_TOKENS})?", re.ASCII)
_VARIADIC = re.compile(r"[^=]*\.\.\.")
_OF_VARIADICS = ("variadic-macros", "c++98-compat-pedantic")
_OF_ODD_TEXT = (
    *("invalid-pp-token", "c99-extensions", "extra-tokens", "comment", "unicode"),
    *("dollar-in-identifier-extension", "c++98-compat", "c99-compat"),
)


def check_macro_flags(
    defines: Defines,
    flags: Sequence[str],
    lang: LangOptions,
    fatal: frozenset[str],
    release: Release,
) -> None:
    """`defines` are the compiler's macros."""
    if lang.assembly:
        refuse_if_fatal("its own macros are unused", ["unused-macros"], fatal)
    read = macro_reader(dialect_of(lang, release))
    computed = computed_macros(release, lang.standard.cplusplus)
    written: dict[str, Definition | None] = {}
    for flag in flags:
        name, new = read(flag)
        old = written[name] if name in written else defines.look_up(name)
        is_standard = name.startswith(_OF_THE_STANDARD) and old is not None and name not in written
        written[name] = new
        if warnings := _of_text(flag):
            refuse_if_fatal(f"{quote(flag)} is not portable", warnings, fatal)
        if name in computed or is_standard:
            refuse_if_fatal(f"{quote(flag)} changes a builtin macro", [_BUILTIN], fatal)
        if is_standard and release in rules.STANDARD_MACROS_ARE_BUILTIN:
            continue
        if new is None or old is None or old == new or _REDEFINED not in fatal:
            continue
        if isinstance(old, Definition):
            raise RejectedFlagError(
                f"{quote(flag)} redefines {name}, which -Werror makes fatal; write -U{name} first"
            )
        refuse_if_fatal(f"{quote(flag)} redefines {name}", [_REDEFINED], fatal)


@lru_cache(maxsize=1024)
def _of_text(flag: str) -> Sequence[str]:
    odd = () if _PLAIN.fullmatch(flag) else _OF_ODD_TEXT
    return (*odd, *_OF_VARIADICS) if _VARIADIC.match(flag) else odd
