"""A command that runs the front end itself: `clang -cc1 -triple ...`."""

from gpudefs.driver.lowering.side_options import cc1_side_options
from gpudefs.driver.options.arguments import Args
from gpudefs.driver.options.request import DriverFlags
from gpudefs.driver.options.support import is_modelled_in_cc1
from gpudefs.driver.options.toolchain import HIP, Toolchain
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.errors import UnsupportedFlagError
from gpudefs.targets.options import TargetOptions
from gpudefs.targets.standards import parse_language
from gpudefs.targets.triple import DEFAULT_HOST, parse_triple


def cc1_pass(flags: DriverFlags) -> PassOptions:
    args, release = Args(flags.args), flags.version.release
    language = parse_language(flags.language, release)
    triple = parse_triple(args.value("-triple", DEFAULT_HOST), release)
    is_device = "-fcuda-is-device" in args
    aux = None
    if language != "hip":
        if is_device or not triple.is_gpu:
            raise UnsupportedFlagError("with -cc1, only HIP has a device side and a host side")
        toolchain = Toolchain(release, language, triple)
    else:
        stated = args.get("-aux-triple")
        other = parse_triple(stated.value, release) if stated else None
        if is_device != triple.is_gpu or (other and is_device == other.is_gpu):
            raise UnsupportedFlagError(
                "with -cc1, HIP needs a GPU and a host as -triple and -aux-triple, "
                "and -fcuda-is-device on the GPU's side only"
            )
        host = other if is_device and other else triple
        toolchain = Toolchain(release, language, triple, host, HIP)
        if other:
            features = [arg.value for arg in args.all("-aux-target-feature")]
            aux = TargetOptions(str(other), args.value("-aux-target-cpu"), features)

    modelled = Args(arg for arg in flags.args if is_modelled_in_cc1(arg, release))
    side = cc1_side_options(modelled, toolchain)
    target = TargetOptions(str(triple), side.forced_cpu or "", side.forced_features)
    return PassOptions(flags.version, side, target, aux)
