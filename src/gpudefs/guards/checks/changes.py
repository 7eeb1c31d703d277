"""A branch that a target takes in only some releases of a range."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from attrs import frozen

from gpudefs.gpus.macro_names import WAVEFRONT_MACROS
from gpudefs.guards.checks.base import Check, Kind, Occurrence
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.folding import fold
from gpudefs.guards.inspection import Inspection
from gpudefs.guards.pass_set import PassSet
from gpudefs.guards.report import NOTE
from gpudefs.guards.sites import Place
from gpudefs.preprocessor.masks import Reach
from gpudefs.preprocessor.scanner import Directive
from gpudefs.preprocessor.scopes import Decision
from gpudefs.preprocessor.vocabulary import is_compiler_macro

CHANGES = Kind(
    "changes",
    "A value or a branch changes with the release",
    "Without the wavefront macros, a fallback gives a GPU another size or branch than it had, and "
    "nothing fails to compile. In a range of releases, any other branch that one of the compiler's "
    "macros turns is a note.",
    "Make the fallback choose by family, so that each GPU keeps its value.",
    example="""\
#ifdef __AMDGCN_WAVEFRONT_SIZE
#define LANES __AMDGCN_WAVEFRONT_SIZE
#else
#define LANES 64
#endif""",
    fixed="""\
#if defined(__GFX8__) || defined(__GFX9__)
#define LANES 64
#else
#define LANES 32
#endif""",
    arguments="--targets 'gfx942;gfx1100' --rocm 7.2",
)
_ABOUT_THE_VERSION = ("__clang_major__", "__clang_minor__", "__clang_patchlevel__", "__has_")


@frozen
class _ReadsCompilerMacro:
    """A condition reads one of the compiler's macros, other than those of its version."""

    arm: Directive


class ChangesBetweenReleases(Check):
    kinds = (CHANGES,)

    def on_condition(
        self, walk: Inspection, arm: Directive, decision: Decision, reach: Reach
    ) -> None:
        if walk.passes.has_several_releases:
            own = [n for n in decision.names if is_compiler_macro(n) and n not in WAVEFRONT_MACROS]
            if own and not any(name.startswith(_ABOUT_THE_VERSION) for name in own):
                walk.emit(_ReadsCompilerMacro(arm), reach)

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        passes = evidence.passes
        for event, reached in evidence.seen(_ReadsCompilerMacro):
            taken, place = evidence.taken(event.arm), Place.of(event.arm)
            for turn, bits in _turns(passes, taken.sure, reached.sure & ~taken.possible).items():
                targets = fold(passes.names(bits), passes.targets)
                message = f"this branch changes for {targets}: it is {turn}"
                fix = "check that this is meant"
                yield Occurrence(
                    CHANGES, (place, turn), place, Reach(bits, bits), NOTE, message, fix
                )


def _turns(passes: PassSet, taking: int, skipping: int) -> dict[str, int]:
    """Each way in which the answer turns from release to release, with its passes."""
    by_target = defaultdict(list)
    for bit, label in passes.oldest_first(taking | skipping):
        by_target[label.target].append((bit, label.release))
    found: dict[str, int] = defaultdict(int)
    for listed in by_target.values():
        turns = [
            f"{'taken' if bit & taking else 'not taken'} from {release}"
            for (earlier, _), (bit, release) in pairwise(listed)
            if bool(earlier & taking) != bool(bit & taking)
        ]
        if turns:
            found[", and ".join(turns)] |= sum(bit for bit, _ in listed)
    return found
