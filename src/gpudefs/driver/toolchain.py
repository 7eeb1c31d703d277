"""Which tool chain serves a pass, and that tool chain's defaults."""

from typing import NamedTuple

from gpudefs.basic import changes
from gpudefs.basic.triple import Triple

HIP, OPENMP = "hip", "openmp"


class Toolchain(NamedTuple):
    """`triple` is what the pass compiles for. `host` is set on both sides of an offload compile."""

    release: int
    language: str
    triple: Triple
    host: Triple | None = None
    offload: str = ""
    # The tool chain settles this from the whole command, without looking inside -Xarch_.
    rtti: bool = True

    @property
    def is_device(self) -> bool:
        return self.host is not None and self.triple.is_gpu

    @property
    def is_cplusplus(self) -> bool:
        return self.language in ("c++", "hip")

    @property
    def is_opencl(self) -> bool:
        return self.language in ("cl", "clcpp")

    @property
    def is_gpu_toolchain(self) -> bool:
        """A GPU triple with no OS long got the generic tool chain instead."""
        has_own = bool(self.triple.os) or self.release in changes.BARE_TRIPLE_USES_GPU_TOOLCHAIN
        return self.triple.is_gpu and has_own

    @property
    def follows_host(self) -> bool:
        """Whether a device pass is told its host's CPU and conventions."""
        is_hip = self.offload == HIP
        return self.release in (
            changes.DEVICE_FOLLOWS_HOST if is_hip else changes.OPENMP_DEVICE_FOLLOWS_HOST
        )

    @property
    def conventions(self) -> Triple:
        """The triple whose conventions the language follows."""
        return self.host if self.host and self.follows_host else self.triple

    @property
    def kind(self) -> str:
        """Its name in the tables of flags."""
        if self.host:
            return self.host.os if self.host.arch == "x86_64" else self.host.arch
        return "bare" if self.triple.arch == "amdgcn" and not self.triple.os else self.triple.arch
