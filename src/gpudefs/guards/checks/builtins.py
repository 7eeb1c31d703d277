"""A `__builtin_amdgcn_*` that a GPU or a release lacks."""

from collections.abc import Iterator
from enum import Enum, auto

from attrs import frozen

from gpudefs.errors import did_you_mean
from gpudefs.guards.checks.base import WHO, Check, Kind, Occurrence, where_emitted
from gpudefs.guards.code_conditions import asks_the_gpu
from gpudefs.guards.emission import Emission, Emissions
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.inspection import Inspection, Use
from gpudefs.guards.pass_set import Label
from gpudefs.guards.report import ERROR, WARNING
from gpudefs.guards.sites import Site, enclosing_calls
from gpudefs.preprocessor.masks import Reach, parts
from gpudefs.preprocessor.missing import Undefined
from gpudefs.releases.release import NAMED_RELEASES, UPSTREAM, Release
from gpudefs.releases.wording import describe, with_derived
from gpudefs.targets.builtins import (
    PREFIX,
    all_builtins,
    features_needed,
    is_unselectable,
    profiles_having,
)

BUILTIN = Kind(
    "builtin",
    "A builtin is used for a GPU or a release that lacks it",
    "The compiler rejects the call when it emits the function. A builtin that the release lacks "
    "altogether fails wherever it is parsed, in the host pass too. A few pass `__has_builtin` and "
    "then fail in the back end, such as `__builtin_amdgcn_s_waitcnt` for gfx1250. So does a "
    "DPP control that the GPU lacks, such as 0x142 (`row_bcast`) from gfx10 on.",
    "Put the call under #if __has_builtin(...), with a fallback.",
    example="""\
__global__ void dot(int *out, int a) { *out = __builtin_amdgcn_sdot4(a, a, 0, false); }""",
    fixed="""\
__global__ void dot(int *out, int a) {
#if __has_builtin(__builtin_amdgcn_sdot4)
  *out = __builtin_amdgcn_sdot4(a, a, 0, false);
#else
  *out = 0;
  for (int i = 0; i < 32; i += 8) *out += (signed char)(a >> i) * (signed char)(a >> i);
#endif
}""",
    arguments="--targets 'gfx942;gfx1201' --rocm 7.2",
)


class _Lack(Enum):
    FEATURE = auto()
    # The GPU has it, but only with its other wavefront size.
    WAVE_SIZE = auto()
    BACK_END = auto()
    RELEASE = auto()
    # The release is not measured, and upstream's of the same number lacks it.
    PROBABLY_RELEASE = auto()


@frozen
class _UsesLacking:
    builtin: str
    lack: _Lack
    site: Site
    # It comes from a macro whose own text may guard it, or define a function around it.
    is_in_complex_macro: bool


class Builtins(Check):
    kinds = (BUILTIN,)
    word_pattern = rf"{PREFIX}\w*"

    def __init__(self) -> None:
        self._known: dict[tuple[str, object], list[tuple[_Lack, int]]] = {}

    def wants(self, walk: Inspection, name: str, meaning: Undefined | None, passes: int) -> int:
        if not name.startswith(PREFIX):
            return 0
        is_pasted = name.endswith("_")
        return passes if is_pasted else passes & sum(some for _, some in self._lacks(walk, name))

    def on_use(self, walk: Inspection, use: Use, reach: Reach) -> None:
        texts = [token.text for token in use.tokens]
        is_complex = not use.is_direct and not {"if", "{", "?", "decltype"}.isdisjoint(texts)
        if not use.is_direct and asks_the_gpu(texts):
            return
        for name in dict.fromkeys(texts):
            if name == use.name or (use.name.endswith("_") and name.startswith(use.name)):
                for lack, passes in self._lacks(walk, name) if not name.endswith("_") else ():
                    walk.emit(_UsesLacking(name, lack, use.site, is_complex), reach.only(passes))

    def _lacks(self, walk: Inspection, name: str) -> list[tuple[_Lack, int]]:
        answers = walk.compute("__has_builtin", name)
        key = (name, (answers, walk.state.all_passes))
        if key not in self._known:
            found: dict[_Lack, int] = {}
            for passes, has_it in parts(answers, walk.state.all_passes):
                for bit, label in walk.passes.each(passes):
                    if lack := _lack(name, has_it, label):
                        found[lack] = found.get(lack, 0) | bit
            self._known[key] = list(found.items())
        return self._known[key]

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        front_end = Emissions(evidence, in_back_end=False)
        back_end = Emissions(evidence, in_back_end=True)
        for use, reach in evidence.seen(_UsesLacking):
            if any(name.startswith("__has_") for name, _ in enclosing_calls(use.site)):
                continue
            if use.lack in (_Lack.RELEASE, _Lack.PROBABLY_RELEASE):
                found, emission = _release_lacks(evidence, use, reach), _parsed(evidence, use.site)
            else:
                found = _gpu_lacks(use, reach)
                emission = (back_end if use.lack is _Lack.BACK_END else front_end).at(use.site)
            if use.lack is _Lack.WAVE_SIZE:
                # Libraries keep the code for both sizes side by side, in templates.
                emission = Emission(emission.surely, emission.surely, emission.surely)
            if use.is_in_complex_macro and emission.surely:
                emission = emission._replace(surely=0, condition="if the macro's text is compiled")
            yield from where_emitted(found, emission)


