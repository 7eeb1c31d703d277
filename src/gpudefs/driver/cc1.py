"""A command that runs the front end itself: `clang -cc1 -triple ...`."""

from gpudefs.basic.errors import UnsupportedFlagError
from gpudefs.basic.options import TargetOptions
from gpudefs.basic.standards import parse_language
from gpudefs.basic.triple import DEFAULT_HOST, parse_triple
from gpudefs.driver.arguments import Args
from gpudefs.driver.job import Job, Request
from gpudefs.driver.side_setup import cc1_setup
from gpudefs.driver.toolchain import HIP, Toolchain


def cc1_job(request: Request) -> Job:
    args, release = Args(request.args), request.version.release
    language = parse_language(request.language, release)
    triple = parse_triple(args.value("-triple", DEFAULT_HOST), release)
    is_device = "-fcuda-is-device" in args
    if language != "hip":
        if is_device or not triple.is_gpu:
            raise UnsupportedFlagError("with -cc1, only HIP has a device side and a host side")
        setup = cc1_setup(request.args, Toolchain(release, language, triple))
        gpu = TargetOptions(str(triple), setup.cpu or "", setup.features)
        return Job(request.version, setup, gpu, None, setup.late_macros)

    aux = parse_triple(args.value("-aux-triple", str(triple)), release)
    if is_device != triple.is_gpu or is_device == aux.is_gpu:
        raise UnsupportedFlagError(
            "with -cc1, HIP needs a GPU and a host as -triple and -aux-triple, "
            "and -fcuda-is-device on the GPU's side only"
        )
    toolchain = Toolchain(release, language, triple, aux if is_device else triple, HIP)
    setup = cc1_setup(request.args, toolchain)
    own = TargetOptions(str(triple), setup.cpu or "", setup.features)
    aux_features = (arg.value for arg in args.all("-aux-target-feature"))
    other = TargetOptions(str(aux), args.value("-aux-target-cpu"), aux_features)
    gpu, host = (own, other) if is_device else (other, own)
    return Job(request.version, setup, gpu, host, setup.late_macros)
