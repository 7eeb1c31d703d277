"""`warpSize` where a constant expression is needed, which ROCm 7.0 ended.

AMD's fixes to its own projects date the change: ROCm/apex pull request 231, and ROCm/bitsandbytes
pull request 86.
"""

import re
from collections.abc import Iterator

from attrs import frozen

from gpudefs.guards.checks.base import WHERE, Check, Occurrence
from gpudefs.guards.checks.removed import REMOVED
from gpudefs.guards.checks.wave_size import FIX
from gpudefs.guards.evidence import Evidence, closure
from gpudefs.guards.inspection import Inspection, Use, has_token
from gpudefs.guards.report import WARNING
from gpudefs.guards.sites import Place, Site
from gpudefs.preprocessor.masks import Reach
from gpudefs.preprocessor.missing import Undefined
from gpudefs.preprocessor.scanner import Directive
from gpudefs.releases.rocm import version_key
from gpudefs.releases.wording import describe

_NAME = "warpSize"
_VARIABLE_SINCE = (7, 0)
# The start of a statement, up to a place where only a constant may stand.
_NEEDS_CONSTANT = re.compile(
    r"\bconstexpr\b[^=(]*=|\b(?:static_assert|if\s+constexpr)\s*\(|\b__shared__\b[^=]*\[[^\]]*$"
    r"|\b__launch_bounds__\s*\([^()]*$"
    r"|^\s*(?!return\b|else\b|do\b|delete\b)[\w:]+[\w\s]*\s\w+\[[^\]]*$"
)
# The text before and after a template's argument. A comparison has no `>` to go with its `<`.
_OPENS_ARGUMENTS = re.compile(r"\w<[\w\s:,]*$")
_CLOSES_ARGUMENTS = re.compile(r"(?:,[\w\s:,]*)?>\s*(?:[(;{]|::|<<<|\w+\s*[;({])")
_IS_QUALIFIED = re.compile(r"(?:\.|->|::)\s*$")
_DECLARED = re.compile(rf"\b(?:int|auto|unsigned|\w+_t)\s+{_NAME}\b")


@frozen
class _NeedsConstant:
    site: Site


class WarpSizeAsConstant(Check):
    word_pattern = _NAME

    def wants(self, walk: Inspection, name: str, meaning: Undefined | None, passes: int) -> int:
        if name != _NAME:
            return 0
        releases = ((bit, label.release.rocm) for bit, label in walk.passes.each(passes))
        return sum(bit for bit, rocm in releases if rocm and version_key(rocm) >= _VARIABLE_SINCE)

    def on_use(self, walk: Inspection, use: Use, reach: Reach) -> None:
        before, after = use.site.before, use.site.after
        is_template_argument = _OPENS_ARGUMENTS.search(before) and _CLOSES_ARGUMENTS.match(after)
        needs_constant = is_template_argument or _NEEDS_CONSTANT.search(before)
        if needs_constant and not _IS_QUALIFIED.search(before) and has_token(use):
            walk.emit(_NeedsConstant(use.site), reach)

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        for event, reach in evidence.seen(_NeedsConstant):
            place = event.site.place
            # A constant of the project's own may hide HIP's. One in another file would too, so the
            # finding is only a warning.
            if any(_DECLARED.search(item.text) for item in evidence.walk.sources[place.file].items):
                continue
            releases = describe(evidence.passes.releases(reach.possible))
            # All the uses of one macro for it are fixed in that macro.
            anchor = _defining_macro(evidence, event.site)
            where = WHERE if anchor else "here"
            message = f"a constant is needed {where}, and {_NAME} is not one in {releases}"
            cause = (_NAME, anchor or place.file)
            yield Occurrence(REMOVED, cause, place, reach, WARNING, message, FIX, anchor=anchor)


def _defining_macro(evidence: Evidence, site: Site) -> Place | None:
    """The `#define` with `warpSize` in it that the word at a site expands through."""

    def definitions(name: str) -> list[Directive]:
        return evidence.definitions(name, site.code.file)

    names = closure([site.word], lambda name: (w for d in definitions(name) for w in d.words))
    places = (Place.of(d) for name in names for d in definitions(name) if _NAME in d.words)
    return min(places, default=None)
