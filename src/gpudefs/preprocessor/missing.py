"""The includes that were not found, and the undefined names that they may have defined.

An `#undef` after such an include begins a new era. A name that it undefines is hidden only by the
includes of that era and of later ones.
"""

from collections.abc import Hashable
from typing import NamedTuple

from gpudefs.preprocessor.libraries import ANY, may_define

# The key of `(family, era)` for the latest missing header of each family. No family marks an era.
MISSING = ("missing",)
Missing = frozenset[tuple[str, int]]


class Undefined(NamedTuple):
    """The meaning of a name that is known to be undefined `since` an era began.

    With None, no header at all is taken to define it. `lacked_in` is for the caller's use.
    """

    since: int | None
    lacked_in: Hashable = None


def without_remark(meaning: Hashable) -> Hashable:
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
    is_fresh = not any(family and era == now for family, era in missing)
    return missing if is_fresh else missing | {("", now + 1)}


def is_hidden(name: str, undefined: Undefined | None, missing: Missing | None) -> bool:
    since = undefined.since if undefined else 0
    return since is not None and any(
        family and era >= since and may_define(family, name) for family, era in missing or ()
    )


def may_be_any_text(name: str, missing: Missing | None) -> bool:
    """A library's macros are single operands, but another header's may be such as `1 || 0`."""
    return any(family == ANY for family, _ in missing or ()) and may_define(ANY, name)
