"""The x86-64 hosts: Linux and Windows with MSVC."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from gpudefs._tables import x86 as table
from gpudefs.errors import GpudefsError, RejectedFlagError, did_you_mean, quote
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span, words_for
from gpudefs.releases.wording import supported_in
from gpudefs.targets import systems
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.layout import INT, LONG, LONG_LONG, SHORT, FloatFormat, TypeLayout
from gpudefs.targets.options import LangOptions

# Features in the order in which they are turned on or off.
_Steps = tuple[tuple[str, bool], ...]
# (feature, what clang adds with it unless the user turned that off)
COMPANIONS = (("sse4.2", "popcnt"), ("sse4.2", "crc32"), ("sse", "mmx"), ("avx", "xsave"))
# Some releases leave these out of -mapxf, and out of a CPU's features, on Windows.
APX_PUSHES = ("push2pop2", "ppx")


def _with_vector_length(cpu_features: Mapping[str, bool], written: _Steps) -> _Steps:
    """AVX10 is applied last, and it or AVX-512 then decides whether vectors reach 512 bits."""
    avx512, avx10, avx10_512 = (
        n in cpu_features for n in ("avx512f", "avx10.1-256", "avx10.1-512")
    )
    for name, on in written:
        if on:
            avx512 |= name.startswith("avx512")
            avx10 |= name.startswith("avx10.")
            avx10_512 |= name.startswith("avx10.") and name.endswith("512")
        else:
            avx512 &= name != "avx512f"
            avx10 &= name != "avx10.1-256"
            avx10_512 &= not name.startswith("avx10.1")
    steps = sorted(
        (s for s in written if s[0] != "evex512"), key=lambda s: s[0].startswith("avx10.")
    )
    if avx512 and not avx10_512:
        steps.append(("evex512", dict(written).get("evex512", True)))
    elif avx10:
        steps.append(("evex512", avx10_512))
    return tuple(steps)


def _resolve(cpu: str, written: _Steps, release: Release) -> dict[str, bool]:
    features = dict.fromkeys(words_for(table.CPU_FEATURES.get(cpu, {}), release), True)
    if not cpu:
        features["cx8"] = True
    steps = _with_vector_length(features, written) if release in rules.X86_EVEX512 else written
    for name, on in (("sse2", True), *steps):
        follow = (table.ENABLES if on else table.DISABLES).get(name, {})
        features.update(dict.fromkeys((name, *words_for(follow, release)), on))
    for name, companion in COMPANIONS:
        exists = release in span(table.FEATURES[companion])
        if exists and features.get(name) and (companion, False) not in written:
            features[companion] = True
    return features


class _CPU(NamedTuple):
    features: Mapping[str, bool]
    macros: MacroBuilder


@lru_cache(maxsize=512)
def _cpu(name: str, written: _Steps, system: str, release: Release) -> _CPU:
    lacks_pushes = system == "windows" and release in rules.WINDOWS_LACKS_APX_PUSHES
    unusable = set(APX_PUSHES) if lacks_pushes else set()
    features = {f: on for f, on in _resolve(name, written, release).items() if f not in unusable}
    enabled = {feature for feature, on in features.items() if on}
    return _CPU(features, _cpu_macros(name, enabled, unusable, release))


def _cpu_macros(cpu: str, enabled: set[str], unusable: set[str], release: Release) -> MacroBuilder:
    out = MacroBuilder()
    out.define_all("__amd64__", "__amd64", "__x86_64", "__x86_64__", "__NO_MATH_INLINES")
    out.define_all("__GCC_ASM_FLAG_OUTPUTS__", "__SEG_GS", "__SEG_FS")
    out.define("__seg_gs", "__attribute__((address_space(256)))")
    out.define("__seg_fs", "__attribute__((address_space(257)))")
    out.define("__REGISTER_PREFIX__", "")
    out.define_all(*(f"__GCC_HAVE_SYNC_COMPARE_AND_SWAP_{size}" for size in (1, 2, 4)))
    out.define_all(*words_for(table.CPU_MACROS.get(cpu, {}), release))
    for name in sorted(enabled):
        out.define_all(*words_for(table.FEATURE_MACROS.get(name, {}), release))
    if "evex512" in enabled:
        out.define("__EVEX512__")
    apx = {signed[1:] for signed in words_for(table.FLAGS["-mapxf"], release)} - unusable
    if release in rules.X86_APX_MACRO and apx <= enabled:
        out.define("__APX_F__")
    return out


class X86_64TargetInfo(TargetInfo):
    """An x86-64 offload host."""

    def valid_cpu_list(self) -> tuple[str, ...]:
        around = self.release.neighbours
        return tuple(cpu for cpu, where in table.CPUS.items() if span(where).has_all(around))

    def is_valid_cpu_name(self, name: str) -> bool:
        return span(table.CPUS.get(name, "")).has_all(self.release.neighbours)

    def _unknown_cpu(self, name: str) -> GpudefsError:
        return RejectedFlagError(
            f"{self.release} does not know the x86-64 CPU {quote(name)}"
            + supported_in(span(table.CPUS.get(name, "")))
            + did_you_mean(name, self.valid_cpu_list())
        )

    def _resolved(self, written: Mapping[str, bool]) -> _CPU:
        return _cpu(self.cpu, tuple(written.items()), self.triple.os, self.release)

    def _feature_map(self, written: Mapping[str, bool]) -> dict[str, bool]:
        return dict(self._resolved(written).features)

    def own_layout(self) -> TypeLayout:
        if self.release.has_variants:
            # The variants differ in some features, but seldom in the types.
            layouts = {variant.own_layout() for variant in self._variants()}
            if len(layouts) == 1:
                return layouts.pop()
        features = self._resolved(self._written).features
        layout = TypeLayout(
            biggest_alignment=128,
            is_elf=self.triple.is_elf,
            max_atomic_width=128 if features.get("cx16") else 64,
            max_bit_int_width=1 << 23 if self.release in rules.X86_WIDE_BIT_INT else 128,
            has_float16=self.release in rules.X86_FLOAT16_WITH_SSE2 and features.get("sse2", False),
            excess_float_precision=not features.get("sse"),
        )
        if self.triple.os == "windows":
            return layout._replace(
                long_width=32,
                pointer_sized_type=LONG_LONG,
                wchar_type=SHORT.unsigned,
                wint_type=SHORT.unsigned,
                new_alignment=128,
            )
        return layout._replace(
            long_double_width=128,
            long_double_format=FloatFormat.X87_EXTENDED,
            widest_type=LONG,
            wint_type=INT.unsigned,
            new_alignment=128 if self.triple.environment else 0,
        )

    def _define_macros(self, lang: LangOptions, out: MacroBuilder) -> None:
        out.update(self._resolved(self._written).macros)
        ending = "__" if self.release in rules.CODE_MODEL_MACRO_ENDS_IN_TWO else "_"
        out.define(f"__code_model_{lang.code_model}{ending}")
        if lang.cf_protection:
            out.define("__CET__", lang.cf_protection)
        if self.triple.os == "windows":
            out.define("_M_X64", 100)
            out.define("_M_AMD64", 100)
            systems.define_windows_msvc(lang, self.release, out)
        else:
            out.define("__FLOAT128__")
            out.define("__SIZEOF_FLOAT128__", 16)
            systems.define_linux(lang, out)
