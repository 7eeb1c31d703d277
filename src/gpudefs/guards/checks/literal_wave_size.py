"""A wavefront size that is written as a number, in code that spans the real wavefront."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudefs.guards.checks.base import WHO, Check, Occurrence, where_emitted
from gpudefs.guards.checks.wave_size import FIX, WAVE_SIZE
from gpudefs.guards.emission import Emissions
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.outline import Block
from gpudefs.guards.report import WARNING
from gpudefs.guards.sites import Site, arguments_after, matching_sites, plain_text, sites_of
from gpudefs.guards.size_constants import OTHER_SIZE
from gpudefs.preprocessor.scanner import CODE, Directive

_LANE_NUMBER = re.compile(r"threadIdx\.x\s*(?:%\s*(32|64)|&\s*(31|63|0x1[fF]|0x3[fF]))[uU]?\b")
# A variable with another name, such as `column`, holds no lane's number.
_STARTS_OTHER_VARIABLE = re.compile(r"(?i)\b(?!\w*(?:lane|warp|wave|id))\w+\s*=\s*\(?\s*$")
# For each size: the text that shows that a function handles the other size too.
_ALLOWS_FOR_OTHER_SIZE = {
    32: re.compile(r"\b(?:64|63|0x3[fF])[uU]?\b|~\s*(?:31|0x1[fF])|\b(?:warpSize|__lane_id)\b"),
    64: re.compile(r"\b31[uU]?\b|\b0x1[fF]\b|\b(?:warpSize|__lane_id)\b"),
}
_NAMED_FOR_A_SIZE = re.compile(r"(?i)(?:wave|warp|wf|_w)_?(?:32|64)")
_GROUPS = frozenset(("tiled_partition", "warp_reduce", "warp_scan"))
_GROUP_OF_64 = re.compile(r"\b(?:tiled_partition\s*<|warp_(?:reduce|scan)\s*<[^<>,]+,)\s*64\s*[,>]")
# {function: its number of arguments without a width}. Each takes or gives the numbers of lanes in
# the whole wavefront. The other shuffles only take a distance, which suits any group.
_BY_LANE_NUMBER = {
    "__ballot": 1,
    "__ballot_sync": 2,
    "__activemask": 1,
    "__shfl": 2,
    "__shfl_sync": 3,
}


class _Assumption(NamedTuple):
    site: Site
    size: int
    # What the message says of it.
    remark: str


class LiteralWaveSizes(Check):
    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        emissions = Emissions(evidence, in_back_end=False)
        for source in evidence.walk.sources.values():
            pieces = [item for item in source.items if item.word == CODE]
            for site, size, remark in (*_lane_numbers(evidence, pieces), *_groups_of_64(pieces)):
                lanes, place = OTHER_SIZE[size], site.place
                affected = evidence.passes.with_wavefront_size(lanes)
                reach = evidence.reach_of(site.code).only(affected)
                heads = " ".join(block.head for block in evidence.context(site).blocks)
                if reach.possible and not _NAMED_FOR_A_SIZE.search(heads):
                    message = f"{remark}, but the wavefront has {lanes} lanes for {WHO}"
                    cause = (place.file, size)
                    found = Occurrence(WAVE_SIZE, cause, place, reach, WARNING, message, FIX)
                    yield from where_emitted(found, emissions.at(site))


def _groups_of_64(pieces: Sequence[Directive]) -> Iterator[_Assumption]:
    for code in pieces:
        if not _GROUPS.isdisjoint(code.words):
            for site, _ in matching_sites(_GROUP_OF_64, code):
                yield _Assumption(site, 64, "a group of 64 lanes is used")


def _lane_numbers(evidence: Evidence, pieces: Sequence[Directive]) -> Iterator[_Assumption]:
    """Each `threadIdx.x % 32` and the like, in a function that numbers the real lanes too."""
    calls = _calls_by_lane_number(evidence, pieces)
    if not calls:
        return
    allowing = {
        (evidence.context(site).function, size)
        for size, signs in _ALLOWS_FOR_OTHER_SIZE.items()
        for code in pieces
        for site, _ in matching_sites(signs, code)
    }
    for site, match in (each for code in pieces for each in matching_sites(_LANE_NUMBER, code)):
        size = int(match[1]) if match[1] else int(match[2], 0) + 1
        function = evidence.context(site).function
        is_a_lane = not _STARTS_OTHER_VARIABLE.search(site.before[-100:])
        if function and function in calls and is_a_lane and (function, size) not in allowing:
            text = " ".join(match[0].split())
            remark = f"'{text}' assumes {size} lanes in a function that calls {calls[function]}"
            yield _Assumption(site, size, remark)


def _calls_by_lane_number(evidence: Evidence, pieces: Sequence[Directive]) -> dict[Block, str]:
    """For each function with such a call, the name that it calls first."""
    calls: dict[Block, str] = {}
    for code in pieces:
        for name in sorted(_BY_LANE_NUMBER.keys() & code.words):
            # A project's macro of that name may add a width.
            if not evidence.reach_of(code).possible or evidence.definitions(name, code.file):
                continue
            for site in sites_of(name, code):
                has_width = len(arguments_after(plain_text(code), site.end)) > _BY_LANE_NUMBER[name]
                if not has_width and (function := evidence.context(site).function):
                    calls.setdefault(function, name)
    return calls
