"""The includes that were not found, and the undefined names that they may have defined.

Each `#undef` after such an include starts a new *era*. A name that is undefined in one era can only
have been defined again by the missing includes of that era and of later ones.
"""

from collections.abc import Hashable
from typing import NamedTuple

from gpudefs.macros.expressions.expansion import Meaning, Unknown
from gpudefs.preprocessor.libraries import ANY, OPTIONS, is_library_name, may_define
from gpudefs.preprocessor.options import likely_setting

# The key of the `Missing` in the state.
MISSING = ("missing",)
# `(family, era)` for the latest missing header of each family. An empty family only starts an era.
Missing = frozenset[tuple[str, int]]


class Undefined(NamedTuple):
    """The meaning of a name that is known to be undefined.

    `since` is the era in which it became so, or None if no missing header is taken to define it.
    `lacked_in` is the `#if` chain that defines it for other passes, if a check has noted one.
    """

    since: int | None
    lacked_in: Hashable = None


def without_chain(meaning: Hashable) -> Hashable:
    """`lacked_in` may follow from other passes, so it must not make two meanings differ."""
    if not isinstance(meaning, Undefined):
        return meaning
    return None if meaning.since == 0 else Undefined(meaning.since)


def era_of(missing: Missing | None) -> int:
    return max((era for _, era in missing or ()), default=0)


def after_miss(missing: Missing | None, family: str) -> Missing:
    others = (entry for entry in missing or () if entry[0] not in (family, ""))
    return frozenset((*others, (family, era_of(missing))))


def after_undef(missing: Missing) -> Missing:
    now = era_of(missing)
    has_miss_in_era = any(family and era == now for family, era in missing)
    return missing | {("", now + 1)} if has_miss_in_era else missing


def meaning_if_absent(name: str, undefined: Undefined | None, missing: Missing | None) -> Meaning:
    """What a name means that the files read so far do not define; None if surely undefined."""
    since = undefined.since if undefined else 0
    if since is None or not missing:
        return None
    if not any(family and era >= since and may_define(family, name) for family, era in missing):
        return None
    if any(family == OPTIONS for family, _ in missing):
        setting = likely_setting(name)
        if setting is not None:
            return "1" if setting else None
        if name.startswith("__") and not is_library_name(name):
            return None
    return Unknown(frozenset((name,)), is_operand=not may_be_any_text(name, missing))


def may_be_any_text(name: str, missing: Missing | None) -> bool:
    """A library's macros are single operands, but another header's may be such as `1 || 0`."""
    return any(family == ANY for family, _ in missing or ()) and may_define(ANY, name)
