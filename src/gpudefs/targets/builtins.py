"""`__has_builtin` for the AMDGCN builtins.

A *profile* names a target in the table: a GPU such as "gfx1100", "gfx1100/64" for that GPU with
64 lanes, or "host" for HIP's host pass.
"""

from functools import cache, lru_cache

from gpudefs._tables.builtins import GROUP_OF, TARGETS
from gpudefs.releases.release import REFERENCES, Release
from gpudefs.releases.spans import words_for

PREFIX = "__builtin_amdgcn_"
# AMD adds builtins of its own, and has ported others back by up to this many LLVM releases.
_BACK_PORT_DISTANCE = 2


@lru_cache(maxsize=8192)
def profiles_having(name: str, reference: Release) -> frozenset[str]:
    """Empty if the reference compiler does not have the builtin at all."""
    groups = words_for(GROUP_OF.get(name.removeprefix(PREFIX), {}), reference)
    return frozenset(words_for(TARGETS[groups[0]], reference) if groups else ())


def has_builtin(
    name: str, profile: str | None, release: Release, gpu_reference: Release
) -> bool | None:
    """The answer for a reference compiler, or for one variant of a derived release.

    `profile` is None for a target whose features were set by hand, which the table does not cover.
    `gpu_reference` is another compiler than the release's own if that one lacks the GPU.
    """
    if not name.startswith(PREFIX):
        return None
    answer: bool | None = False
    if profiles_having(name, release.neighbours[0]):
        having = profiles_having(name, gpu_reference)
        answer = profile in having if having and profile else None
    if answer is False and not release.is_reference:
        for build in _nearby_rocm_builds(release):
            having = profiles_having(name, build)
            if having and (profile is None or profile in having):
                return None
    return answer


def _nearby_rocm_builds(release: Release) -> list[Release]:
    return [
        build
        for build in REFERENCES
        if build.rocm and abs(build.major - release.major) <= _BACK_PORT_DISTANCE
    ]


@cache
def all_builtins() -> frozenset[str]:
    """Those that any reference compiler has."""
    return frozenset(PREFIX + name for name in GROUP_OF)


def is_unselectable(name: str, gpu: str, release: Release) -> bool:
    """Whether the back end fails on a builtin that the front end accepts for a GPU."""
    from gpudefs._tables.unselectable import UNSELECTABLE

    row = UNSELECTABLE.get(name.removeprefix(PREFIX), {})
    having = (each for each in release.neighbours if gpu in profiles_having(name, each))
    closest = next(having, None)
    return closest is not None and gpu in words_for(row, closest)


@lru_cache(maxsize=1024)
def features_needed(name: str) -> str:
    """Such as "gfx12-insts,wavefrontsize32"; empty if that is not known."""
    from gpudefs._tables.builtin_features import NEEDING

    stem = name.removeprefix(PREFIX)
    return next((features for features, names in NEEDING.items() if stem in names.split()), "")
