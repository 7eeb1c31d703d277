"""Samples of the modelled flags, by family. "·" stands for a space inside one word."""


def words(sample: str) -> list[str]:
    return [word.replace("·", " ") for word in sample.split()]


def _family(text: str, *longer: str) -> list[str]:
    """Each word is a sample, and "±" stands for a flag and its negation."""
    forms = (word.replace("±", sign) for word in text.split() for sign in ("", "no-"))
    return [*dict.fromkeys(forms), *longer]


GENERAL = (
    _family(
        """-DA -DA=2 -DB= -DF(x,·y)=x##y·+··1 -DS="a··b" -DV(...)=__VA_ARGS__ -DC=a/*x*/b -DC=a//b
        -DC=a//*b*/c
        -DA·B=3 -D1A -DA=## -Ddefined -Dand=1 -DE=a\\ -DQ='a -D__clang__=9 -UA -U__GNUC__ -U__AMD__
        -U__STDC__ -undef -Ucl_khr_fp64 -Dcl_khr_fp16 -DNULL=0 -Wp,-DW=1,-UA -Wp,-U__PIC__
        -U__GCC_HAVE_DWARF2_CFI_ASM""",
        "-D A=5",
        "-U B",
        "-Xclang -DA=7",
        "-Xpreprocessor -DA=8",
    ),
    _family(
        """-O -O0 -O1 -O2 -O3 -O4 -Os -Oz -Og -Ofast -f±inline -f±inline-functions
        -finline-hint-functions -cl-opt-disable"""
    ),
    _family(
        """-ansi -std=c11 -std=gnu++17 -std=c++20 -cl-std=CL2.0 -cl-std=CL3.0 -cl-std=CLC++
        -cl-no-stdinc -cl-fast-relaxed-math -cl-finite-math-only -cl-unsafe-math-optimizations
        -cl-no-signed-zeros -cl-denorms-are-zero -f±blocks"""
    ),
    *[
        _family(
            """-f±fast-math -Ofast -O2 -f±unsafe-math-optimizations -f±finite-math-only
            -f±honor-nans -f±honor-infinities -f±math-errno -f±associative-math -f±reciprocal-math
            -f±signed-zeros -f±approx-func -f±trapping-math -f±rounding-math -ffp-model=fast
            -ffp-model=precise -ffp-model=strict -ffp-model=aggressive -ffp-contract=off
            -ffp-contract=on -ffp-contract=fast -ffp-exception-behavior=strict
            -ffp-exception-behavior=ignore -ffp-exception-behavior=maytrap -cl-finite-math-only
            -cl-fast-relaxed-math"""
        )
    ]
    * 3,
    _family("-f±PIC -f±pic -f±PIE -f±pie -mcmodel=small"),
    _family(
        """-f±exceptions -f±cxx-exceptions -f±unwind-tables -f±asynchronous-unwind-tables -g -g0
        -gline-tables-only -gdwarf-4 -ggdb -ffreestanding -fhosted -f±sanitize=address"""
    ),
    _family(
        """-f±rtti -f±threadsafe-statics -f±char8_t -f±sized-deallocation -f±aligned-allocation
        -f±aligned-new -W±deprecated"""
    ),
    _family(
        """-f±signed-char -f±unsigned-char -f±short-wchar -pthread -no-pthread -f±stack-protector
        -fstack-protector-strong -fstack-protector-all -fcf-protection -fcf-protection=branch
        -fcf-protection=return -fcf-protection=none -undef"""
    ),
    _family(
        """-f±ms-extensions -f±ms-compatibility -f±ms-volatile
        -fms-compatibility-version=19.29.30133
        -fms-compatibility-version=18 -fms-compatibility-version=19.14 -fmsc-version=1940
        -fmsc-version=191627051 -fgnuc-version=0 -fgnuc-version=9.3.1 -fgnuc-version=12
        -fgnuc-version=4.100 -fno-rtti"""
    ),
    _family(
        """-m±wavefrontsize64 -m±cumode -m±unsafe-fp-atomics -m±xnack -m±sramecc -m±tgsplit
        -mcode-object-version=3 -mcode-object-version=4 -mcode-object-version=5
        -mcode-object-version=6""",
        *(
            f"-Xclang -target-feature -Xclang {sign}{name}"
            for name in ("wavefrontsize32", "wavefrontsize64", "cumode", "xnack", "sramecc")
            for sign in "+-"
        ),
    ),
)
HIP = (
    _family(
        """-f±gpu-rdc -fcuda-rdc -fgpu-default-stream=legacy -fgpu-default-stream=per-thread
        -f±gpu-approx-transcendentals -f±cuda-approx-transcendentals -f±fast-math
        -f±gpu-flush-denormals-to-zero -f±cuda-flush-denormals-to-zero -fdenormal-fp-math=ieee
        -fdenormal-fp-math=preserve-sign -fdenormal-fp-math=dynamic --cuda-device-only
        --offload-device-only --offload-host-only --cuda-compile-host-device"""
    ),
)
OPENMP = _family(
    """-f±openmp -fopenmp=libomp -fopenmp=libgomp -fopenmp-version=45 -fopenmp-version=51
    -fopenmp-version=52 -fopenmp-version=60"""
)
WARNINGS = _family(
    """-Wall -Wextra -Wno-error -w -Qunused-arguments -Wno-maybe-uninitialized -Wlogical-op
    -Wimplicit-fallthrough=3 -Wformat=2 -Wframe-larger-than=4096 -W±unknown-warning-option
    -W±unused-command-line-argument -Wno-error=unused-command-line-argument -Wno-macro-redefined
    -Wno-everything -lm -L/lib -Wl,-z,now -shared --hip-link -fuse-ld=bfd -Ofast -fno-tree-dce
    -finline-limit=9 -DA=1 -DA=2 -D_GNU_SOURCE -D__HIP__=2 -Weverything -Wpedantic
    -pedantic -pedantic-errors -Wno-error=deprecated -Wdeprecated -Werror=macro-redefined -MD -MMD
    -MFa.d -MTa.o -MP -pipe -nogpulib -nostdinc++ -emit-llvm -Wa,--noexecstack -D__DATE__=1 -flto
    -Rpass=inline -stdlib=libc++ -gsplit-dwarf -g -fvisibility=hidden -save-temps -Idir""",
    "-Xclang -Werror=macro-redefined",
    "-mllvm -amdgpu-early-inline-all=true",
    "--start-no-unused-arguments -lm --end-no-unused-arguments",
)
ARCHES = (
    "--cuda-gpu-arch={}",
    "--offload-arch={}",
    "--offload-arch={}",
    "--offload-arch={},gfx906",
    "--cuda-gpu-arch=gfx908,{}",
    "--offload-arch=gfx906 --no-offload-arch={}",
    "--offload-arch={} --no-offload-arch=gfx906,gfx900 --offload-arch=gfx908",
    "--no-offload-arch=all --offload-arch={}",
)
