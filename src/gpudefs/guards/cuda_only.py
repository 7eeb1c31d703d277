"""Files in a tree for both vendors that HIP cannot compile, so that no build for AMD has them."""

import re
from collections.abc import Iterator
from functools import cache

from gpudefs.guards.evidence import Evidence, closure, is_declaration
from gpudefs.guards.sites import arguments_after, plain_text, sites_of
from gpudefs.preprocessor.scanner import CODE, Directive

_NAMES_AMD = re.compile(r"(?i)(?<![a-z])(?:hip|rocm|amd|gfx)")
# No HIP has these headers.
_NVIDIA_HEADER = re.compile(r'[<"](?:cutlass/|cute/|mma\.h)')
# An instruction such as `ld.global.u32`. No AMD mnemonic has a dot.
_PTX = re.compile(
    r'\b_*asm_*[\w\s]*\(\s*R?".{0,200}?\.(?:sync|global|shared|async|reg|wait|[bfsu](?:16|32|64))',
    re.DOTALL,
)
# HIP's amd_warp_sync_functions.h has a static_assert that the mask of these has 64 bits.
_TAKES_A_MASK = re.compile(r"__(?:shfl(?:_up|_down|_xor)?|ballot|any|all|match_any)_sync")
_32_BIT_VALUE = re.compile(r"[(\s]*(?:0x[0-9a-f]{1,8}u?|~\s*0u?|-1|uint32_t\s*\(.*)[)\s]*", re.I)
_32_BIT_TYPE = re.compile(r"(?<!long )\b(?:unsigned|int|uint|u?int32_t)(?:\s+const)?\s+$")


class CudaOnlyFiles:
    """A file that knows of HIP is never one, since it may leave its code for NVIDIA unused."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._knows_no_hip = cache(self._has_no_name_of_amds)
        self._has_code_for_nvidia = cache(self._has_compiled_code_for_nvidia)

    def __contains__(self, path: str) -> bool:
        """Whether it fails with HIP, or every translation unit that has it does."""
        evidence = self._evidence
        if self._fails(path):
            return True
        includers = evidence.includers(path)
        units = includers.difference(evidence.includes_of)
        return (
            bool(units) and all(map(self._knows_no_hip, includers)) and all(map(self._fails, units))
        )

    def _fails(self, path: str) -> bool:
        def included(each: str) -> Iterator[str]:
            return filter(self._knows_no_hip, self._evidence.included_by.get(each, ()))

        files = closure([path], included) if self._knows_no_hip(path) else ()
        return any(map(self._has_code_for_nvidia, files))

    def _has_no_name_of_amds(self, path: str) -> bool:
        if path not in self._evidence.found_files or path.lower().endswith(".hip"):
            return False
        return not any(_NAMES_AMD.search(i.text) for i in self._evidence.walk.sources[path].items)

    def _has_compiled_code_for_nvidia(self, path: str) -> bool:
        evidence, devices = self._evidence, self._evidence.passes.devices
        items = evidence.walk.sources[path].items
        return any(evidence.reach_of(i).possible & devices and self._needs_nvidia(i) for i in items)

    def _needs_nvidia(self, item: Directive) -> bool:
        if item.word == "include":
            return _NVIDIA_HEADER.match(item.text) is not None
        if item.word != CODE:
            return False
        if _PTX.search(item.text):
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

    def _has_32_bits(self, mask: str, path: str) -> bool:
        if not mask.isidentifier():
            return _32_BIT_VALUE.fullmatch(mask) is not None
        evidence = self._evidence
        if macros := evidence.definitions(mask, path):
            return all(_32_BIT_VALUE.fullmatch(str(each.definition)) for each in macros)
        declared = list(filter(is_declaration, evidence.mentions(mask, path)))
        nearest = [site for site in declared if site.code.file == path] or declared
        return bool(nearest) and all(_32_BIT_TYPE.search(site.before) for site in nearest)
