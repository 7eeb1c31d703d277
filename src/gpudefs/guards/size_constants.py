"""Which names stand for the wavefront size, and when a fixed value for one is deliberate."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from gpudefs.guards.emission import NAMES_A_GPU
from gpudefs.guards.evidence import MOST_MENTIONS, Evidence, is_declaration
from gpudefs.guards.sites import Site, arguments_after, plain_text
from gpudefs.preprocessor.scanner import Directive

_NAMES_THE_SIZE = re.compile(
    r"(?:(?:warp|wave|wave_?front|wf)_?(?:size|width|sz|len)|(?:threads|lanes)_?per_?(?:warp|wave))_*$"
    r"|^k?_?wave(?:front)?$"
)
# Such a size is a limit, another vendor's, or one that the code has chosen for itself.
_ANOTHER_SIZE = re.compile(
    r"max|min|log|virtual|sub_?wa|half|cuda|nv|sycl|intel|emul|default|test|tile|32|64|^[mnk]_?per"
)
# Code with such a name is for another vendor, or for instructions that have one size.
_FOR_ONE_SIZE = re.compile(r"(?i)(?<![a-z-])cuda/|nvidia|sycl|dpcpp|xdl|mfma|wmma|dpp")
# No HIP has these headers, so a file that includes one is not built for AMD's GPUs.
_ONLY_FOR_NVIDIA = re.compile(r'[<"](?:cutlass/|cute/|mma\.h)')
_OPENS_A_TILE = re.compile(r"(?:tiled_partition|thread_block_tile)\s*<\s*$")
_ACROSS_LANES = re.compile(
    r"(?i)shfl|shuffle|ballot|__any|__all|activemask|dpp|permute|swizzle|readlane|warp_?(?:red|scan)"
)
# {shuffle: the position of its optional width among the arguments}
_SHUFFLES = {
    f"__shfl{direction}{sync}": 3 if sync else 2
    for direction in ("", "_up", "_down", "_xor")
    for sync in ("", "_sync")
}


@lru_cache(maxsize=4096)
def names_the_size(name: str) -> bool:
    lower = name.lower()
    return bool(_NAMES_THE_SIZE.search(lower)) and not _ANOTHER_SIZE.search(lower)


def is_named_for_some_gpus(evidence: Evidence, path: str, site: Site | None) -> bool:
    """Whether the name of a file, or of the code around a site in it, says which GPUs it is for."""
    names = evidence.found_files.get(path, "")
    if site:
        names += " ".join(block.head for block in evidence.context(site).blocks)
    return bool(NAMES_A_GPU.search(names) or _FOR_ONE_SIZE.search(names))


def may_be_32_on_any_gpu(evidence: Evidence, name: str, path: str) -> bool:
    """Whether the code that is compiled with a file does not need 32 to be the hardware's size."""
    includes = (item for item in evidence.walk.sources[path].items if item.word == "include")
    if any(_ONLY_FOR_NVIDIA.match(i.text) and evidence.reach_of(i).possible for i in includes):
        return True
    mentions = islice(evidence.mentions(name, path), MOST_MENTIONS)
    uses = [each for each in mentions if not is_declaration(each)]
    compiled = [each for each in uses if evidence.reach_of(each.code).possible]
    if uses and not compiled and not evidence.walk.names.macros_with(name):
        return True
    if _sets_its_own_width(evidence, path, compiled):
        return True
    return bool(uses) and not _works_across_lanes(evidence, path)


def _sets_its_own_width(evidence: Evidence, path: str, uses: Sequence[Site]) -> bool:
    """Whether the code gives a constant width to a cooperative group or to a shuffle."""
    if any(_OPENS_A_TILE.search(site.before) for site in uses):
        return True
    for shuffle, position in _SHUFFLES.items():
        for site in evidence.mentions(shuffle, path):
            width = "".join(arguments_after(plain_text(site.code), site.end)[position:])
            # HIP's own `warpSize` is the hardware's size.
            is_named = width != "warpSize" and names_the_size(width)
            is_constant = is_named or width == "32"
            if is_constant and evidence.reach_of(site.code).possible:
                return True
    return False


def _works_across_lanes(evidence: Evidence, path: str) -> bool:
    """Whether any code that is compiled with a file does."""
    items = (item for each in evidence.related(path) for item in evidence.walk.sources[each].items)
    return any(_has_cross_lane_word(item) and evidence.reach_of(item).possible for item in items)


@lru_cache(maxsize=16384)
def _has_cross_lane_word(item: Directive) -> bool:
    return _ACROSS_LANES.search(" ".join(item.words)) is not None
