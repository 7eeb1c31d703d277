"""The driver options that gpudefs understands. A name that ends in "=" takes a joined value."""

from gpudefs.driver.options.arguments import with_negations
from gpudefs.driver.options.toolchain import Runs


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _with_negations(text: str) -> frozenset[str]:
    return frozenset(with_negations(*text.split()))


ARCH_OPTIONS = ("--offload-arch=", "--no-offload-arch=")
GPU_OPTIONS = (*ARCH_OPTIONS, "-mcpu=")
TO_THE_FRONT_END = ("-Xclang", "-Xpreprocessor", "-Wp,")
PIC_FLAGS = ("-fPIC", "-fpic", "-fPIE", "-fpie")
NO_PIC_FLAGS = ("-fno-PIC", "-fno-pic", "-fno-PIE", "-fno-pie")
DEBUG_FLAGS = tuple(
    """-g -g1 -g2 -g3 -ggdb -ggdb1 -ggdb2 -ggdb3 -glldb -gsce -gdbx -gfull -gused -gmodules -gdwarf
    -gdwarf-2 -gdwarf-3 -gdwarf-4 -gdwarf-5 -gline-tables-only -gmlt
    -gline-directives-only""".split()
)
NO_DEBUG_FLAGS = ("-g0", "-ggdb0")
# After -Xarch_, older releases take some of these for clang-cl's options and reject them.
NAMED_LEVELS = ("-O0", "-O1", "-O2", "-O4", "-Os", "-Og", "-Ofast")
SIDE_FLAGS: dict[str, Runs] = {
    "--offload-device-only": "device",
    "--offload-host-only": "host",
    "--offload-host-device": "both",
}
CL_MATH_FLAGS = (
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-unsafe-math-optimizations",
    "-cl-no-signed-zeros",
)
GPU_FEATURE_FLAGS = {
    "-mcumode": "cumode",
    "-mtgsplit": "tgsplit",
    "-mxnack": "xnack",
    "-msramecc": "sramecc",
    "-msram-ecc": "sram-ecc",
}

# These change the other side's target, which a few measurements cannot describe.
CHANGE_THE_TARGET = _with_negations("-foffload-via-llvm")
# These change what a file's suffix means, and nothing after -x.
CHOOSE_LANGUAGE = ("-ObjC", "-ObjC++", "-fmodule-header", "-fmodule-header=", "-fmodules-driver")
# With these, -E prints something other than macros. They change no macro of a compile.
OTHER_OUTPUTS = ("-frewrite-includes", "-frewrite-imports", "-emit-interface-stubs")
# No GPU has these sanitizers. Each has a runtime of its own, so they exclude each other.
HOST_SANITIZERS = _names("thread memory hwaddress leak")
COMMA_LISTS = _names(
    """-fsanitize= -fno-sanitize= -fsanitize-recover= -fno-sanitize-recover= -fsanitize-trap=
    -fno-sanitize-trap= -fsanitize-coverage= -mapx-features= -mno-apx-features="""
)

MODELLED = frozenset().union(
    _names(
        """-D -U -undef -x -O -std= -ansi --target= -mcpu= -march= -mtune= -mcmodel=
        -cl-std= -cl-ext= -cl-no-stdinc -cl-opt-disable -cl-denorms-are-zero
        -ffp-model= -ffp-contract= -ffp-exception-behavior= -fdenormal-fp-math=
        -ffreestanding -fhosted -pthread -no-pthread -fgnuc-version= -finline-hint-functions
        -fstack-protector-strong -fstack-protector-all -fcf-protection -fcf-protection=
        -fsanitize= -fno-sanitize= -fms-compatibility-version= -fmsc-version=
        -mcode-object-version= --offload-arch= --no-offload-arch= -fgpu-default-stream=
        -fopenmp= -fopenmp-version= -fopenmp-targets= -Xopenmp-target -Xopenmp-target=
        -mapx-features= -mno-apx-features= -Wdeprecated -Wno-deprecated -Wp,
        -Xpreprocessor -Xclang -Xarch_ --hip-link --hipstdpar --gpu-use-aux-triple-only"""
    ),
    _with_negations(
        """-ffast-math -funsafe-math-optimizations -ffinite-math-only -fhonor-nans -fmath-errno
        -fhonor-infinities -fassociative-math -freciprocal-math -fsigned-zeros -fapprox-func
        -ftrapping-math -frounding-math -fexceptions -fcxx-exceptions -frtti -fthreadsafe-statics
        -fchar8_t -fsized-deallocation -faligned-allocation -finline -finline-functions
        -fsigned-char -funsigned-char -fshort-wchar -fstack-protector -fblocks -fopenmp
        -fms-extensions -fms-compatibility -fms-volatile -funwind-tables
        -fasynchronous-unwind-tables -mwavefrontsize64 -munsafe-fp-atomics -fgpu-rdc
        -mamdgpu-precise-memory-op -fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero
        -fgpu-sanitize -fopenmp-target-fast"""
    ),
    _with_negations(" ".join(GPU_FEATURE_FLAGS)),
    PIC_FLAGS,
    NO_PIC_FLAGS,
    DEBUG_FLAGS,
    NO_DEBUG_FLAGS,
    SIDE_FLAGS,
    CL_MATH_FLAGS,
)

