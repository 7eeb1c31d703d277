"""A wavefront size that is not the GPU's, and a size on which host and device disagree."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from attrs import frozen

from gpudefs.guards.checks.base import WHO, Check, Kind, Occurrence
from gpudefs.guards.evidence import MOST_MENTIONS, Evidence, is_declaration
from gpudefs.guards.fixed_sizes import FixedSizes
from gpudefs.guards.inspection import Inspection
from gpudefs.guards.report import NOTE, WARNING
from gpudefs.guards.sites import Place, Site, plain_text, site_at, sites_of
from gpudefs.guards.size_constants import (
    OTHER_SIZE,
    SizeName,
    is_in_code_for_one_size,
    names_the_size,
)
from gpudefs.macros.macro import FunctionLike
from gpudefs.preprocessor.code_scope import integer_values
from gpudefs.preprocessor.masks import Reach, union
from gpudefs.preprocessor.scanner import CODE, Directive, Source

WAVE_SIZE = Kind(
    "wave-size",
    "A wavefront size is wrong for a GPU, or differs between host and device",
    "gfx8 and gfx9 run 64 lanes, and later GPUs 32. A macro, a constant or a function that "
    "is named for that size and has the other value gives wrong shuffles and reductions, with no "
    "error. The host pass knows no GPU, so a size that is chosen by GPU is wrong in host code, "
    "and a struct with such an array has two layouts. A `__ballot` that is kept in 32 bits loses "
    "half of 64 lanes. Plain numbers count too: `threadIdx.x % 32` beside a `__ballot` or a "
    "`__shfl` with no width, and a tile of 64 lanes. A fixed size is lowered to a note if it "
    "only counts threads or shapes a launch. So is 32 if the code gives its shuffles that width, "
    "or has nothing that works across lanes.",
    "In device code, choose by family: 64 for __GFX8__ and __GFX9__, and otherwise 32. In host "
    "code, read hipDeviceProp_t::warpSize.",
    example="""\
constexpr int kWarpSize = 64;
__global__ void lane(int *out) { *out %= kWarpSize; }""",
    fixed="""\
