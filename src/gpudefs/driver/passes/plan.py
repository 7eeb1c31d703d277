"""The passes that a command runs."""

from gpudefs.driver.lowering import processors
from gpudefs.driver.lowering.setup import driver_setup
from gpudefs.driver.options.arguments import Args, Options
from gpudefs.driver.options.request import Request, sort_options
from gpudefs.driver.options.support import support_for
from gpudefs.driver.passes.compilation import compilation_of
from gpudefs.driver.passes.pass_options import PassOptions


def plan(request: Request) -> list[PassOptions]:
    release = request.version.release
    if request.syntax == "cc1":
        from gpudefs.driver.passes.cc1 import cc1_pass

        return [cc1_pass(request)]
    if request.syntax == "cl":
        from gpudefs.driver.options.clang_cl import as_driver_options

        request = request._replace(args=as_driver_options(request.args, release))
    gpu_args, macro_flags, rest = sort_options(request.args)
    last = {arg.name: arg.value for arg in gpu_args}
    compilation = compilation_of(rest, request.language, release, "--offload-arch=" in last)
    toolchain, mode, _, active, without_rule, has_xarch = compilation
    for arg in gpu_args:
        if arg.spelling:
            support_for(arg, mode, release)
    if toolchain.fatal:
        from gpudefs.driver.warnings.flags import check_flags

        check_flags(Args(request.args), toolchain)
    if toolchain.host:
        from gpudefs.driver.passes.offload import OffloadPlanner

        return OffloadPlanner(request, compilation, gpu_args, macro_flags).passes()

    handed: Options = ()
    if has_xarch:
        from gpudefs.driver.passes.xarch import flags_reaching

        flags = flags_reaching(request.args, active, without_rule, toolchain, None)
        macro_flags, active, without_rule, handed = flags
    setup = driver_setup(active, without_rule, handed, toolchain)
    march = setup.args.get("-march=")
    named = processors.direct_gpu(last.get("-mcpu="), march and march.value, toolchain)
    gpu = setup.gpu_options(named, request.amd_compat)
    return [PassOptions(request.version, setup, gpu, None, False, macro_flags)]
