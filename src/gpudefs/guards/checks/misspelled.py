"""A condition that tests a name which looks like one of the compiler's macros, but is none."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, lru_cache

from attrs import frozen

from gpudefs.gpus.lookup import GPU
from gpudefs.gpus.macro_names import CLANG_TARGET_MACROS, WAVEFRONT_MACROS
from gpudefs.guards.checks.base import Check, Kind, Occurrence
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.inspection import Inspection
from gpudefs.guards.report import ERROR, NOTE
from gpudefs.guards.sites import Place
from gpudefs.preprocessor.masks import Reach
from gpudefs.preprocessor.scanner import Directive
from gpudefs.preprocessor.scopes import Decision, decide_defined
from gpudefs.preprocessor.vocabulary import is_compiler_macro

MISSPELLED = Kind(
    "misspelled",
    "A condition tests a macro that no compiler defines",
    "The name differs from the compiler's in case or underscores, and no file of the project "
    "defines it, so the branch is never taken. A name that only looks like a GPU's is a note.",
    "Write the compiler's name. Families are in upper case, and GPUs in lower case.",
    example="#ifdef __gfx11__\n#define HAS_WMMA 1\n#endif",
    fixed="#ifdef __GFX11__\n#define HAS_WMMA 1\n#endif",
    arguments="--targets 'gfx942;gfx1100' --rocm 7.2",
)
_A_GPU = re.compile(r"__gfx[0-9]+[a-z]?__", re.IGNORECASE)
_FAMILIES_IN_CK = ("__gfx9__", "__gfx11__", "__gfx12__")
_CK_HEADER = re.compile(r'[<"]ck(?:_tile)?/')
_OFTEN_MISTYPED = ("__HIP_DEVICE_COMPILE__", *WAVEFRONT_MACROS)


@frozen
class _TestsUndefined:
    arm: Directive
    name: str


class Misspellings(Check):
    kinds = (MISSPELLED,)

    def on_condition(
        self, walk: Inspection, arm: Directive, decision: Decision, reach: Reach
    ) -> None:
        for name in filter(_looks_like_the_compilers, decision.names):
            found = decide_defined(walk.state, name, reach.possible, sees_missing=True)
            is_named = name in walk.environment.user_macros
            if not is_named:
                walk.emit(_TestsUndefined(arm, name), reach.only(~(found.true | found.undecided)))

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        for event, reach in evidence.seen(_TestsUndefined):
            name, place = event.name, Place.of(event.arm)
            if name in evidence.walk.names.definitions or _is_from_ck(evidence, name, place.file):
                continue
            message = f"no release of clang defines {name}"
            fix, level = "check the name; -U says that you know of it", NOTE
            if meant := _meant_by(name):
                message, fix = f"{message}; did you mean {meant!r}?", f"write {meant}"
                # It is a fault where the right name would have held, and is not tested beside it.
                is_beside = event.arm.chain and meant in event.arm.chain.tested
                if not is_beside and _would_matter(evidence, meant, event.arm):
                    level = ERROR
            cause = (place.file, name)
            yield Occurrence(
                MISSPELLED, cause, place, reach, level, message, fix, has_targets=False
            )


def _is_from_ck(evidence: Evidence, name: str, path: str) -> bool:
    """Composable Kernel's ck.hpp and config.hpp define lower-case macros for the families."""
    if name not in _FAMILIES_IN_CK:
        return False
    includes = (item for item in evidence.walk.sources[path].items if item.word == "include")
    headers = tuple(item.text[1:-1] for item in includes if _CK_HEADER.match(item.text))
    if not headers:
        return False
    # If its headers were found, they have said what they define.
    return not any(each.endswith(headers) for each in evidence.walk.sources)


def _would_matter(evidence: Evidence, name: str, arm: Directive) -> bool:
    """Whether some pass has the macro, and does not take the arm through another name anyway."""
    passes = evidence.passes
    bits = (bit for bit, _ in passes.each(evidence.passes_of[arm.file]))
    having = sum(bit for bit in bits if passes.results[bit].defines.look_up(name) is not None)
    is_a_list = "||" in arm.text and not re.search("[!&]", arm.text)
    return bool(having & ~evidence.taken(arm).possible if is_a_list else having)


@lru_cache(maxsize=16384)
def _looks_like_the_compilers(name: str) -> bool:
    is_like_a_gpu = _A_GPU.fullmatch(name) is not None and not is_compiler_macro(name)
    return is_like_a_gpu or _meant_by(name) is not None


def _meant_by(name: str) -> str | None:
    """The compiler's macro that a name is a misspelling of. Only reserved names can be one."""
    if not name.startswith("__") or is_compiler_macro(name):
        return None
    if meant := _by_letters().get(_letters(name)):
        return meant
    if not name.startswith(("__HIP_D", "__AMDGCN_W")):
        return None
    return next(iter(get_close_matches(name, _OFTEN_MISTYPED, 1, 0.93)), None)


@cache
def _by_letters() -> dict[str, str]:
    """Each name about the GPU, and each GPU's alias, without its case and underscores."""
    names = CLANG_TARGET_MACROS.union(("__HIP__", "__HIPCC__"))
    aliases = {alias: gpu.macro for gpu in GPU for alias in gpu.aliases}
    return aliases | {_letters(name): name for name in sorted(names)}


def _letters(name: str) -> str:
    return name.replace("_", "").lower()
