"""The user's own -D and -U."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from gpudefs.errors import LimitError, RejectedFlagError, SourceError, UnsupportedFlagError, quote
from gpudefs.macros.defines import Defines, redefined
from gpudefs.macros.expressions.definitions import macro_name, parse_definition
from gpudefs.macros.expressions.tokens import MAX_TEXT_SIZE, Dialect, has_open_comment
from gpudefs.macros.macro import Definition
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.options import LangOptions

# Text that clang cuts short, or whose meaning depends on lexer settings that are not modelled.
_UNMODELLED = r"\?\?[=/'()!<>-]|[\0\n\r]|^[^=]*\\"
_VALUE_TO_LINE_END = r"[^=]*=[^\n\r]*(?=[\n\r])"


def dialect_of(lang: LangOptions, release: Release) -> Dialect:
    standard = lang.standard
    modern_c = standard.at_least("c", 1999)
    return Dialect(
        cplusplus=standard.cplusplus,
        operator_names=standard.cplusplus,
        trigraphs=not (standard.gnu or lang.ms_compatibility or standard.at_least("c++", 2017))
        and not (standard.at_least("c", 2023) and release in rules.C23_HAS_NO_TRIGRAPHS),
        assembly=lang.assembly,
        ms_extensions=lang.ms_extensions,
        ms_compatibility=lang.ms_compatibility,
        line_comments=standard.cplusplus or standard.gnu or modern_c,
        raw_strings=standard.at_least("c++", 2011)
        or (modern_c and standard.gnu and release in rules.RAW_STRINGS_IN_GNU_C),
        digit_separators=standard.at_least("c++", 2014) or standard.at_least("c", 2023),
        bool_keywords=standard.has_bool_keyword(release),
        elifdef=release in rules.ELIFDEF,
        strict_c99=modern_c and not standard.gnu,
        unsigned_char=not lang.signed_char,
        intmax_width=128 if standard.opencl else 64,
    )


def with_macro_flags(
    defines: Defines, flags: tuple[str, ...], lang: LangOptions, release: Release
) -> Defines:
    """Apply words such as `-DN=1` and `-UN`, in order."""
    read = _macro_reader(lang, release)
    return redefined(defines, dict(map(read, flags)))


@lru_cache(maxsize=64)
def _macro_reader(
    lang: LangOptions, release: Release
) -> Callable[[str], tuple[str, Definition | None]]:
    """`read_macro_flag` with a cache, since the commands of a build have most -D in common."""
    return lru_cache(maxsize=1024)(partial(read_macro_flag, dialect=dialect_of(lang, release)))


def read_macro_flag(flag: str, dialect: Dialect) -> tuple[str, Definition | None]:
    """The name and definition in a word such as `-DN=1`; None for `-UN`."""
    text = flag[2:]
    if len(text) > MAX_TEXT_SIZE:
        raise LimitError(f"{quote(flag)} is over the limit of {MAX_TEXT_SIZE:,} characters")
    if flag.startswith("-D") and (line_end := re.match(_VALUE_TO_LINE_END, text)):
        text = line_end[0]
    if re.search(_UNMODELLED, text):
        raise UnsupportedFlagError(
            f"gpudefs does not model a trigraph, or a newline or an escape in a name: {quote(flag)}"
        )
    head, equals, body = text.partition("=")
    line = f"{head} {body if equals else 1}"
    try:
        if has_open_comment(line, dialect):
            raise SourceError("a comment or raw string has no end")
        if flag.startswith("-U"):
            return macro_name(text, dialect), None
        return parse_definition(line, dialect)
    except SourceError as error:
        raise RejectedFlagError(f"{quote(flag)} is malformed: {error}") from None
