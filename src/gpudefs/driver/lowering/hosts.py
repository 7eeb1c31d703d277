"""The CPU and the features that flags select for a host."""

from functools import lru_cache

from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import rows_for, span
from gpudefs.targets.options import TargetOptions
from gpudefs.targets.triple import Triple

_AARCH64_BASELINE = {"-march=": "armv8-a", "-mcpu=": "generic", "-mtune=": "generic"}


@lru_cache(maxsize=512)
def host_options(
    options: tuple[Arg, ...], host: Triple, release: Release
) -> tuple[TargetOptions, bool]:
    """The host's options, and whether its CPU is the machine's own."""
    args = Args(options)
    if host.arch == "aarch64":
        for name, baseline in _AARCH64_BASELINE.items():
            if args.value(name, baseline) != baseline:
                raise UnsupportedFlagError(
                    f"gpudefs models the baseline AArch64 host only, not {quote(args.get(name))}"
                )
        units = ("-fp-armv8", "-neon") if "-mgeneral-regs-only" in args else ("+neon",)
        return TargetOptions(str(host), "generic", units), False

    from gpudefs._tables.x86 import CPUS, FLAGS

    tune = args.value("-mtune=", "generic")
    is_tunable = release in span(CPUS.get(tune, "")) and not tune.startswith("x86-64-v")
    if release in rules.X86_TUNE_CPU and tune not in ("generic", "native") and not is_tunable:
        raise UnsupportedFlagError(f"{quote(tune)} is no x86-64 CPU to tune for in {release}")
    features: list[str] = []
    for arg in args.every:
        features += rows_for(FLAGS.get(arg.name, {}), release)
        if arg.name.endswith("apx-features="):
            known = [name[1:] for name in rows_for(FLAGS["-mapxf"], release)]
            features.append(("-" if "no-" in arg.name else "+") + arg.choice(known))
    cpu = args.value("-march=", "x86-64")
    # What a native CPU has beyond the baseline becomes unknown.
    return TargetOptions(str(host), "x86-64" if cpu == "native" else cpu, features), cpu == "native"


def host_as_aux(host: TargetOptions, args: Args, device: Toolchain) -> TargetOptions:
    """What a device pass is told of its host."""
    if device.follows_host and "--gpu-use-aux-triple-only" not in args:
        return host
    if device.follows_host and device.runs == "device":
        for arg in args.every:
            if arg.name.startswith("-m"):
                raise UnsupportedFlagError(
                    f"with --gpu-use-aux-triple-only, clang may have no use for {quote(arg)}"
                )
    return TargetOptions(host.triple)
