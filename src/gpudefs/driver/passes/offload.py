"""The passes of a HIP or OpenMP offload compile."""

from collections.abc import Sequence
from functools import lru_cache

from gpudefs.driver.lowering import hosts, openmp
from gpudefs.driver.lowering.hosts import Host
from gpudefs.driver.lowering.offload_arches import check_new_driver, offload_arches, written_arches
from gpudefs.driver.lowering.processors import NamedGPU
from gpudefs.driver.options.arguments import Args
from gpudefs.driver.options.request import Request
from gpudefs.driver.options.spellings import ARCH_OPTIONS
from gpudefs.driver.options.support import SPIRV_OFFLOAD, support_for
from gpudefs.driver.options.toolchain import OPENMP
from gpudefs.driver.passes.compilation import Compilation
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.driver.passes.sides import flags_for_side, options_for_side
from gpudefs.driver.passes.xarch import unwrap
from gpudefs.errors import NativeGPUError, UnsupportedFlagError
from gpudefs.gpus.target_id import SPIRV_PROCESSOR, TargetID, parse_target_id
from gpudefs.releases import rules
from gpudefs.releases.spans import pick
from gpudefs.targets.options import TargetOptions
from gpudefs.targets.triple import AMDHSA, SPIRV, parse_triple

# What HIP's host pass is told of the device.
_AS_AUX = {triple: TargetOptions(triple) for triple in (AMDHSA, SPIRV)}


def offload_passes(request: Request, compilation: Compilation) -> list[PassOptions]:
    release = compilation.toolchain.release
    gpus, host = _gpus(request, compilation), _host(compilation)
    for gpu in gpus:
        if gpu.cpu == SPIRV_PROCESSOR:
            for arg in compilation.unmodelled:
                support_for(arg, SPIRV_OFFLOAD, release)

    passes = []
    if "device" in compilation.sides:
        passes = [_device_pass(request, compilation, gpu, host) for gpu in gpus]
    elif compilation.has_xarch and release in rules.HOST_ONLY_CHECKS_XARCH:
        # The driver checks the device's flags even if it then runs no pass for the device.
        device = compilation.toolchain.for_device(parse_triple(AMDHSA, release))
        for arg in Args(request.flags.args).all("-Xarch_"):
            unwrap(arg, device, gpus[0].target)
    if "host" in compilation.sides:
        passes.append(_host_pass(request, compilation, gpus, host))
    return passes


def _gpus(request: Request, compilation: Compilation) -> Sequence[NamedGPU]:
    toolchain, arches = compilation.toolchain, request.gpus
    release = toolchain.release
    if request.adds_native_gpus:
        raise NativeGPUError("with no --offload-arch, hipcc asks the machine; name the GPU")
    for arg in request.gpus:
        if arg.name == "-mcpu=":
            if toolchain.kind == "aarch64" or release not in rules.DEVICE_FOLLOWS_HOST:
                raise UnsupportedFlagError("gpudefs does not model -mcpu here; use --offload-arch")
            if release in rules.OFFLOAD_CHECKS_MCPU:
                parse_target_id(arg.value, release, "amdgcn")
            arches = tuple(arg for arg in arches if arg.name in ARCH_OPTIONS)

    checks_features = (
        "device" in compilation.sides or release not in rules.HOST_ONLY_IGNORES_ID_FEATURES
    )
    for_openmp = toolchain.offload == OPENMP
    if compilation.unmodelled and not for_openmp:
        check_new_driver(Args(compilation.unmodelled), arches, release)
    gpus = offload_arches(arches, release, for_openmp, checks_features)
    if for_openmp:
        return openmp.offload_gpus(gpus, Args(compilation.active), release, compilation.sides)
    if gpus:
        return gpus
    default = pick(rules.DEFAULT_HIP_GPUS, release)
    return [NamedGPU(TargetID(default), default)]


@lru_cache(maxsize=512)
def _host(compilation: Compilation) -> Host:
    toolchain = compilation.toolchain
    flags = flags_for_side(compilation, toolchain, None)
    return hosts.host_of(Args(flags.active), toolchain.triple, toolchain.release)


def _device_pass(
    request: Request, compilation: Compilation, gpu: NamedGPU, host: Host
) -> PassOptions:
    triple = SPIRV if gpu.cpu == SPIRV_PROCESSOR else AMDHSA
    target_id = gpu.target if compilation.treats_gpus_apart else None
    side = options_for_side(compilation, triple, target_id)
    toolchain = side.toolchain
    if toolchain.offload == OPENMP and toolchain.release not in rules.OPENMP_APPLIES_ID_FEATURES:
        gpu = NamedGPU(None, gpu.cpu)
    target = side.gpu_options(gpu, request.flags.amd_compat)
    aux = hosts.host_as_aux(host.options, side.args, toolchain)
    return PassOptions(request.flags.version, side, target, aux, request.macros, host.is_native)


def _host_pass(
    request: Request, compilation: Compilation, gpus: Sequence[NamedGPU], host: Host
) -> PassOptions:
    side = options_for_side(compilation)
    target = host.options
    is_aarch64 = side.toolchain.triple.arch == "aarch64"
    lacks_runtime = is_aarch64 and side.toolchain.release not in rules.HOST_HAS_COMPILER_RT
    if lacks_runtime or side.forced_cpu is not None or side.forced_features:
        # With no runtime library for it, the driver turns function multi-versioning off.
        by_driver = (*target.features, "-fmv") if lacks_runtime else target.features
        cpu = target.cpu if side.forced_cpu is None else side.forced_cpu
        target = TargetOptions(target.triple, cpu, by_driver + side.forced_features)
    is_only_spirv = all(gpu.cpu == SPIRV_PROCESSOR for gpu in gpus)
    if is_only_spirv and side.toolchain.release in rules.DEVICE_TRIPLE_FOLLOWS_WRITTEN_ARCHES:
        is_only_spirv = written_arches(request.gpus) == [SPIRV_PROCESSOR]
    aux = _AS_AUX[SPIRV if is_only_spirv else AMDHSA] if side.lang.hip else None
    return PassOptions(request.flags.version, side, target, aux, request.macros, host.is_native)
