"""Whether code works although its fixed wavefront size is not the GPU's."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from gpudefs.guards.evidence import MOST_MENTIONS, Evidence, is_declaration
from gpudefs.guards.outline import Block, BlockKind
from gpudefs.guards.sites import Site, arguments_after, enclosing_calls, plain_text
from gpudefs.guards.size_constants import SizeName, names_the_size
from gpudefs.preprocessor.scanner import CODE, Directive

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
_VOTES = frozenset(("__ballot", "__ballot_sync", "__activemask", "__any", "__all"))
# {shuffle: the position of its optional width among the arguments}
_SHUFFLES = {
    f"__shfl{direction}{sync}": 3 if sync else 2
    for direction in ("", "_up", "_down", "_xor")
    for sync in ("", "_sync")
}


class FixedSizes:
    """Judges a fixed size by the code that uses it. A file may have one in every kernel."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._uses_by_function = cache(self._find_uses_by_function)
        self._lane_words = cache(self._find_lane_words)
        self._has_mfma = cache(self._find_mfma)
        self._has_vote = cache(self._find_vote)
        self._has_constant_width = cache(self._find_constant_width)

    def is_harmless(self, size: SizeName, value: int, passes: int) -> bool:
        """Whether the code that some passes compile does not need `value` to be their real size."""
        evidence = self._evidence
        uses = islice(self._uses(size), MOST_MENTIONS)
        compiled = [each for each in uses if evidence.reach_of(each.code).possible]
        if any(map(_is_compared_with_hardware, compiled)):
            return False
        in_device_code = [each for each in compiled if not evidence.host_function_at(each)]
        files = {each.code.file for each in compiled}
        words = {word for path in files for word in self._lane_words(path, passes)}
        across_lanes = words - _HARDWARE_SIZES
        reads_hardware_size = not words.isdisjoint(_HARDWARE_SIZES - {size.name})
        if value == 64:
            # Code with MFMA instructions is not built for 32 lanes at all.
            if self._has_mfma(size.path, passes):
                return True
            # A multiple of 64 threads, or a block of them, is whole wavefronts on any GPU.
            counts_threads = all(map(_is_factor, in_device_code)) and not self._is_unused(size)
            return counts_threads and not (across_lanes or reads_hardware_size)

        if self._sets_its_own_width(size.path, compiled):
            return True
        if self._is_unused(size):
            # A header that the tree includes has shown all its users. Any other may have more.
            return size.path in evidence.includes_of
        if not in_device_code and reads_hardware_size:
            return False
        # Groups of 32 fit in any wavefront. Only an operation across lanes can tell the difference.
        has_vote = bool(in_device_code) and self._has_vote(size.path, passes)
        return not has_vote and all(map(_REDUCING_WRAPPER.fullmatch, across_lanes))

    def _function_of(self, size: SizeName) -> Block | None:
        """The function that has it as a local variable."""
        site = size.site
        return self._evidence.context(site).function if site and site.word == size.name else None

    def _is_unused(self, size: SizeName) -> bool:
        """Whether nothing at hand uses it, though other files could."""
        if self._function_of(size) or self._evidence.walk.names.macros_with(size.name):
            return False
        return not self._uses_by_function(size.name, size.path)

    def _uses(self, size: SizeName) -> Iterator[Site]:
        """Where it is used, or a macro or a constant outside functions that is derived from it."""
        scope, names = self._function_of(size), [size.name]
        for name in names:
            derived = self._evidence.walk.names.macros_with(name)
            by_function = self._uses_by_function(name, size.path)
            for function in [scope] if scope else by_function:
                for site in by_function.get(function, ()):
                    if constant := not function and self._constant_around(site):
                        derived.append(constant)
                    else:
                        yield site
            names += [each for each in dict.fromkeys(derived) if each not in names]

    def _constant_around(self, site: Site) -> str:
        """The name of the constant whose initializer a site is in."""
        blocks = self._evidence.context(site).blocks
        lists = (block.head for block in blocks if block.kind is BlockKind.OTHER)
        found = _DEFINES_A_CONSTANT.search(" ".join((*lists, site.before)))
        return found[1] if found else ""

    def _sets_its_own_width(self, path: str, uses: Sequence[Site]) -> bool:
        """Whether the code gives a constant width to a cooperative group or to a shuffle."""
        if any(_OPENS_A_TILE.search(site.before) for site in uses):
            return True
        callees = {name for site in uses for name, _ in enclosing_calls(site)}
        shuffles = (*_SHUFFLES, *filter(_SHUFFLE.search, callees))
        return any(self._has_constant_width(shuffle, path) for shuffle in shuffles)

    def _find_uses_by_function(self, name: str, path: str) -> dict[Block | None, list[Site]]:
        found: dict[Block | None, list[Site]] = {}
        for site in self._evidence.mentions(name, path):
            if not is_declaration(site):
                found.setdefault(self._evidence.context(site).function, []).append(site)
        return found

    def _find_constant_width(self, shuffle: str, path: str) -> bool:
        # A project's own shuffle most likely takes its arguments in the order of `__shfl`.
        position = _SHUFFLES.get(shuffle, _SHUFFLES["__shfl"])
        for site in self._evidence.mentions(shuffle, path):
            widths = arguments_after(plain_text(site.code), site.end)[position:]
            # HIP's own `warpSize` is the hardware's size.
            is_constant = any(w == "32" or (w != "warpSize" and names_the_size(w)) for w in widths)
            if is_constant and self._evidence.reach_of(site.code).possible:
                return True
        return False

    def _find_lane_words(self, path: str, passes: int) -> set[str]:
        """The names in a file's code that work across lanes, or read the hardware's size."""
        words = self._words_in_code(path, passes)
        return set(filter(_ACROSS_LANES.search, words)) | (words & _HARDWARE_SIZES)

    def _find_mfma(self, path: str, passes: int) -> bool:
        words = self._words_in_code(path, passes)
        return any(word.startswith("__builtin_amdgcn_mfma") for word in words)

    def _words_in_code(self, path: str, passes: int) -> set[str]:
        pieces = (item for item in self._compiled(path, passes) if item.word == CODE)
        return {word for code in pieces for word in code.words}

    def _find_vote(self, path: str, passes: int) -> bool:
        """Whether a macro or a helper in a header may take a vote among all 64 lanes."""
        items = (i for each in self._evidence.related(path) for i in self._compiled(each, passes))
        return any(not _VOTES.isdisjoint(item.words) for item in items)

    def _compiled(self, path: str, passes: int) -> Iterator[Directive]:
        items = self._evidence.walk.sources[path].items
        return (item for item in items if self._evidence.reach_of(item).possible & passes)


def _is_compared_with_hardware(site: Site) -> bool:
    return bool(
        re.search(r"\bwarpSize\s*[!=]=\s*$", site.before)
        or re.match(r"[!=]=\s*[\w.>-]*\bwarpSize\b", site.after)
    )


def _is_factor(site: Site) -> bool:
    return site.before.rstrip().endswith("*") or site.after.startswith("*")
