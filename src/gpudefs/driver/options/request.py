"""What the driver is asked: a command, without all that cannot change its macros."""

from collections.abc import Iterable

from attrs import evolve, frozen

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import INPUT, Arg, Options, without_flags
from gpudefs.driver.options.parsing import Syntax
from gpudefs.releases.versions import Version

MACRO_OPTIONS = ("-D", "-U")
_NOT_FLAGS = frozenset((INPUT, "-x"))
_IGNORED_BY_DRIVER = spellings.HARMLESS_BY_KIND | _NOT_FLAGS


@frozen(cache_hash=True, slots=False)
class DriverFlags:
    """The part of a request that commands for other GPUs and with other -D have in common."""

    version: Version
    # A name that -x takes.
    language: str
    args: Options
    syntax: Syntax = "gcc"
    # For clang-cl, its own options. `args` are then those after /clang:.
    cl_args: Options = ()
    # Add the device macros of AMD's own OpenCL compiler.
    amd_compat: bool = False
    # The program is a Windows one, so the Visual Studio on the machine sets `_MSC_VER`.
    runs_on_windows: bool = False
    # An old hipcc defines HIP_FAST_MATH for this command, and nothing says how old this one is.
    may_define_hip_fast_math: bool = False
    # The command has -Qunused-arguments.
    silences_unused: bool = False


@frozen(slots=False)
class Request:
    """All of a command that can change its macros."""

    flags: DriverFlags
    # --offload-arch=, --no-offload-arch= and -mcpu=.
    gpus: Options = ()
    # Words such as -DN=1 that every pass gets.
    macros: tuple[str, ...] = ()
    # hipcc was given no GPU, so it adds those of the machine.
    adds_native_gpus: bool = False

    def without(self, flags: list[str]) -> "Request":
        """The request without the flags that are spelled as in `flags`; see `without_flags`."""
        args = without_flags(self.flags.args, flags)
        cl_args = without_flags(self.flags.cl_args, flags)
        kept = evolve(self.flags, args=args, cl_args=cl_args)
        return evolve(self, flags=kept, gpus=without_flags(self.gpus, flags))


def partition_options(args: Iterable[Arg]) -> tuple[Options, Options, tuple[str, ...]]:
    """The usual driver's options as a request has them: its `args`, `gpus` and `macros`."""
    kept = [arg for arg in args if arg.name not in _IGNORED_BY_DRIVER]
    # -Xarch_ may hold a -D for some passes, so beside it the macros keep their places.
    has_xarch = "-Xarch_" in [arg.name for arg in kept]
    rest, gpus, macros = [], [], []
    for arg in kept:
        if arg.name in MACRO_OPTIONS and not has_xarch:
            macros.append(arg.name + arg.value)
        elif arg.name in spellings.GPU_OPTIONS:
            gpus.append(arg)
        else:
            rest.append(arg)
    return tuple(rest), tuple(gpus), tuple(macros)


def significant(args: Iterable[Arg], syntax: Syntax) -> Options:
    """The options of clang-cl or of the front end that can change a macro, in their order."""
    ignored = _NOT_FLAGS if syntax == "cc1" else _IGNORED_BY_DRIVER
    return tuple(arg for arg in args if arg.name not in ignored)