INCLUDE_OPTIONS = _names(
    """-I -iquote -isystem -idirafter -cxx-isystem -isystem-after -include -imacros -isysroot
    --sysroot="""
)
# These choose what is read and written. The reference command has its own in their place.
_FILES_AND_ACTIONS = _names(
    """-c -S -E -dM -P -C -fsyntax-only -emit-llvm -o -v -pipe -save-temps= -M -MM -MD -MMD -MP -MG
    -MF -MT -MQ -MJ -B -include-pch -nostdinc++ --no-offloadlib --no-offload-inc --offload-inc
    -serialize-diagnostics -resource-dir --driver-mode= --rsp-quoting= --config="""
).union(OTHER_OUTPUTS)
# clang checks these against files that are only on the user's machine.
_INSTALLED_FILES = _names(
    """--gcc-install-dir= --hip-version= --libomptarget-amdgpu-bc-path= --rocm-path= --hip-path=
    --hipstdpar-path= --hipstdpar-prim-path= --hipstdpar-thrust-path= -fsanitize-ignorelist=
    -fprofile-list= -ivfsoverlay /Fo /Fd /Fe /Fp /Fa /Fi /o /Yc /Yu /imsvc /EP /P /winsysroot"""
)
_WARNINGS = _names("-W -R -w -pedantic -pedantic-errors -Qunused-arguments")
STOP_BEFORE_LINKING = ("-c", "-S", "-E", "-fsyntax-only", "-M", "-MM")
ONLY_WITH_E = (
    *("-C", "-CC", "-traditional", "-traditional-cpp"),
    *with_negations("-fminimize-whitespace", "-fkeep-system-includes"),
)
_LATER_TOOLS = _names(
    "-L -l -z -T -u -Xlinker -Xoffload-linker -Xassembler -mllvm -rpath -shared -rdynamic"
)
HARMLESS_BY_KIND = (
    INCLUDE_OPTIONS | _FILES_AND_ACTIONS | _INSTALLED_FILES | _WARNINGS | _LATER_TOOLS
)
# The front end's own options, for -Xclang and -cc1.
CC1_ALIASES = {
    "-menable-unsafe-fp-math": "-funsafe-math-optimizations",
    "-fcuda-approx-transcendentals": "-fgpu-approx-transcendentals",
}
CC1_MODELLED = frozenset(CL_MATH_FLAGS) | _names(
    """-D -U -undef -x -O -std= -cl-std= -cl-ext= -cl-opt-disable -cl-denorms-are-zero -triple
    -aux-triple -target-cpu -aux-target-cpu -target-feature -aux-target-feature -fcuda-is-device
    -finclude-default-header -fdeclare-opencl-builtins -ffast-math -ffinite-math-only -fmath-errno
    -funsafe-math-optimizations -fexceptions -fcxx-exceptions -fno-rtti -fno-threadsafe-statics
    -fchar8_t -fno-char8_t -fno-signed-char -ffreestanding -pthread -fgnuc-version= -fblocks
    -fms-extensions -fms-compatibility -munsafe-fp-atomics -fgpu-rdc -fgpu-approx-transcendentals
    -fdeprecated-macro -pic-level -pic-is-pie -stack-protector -fdenormal-fp-math=
    -fdenormal-fp-math-f32= -fno-rtti-data -fcuda-flush-denormals-to-zero
    -mcode-object-version="""
)
CC1_HARMLESS = INCLUDE_OPTIONS | _names(
    """-S -E -dM -P -fsyntax-only -emit-llvm -emit-llvm-only -emit-llvm-bc -emit-obj -emit-pch -o
    -verify -W -R -w -pedantic -mllvm -include-pch -internal-isystem -resource-dir -main-file-name
    -mlink-bitcode-file -mlink-builtin-bitcode -mrelocation-model -disable-llvm-passes
    -disable-O0-optnone -fcuda-allow-variadic-functions -fno-pch-timestamp -fcolor-diagnostics
    -fallow-half-arguments-and-returns -gcodeview --dependent-lib="""
)
