"""Which tool chain serves a pass, and that tool chain's defaults."""

from typing import Final, Literal, NamedTuple, cast

from attrs import evolve, field, frozen

from gpudefs.driver.options.arguments import Options
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.triple import Triple

Side = Literal["device", "host"]
Runs = Literal["both", "device", "host"]
Offload = Literal["hip", "openmp", ""]
Kind = Literal["amdgcn", "bare", "r600", "spirv64", "linux", "windows", "aarch64"]
HIP: Final = "hip"
OPENMP: Final = "openmp"


class ClangClOptions(NamedTuple):
    """What clang-cl's own options say, where the usual driver has no flag for it."""

    # Such as _MT and _DLL, which name the C runtime.
    runtime_macros: tuple[str, ...]
    protects_stack: bool
    sides_with_exceptions: tuple[Side, ...]
    has_rtti_data: bool
    # /O as the usual driver's flags. Some releases keep them from the device.
    optimization: Options
    # The options with no rule, and of those, the ones whose effect is measured.
    unmodelled: Options
    measured: Options


@frozen(eq=False, slots=False)
class Toolchain:
    """The context in which the flags of one side are read."""

    release: Release
    language: str
    # What this side compiles for.
    triple: Triple
    # Set on both sides of an offload compile.
    host: Triple | None = None
    offload: Offload = ""
    # The driver takes this from the whole command, without looking inside -Xarch_.
    rtti: bool = True
    # Which sides of an offload compile the command runs.
    runs: Runs = "both"
    clang_cl: ClangClOptions | None = None
    # Whether this is the device side of an offload compile.
    is_device: bool = field(init=False)

    @is_device.default
    def _is_device(self) -> bool:
        return self.host is not None and self.triple.is_gpu

    def for_device(self, triple: Triple) -> "Toolchain":
        return evolve(self, triple=triple)

    @property
    def side(self) -> Side:
        return "device" if self.triple.is_gpu else "host"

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
        """Before clang 23, a GPU triple with no OS gets the generic tool chain instead."""
        has_own = bool(self.triple.os) or self.release in rules.BARE_TRIPLE_USES_GPU_TOOLCHAIN
        return has_own and self.triple.is_gpu

    @property
    def follows_host(self) -> bool:
        """Whether a device pass is told its host's CPU and conventions."""
        if self.offload == HIP:
            return self.release in rules.DEVICE_FOLLOWS_HOST
        return self.release in rules.OPENMP_DEVICE_FOLLOWS_HOST

    @property
    def conventions(self) -> Triple:
        """The triple whose language defaults apply, such as whether `char` is signed."""
        return self.host if self.host and self.follows_host else self.triple

    @property
    def kind(self) -> Kind:
        """The host's system in an offload compile, and otherwise the kind of GPU triple."""
        if self.host:
            return cast(Kind, self.host.os if self.host.arch == "x86_64" else self.host.arch)
        is_bare = self.triple.arch == "amdgcn" and not self.triple.os
        return "bare" if is_bare else cast(Kind, self.triple.arch)

    @property
    def mode(self) -> str:
        """The command's name in the tables of flags, such as "amdgcn" or "linux/host"."""
        return self.mode_running(self.runs)

    def mode_running(self, sides: Runs) -> str:
        """The mode that the command would have if it ran those sides."""
        if self.offload == OPENMP:
            return f"{'openmp-aarch64' if self.kind == 'aarch64' else 'openmp'}/{sides}"
        return f"{self.kind}/{sides}" if self.offload else self.kind
