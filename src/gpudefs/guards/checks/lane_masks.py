"""A mask with a bit for each lane that is cut to 32 bits, on a GPU with 64 lanes."""

import re
from collections.abc import Iterator

from attrs import frozen

from gpudefs.guards.checks.base import WHO, Check, Occurrence, where_emitted
from gpudefs.guards.checks.wave_size import WAVE_SIZE
from gpudefs.guards.emission import Emissions
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.inspection import Inspection, Use
from gpudefs.guards.report import WARNING
from gpudefs.guards.sites import Site, end_of_call, plain_text
from gpudefs.preprocessor.masks import Reach
from gpudefs.preprocessor.missing import Undefined

# In HIP, these return 64 bits for every GPU.
_MASKS = ("__ballot", "__ballot64", "__ballot_sync", "__activemask", "__builtin_amdgcn_ballot_w64")
_NARROW_TYPE = re.compile(r"\b(?:unsigned|int|uint|u?int32_t)\b")
# The end of the text before a value: a variable's declaration, or a cast in it, or a 32-bit call.
_DECLARES = re.compile(r"(?P<type>[\w\s]+)\s\w+\s*=\s*(?:\([\w\s]+\)\s*)?$")
_TAKES_32_BITS = re.compile(r"\b(?:__popc|__ffs|__clz|__builtin_popcount)\s*\(\s*$")
_LONGEST_DECLARATION = 200
_FIX = "keep the mask in an unsigned long long, and count with __popcll or __ffsll"


@frozen
class _Narrowed:
    name: str
    site: Site


class NarrowLaneMasks(Check):
    word_pattern = "|".join(_MASKS)

    def wants(self, walk: Inspection, name: str, meaning: Undefined | None, passes: int) -> int:
        return passes & walk.passes.devices if name in _MASKS else 0

    def on_use(self, walk: Inspection, use: Use, reach: Reach) -> None:
        if _is_used_whole(use) and _keeps_32_bits(use.site.before[-_LONGEST_DECLARATION:]):
            walk.emit(_Narrowed(use.name, use.site), reach)

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        emissions = Emissions(evidence, in_back_end=False)
        for event, reach in evidence.seen(_Narrowed):
            place, wide = event.site.place, reach.only(evidence.passes.with_wavefront_size(64))
            message = (
                f"the result of {event.name} is cut to 32 bits for {WHO}, whose wavefront has "
                "64 lanes"
            )
            found = Occurrence(WAVE_SIZE, (place.file, "mask"), place, wide, WARNING, message, _FIX)
            yield from where_emitted(found, emissions.at(event.site))


def _is_used_whole(use: Use) -> bool:
    """A shift or a mask after the call, at the site or in a macro, picks out the lanes it needs."""
    text = plain_text(use.site.code)
    after_site = text[end_of_call(text, use.site.end) :][:_LONGEST_DECLARATION]
    expansion = " ".join(token.text for token in use.tokens)
    position = expansion.find(f"{use.name} ")
    if position < 0:
        return False
    after_call = expansion[end_of_call(expansion, position + len(use.name)) :]
    return after_site.lstrip().startswith((";", ")")) and not after_call.strip(" )")


def _keeps_32_bits(before: str) -> bool:
    if declaration := _DECLARES.search(before):
        words = declaration["type"]
        return "long" not in words.split() and _NARROW_TYPE.search(words) is not None
    return _TAKES_32_BITS.search(before) is not None
