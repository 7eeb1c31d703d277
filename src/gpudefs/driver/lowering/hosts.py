"""The CPU and the features that flags select for a host."""

from typing import NamedTuple

from gpudefs.driver.options.arguments import Args
from gpudefs.driver.options.support import harmless_advice
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span, words_for
from gpudefs.targets.options import TargetOptions
from gpudefs.targets.triple import Triple

_AARCH64_BASELINE = {"-march=": "armv8-a", "-mcpu=": "generic", "-mtune=": "generic"}


class Host(NamedTuple):
    options: TargetOptions
    # The command has -march=native. `options` then have the baseline CPU.
    is_native: bool = False


def host_of(args: Args, host: Triple, release: Release) -> Host:
    if host.arch == "aarch64":
        for name, baseline in _AARCH64_BASELINE.items():
            if args.value(name, baseline) != baseline:
                raise UnsupportedFlagError(
                    f"gpudefs models the baseline AArch64 host only, not {quote(args.get(name))}"
                )
        units = ("-fp-armv8", "-neon") if "-mgeneral-regs-only" in args else ("+neon",)
        return Host(TargetOptions(str(host), "generic", units))

    from gpudefs._tables.x86 import CPUS, FLAGS
    from gpudefs.targets.x86 import APX_PUSHES

    tune = args.value("-mtune=", "generic")
    is_checked = tune not in ("generic", "native") and release in rules.X86_TUNE_CPU
    if is_checked and (release not in span(CPUS.get(tune, "")) or tune.startswith("x86-64-v")):
        raise UnsupportedFlagError(f"{release} cannot tune for the x86-64 CPU {quote(tune)}")
    features: list[str] = []
    for arg in args.every:
        if arg.name in FLAGS:
            features += words_for(FLAGS[arg.name], release)
        if arg.name.endswith("apx-features="):
            known = [name[1:] for name in words_for(FLAGS["-mapxf"], release)]
            features.append(("-" if "no-" in arg.name else "+") + arg.choice(known))
            is_push = arg.value in APX_PUSHES and host.os == "windows"
            if is_push and release in rules.WINDOWS_LACKS_APX_PUSHES:
                raise UnsupportedFlagError(
                    f"gpudefs does not model {quote(arg)} for {release} with a Windows host. "
                    + harmless_advice(arg)
                )
    cpu = args.value("-march=", "x86-64")
    is_native = cpu == "native"
    return Host(TargetOptions(str(host), "x86-64" if is_native else cpu, features), is_native)


def host_as_aux(host: TargetOptions, args: Args, device: Toolchain) -> TargetOptions:
    """What a device pass is told of its host."""
    if device.follows_host and "--gpu-use-aux-triple-only" not in args:
        return host
    if device.follows_host and device.runs == "device":
        for arg in args.every:
            if arg.name.startswith("-m"):
                raise UnsupportedFlagError(
                    f"with --gpu-use-aux-triple-only, clang may have no use for {quote(arg)}; "
                    "leave out one of the two"
                )
    return TargetOptions(host.triple)
