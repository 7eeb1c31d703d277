"""A wavefront size that is written as a number, in code that spans the real wavefront."""

import re
from collections.abc import Iterator

from gpudefs.guards.checks.base import WHO, Check, Occurrence, where_emitted
from gpudefs.guards.checks.wave_size import FIX, WAVE_SIZE
from gpudefs.guards.emission import Emissions
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.outline import Block
from gpudefs.guards.report import WARNING
from gpudefs.guards.sites import Site, arguments_after, plain_text, site_at, sites_of
from gpudefs.preprocessor.scanner import CODE, Directive

_LANE_NUMBER = re.compile(r"threadIdx\.x\s*(?:%\s*(32|64)|&\s*(31|63|0x1f|0x3f))[uU]?\b", re.I)
_NUMBER_FOR_64 = re.compile(r"\b(?:64|63|0x3f)[uU]?\b", re.I)
_GROUP_OF_64 = re.compile(r"\b(?:tiled_partition\s*<|warp_(?:reduce|scan)\s*<[^<>,]+,)\s*64\s*[,>]")
_GROUPS = frozenset(("tiled_partition", "warp_reduce", "warp_scan"))
# {function: its number of arguments without a width}. Each takes or gives the numbers of lanes in
# the whole wavefront. The other shuffles only take a distance, which suits any group.
_BY_LANE_NUMBER = {
    "__ballot": 1,
    "__ballot_sync": 2,
    "__activemask": 1,
    "__shfl": 2,
    "__shfl_sync": 3,
}


class LiteralWaveSizes(Check):
    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        emissions = Emissions(evidence, in_back_end=False)
        for source in evidence.walk.sources.values():
            pieces = [item for item in source.items if item.word == CODE]
            for site, size, what in (*_lane_numbers(evidence, pieces), *_groups_of_64(pieces)):
                lanes, place = 32 + 64 - size, site.place
                reach = evidence.reach_of(site.code).only(
                    evidence.passes.with_wavefront_size(lanes)
                )
                message = f"{what} for {WHO}, whose wavefront has {lanes} lanes"
                cause = (place.file, size)
                found = Occurrence(WAVE_SIZE, cause, place, reach, WARNING, message, FIX)
                if reach.possible:
                    yield from where_emitted(found, emissions.at(site))


def _groups_of_64(pieces: list[Directive]) -> Iterator[tuple[Site, int, str]]:
    with_groups = [code for code in pieces if not _GROUPS.isdisjoint(code.words)]
    for site, _ in _matches(_GROUP_OF_64, with_groups):
        yield site, 64, "a group of 64 lanes is used"


def _lane_numbers(evidence: Evidence, pieces: list[Directive]) -> Iterator[tuple[Site, int, str]]:
    """Each `threadIdx.x % 32` and the like, in a function that numbers the real lanes too."""
    calls = _calls_by_lane_number(evidence, pieces)
    if not calls:
        return
    # A function that has both numbers splits a wavefront in halves on purpose.
    with_64 = {evidence.context(site).function for site, _ in _matches(_NUMBER_FOR_64, pieces)}
    for site, match in _matches(_LANE_NUMBER, pieces):
        size = int(match[1]) if match[1] else int(match[2], 0) + 1
        function = evidence.context(site).function
        if function in calls and (size == 64 or function not in with_64):
            yield site, size, f"lanes are numbered up to {size - 1} beside {calls[function].word}"


def _matches(
    pattern: re.Pattern[str], pieces: list[Directive]
) -> Iterator[tuple[Site, re.Match[str]]]:
    for code in pieces:
        for match in pattern.finditer(plain_text(code)):
            yield site_at(code, *match.span()), match


def _calls_by_lane_number(evidence: Evidence, pieces: list[Directive]) -> dict[Block | None, Site]:
    """The first such call in each function."""
    calls: dict[Block | None, Site] = {}
    for code in pieces:
        for name in sorted(_BY_LANE_NUMBER.keys() & code.words):
            # A project's macro of that name may add a width.
            if not evidence.reach_of(code).possible or evidence.definitions(name, code.file):
                continue
            for site in sites_of(name, code):
                if len(arguments_after(plain_text(code), site.end)) == _BY_LANE_NUMBER[name]:
                    calls.setdefault(evidence.context(site).function, site)
    calls.pop(None, None)
    return calls
