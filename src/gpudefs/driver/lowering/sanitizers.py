"""The sanitizers: which uses of them gpudefs supports, and which passes get the address one.

How clang mixes sanitizers across host and device changes with each release, so one rule covers
them. The flags must all be for the whole command, or all follow -Xarch_host; every -fsanitize=
must come before any -fno-sanitize=; and a sanitizer beside "address" must change no macro.
"""

from collections.abc import Iterator

from gpudefs.driver.options.arguments import Arg, Args, Options
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.spellings import HOST_SANITIZERS
from gpudefs.driver.options.support import support_for
from gpudefs.driver.options.toolchain import HIP, OPENMP, Toolchain
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError, quote
from gpudefs.gpus.kind import GPUFeature
from gpudefs.gpus.target_id import TargetID
from gpudefs.releases import rules
from gpudefs.releases.spans import NEVER
from gpudefs.releases.wording import supported_in

_ON, _OFF = "-fsanitize=", "-fno-sanitize="


def check_usage(command: Options, toolchain: Toolchain) -> None:
    """Raise unless a command's sanitizers follow the rule above."""
    switches = list(_switches(command))
    if not switches:
        return
    turned_on = [arg for _, arg in switches if arg.name == _ON]
    names = {arg.value for arg in turned_on}
    scopes = {scope for scope, _ in switches}
    is_plain = (
        scopes in ({""}, {"-Xarch_host"})
        and turned_on == [arg for _, arg in switches[: len(turned_on)]]
        # Each of these has a runtime of its own, so they exclude each other.
        and len(names & HOST_SANITIZERS) < 2
    )
    if is_plain and "address" in names:
        mode = toolchain.mode_running("host" if "-Xarch_host" in scopes else "both")
        others = (arg for arg in turned_on if arg.value not in ("address", "all"))
        is_plain = all(support_for(arg, mode, toolchain.release) == "harmless" for arg in others)
    if not is_plain:
        written = " ".join(f"{scope} {arg}".lstrip() for scope, arg in switches)
        raise UnsupportedFlagError(
            f"gpudefs does not model this use of sanitizers: {quote(written)}. Give one "
            "-fsanitize= with compatible names, for the whole command or after -Xarch_host"
        )


def _switches(command: Options) -> Iterator[tuple[str, Arg]]:
    """Each -fsanitize= and -fno-sanitize=, with the -Xarch_ before it or ""."""
    for arg in command:
        if arg.name in (_ON, _OFF):
            yield "", arg
        elif arg.name == "-Xarch_" and arg.value.startswith((_ON, _OFF)):
            yield from ((arg.spelling, inner) for inner in parse_arguments([arg.value]))


def lower(
    args: Args, unmodelled: Options, toolchain: Toolchain, target: TargetID | None
) -> Iterator[Arg]:
    """`target` is the GPU of a device pass. The other sanitizers are among `unmodelled`."""
    if _ON not in args:
        return
    switches = [arg for arg in args.all(_ON, _OFF) if arg.value in ("address", "all")]
    for arg in switches:
        if arg.name == _ON and arg.value == "all":
            raise arg.rejected("name the sanitizers")
    if not switches or switches[-1].name == _OFF:
        return
    if toolchain.host is None:
        _check_gpu_triple(switches[-1], toolchain)
    if not toolchain.is_device or _reaches_device(args, toolchain, target):
        _check_no_list_is_dropped(unmodelled, toolchain, target)
        yield Arg("-fsanitize=address")


def _check_no_list_is_dropped(
    unmodelled: Options, toolchain: Toolchain, target: TargetID | None
) -> None:
    """For a GPU, AMD's driver may ignore a whole list such as -fsanitize=undefined,address."""
    other = Args(unmodelled).get(_ON)
    is_hip_device = toolchain.is_device and toolchain.offload == HIP
    if other and is_hip_device and toolchain.release in rules.HIP_DEVICE_MAY_DROP_SANITIZER_LISTS:
        raise UnsupportedFlagError(
            f"beside {quote(other)}, {toolchain.release.parent} may drop the address sanitizer for "
            f"{target}; give -fsanitize=address alone"
        )


def _check_gpu_triple(flag: Arg, toolchain: Toolchain) -> None:
    supporting = rules.ADDRESS_SANITIZER_ON_ANY_GPU_TRIPLE
    if toolchain.triple.os == "amdhsa":
        supporting |= rules.ADDRESS_SANITIZER_ON_HSA
        supporting |= rules.ADDRESS_SANITIZER_IN_HSA_OPENCL if toolchain.is_opencl else NEVER
    if toolchain.triple.arch != "spirv64" and toolchain.release not in supporting:
        raise RejectedFlagError(
            f"{toolchain.release} rejects {quote(flag)} for {toolchain.triple}"
            + supported_in(supporting)
        )


def _reaches_device(args: Args, toolchain: Toolchain, target: TargetID | None) -> bool:
    if not args.has_flag("-fgpu-sanitize", True):
        return False
    if toolchain.offload == OPENMP and toolchain.release in rules.OPENMP_SANITIZES_WITHOUT_XNACK:
        return True
    return supports_address_sanitizer(target, toolchain)


def supports_address_sanitizer(target: TargetID | None, toolchain: Toolchain) -> bool:
    """Most GPUs need xnack+ for it. The driver warns and goes on without it for any other."""
    if target is None or target.gpu is None:
        return False
    features = target.gpu.features(toolchain.release)
    return bool(target.xnack) or GPUFeature.SANITIZES_WITHOUT_XNACK in features
