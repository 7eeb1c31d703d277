"""Files in a tree for both vendors that HIP cannot compile, so that no build for AMD has them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import filterfalse

from gpudefs.guards.evidence import Evidence, closure, is_declaration
from gpudefs.guards.sites import arguments_after, plain_text, sites_of
from gpudefs.preprocessor.scanner import CODE, Directive, Source

_NAMES_AMD = re.compile(r"(?i)(?<![a-z])(?:hip|rocm|amd|gfx)")
# No HIP has these headers.
_NVIDIA_HEADER = re.compile(r'[<"](?:cutlass/|cute/|mma\.h)')
_ASM_TEXT = re.compile(r'\b_*asm_*[\w\s]*\(((?:\s*R?"[^"]*")+)')
# The end of an instruction such as `ld.global.u32`. No AMD mnemonic has a dot.
_PTX = re.compile(r"\.(?:sync|global|shared|async|reg|wait|[bfsu](?:16|32|64))")
# HIP's amd_warp_sync_functions.h has a static_assert that the mask of these has 64 bits.
_TAKES_A_MASK = re.compile(r"__(?:shfl(?:_up|_down|_xor)?|ballot|any|all|match_any)_sync")
_32_BIT_VALUE = re.compile(r"[(\s]*(?:0x[0-9a-f]{1,8}u?|~\s*0u?|-1|uint32_t\s*\(.*)[)\s]*", re.I)
_32_BIT_TYPE = re.compile(r"(?<!long )\b(?:unsigned|int|uint|u?int32_t)(?:\s+const)?\s+$")


class CudaOnlyFiles:
    """A file that mentions HIP is never one, since it may leave its code for NVIDIA unused."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._may_be_for_hip = cache(self._find_sign_of_hip)
        self._fails_with_hip = cache(self._find_failure_in_unit)
        self._has_code_for_nvidia = cache(self._find_code_for_nvidia)
        self._headers = cache(self._find_headers)
        self._has_32_bits = cache(self._find_32_bits)

    def __contains__(self, path: str) -> bool:
        """Whether HIP fails on every translation unit that has the file."""
        units = self._evidence.units_with(path)
        if not units or any(map(self._may_be_for_hip, self._evidence.includers(path))):
            return False
        return all(map(self._fails_with_hip, units))

    def _find_sign_of_hip(self, path: str) -> bool:
        if path not in self._evidence.found_files or path.lower().endswith(".hip"):
            return True
        return any(_NAMES_AMD.search(item.text) for item in self._evidence.walk.sources[path].items)

    def _find_failure_in_unit(self, path: str) -> bool:
        files = closure([path], self._headers)
        if any(_is_only_for_hip(self._evidence.walk.sources[each]) for each in files):
            return False
        return any(map(self._has_code_for_nvidia, filterfalse(self._may_be_for_hip, files)))

    def _find_headers(self, path: str) -> list[str]:
        """Those that a file includes whatever the options are."""
        evidence, always = self._evidence, set(self._always_compiled(path))
        included = set(evidence.headers_of.get(path, ())).intersection(evidence.walk.sources)
        return [each for each in included if not always.isdisjoint(evidence.includes_of[each])]

    def _always_compiled(self, path: str) -> Iterator[Directive]:
        """What the device compiles of a file, without what is behind an option of its own."""
        evidence, items = self._evidence, self._evidence.walk.sources[path].items
        options_of_file = evidence.reach_of(items[0]).causes if items else frozenset()
        for item in items:
            reach = evidence.reach_of(item).only(evidence.passes.devices)
            if reach.sure or (reach.possible and reach.causes <= options_of_file):
                yield item

    def _find_code_for_nvidia(self, path: str) -> bool:
        return any(map(self._needs_nvidia, self._always_compiled(path)))

    def _needs_nvidia(self, item: Directive) -> bool:
        if item.word == "include":
            return _NVIDIA_HEADER.match(item.text) is not None
        if item.word != CODE:
            return False
        if any(map(_PTX.search, _ASM_TEXT.findall(item.text))):
            return True
        return any(self._has_32_bits(mask, item.file) for mask in self._masks_given_to_hip(item))

    def _masks_given_to_hip(self, code: Directive) -> Iterator[str]:
        evidence = self._evidence
        for name in filter(_TAKES_A_MASK.fullmatch, code.words):
            # Many projects define these themselves for HIP, and drop the mask.
            is_macro = name in evidence.walk.names.definitions
            if not (is_macro or any(map(is_declaration, evidence.mentions(name, code.file)))):
                for site in sites_of(name, code):
                    yield from arguments_after(plain_text(code), site.end)[:1]

    def _find_32_bits(self, mask: str, path: str) -> bool:
        if not mask.isidentifier():
            return _32_BIT_VALUE.fullmatch(mask) is not None
        evidence = self._evidence
        if macros := evidence.definitions(mask, path):
            return all(_32_BIT_VALUE.fullmatch(str(each.definition)) for each in macros)
        declared = list(filter(is_declaration, evidence.mentions(mask, path)))
        nearest = [site for site in declared if site.code.file == path] or declared
        return bool(nearest) and all(_32_BIT_TYPE.search(site.before) for site in nearest)


def _is_only_for_hip(source: Source) -> bool:
    """A header for both vendors includes HIP's under an `#if`, and this one does not."""
    includes = (i for i in source.items if i.word == "include" and i.text[1:].startswith("hip/"))
    return any(item.within is None or item.within.chain is source.guard for item in includes)
