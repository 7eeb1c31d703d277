"""From a request to the options of each pass that it runs."""

from attrs import evolve

from gpudefs.driver.lowering import processors
from gpudefs.driver.options import clang_cl
from gpudefs.driver.options.request import Request, partition_options
from gpudefs.driver.options.support import harmless_advice, support_for
from gpudefs.driver.passes.cc1 import cc1_pass
from gpudefs.driver.passes.compilation import Compilation, compilation_of
from gpudefs.driver.passes.offload import offload_passes
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.driver.passes.sides import options_for_side
from gpudefs.errors import RejectedFlagError, UnsupportedFlagError
from gpudefs.releases import rules


def plan(request: Request) -> list[PassOptions]:
    """The device passes in clang's order, and then the host's."""
    try:
        return _passes(request)
    except RejectedFlagError as error:
        # clang rejects another target's -m flag as unused, and some releases can be told not to.
        flags = request.flags
        is_silenced = flags.version.release in rules.QUNUSED_SILENCES_OTHER_TARGETS_FLAGS
        if flags.silences_unused and is_silenced and error.flag.startswith("-m"):
            raise UnsupportedFlagError(
                f"{error}, unless -Qunused-arguments silences that. {harmless_advice(error.flag)}"
            ) from None
        raise


def _passes(request: Request) -> list[PassOptions]:
    if request.flags.syntax == "cc1":
        return [cc1_pass(request.flags)]
    cl_options = None
    if request.flags.syntax == "cl":
        translated, cl_options = clang_cl.translate(request.flags)
        args, gpus, macros = partition_options((*request.gpus, *translated))
        request = Request(evolve(request.flags, args=args, cl_args=()), gpus, macros)

    names_arch = request.adds_native_gpus
    for arg in request.gpus:
        names_arch |= arg.name == "--offload-arch="
    compilation = compilation_of(request.flags, names_arch, cl_options)
    toolchain = compilation.toolchain
    for arg in request.gpus:
        if arg.spelling:
            support_for(arg, toolchain.mode, toolchain.release)
    if toolchain.host:
        return offload_passes(request, compilation)
    return [_direct_pass(request, compilation)]


def _direct_pass(request: Request, compilation: Compilation) -> PassOptions:
    """The one pass of a command whose own triple is a GPU's."""
    side = options_for_side(compilation)
    mcpu = None
    for arg in request.gpus:
        if arg.name == "-mcpu=":
            mcpu = arg.value
    march = side.args.get("-march=")
    gpu = processors.direct_gpu(mcpu, march.value if march else None, side.toolchain)
    target = side.gpu_options(gpu, request.flags.amd_compat)
    return PassOptions(request.flags.version, side, target, None, request.macros)
