"""The passes of a HIP or OpenMP offload compile."""

from collections.abc import Sequence

from gpudefs.driver.lowering import hosts, openmp
from gpudefs.driver.lowering.offload_arches import offload_arches
from gpudefs.driver.lowering.processors import NamedGPU
from gpudefs.driver.lowering.sanitizers import (
    can_sanitize,
    check_beside_address,
    check_device_sanitizers,
    check_sanitizer_is_heeded,
)
from gpudefs.driver.lowering.setup import Setup, driver_setup
from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.request import Request
from gpudefs.driver.options.spellings import ARCH_OPTIONS, DROPPED_SANITIZER, FROM_CL_OPTIMIZATION
from gpudefs.driver.options.support import SPIRV_OFFLOAD, support_for
from gpudefs.driver.options.toolchain import OPENMP, Toolchain
from gpudefs.driver.passes.compilation import Compilation
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.driver.passes.xarch import PassFlags, applies, flags_reaching, unwrap
from gpudefs.driver.warnings.severity import UNUSED, refuse_if_fatal
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.gpus.target_id import SPIRV_PROCESSOR, TargetID, parse_target_id
from gpudefs.releases import rules
from gpudefs.releases.spans import pick
from gpudefs.targets.options import TargetOptions
from gpudefs.targets.triple import AMDHSA, SPIRV, parse_triple

_MacroFlags = tuple[str, ...]


