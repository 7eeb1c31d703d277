"""The SPIR-V target of `amdgcnspirv`, which is compiled for a GPU only when it is loaded."""

from gpudefs.errors import GpudefsError, UnknownGPUError, quote
from gpudefs.gpus.target_id import SPIRV_PROCESSOR, TargetID
from gpudefs.macros.macro import MacroBuilder
from gpudefs.releases import rules
from gpudefs.targets.base import TargetInfo
from gpudefs.targets.layout import TypeLayout, under_host
from gpudefs.targets.options import LangOptions


class SPIRV64AMDGCNTargetInfo(TargetInfo):
    """The `spirv64-amd-amdhsa` triple."""

    def valid_cpu_list(self) -> tuple[str, ...]:
        return ()

    def _unknown_cpu(self, name: str) -> GpudefsError:
        return UnknownGPUError(f"the triple {self.triple} takes no CPU, such as {quote(name)}")

    @property
    def target_id(self) -> TargetID | None:
        return TargetID(SPIRV_PROCESSOR)

    def own_layout(self) -> TypeLayout:
        lock_free = 64 if self.release in rules.SPIRV_HAS_ATOMICS else 0
        return TypeLayout(max_atomic_width=lock_free, is_elf=self.triple.is_elf)

    def layout_as_aux(self, other: TypeLayout) -> TypeLayout:
        return under_host(self.own_layout(), other)._replace(max_atomic_width=64)

    def _under_host(self, own: TypeLayout, host: TargetInfo) -> TypeLayout:
        follows_host = host.triple.arch == "aarch64" and self.release not in rules.SPIRV_HAS_ATOMICS
        layout = super()._under_host(own, host)
        return layout._replace(max_atomic_width=128 if follows_host else 64)

    def _builtin_profile(self) -> str | None:
        return None if self._written else "amdgcnspirv"

    def _define_macros(self, lang: LangOptions, out: MacroBuilder) -> None:
        out.define_all("__AMD__", "__AMDGPU__", "__AMDGCN__")
        out.define_standard_forms("SPIRV", lang.standard.gnu)
        out.define_standard_forms("SPIRV64", lang.standard.gnu)
        if lang.unsafe_fp_atomics and self.release in rules.SPIRV_UNSAFE_FP_ATOMICS_MACRO:
            out.define("__AMDGCN_UNSAFE_FP_ATOMICS__")
        if lang.standard.opencl:
            out.define("__IMAGE_SUPPORT__")
