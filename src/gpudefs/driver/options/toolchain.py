"""Which tool chain serves a pass, and that tool chain's defaults."""

from typing import Final, Literal, NamedTuple, cast

from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.triple import Triple

Side = Literal["device", "host"]
Runs = Literal["both", "device", "host"]
Offload = Literal["hip", "openmp", ""]
Kind = Literal["amdgcn", "bare", "r600", "spirv64", "linux", "windows", "aarch64"]

HIP: Final = "hip"
OPENMP: Final = "openmp"


class Toolchain(NamedTuple):
    """`triple` is what the pass compiles for. `host` is set on both sides of an offload compile."""

    release: Release
    language: str
    triple: Triple
    host: Triple | None = None
    offload: Offload = ""
    # The tool chain settles this from the whole command, without looking inside -Xarch_.
    rtti: bool = True
    # Which passes of an offload compile run.
    runs: Runs = "both"
    # Of the warnings that flags can earn, those that are errors.
    fatal: frozenset[str] = frozenset()

    def for_device(self, triple: Triple) -> "Toolchain":
        return Toolchain(self.release, self.language, triple, *self[3:])

    @property
    def is_device(self) -> bool:
        return self.host is not None and self.triple.is_gpu

    @property
    def is_openmp_device(self) -> bool:
        return self.offload == OPENMP and self.is_device

    @property
    def is_cplusplus(self) -> bool:
        return self.language in ("c++", "hip")

    @property
    def is_opencl(self) -> bool:
        return self.language in ("cl", "clcpp")

    @property
    def is_gpu_toolchain(self) -> bool:
        """A GPU triple with no OS long got the generic tool chain instead."""
        has_own = bool(self.triple.os) or self.release in rules.BARE_TRIPLE_USES_GPU_TOOLCHAIN
        return self.triple.is_gpu and has_own

    @property
    def follows_host(self) -> bool:
        """Whether a device pass is told its host's CPU and conventions."""
        is_hip = self.offload == HIP
        return self.release in (
            rules.DEVICE_FOLLOWS_HOST if is_hip else rules.OPENMP_DEVICE_FOLLOWS_HOST
        )

    @property
    def conventions(self) -> Triple:
        """The triple whose conventions the language follows."""
        return self.host if self.host and self.follows_host else self.triple

    @property
    def kind(self) -> Kind:
        if self.host:
            return cast(Kind, self.host.os if self.host.arch == "x86_64" else self.host.arch)
        is_bare = self.triple.arch == "amdgcn" and not self.triple.os
        return "bare" if is_bare else cast(Kind, self.triple.arch)

    @property
    def table_kind(self) -> str:
        """Its name in the tables of flags, in which OpenMP has kinds of its own."""
        if self.offload != OPENMP:
            return self.kind
        return "openmp-aarch64" if self.kind == "aarch64" else "openmp"

    @property
    def mode(self) -> str:
        """As "linux/host", since some flags suit one side only. "linux" there is all three."""
        return f"{self.table_kind}/{self.runs}" if self.offload else self.kind

    @property
    def mode_alone(self) -> str:
        """The mode of a command that runs just this pass's side."""
        return self._replace(runs="device" if self.is_device else "host").mode