def _lack(name: str, has_it: int | None, label: Label) -> _Lack | None:
    release, gpu = label.release, label.gpu
    if release.is_newer_than_references:
        return None
    if has_it:
        return _Lack.BACK_END if gpu and is_unselectable(name, gpu.value, release) else None
    having = [each for each in release.neighbours if profiles_having(name, each)]
    if not having and has_it is not None:
        # AMD's older compilers may have had builtins of their own, which nothing has measured.
        is_known = release.is_reference or name in all_builtins()
        return _Lack.RELEASE if is_known else _Lack.PROBABLY_RELEASE
    if not release.is_reference and not _nearest_have(name, release):
        return _Lack.PROBABLY_RELEASE
    if gpu is None:
        return None
    profiles = {profile for each in having for profile in profiles_having(name, each)}
    if has_it is None and (gpu.value in profiles or not gpu.names_in(release.neighbours[0])):
        return None
    is_by_size = "wavefrontsize" in features_needed(name)
    if is_by_size and not profiles.isdisjoint((gpu.value, f"{gpu.value}/64")):
        return _Lack.WAVE_SIZE
    return _Lack.FEATURE if has_it is not None else None


def _nearest_have(name: str, release: Release) -> bool:
    return any(
        profiles_having(name, each) for each in (release.neighbours[0], UPSTREAM[release.major])
    )


def _gpu_lacks(use: _UsesLacking, reach: Reach) -> Occurrence:
    name, needs = use.builtin, features_needed(use.builtin)
    if use.lack is _Lack.BACK_END:
        # Those that the same GPUs cannot select are mostly of one feature.
        cause, message = (
            str(reach.possible),
            f"{name} is used by {WHO}, for which the back end has no instruction",
        )
        fix = "leave these GPUs out with #if, as with !defined(__gfx1250__); __has_builtin is true"
    else:
        cause = needs or name
        message = f"{name} is used by {WHO}, without {f'the feature {needs}' if needs else 'it'}"
        fix = f"put it under #if __has_builtin({name}), with a fallback"
    place = use.site.place
    return Occurrence(BUILTIN, (place.file, cause), place, reach, ERROR, message, fix)


def _release_lacks(evidence: Evidence, use: _UsesLacking, reach: Reach) -> Occurrence:
    name, place = use.builtin, use.site.place
    lacking = describe(evidence.passes.releases(reach.possible))
    having = [r for r in NAMED_RELEASES if r.is_reference and profiles_having(name, r)]
    is_sure = use.lack is _Lack.RELEASE
    message = f"{name} is {'not' if is_sure else 'probably not'} a builtin in {lacking}"
    if having:
        message += (
            f" (it is in {describe(with_derived(having))}), and this text is compiled for {WHO}"
        )
    fix = f"put it under #if __has_builtin({name}), with a fallback"
    if not having:
        fix += did_you_mean(name, all_builtins(), cutoff=0.95)
    level = ERROR if is_sure else WARNING
    return Occurrence(BUILTIN, (place.file, use.lack), place, reach, level, message, fix)


def _parsed(evidence: Evidence, site: Site) -> Emission:
    """An undeclared name fails as soon as it is parsed, unless its arguments are dependent."""
    passes, block = evidence.passes.real, evidence.context(site).function
    function = evidence.function(block) if block else None
    if function and not (function.is_template or function.has_unknown_macro):
        return Emission(passes, passes, passes)
    condition = f"if '{function.name}' is instantiated" if function else "if this code is used"
    return Emission(0, passes, passes, condition)
