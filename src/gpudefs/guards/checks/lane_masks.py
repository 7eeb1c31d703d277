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
_NARROW_TYPE = r"(?<!long )\b(?:unsigned|int|uint|u?int32_t)"
# The text before a value that keeps only its low 32 bits.
_NARROWS = re.compile(
    rf"(?:{_NARROW_TYPE}\s+(?:const\s+)?\w+\s*=|\b(?:__popc|__ffs|__clz|__builtin_popcount)\s*\()\s*$"
)
_FIX = "keep the mask in an unsigned long long, and count with __popcll or __ffsll"


@frozen
class _Narrowed:
    name: str
    site: Site


class NarrowLaneMasks(Check):
    words = "|".join(_MASKS)

    def wants(self, walk: Inspection, name: str, meaning: Undefined | None, passes: int) -> int:
        return passes & walk.passes.devices if name in _MASKS else 0

    def on_use(self, walk: Inspection, use: Use, reach: Reach) -> None:
        site, text = use.site, plain_text(use.site.code)
        # A shift or a mask after the call, here or in a macro, picks out the lanes that it needs.
        is_whole = text[end_of_call(text, site.end) :].lstrip().startswith((";", ")"))
        expansion = " ".join(token.text for token in use.tokens)
        _, is_there, rest = expansion.partition(f"{use.name} ")
        is_whole &= bool(is_there) and not rest[end_of_call(rest, 0) :].strip(" )")
        if is_whole and _NARROWS.search(site.before):
            walk.emit(_Narrowed(use.name, site), reach)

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
