"""The assumptions of a walk in `Mode.LIKELY`, which looks behind a project's options.

A name that a condition tests and that no file defines is an *option*, which the build may set.
Both arms of such a condition are followed, and each macro keeps the meanings that it may have.
An option whose name says that it is for HIP counts as set, and one for another platform as unset.
"""

import re
from collections.abc import Iterable

from gpudefs.preprocessor.libraries import (
    ANY,
    OPTIONS,
    STANDARD_FAMILIES,
    is_library_name,
    likely_defined_in_hip as likely_defined_in_hip,
    may_define,
)
from gpudefs.preprocessor.masks import DEFINED, NO_CAUSES, NOT_DEFINED
from gpudefs.preprocessor.missing import MISSING, Undefined
from gpudefs.preprocessor.options import ABOUT_GPUS, likely_setting
from gpudefs.preprocessor.scanner import Directive, Source
from gpudefs.preprocessor.state import State

# The meaning of a name that the project itself controls, and has not defined so far.
SETTLED = Undefined(since=None)
# Such as USE_V_MAC_F32 or HAS_DOT4.
_NAMES_AN_INSTRUCTION = re.compile(r"_V_[A-Z]|_DOT[0-9]")


def family_taken_for(family: str) -> str:
    """Missing headers count for as little as they can. That also lets more headers be replayed."""
    if family in STANDARD_FAMILIES:
        return "c++"
    return OPTIONS if family in (ANY, "rocprim") else family


def settle_own_macros(state: State, source: Source) -> None:
    """A name that a file defines under some condition is its own, and no option."""
    for name in source.conditional_macros:
        if state.get(name) is None and may_define(OPTIONS, name):
            state.set(name, SETTLED, state.all_passes)


def assumed_options(state: State, names: Iterable[str]) -> frozenset[str]:
    """Of the names that a condition read, those that were taken to be set because they say HIP."""
    assumed = [name for name in names if likely_setting(name) and state.table.get(name) is None]
    if not assumed or not state.table.get(MISSING):
        return NO_CAUSES
    return frozenset(DEFINED + name for name in assumed)


def signed_causes(arm: Directive, causes: frozenset[str]) -> tuple[frozenset[str], frozenset[str]]:
    """The causes for taking an arm and for skipping it. A sign says how an option must be set."""
    if_taken, if_skipped = set(), set()
    for name in causes:
        is_negated = _is_negated(arm, name)
        if is_negated is None:
            if_taken.add(name)
            if_skipped.add(name)
        else:
            if_taken.add((NOT_DEFINED if is_negated else DEFINED) + name)
            if_skipped.add((DEFINED if is_negated else NOT_DEFINED) + name)
    return frozenset(if_taken), frozenset(if_skipped)


def _is_negated(arm: Directive, name: str) -> bool | None:
    """None unless the condition plainly tests whether the name is set."""
    if arm.name:
        return arm.word.endswith("ndef") if arm.name == name else None
    if re.search(r"!\s*\(", arm.text):
        return None
    test = rf"(?:^|[&|(])\s*(!?)\s*(?:defined[\s(]*)?{re.escape(name)}[\s)]*(?:$|&&|\|\|)"
    found = re.search(test, arm.text)
    return bool(found[1]) if found else None


def is_free_option(name: str) -> bool:
    """Whether a build may well set it for any GPU. A library's macro or a version is not free."""
    if likely_setting(name):
        return True
    return (
        name.isidentifier()
        and not name.startswith("_")
        and not is_library_name(name)
        and not ABOUT_GPUS.search(name)
        and not _NAMES_AN_INSTRUCTION.search(name)
        and not re.search(r"(?:^|_)VER(?:SION)?(?:_|$)|^HIP_FP8|^ROCPRIM_", name)
    )
