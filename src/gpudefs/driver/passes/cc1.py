"""A command that runs the front end itself: `clang -cc1 -triple ...`."""

from gpudefs.driver.lowering.setup import Setup, cc1_setup
from gpudefs.driver.options.arguments import Args
from gpudefs.driver.options.request import Request
from gpudefs.driver.options.spellings import MAY_BE_FATAL
from gpudefs.driver.options.toolchain import HIP, Toolchain
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.driver.warnings.flags import check_cc1_flags
from gpudefs.driver.warnings.severity import fatal_warnings
from gpudefs.errors import UnsupportedFlagError
from gpudefs.targets.options import TargetOptions
from gpudefs.targets.standards import parse_language
from gpudefs.targets.triple import DEFAULT_HOST, parse_triple


def cc1_pass(request: Request) -> PassOptions:
    args, release = Args(request.args), request.version.release
    language = parse_language(request.language, release)
    triple = parse_triple(args.value("-triple", DEFAULT_HOST), release)
    is_device = "-fcuda-is-device" in args
    if language != "hip":
        if is_device or not triple.is_gpu:
            raise UnsupportedFlagError("with -cc1, only HIP has a device side and a host side")
        setup = _setup(args, Toolchain(release, language, triple))
        gpu = TargetOptions(str(triple), setup.cpu or "", setup.features)
        return PassOptions(request.version, setup, gpu, None)

    stated = args.get("-aux-triple")
    aux = parse_triple(stated.value, release) if stated else None
    if is_device != triple.is_gpu or (aux and is_device == aux.is_gpu):
        raise UnsupportedFlagError(
            "with -cc1, HIP needs a GPU and a host as -triple and -aux-triple, "
            "and -fcuda-is-device on the GPU's side only"
        )
    toolchain = Toolchain(release, language, triple, (aux or triple) if is_device else triple, HIP)
    setup = _setup(args, toolchain)
    own = TargetOptions(str(triple), setup.cpu or "", setup.features)
    aux_features = (arg.value for arg in args.all("-aux-target-feature"))
    other = TargetOptions(str(aux), args.value("-aux-target-cpu"), aux_features) if aux else None
    return PassOptions(request.version, setup, own, other)


def _setup(args: Args, toolchain: Toolchain) -> Setup:
    if MAY_BE_FATAL in args:
        toolchain = toolchain._replace(fatal=fatal_warnings(args, toolchain.release))
        check_cc1_flags(args, toolchain)
    # What a request adds for the sake of warnings has no spelling.
    return cc1_setup(tuple(arg for arg in args.every if arg.spelling), toolchain)
