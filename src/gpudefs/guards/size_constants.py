"""Which names stand for the wavefront size, and when a fixed value for one does no harm."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from gpudefs.guards.evidence import MOST_MENTIONS, Evidence, is_declaration
from gpudefs.guards.naming import is_named_for_gpus
from gpudefs.guards.outline import Block, BlockKind
from gpudefs.guards.sites import Site, arguments_after, enclosing_calls, plain_text
from gpudefs.preprocessor.scanner import CODE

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
# A project's own shuffle for a reduction, which suits groups of 32 lanes in any wavefront.
_REDUCING_WRAPPER = re.compile(r"(?i)(?!__shfl)\w*(?:shfl|shuffle)_?(?:xor|down)\w*")
_HARDWARE_SIZES = frozenset(("warpSize", "__builtin_amdgcn_wavefrontsize", "__lane_id"))
_MFMA_BUILTIN = re.compile(r"__builtin_amdgcn_s?mfma")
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
    uses = islice(_uses(evidence, size), MOST_MENTIONS)
    compiled = [each for each in uses if evidence.reach_of(each.code).possible]
    in_device_code = [each for each in compiled if _may_reach_the_device(evidence, each)]
    words = _words_in(evidence, {each.code.file for each in compiled}, passes)
    is_offered = _is_only_offered(evidence, size)
    if any(map(_is_compared_with_hardware, compiled)):
        return False
    if not (in_device_code or is_offered):
        # At most it shapes a launch, unless a kernel then counts wavefronts of another size.
        return words.isdisjoint(_HARDWARE_SIZES - {size.name})

    across_lanes = list(filter(_ACROSS_LANES.search, words))
    if value == 64:
        # A multiple of 64 threads is whole wavefronts on any GPU.
        if not (is_offered or across_lanes) and all(map(_is_factor, in_device_code)):
            return True
        # Code with MFMA instructions is not built for 32 lanes at all.
        return any(map(_MFMA_BUILTIN.match, _words_in(evidence, [size.path], passes)))
    if _sets_its_own_width(evidence, size.path, compiled):
        return True
    if is_offered:
        # The files that include it have no use for it.
        return size.path in evidence.includes_of
    # Groups of 32 fit in any wavefront. Only an operation across lanes can tell the difference.
    return all(map(_REDUCING_WRAPPER.fullmatch, across_lanes))


def _words_in(evidence: Evidence, paths: Iterable[str], passes: int) -> set[str]:
    """The words of the code that some passes compile in some files."""
    items = (item for path in paths for item in evidence.walk.sources[path].items)
    compiled = (i for i in items if i.word == CODE and evidence.reach_of(i).possible & passes)
    return {word for code in compiled for word in code.words}


def _scope(evidence: Evidence, size: SizeName) -> Block | None:
    """The function that has it as a local variable."""
    site = size.site
    return evidence.context(site).function if site and site.word == size.name else None


def _is_only_offered(evidence: Evidence, size: SizeName) -> bool:
    """Whether no code at hand uses it, though other code could."""
    if _scope(evidence, size) or evidence.walk.names.macros_with(size.name):
        return False
    return all(map(is_declaration, evidence.mentions(size.name, size.path)))


def _uses(evidence: Evidence, size: SizeName) -> Iterator[Site]:
    """Where it is used, or a macro or a constant outside functions that is derived from it."""
    scope, names = _scope(evidence, size), [size.name]
    for name in names:
        derived = evidence.walk.names.macros_with(name)
        for site in evidence.mentions(name, size.path):
            context = evidence.context(site)
            if is_declaration(site) or scope not in (None, context.function):
                continue
            lists = (block.head for block in context.blocks if block.kind is BlockKind.OTHER)
            constant = _DEFINES_A_CONSTANT.search(" ".join((*lists, site.before)))
            if constant and not context.function:
                derived.append(constant[1])
            else:
                yield site
        names += [each for each in dict.fromkeys(derived) if each not in names]


def _is_compared_with_hardware(site: Site) -> bool:
    return bool(
        re.search(r"\bwarpSize\s*[!=]=\s*$", site.before)
        or re.match(r"[!=]=\s*[\w.>-]*\bwarpSize\b", site.after)
    )


def _may_reach_the_device(evidence: Evidence, site: Site) -> bool:
    is_template_argument = site.before.rstrip().endswith("<") and site.after.startswith((">", ","))
    return is_template_argument or not evidence.is_in_host_function(site)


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