class OffloadPlanner:
    def __init__(
        self,
        request: Request,
        compilation: Compilation,
        gpu_args: Sequence[Arg],
        macro_flags: _MacroFlags,
    ) -> None:
        self._request, self._compilation = request, compilation
        self._gpu_args, self._macro_flags = gpu_args, macro_flags
        self._release = request.version.release
        self._has_native_host = False

    def passes(self) -> list[PassOptions]:
        compilation, gpus = self._compilation, self._gpus()
        toolchain = compilation.toolchain
        if SPIRV_PROCESSOR in [named.cpu for named in gpus]:
            for arg in compilation.without_rule:
                support_for(arg, SPIRV_OFFLOAD, self._release)
        _, options, _, _ = self._flags(toolchain, None)
        options = tuple([arg for arg in options if arg.name[:2] == "-m"])
        host, self._has_native_host = hosts.host_options(options, toolchain.triple, self._release)
        passes = [self._device_pass(gpu, host) for gpu in gpus if "device" in compilation.sides]
        if compilation.has_xarch and not passes and self._release in rules.HOST_ONLY_CHECKS_XARCH:
            self._read_xarch(gpus[0])
        if "host" in compilation.sides:
            passes.append(self._host_pass(gpus, host))
        if toolchain.fatal:
            self._check_warnings(gpus)
        return passes

    def _check_warnings(self, gpus: Sequence[NamedGPU]) -> None:
        """Those that hang on which passes there are."""
        host, device = self._compilation.toolchain, self._device_toolchain(AMDHSA)
        passes = [(device, gpu.target) for gpu in gpus if "device" in self._compilation.sides]
        for _, target in passes:
            check_sanitizer_is_heeded(self._request.args, target, device)
        passes += [(host, None)] * ("host" in self._compilation.sides)
        for arg in self._request.args:
            if arg.name == "-Xarch_" and not any(applies(arg, *each) for each in passes):
                refuse_if_fatal(f"no pass takes {quote(arg)}", [UNUSED], host.fatal)

    def _device_toolchain(self, triple: str) -> Toolchain:
        return self._compilation.toolchain.for_device(parse_triple(triple, self._release))

    def _read_xarch(self, gpu: NamedGPU) -> None:
        """The driver reads what is meant for a device even if it then runs no pass for it."""
        device = self._device_toolchain(AMDHSA)
        for arg in self._request.args:
            if arg.name == "-Xarch_":
                unwrap(arg, device, gpu.target)

    def _host_pass(self, gpus: Sequence[NamedGPU], host: TargetOptions) -> PassOptions:
        toolchain = self._compilation.toolchain
        macro_flags, setup = self._setup(toolchain, None)
        features = (*host.features, "-fmv") if toolchain.kind == "aarch64" else host.features
        cpu = host.cpu if setup.cpu is None else setup.cpu
        only_spirv = all(named.cpu == SPIRV_PROCESSOR for named in gpus)
        aux = TargetOptions(SPIRV if only_spirv else AMDHSA) if setup.lang.hip else None
        own = TargetOptions(host.triple, cpu, features + setup.features)
        return PassOptions(
            self._request.version, setup, own, aux, self._has_native_host, macro_flags
        )

    def _device_pass(self, named: NamedGPU, host: TargetOptions) -> PassOptions:
        toolchain = self._device_toolchain(SPIRV if named.cpu == SPIRV_PROCESSOR else AMDHSA)
        macro_flags, setup = self._setup(toolchain, named.target)
        if has_xarch := self._compilation.has_xarch:
            check_device_sanitizers(self._request.args, named.target, self._release)
        if setup.lang.sanitize_address and not can_sanitize(
            named.target, setup.args, toolchain, has_xarch
        ):
            macro_flags, setup = self._setup(toolchain, named.target, "-fsanitize=address")
        if setup.lang.sanitize_address and (has_xarch or toolchain.runs == "device"):
            check_beside_address(self._flags(toolchain, named.target)[2], toolchain)
        if toolchain.offload == OPENMP and self._release not in rules.OPENMP_HEEDS_ID_FEATURES:
            named = NamedGPU(None, named.cpu)
        own = setup.gpu_options(named, self._request.amd_compat)
        aux = hosts.host_as_aux(host, setup.args, toolchain)
        return PassOptions(
            self._request.version, setup, own, aux, self._has_native_host, macro_flags
        )

    def _gpus(self) -> Sequence[NamedGPU]:
        release, compilation = self._release, self._compilation
        arches = tuple([arg for arg in self._gpu_args if arg.name in ARCH_OPTIONS])
        if len(arches) < len(self._gpu_args) and (
            compilation.toolchain.kind == "aarch64" or release not in rules.DEVICE_FOLLOWS_HOST
        ):
            raise UnsupportedFlagError("gpudefs does not model -mcpu here; use --offload-arch")
        for arg in self._gpu_args:
            if arg.name == "-mcpu=" and release in rules.OFFLOAD_CHECKS_MCPU:
                parse_target_id(arg.value, release, "amdgcn")
        is_checked = (
            "device" in compilation.sides or release not in rules.HOST_ONLY_IGNORES_ID_FEATURES
        )
        for_openmp = compilation.toolchain.offload == OPENMP
        gpus = offload_arches(arches, release, for_openmp, is_checked)
        if for_openmp:
            return openmp.offload_gpus(gpus, Args(compilation.active), release, compilation.sides)
        if gpus:
            return gpus
        default = pick(rules.DEFAULT_HIP_GPUS, release)
        return [NamedGPU(TargetID(default), default)]

    def _setup(
        self, toolchain: Toolchain, target: TargetID | None, without: str = ""
    ) -> tuple[_MacroFlags, Setup]:
        macro_flags, options, without_rule, handed = self._flags(toolchain, target)
        if without:
            options = (*(a for a in options if str(a) != without), Arg(DROPPED_SANITIZER))
        return macro_flags, driver_setup(options, without_rule, handed, toolchain)

    def _flags(self, toolchain: Toolchain, target: TargetID | None) -> PassFlags:
        options, without_rule = self._compilation.active, self._compilation.without_rule
        if toolchain.is_openmp_device:
            options = tuple(a for a in options if not openmp.stays_on_host(a, self._release))
        is_cl_device = self._request.syntax == "cl" and toolchain.is_device
        if is_cl_device and self._release in rules.CL_DEVICE_IGNORES_OPTIMIZATION:
            options = tuple([arg for arg in options if arg.text != FROM_CL_OPTIMIZATION])
        if self._compilation.has_xarch:
            return flags_reaching(self._request.args, options, without_rule, toolchain, target)
        return self._macro_flags, options, without_rule, ()
