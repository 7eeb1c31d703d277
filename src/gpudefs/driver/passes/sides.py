"""Which of a compilation's flags reach the host side and the device side."""

from functools import lru_cache

from gpudefs.driver.lowering import openmp
from gpudefs.driver.lowering.side_options import SideFlags, SideOptions, side_options
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.driver.passes.compilation import Compilation
from gpudefs.driver.passes.xarch import with_xarch_flags
from gpudefs.gpus.target_id import TargetID
from gpudefs.releases import rules
from gpudefs.targets.triple import parse_triple


@lru_cache(maxsize=512)
def options_for_side(
    compilation: Compilation, device_triple: str = "", target: TargetID | None = None
) -> SideOptions:
    """For the command's own triple, or else for an offload device.

    `target` is that device's GPU. It is needed only if the compilation treats GPUs apart.
    """
    toolchain = compilation.toolchain
    if device_triple:
        toolchain = toolchain.for_device(parse_triple(device_triple, toolchain.release))
    flags = flags_for_side(compilation, toolchain, target)
    return side_options(compilation.flags, flags, toolchain, target)


def flags_for_side(
    compilation: Compilation, toolchain: Toolchain, target: TargetID | None
) -> SideFlags:
    release, active = toolchain.release, compilation.active
    if toolchain.is_openmp_device:
        active = tuple(arg for arg in active if not openmp.stays_on_host(arg, release))
    flags = SideFlags(active, compilation.unmodelled)
    if compilation.has_xarch:
        flags = with_xarch_flags(compilation.flags.args, flags, toolchain, target)
    cl = toolchain.clang_cl
    if cl and not (toolchain.is_device and release in rules.CL_DEVICE_IGNORES_OPTIMIZATION):
        flags = flags._replace(active=cl.optimization + flags.active)
    return flags