#if defined(__GFX8__) || defined(__GFX9__)
constexpr int kWarpSize = 64;
#else
constexpr int kWarpSize = 32;
#endif
__global__ void lane(int *out) { *out %= kWarpSize; }""",
    arguments="--targets 'gfx942;gfx1100' --rocm 7.2",
)
FIX = (
    "in device code, use 64 under #if defined(__GFX8__) || defined(__GFX9__), and else 32; "
    "in host code, read hipDeviceProp_t::warpSize"
)
_INITIALIZER = re.compile(r"\s*(?:=(?!=)([^;,{}]+)[;,}]|\{([^;,{}]+)\})")
_RETURN = re.compile(r"\breturn\b([^;{}]+);")


class _Constant(NamedTuple):
    """A constant that is named for the size."""

    name: str
    expression: str
    site: Site


@frozen
class _Value:
    name: str
    place: Place
    value: int
    # The `#define`, or the code with the constant.
    item: Directive
    # None for a macro.
    site: Site | None


class WaveSizes(Check):
    kinds = (WAVE_SIZE,)

    def __init__(self) -> None:
        self._words_seen: set[str] = set()
        self._size_names: set[str] = set()

    def marked_code(self, source: Source) -> Iterator[tuple[Directive, Hashable]]:
        pieces = [item for item in source.items if item.word == CODE]
        for position, code in enumerate(pieces):
            if not self._words_seen.issuperset(code.words):
                new_words = set(code.words) - self._words_seen
                self._words_seen |= new_words
                self._size_names.update(
                    w for w in new_words if "w" in w.lower() and names_the_size(w)
                )
            for name in sorted(self._size_names.intersection(code.words)):
                for site in sites_of(name, code):
                    found = _constants(site, pieces[position + 1 :])
                    yield from ((each.site.code, each) for each in found)

    def on_marked_code(self, walk: Inspection, mark: _Constant, reach: Reach) -> None:
        for passes, value in integer_values(walk, mark.expression, reach.possible):
            event = _Value(mark.name, mark.site.place, value, mark.site.code, mark.site)
            walk.emit(event, reach.only(passes))

    def on_define(self, walk: Inspection, directive: Directive, reach: Reach) -> None:
        definition = directive.definition
        if "W" in directive.name.upper() and names_the_size(directive.name):
            text = definition.body if isinstance(definition, FunctionLike) else definition
            for passes, value in integer_values(walk, text, reach.possible & walk.passes.real):
                event = _Value(directive.name, Place.of(directive), value, directive, None)
                walk.emit(event, reach.only(passes))

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        by_name: dict[tuple[str, str], list[tuple[_Value, Reach]]] = defaultdict(list)
        for event, reach in evidence.seen(_Value):
            by_name[event.place.file, event.name].append((event, reach))
        fixed_sizes = FixedSizes(evidence)
        for values in by_name.values():
            yield from _wrong_values(evidence, fixed_sizes, values)
            yield from _host_differs(
                evidence, [each for each in values if each[0].value in OTHER_SIZE]
            )


def _constants(site: Site, later: list[Directive]) -> Iterator[_Constant]:
    """The values that a name is declared with at a site: an initializer, or what it returns."""
    after = site.after
    if after.startswith(("=", "{")):
        text = plain_text(site.code)
        opening = text.rfind("{", 0, site.start)
        is_enumerator = re.search(r"\benum\b[^;}]*$", text[max(opening - 100, 0) : site.start])
        is_default_argument = site.before.count("(") > site.before.count(")") or "<" in site.before
        is_constant = re.search(r"\bconst(?:expr)?\b", site.before) and not is_default_argument
        if (is_constant or is_enumerator) and (value := _INITIALIZER.match(text, site.end)):
            yield _Constant(site.word, value[1] or value[2], site)
    elif re.match(r"\(\s*(?:void\s*)?\)[\w\s]*\{", after) and is_declaration(site):
        start = site.end
        for code in (site.code, *later[:10]):
            text = plain_text(code)
            end = text.find("}", start)
            for value in _RETURN.finditer(text, start, len(text) if end < 0 else end):
                yield _Constant(site.word, value[1], site_at(code, *value.span(1)))
            if end >= 0:
                return
            start = 0


def _wrong_values(
    evidence: Evidence, fixed_sizes: FixedSizes, values: list[tuple[_Value, Reach]]
) -> Iterator[Occurrence]:
    with_size = evidence.passes.with_wavefront_size
    # A macro may be defined again with the right value, and a function may choose with `if`.
    right = [reach.only(with_size(event.value)) for event, reach in values]
    # A name that is also set to 8 or 16 is a parameter of some kernels.
    as_parameter = union(reach.possible for event, reach in values if 1 < event.value < 32)
    surely_right = union(each.sure for each in right)
    with_other_values = union((as_parameter, *(each.possible for each in right)))
    for event, reach in values:
        if event.value not in OTHER_SIZE:
            continue
        other_size, place = OTHER_SIZE[event.value], event.place
        wrong = reach.only(with_size(other_size) & ~surely_right)
        if not wrong.possible:
            continue
        # Under an #if on the GPU, the hardware's size was meant.
        is_fixed = not evidence.is_in_gpu_chain(event.item)
        size = SizeName(event.name, place.file, event.site)
        is_deliberate = (
            not wrong.possible & ~with_other_values
            or is_in_code_for_one_size(evidence, size)
            or (is_fixed and fixed_sizes.is_harmless(size, event.value, wrong.possible))
        )
        level = NOTE if is_deliberate else WARNING
        message = f"{event.name} is {event.value} for {WHO}, whose wavefront has {other_size} lanes"
        yield Occurrence(WAVE_SIZE, (place.file, event.value), place, wrong, level, message, FIX)


def _host_differs(evidence: Evidence, values: list[tuple[_Value, Reach]]) -> Iterator[Occurrence]:
    on_host = [event for event, reach in values if reach.possible & ~evidence.passes.devices]
    if len({event.value for event in on_host}) != 1:
        return
    host = on_host[0]
    for event, reach in values:
        differing = reach.only(evidence.passes.with_wavefront_size(event.value))
        if event.value != host.value and differing.possible:
            use = _use_in_host_code(evidence, event.name, event.place.file)
            message = (
                f"{event.name} is {host.value} in the host pass but {event.value} for {WHO}, "
                f"and host code uses it at {use}"
            )
            if use:
                cause = (host.place.file, event.name)
                yield Occurrence(WAVE_SIZE, cause, host.place, differing, WARNING, message, FIX)


def _use_in_host_code(evidence: Evidence, name: str, path: str) -> Place | None:
    mentions = list(evidence.mentions(name, path))[:MOST_MENTIONS]
    # The name may also be another variable's, in the function or the file that declares it.
    with_namesake = {s.code.file for s in mentions if s.code.file != path and is_declaration(s)}
    for site in mentions:
        if site.code.file in with_namesake or is_declaration(site):
            continue
        is_member = site.before.rstrip().endswith((".", "->"))
        is_in_host_pass = evidence.reach_of(site.code).possible & ~evidence.passes.devices
        if is_in_host_pass and not is_member and evidence.host_function_at(site):
            return site.place
    return None
