"""The passes that a command runs."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gpudefs.basic import changes
from gpudefs.basic.errors import (
    NotAMDGPUError,
    RejectedFlagError,
    TripleError,
    UnsupportedFlagError,
    quote,
)
from gpudefs.basic.options import TargetOptions
from gpudefs.basic.releases import ClangVersion, others_do, pick
from gpudefs.basic.standards import parse_language
from gpudefs.basic.target_id import SPIRV_PROCESSOR, TargetID
from gpudefs.basic.triple import AMDHSA, DEFAULT_HOST, SPIRV, parse_triple
from gpudefs.driver import processors, spellings
from gpudefs.driver.arguments import Arg, Args
from gpudefs.driver.fates import XARCH, is_modelled
from gpudefs.driver.invocation import Request
from gpudefs.driver.lowering import uses_openmp
from gpudefs.driver.offload_arches import (
    ARCH_OPTIONS,
    NamedGPU,
    offload_arches,
    wrapped_argument,
    xarch_applies,
)
from gpudefs.driver.side_setup import Setup, cc1_setup, driver_setup
from gpudefs.driver.toolchain import HIP, OPENMP, Toolchain

_MACRO_OPTIONS = ("-D", "-U")
_WRAPPERS = ("-Xarch_", "-Xopenmp-target", "-Xopenmp-target=")
_BOTH_SIDES = ("device", "host")


class Job(NamedTuple):
    """One run of the front end."""

    version: ClangVersion
    setup: Setup
    gpu: TargetOptions
    host: TargetOptions | None
    macro_flags: tuple[str, ...]


class _Outline(NamedTuple):
    """All that a command says but for its GPUs and its -D and -U."""

    toolchain: Toolchain
    mode: str
    sides: tuple[str, ...]
    options: tuple[Arg, ...]
    has_wrappers: bool


def plan(request: Request) -> list[Job]:
    if request.cc1:
        return [_cc1_job(request)]
    selecting: list[Arg] = []
    macros: list[Arg] = []
    others: list[Arg] = []
    for arg in request.args:
        if arg.name in ARCH_OPTIONS or arg.name == "-mcpu=":
            selecting.append(arg)
        else:
            (macros if arg.name in _MACRO_OPTIONS else others).append(arg)
    names_arch = any(arg.name == "--offload-arch=" for arg in selecting)
    outline = _outline(tuple(others), request.language, request.version.release, names_arch)
    for arg in selecting:
        is_modelled(arg, outline.mode, request.version.release)
    planner = _Planner(request, outline, tuple(arg.name + arg.value for arg in macros))
    if outline.toolchain.host is None:
        return [planner.direct_job(selecting)]
    return list(planner.offload_jobs(selecting))


@lru_cache(maxsize=1024)
def _outline(options: tuple[Arg, ...], language: str, release: int, names_arch: bool) -> _Outline:
    args = Args(options)
    language = parse_language(language, release)
    triple = parse_triple(args.value("--target=", DEFAULT_HOST), release)
    offloads_openmp = uses_openmp(args) and (names_arch or "-fopenmp-targets=" in args)
    offload = HIP if language == "hip" else OPENMP if offloads_openmp else ""
    if triple.is_gpu and offload:
        raise TripleError(f"an offload compile needs a host's triple, not {triple}")
    if not triple.is_gpu and not offload:
        raise NotAMDGPUError(f"the command compiles {language} for {triple}, and for no AMD GPU")
    toolchain = Toolchain(
        release, language, triple, triple if offload else None, offload, args.flag("-frtti", True)
    )
    _check_openmp(args, toolchain, names_arch)

    sides = spellings.SIDE_FLAGS.get(args.last_name(*spellings.SIDE_FLAGS), _BOTH_SIDES)
    kind = OPENMP if offload == OPENMP and toolchain.kind == "linux" else toolchain.kind
    mode = f"{kind}/{sides[0]}" if offload and sides != _BOTH_SIDES else kind
    modelled = tuple(arg for arg in options if is_modelled(arg, mode, release))
    return _Outline(toolchain, mode, sides, modelled, args.has_any(*_WRAPPERS))


def _check_openmp(args: Args, toolchain: Toolchain, names_arch: bool) -> None:
    wants_openmp = args.last_name("-fopenmp", "-fopenmp=", "-fno-openmp") in (
        "-fopenmp",
        "-fopenmp=",
    )
    if (
        wants_openmp
        and names_arch
        and not uses_openmp(args)
        and toolchain.release in changes.OFFLOAD_ARCH_REJECTS_LIBGOMP
    ):
        raise RejectedFlagError(
            f"clang {toolchain.release} rejects --offload-arch with GNU's OpenMP runtime"
        )
    targets = args.last("-fopenmp-targets=")
    if targets and (toolchain.offload != OPENMP or targets.value != AMDHSA):
        raise UnsupportedFlagError(
            f"gpudefs models {quote(targets)} only as {AMDHSA}, with -fopenmp in C or C++"
        )
    if toolchain.offload != OPENMP:
        return
    if toolchain.release not in changes.OPENMP_OFFLOAD:
        raise UnsupportedFlagError(
            f"gpudefs does not model how clang {toolchain.release} offloads OpenMP"
            + others_do(changes.OPENMP_OFFLOAD)
        )
    if toolchain.kind == "windows" or toolchain.language not in ("c", "c++"):
        raise UnsupportedFlagError("gpudefs models OpenMP offload for C and C++ on Linux only")


class _Planner:
    def __init__(self, request: Request, outline: _Outline, macro_flags: tuple[str, ...]) -> None:
        self._request = request
        self._outline = outline
        self._macro_flags = macro_flags
        self._release = request.version.release

    def direct_job(self, selecting: list[Arg]) -> Job:
        toolchain = self._outline.toolchain
        options, macro_flags = self._for_pass(toolchain, None)
        setup = driver_setup(options, toolchain)
        mcpu = next((arg.value for arg in reversed(selecting) if arg.name == "-mcpu="), None)
        march = setup.args.last("-march=")
        named = processors.direct_gpu(mcpu, march and march.value, toolchain)
        return self._job(setup, self._gpu(setup, named), None, macro_flags)

    def offload_jobs(self, selecting: list[Arg]) -> Iterator[Job]:
        release, on_host = self._release, self._outline.toolchain
        gpus = self._offload_gpus(selecting)
        host_args, host_macro_flags = self._for_pass(on_host, None)
        host = processors.host_options(host_args, on_host.triple, release)
        knows_host_cpu = (
            changes.DEVICE_FOLLOWS_HOST
            if on_host.offload == HIP
            else changes.OPENMP_DEVICE_KNOWS_HOST_CPU
        )
        for named in gpus if "device" in self._outline.sides else ():
            triple = parse_triple(SPIRV if named.cpu == SPIRV_PROCESSOR else AMDHSA, release)
            toolchain = on_host._replace(triple=triple)
            options, macro_flags = self._for_pass(toolchain, named.target)
            setup = driver_setup(options, toolchain)
            if setup.lang.sanitize_address and not processors.can_sanitize(named.target, toolchain):
                setup = driver_setup(
                    tuple(a for a in options if a.name != "-fsanitize="), toolchain
                )
            aux = host if release in knows_host_cpu else TargetOptions(host.triple)
            yield self._job(setup, self._gpu(setup, named), aux, macro_flags)
        if "host" in self._outline.sides:
            setup = driver_setup(host_args, on_host)
            only_spirv = all(named.cpu == SPIRV_PROCESSOR for named in gpus)
            features = (*host.features, "-fmv") if on_host.kind == "aarch64" else host.features
            cpu = host.cpu if setup.cpu is None else setup.cpu
            own = TargetOptions(host.triple, cpu, features + setup.features)
            yield self._job(
                setup, TargetOptions(SPIRV if only_spirv else AMDHSA), own, host_macro_flags
            )

    def _offload_gpus(self, selecting: list[Arg]) -> list[NamedGPU]:
        release, toolchain = self._release, self._outline.toolchain
        arches = [arg for arg in selecting if arg.name in ARCH_OPTIONS]
        if len(arches) < len(selecting) and (
            toolchain.kind == "aarch64" or release not in changes.DEVICE_FOLLOWS_HOST
        ):
            raise UnsupportedFlagError(
                "gpudefs does not model -mcpu here; use --offload-arch for the GPU"
            )
        unchecked = (
            "device" not in self._outline.sides and release in changes.HOST_ONLY_IGNORES_ID_FEATURES
        )
        for_openmp = toolchain.offload == OPENMP
        gpus = offload_arches(arches, release, for_openmp=for_openmp, check_features=not unchecked)
        if toolchain.offload == HIP:
            default = pick(changes.DEFAULT_HIP_GPUS, release) if not gpus else ""
            return gpus or [NamedGPU(TargetID(default), default)]
        if not gpus:
            gpus = offload_arches(self._openmp_march(), release, for_openmp=True)
        if not gpus:
            raise UnsupportedFlagError(
                "with no --offload-arch, OpenMP asks the machine; name the GPU"
            )
        for target, name in gpus:
            if target is None or target.gpu is None or name != target.processor:
                raise UnsupportedFlagError(
                    f"gpudefs models OpenMP offload to gfx names, not {name!r}"
                )
        return gpus

    def _openmp_march(self) -> list[Arg]:
        """The GPU in the older spelling, `-Xopenmp-target=TRIPLE -march=GPU`."""
        wrapped = (
            wrapped_argument(a) for a in self._outline.options if a.name.startswith("-Xopenmp")
        )
        names = [arg.value for arg in wrapped if arg.name == "-march="][-1:]
        if self._release not in changes.OPENMP_MARCH_HAS_FEATURES:
            names = [name.partition(":")[0] for name in names]
        return [Arg("--offload-arch=", name) for name in names]

    def _for_pass(
        self, toolchain: Toolchain, target: TargetID | None
    ) -> tuple[tuple[Arg, ...], tuple[str, ...]]:
        """The options and the macro flags that reach one pass."""
        if not self._outline.has_wrappers:
            return self._outline.options, self._macro_flags
        kept = set(self._outline.options)
        args = []
        for arg in self._request.args:
            if arg.name in _WRAPPERS:
                args += self._unwrap(arg, toolchain, target)
            elif arg in kept or arg.name in _MACRO_OPTIONS:
                args.append(arg)
        return (
            tuple(arg for arg in args if arg.name not in _MACRO_OPTIONS),
            tuple(arg.name + arg.value for arg in args if arg.name in _MACRO_OPTIONS),
        )

    def _unwrap(self, wrapper: Arg, toolchain: Toolchain, target: TargetID | None) -> list[Arg]:
        release = self._release
        if wrapper.name != "-Xarch_":
            names_triple = wrapper.spelling == f"-Xopenmp-target={AMDHSA}"
            implied = wrapper.name == "-Xopenmp-target" and "-fopenmp-targets=" in Args(
                self._outline.options
            )
            if (
                toolchain.offload != OPENMP
                or not (names_triple or implied)
                or not wrapper.value.startswith("-march=")
            ):
                raise UnsupportedFlagError(f"gpudefs does not model {quote(wrapper)} here")
            return []
        if not xarch_applies(
            wrapper, toolchain.triple.spelled_arch, target, toolchain.is_device, release
        ):
            return []
        inner = wrapped_argument(wrapper)
        if inner.name in ("-mcpu=", "-Xclang", *spellings.SIDE_FLAGS):
            raise UnsupportedFlagError(f"gpudefs does not model {quote(wrapper)}")
        if inner.name in spellings.HARMLESS_BY_KIND:
            return []
        is_checked = toolchain.is_device and release in changes.FRONT_END_CHECKS_CODE_OBJECT
        if inner.name == "-mcode-object-version=" and not is_checked:
            return []
        if is_modelled(inner, XARCH, release):
            return [inner]
        return []

    def _gpu(self, setup: Setup, named: NamedGPU) -> TargetOptions:
        triple = setup.toolchain.triple
        if triple.arch == "spirv64":
            return TargetOptions(str(triple), setup.cpu or "", setup.features)
        by_flags = processors.usable_features(setup.gpu_features, named.cpu, self._release)
        features = by_flags + processors.id_features(named.target) + setup.features
        cpu = named.cpu if setup.cpu is None else setup.cpu
        return TargetOptions(str(triple), cpu, features, self._request.amd_compat)

    def _job(
        self,
        setup: Setup,
        gpu: TargetOptions,
        host: TargetOptions | None,
        macro_flags: tuple[str, ...],
    ) -> Job:
        aux_given = setup.front_end.all("-aux-target-cpu", "-aux-target-feature")
        if aux_given:
            raise UnsupportedFlagError(f"gpudefs does not model -Xclang {aux_given[0].name}")
        return Job(
            self._request.version,
            setup,
            gpu,
            host,
            setup.early_macros + macro_flags + setup.late_macros,
        )


def _cc1_job(request: Request) -> Job:
    args, release = Args(request.args), request.version.release
    language = parse_language(request.language, release)
    triple = parse_triple(args.value("-triple", DEFAULT_HOST), release)
    aux = (
        parse_triple(args.value("-aux-triple"), release)
        if language == "hip" and "-aux-triple" in args
        else None
    )
    is_device = "-fcuda-is-device" in args
    if language == "hip" and not (aux and is_device == triple.is_gpu != aux.is_gpu):
        raise UnsupportedFlagError(
            "with -cc1, HIP needs a GPU and a host as -triple and -aux-triple, "
            "and -fcuda-is-device on the GPU's side only"
        )
    if not aux and (is_device or not triple.is_gpu):
        raise UnsupportedFlagError("with -cc1, only HIP has a device side and a host side")
    host = None if aux is None else aux if is_device else triple
    setup = cc1_setup(request.args, Toolchain(release, language, triple, host, HIP if aux else ""))
    own = TargetOptions(str(triple), setup.cpu or "", setup.features)
    if aux is None:
        return Job(request.version, setup, own, None, setup.late_macros)
    aux_features = (arg.value for arg in args.all("-aux-target-feature"))
    other = TargetOptions(str(aux), args.value("-aux-target-cpu"), aux_features)
    return Job(
        request.version, setup, *((own, other) if is_device else (other, own)), setup.late_macros
    )
