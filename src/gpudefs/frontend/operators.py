"""`__has_feature`, `__has_attribute` and their kin, and `__has_builtin` for generic builtins."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache

from gpudefs.releases.release import Release
from gpudefs.releases.spans import span, words_for
from gpudefs.targets.options import LangOptions

OPERATORS = (
    "__has_builtin",
    "__has_feature",
    "__has_extension",
    "__has_attribute",
    "__has_cpp_attribute",
)


def profile_of(lang: LangOptions) -> str:
    """All of a language that the answers depend on, unless a flag changes them."""
    standard = lang.standard
    if standard.opencl:
        return f"cl{standard.language}{standard.opencl}"
    kind = ("device" if lang.is_device else "host") if lang.hip else standard.language
    return "asm" if lang.assembly else f"{kind}{standard.year % 100:02}"


def answer(
    operator: str, operand: str, lang: LangOptions, release: Release, unusual: frozenset[str]
) -> int | None:
    """None if it is not known. `unusual` are the families of a command's flags, and its host."""
    if operator not in OPERATORS:
        return None
    name = operand.replace(" ", "")
    if operator != "__has_builtin":
        name = re.sub(r"\b__(\w+)__\b", r"\1", name)
    by_language = {
        "cxx_rtti": lang.rtti and lang.rtti_data,
        "cxx_exceptions": lang.cxx_exceptions,
        "address_sanitizer": lang.sanitize_address,
    }
    if operator == "__has_feature" and name in by_language and "-Xclang" not in unusual:
        return int(by_language[name])
    return _measured(f"{operator}({name})", profile_of(lang), release, unusual)


@lru_cache(maxsize=4096)
def _measured(question: str, profile: str, release: Release, unusual: frozenset[str]) -> int | None:
    from gpudefs._tables.operators import PROFILES

    row = _rows().get(question)
    if row is None or release not in span(PROFILES.get(profile, "")):
        return None
    changers = _changers().get(question, frozenset())
    if changers & unusual or (changers and "-Xclang" in unusual):
        return None
    value = dict(entry.split("=") for entry in words_for(row, release)).get(profile, "0")
    return int(value) if value.isdigit() else None


@cache
def _rows() -> dict[str, Mapping[str, str]]:
    from gpudefs._tables.operators import ANSWERS

    return {question: row for questions, row in ANSWERS.items() for question in questions.split()}


@cache
def _changers() -> dict[str, frozenset[str]]:
    from gpudefs._tables.operators import CHANGED_BY

    found: dict[str, frozenset[str]] = {}
    for changer, questions in CHANGED_BY.items():
        for question in questions.split():
            found[question] = found.get(question, frozenset()) | {changer}
    return found
