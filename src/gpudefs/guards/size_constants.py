"""Which names stand for the wavefront size, and when a fixed value for one does no harm."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from gpudefs.guards.evidence import MOST_MENTIONS, Evidence, is_declaration
from gpudefs.guards.naming import is_named_for_gpus
from gpudefs.guards.sites import Site, arguments_after, enclosing_calls, plain_text
from gpudefs.preprocessor.scanner import CODE, Directive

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
_OPENS_A_TILE = re.compile(r"(?:tiled_partition|thread_block_tile)\s*<\s*$")
_DEFINES_A_CONSTANT = re.compile(r"\bconst(?:expr)?\b[^=()]*?(\w+)\s*=")
_SHUFFLE = re.compile(r"(?i)shfl|shuffle")
_ACROSS_LANES = re.compile(
    r"(?i)shfl|shuffle|ballot|__a(?:ny|ll)(?![a-z])|activemask|dpp|ds_(?:b?permute|swizzle)"
    r"|permlane|readlane|wa(?:rp|ve)_?(?:red|scan)"
)
_HARDWARE_SIZE = re.compile(r"\b(?:warpSize|__builtin_amdgcn_wavefrontsize|__lane_id)\b")
_ONLY_FOR_64_LANES = re.compile(r"__builtin_amdgcn_s?mfma")
# {shuffle: the position of its optional width among the arguments}
_SHUFFLES = {
    f"__shfl{direction}{sync}": 3 if sync else 2
    for direction in ("", "_up", "_down", "_xor")
    for sync in ("", "_sync")
}


class SizeName(NamedTuple):
    """A macro or a constant that is named for the size. A macro has no `site`."""

    name: str
    path: str
    site: Site | None


@lru_cache(maxsize=4096)
def names_the_size(name: str) -> bool:
    lower = name.lower()
    return bool(_NAMES_THE_SIZE.search(lower)) and not _ANOTHER_SIZE.search(lower)


def is_named_for_some_gpus(evidence: Evidence, size: SizeName) -> bool:
    """Whether the name of its file, or of the code around it, says which GPUs it is for."""
    names = evidence.found_files.get(size.path, "")
    if size.site:
        context = evidence.context(size.site)
        if is_named_for_gpus(context):
            return True
        names += " ".join(block.head for block in context.blocks)
    return _FOR_ONE_SIZE.search(names) is not None


def may_differ_from_hardware(evidence: Evidence, size: SizeName, value: int, passes: int) -> bool:
    """Whether the code that some passes compile does not need a value to be their real size."""
    uses = list(islice(_uses(evidence, size), MOST_MENTIONS))
    compiled = [each for each in uses if evidence.reach_of(each.code).possible]
    files = {each.code.file for each in compiled}
    mentions = islice(evidence.mentions(size.name, size.path), MOST_MENTIONS)
    is_used = bool(uses) or not all(map(is_declaration, mentions))

    def has(words: re.Pattern[str], paths: Iterable[str]) -> bool:
        items = (item for path in paths for item in evidence.walk.sources[path].items)
        return any(_has_word(i, words) and evidence.reach_of(i).possible & passes for i in items)

    in_device_code = [each for each in compiled if not evidence.is_in_host_function(each)]
    if is_used and not in_device_code:
        # It only shapes a launch, unless a kernel then counts wavefronts of another size.
        return not (has(_HARDWARE_SIZE, files) and size.name != "warpSize")
    if value == 64:
        # A multiple of 64 threads is whole wavefronts on any GPU.
        counts_threads = is_used and all(map(_is_factor, in_device_code))
        is_harmless = counts_threads and not has(_ACROSS_LANES, files)
        # Code with MFMA instructions is not built for 32 lanes at all.
        return is_harmless or has(_ONLY_FOR_64_LANES, [size.path])
    if _sets_its_own_width(evidence, size.path, compiled):
        return True
    # Groups of 32 fit in any wavefront. Only an operation across lanes can tell the difference.
    if not is_used:
        return size.path in evidence.includes_of
    return not has(_ACROSS_LANES, files)


def _uses(evidence: Evidence, size: SizeName) -> Iterator[Site]:
    """Where it is used, or a macro or a constant outside functions that is derived from it."""
    is_variable = size.site is not None and size.site.word == size.name
    scope = evidence.context(size.site).function if size.site and is_variable else None
    names = [size.name]
    for name in names:
        derived = evidence.walk.names.macros_with(name)
        for site in evidence.mentions(name, size.path):
            function = evidence.context(site).function
            if is_declaration(site) or scope not in (None, function):
                continue
            if not function and (constant := _DEFINES_A_CONSTANT.search(site.before)):
                derived.append(constant[1])
            else:
                yield site
        names += [each for each in dict.fromkeys(derived) if each not in names]


def _is_factor(site: Site) -> bool:
    return site.before.rstrip().endswith("*") or site.after.startswith("*")


def _sets_its_own_width(evidence: Evidence, path: str, uses: Sequence[Site]) -> bool:
    """Whether the code gives a constant width to a cooperative group or to a shuffle."""
    if any(_OPENS_A_TILE.search(site.before) for site in uses):
        return True
    # A project's own shuffle most likely takes its arguments in the order of `__shfl`.
    callees = (name for site in uses for name, _ in enclosing_calls(site) if _SHUFFLE.search(name))
    for shuffle, position in (dict.fromkeys(callees, 2) | _SHUFFLES).items():
        for site in evidence.mentions(shuffle, path):
            widths = arguments_after(plain_text(site.code), site.end)[position:]
            # HIP's own `warpSize` is the hardware's size.
            is_constant = any(w == "32" or (w != "warpSize" and names_the_size(w)) for w in widths)
            if is_constant and evidence.reach_of(site.code).possible:
                return True
    return False


@lru_cache(maxsize=16384)
def _has_word(item: Directive, words: re.Pattern[str]) -> bool:
    return item.word in (CODE, "define") and words.search(" ".join(item.words)) is not None
