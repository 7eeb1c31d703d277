"""The shapes that a command comes in."""

import pytest

import gpudefs
from gpudefs import (
    CommandError,
    LimitError,
    NotAMDGPUError,
    RejectedFlagError,
    UnsupportedFlagError,
    from_command,
)
from gpudefs.driver.words import quoting as words

PLAIN = "-x hip --offload-arch=gfx90a -O3"


@pytest.mark.parametrize(
    "command",
    [
        f"clang++ {PLAIN} -c k.cpp -o k.o",
        f"ccache /usr/bin/clang++ {PLAIN} k.cpp".split(),
        "env LC_ALL=C sccache clang --offload-arch=gfx90a -O3 k.hip",
        "nice -n 5 cmake -E env A=1 hipcc --offload-arch=gfx90a -c k.cpp",
        f"clang++ {PLAIN} -ftree-vectorize -fmessage-length=0 '-Wl,-rpath,$ORIGIN' k.cpp",
        "k.hip --offload-arch=gfx90a -O3",
        "hipcc --offload-arch=gfx90a -c k.cpp",
        "hipcc --amdgpu-target=gfx90a -c k.cu",
        "hipcc --offload-arch=gfx90a",
        f"clang++ {PLAIN} -I inc -Iinc -isystem /s -Wall -Werror k.cc",
        f"clang++ {PLAIN} -MD -MT x.o -MF x.o.d k.cc",
        f"clang++ {PLAIN} -mllvm -amdgpu-early-inline-all=true k.cc",
        f"clang++ {PLAIN} -L lib -lm -Wl,-z,now --hip-link k.cc a.o",
        f"clang++ {PLAIN} -fvisibility=hidden --rocm-path=/opt/rocm k.cc",
        f"clang++ {PLAIN} -ftemplate-depth=900 -fno-builtin-sin k.cc",
        f"clang++ {PLAIN} -Wp,-MD,k.d k.cc",
        f"  clang++ \\\n  {PLAIN} \\\r\n 'my file.cc'\r\n",
        f"cd build && clang++ {PLAIN} -c k.cpp",
        f": && clang++ {PLAIN} -c k.cpp && :",
        f"[12/340] clang++ {PLAIN} -c k.cpp 2>&1",
        f"[ 45%] cd /b && ccache clang++ {PLAIN} -c k.cpp > log.txt 2> errors.txt",
        f"FAILED: k.o\nclang++ {PLAIN} -c k.cpp | tee log",
        f"$ mkdir -p obj; clang++ {PLAIN} k.cc; echo -DB  # -O0",
        f"INFO test.py:24 ++ Run [/src/build]$ clang++ {PLAIN} -c k.cpp",
        f"failed to execute:/usr/bin/clang++ {PLAIN} -c k.cpp",
        f"Command '{['clang++', *PLAIN.split(), 'my k.cpp']}' returned non-zero exit status 1.",
        f"libtool: compile:  clang++ {PLAIN} -c k.cpp",
        f"2025-03-01T10:00:00.1234567Z #12 3.45 clang++ {PLAIN} -c k.cpp",
        f"env -u CPATH -- timeout -k 5 60 clang++ {PLAIN} -c k.cpp",
        f"/bin/sh -c 'cd x && clang++ {PLAIN} -c k.cpp'",
        f"clang++ {PLAIN} -I$HOME/include -c $SRC/k.cpp -o $@",
        f"clang++ {PLAIN} '-I/my dir - copy' --include-directory inc k.cpp",
        f"clang++ {PLAIN} -mllvm=-x -resource-dir=/r --gcc-install-dir=/g --hip-version=6.2 k.cpp",
        f"clang++ {PLAIN} -Xoffload-linker-amdgcn-amd-amdhsa -lx k.cpp",
    ],
)
def test_shapes(command):
    assert from_command(command) == from_command(PLAIN)


def test_passes_come_in_clangs_order():
    passes = from_command("clang++ -x hip --offload-arch=gfx90a --offload-arch=gfx1100 k.cc")
    assert [(p.side, str(p.target)) for p in passes] == [
        ("device", "gfx1100"),
        ("device", "gfx90a"),
        ("host", "None"),
    ]
    assert isinstance(passes[-1].target_info, gpudefs.X86_64TargetInfo)


def test_the_release_comes_from_the_name_unless_given():
    assert from_command(f"clang++-19 {PLAIN}")[0].clang == "19.1.7"
    assert from_command(f"clang++-19.1.0 {PLAIN}")[0].clang == "19.1.0"
    assert from_command(f"clang++-19 {PLAIN}", clang=20)[0].clang == "20.1.8"


@pytest.mark.parametrize(
    ("command", "macro"),
    [
        ("clang {} k.c", "__STDC_VERSION__"),
        ("clang++ {} k.c", "__cplusplus"),
        ("clang --driver-mode=g++ {} k.c", "__cplusplus"),
        ("clang++ {}", "__cplusplus"),
        ("clang {} k.cl", "__OPENCL_C_VERSION__"),
        ("clang {} k.S", "__ASSEMBLER__"),
        ("clang {} k.c -x c++", "__STDC_VERSION__"),
        ("amdgcn-amd-amdhsa-clang -mcpu=gfx90a k.c", "__gfx90a__"),
    ],
)
def test_the_language(command, macro):
    (only,) = from_command(command.format("-target amdgcn-amd-amdhsa"))
    assert macro in only.defines


def test_hipcc_optimises_unless_told_otherwise():
    assert "__OPTIMIZE__" not in from_command("hipcc --offload-arch=gfx90a -O0 k.cpp")[0].defines


@pytest.mark.parametrize(
    ("text", "windows", "value"),
    [
        (r"""-DA=\"b\ c\" """, False, '"b c"'),
        (r"""'-DA="b\n"'""", False, r'"b\n"'),
        (r'''"-DA=\"b\n\""''', False, r'"b\n"'),
        (r'''"-DA=\"C:\b c\""''', True, r'"C:\b c"'),
        (r'''-DA="""b"""''', True, '"b"'),
        ("-DA='b'", True, "'b'"),
    ],
)
def test_quoting(text, windows, value):
    assert from_command(f"{PLAIN} {text}", windows=windows)[0].defines["A"] == value


def test_response_files(write, tmp_path):
    write("build/outer.rsp", b'\xef\xbb\xbf-x hip\r\n\r\n@inner.rsp "-DA=b \\"c\\""\r\n')
    write("build/inner.rsp", "--offload-arch=gfx90a")
    device, _ = from_command("clang @outer.rsp", directory=tmp_path / "build")
    assert (str(device.target), device.defines["A"]) == ("gfx90a", 'b "c"')


def test_response_file_faults(write):
    write("self.rsp", "@./self.rsp")
    with pytest.raises(CommandError, match="includes itself"):
        from_command(f"{PLAIN} @self.rsp")
    with pytest.raises(gpudefs.FileError, match=r"missing\.rsp"):
        from_command(f"{PLAIN} @missing.rsp")
    for level in range(20):
        write(f"{level}.rsp", f"@{level + 1}.rsp " * 10)
    write("20.rsp", "")
    with pytest.raises(LimitError, match="response files"):
        from_command(f"{PLAIN} @0.rsp")


@pytest.mark.parametrize(
    ("command", "error", "message"),
    [
        ("", CommandError, "empty"),
        ("ccache", CommandError, "no compiler"),
        (f"{PLAIN} '-DA", CommandError, "unbalanced '"),
        (f'clang.exe {PLAIN} "-DA', CommandError, 'unbalanced "'),
        (f"{PLAIN} -I", CommandError, "needs a value"),
        (f"{PLAIN} $CXXFLAGS", CommandError, "needs a shell"),
        (f'{PLAIN} "-DA=$B"', CommandError, "needs a shell"),
        (f"clang {PLAIN} a.cc && clang {PLAIN} b.cc", CommandError, "2 commands"),
        (f"$CXX {PLAIN} k.cc", CommandError, "needs a shell"),
        (f"CCC_OVERRIDE_OPTIONS=+-O0 clang {PLAIN}", UnsupportedFlagError, "changes the flags"),
        (f"clang --driver-mode=flang {PLAIN}", UnsupportedFlagError, "--driver-mode=flang"),
        ("HIP_COMPILE_CXX_AS_HIP=0 hipcc --offload-arch=gfx90a a.cpp", NotAMDGPUError, "no AMD"),
        ("HIP_PLATFORM=nvcc hipcc --offload-arch=gfx90a a.cpp", NotAMDGPUError, "runs nvcc"),
        ("HIP_COMPILER=hcc hipcc --offload-arch=gfx90a a.cpp", UnsupportedFlagError, "HIP_COMP"),
        ("hipcc --offload-arch=gfx90a -fopenmp -c a.c", NotAMDGPUError, "no AMD GPU"),
        ('hipcc.exe --offload-arch=gfx90a "-DA=b c" a.cpp', UnsupportedFlagError, "quoting"),
        (f"{PLAIN} -Xarch_device --cuda-host-only", UnsupportedFlagError, "does not model"),
        (f"{PLAIN} -Xclang -triple -Xclang r600", UnsupportedFlagError, "to the front end"),
        (f"{PLAIN} -fopenacc -fno-openacc --config=./gone.cfg", UnsupportedFlagError, "--config"),
        (f"clang-cl-17 {PLAIN}", UnsupportedFlagError, "clang-cl of clang 17"),
        (f"clang-cl {PLAIN} /kernel", UnsupportedFlagError, "/kernel"),
        (f"clang-cl {PLAIN} /arch:AVX10.1", UnsupportedFlagError, "AVX10"),
        ("clang-15 -fopenmp --offload-arch=gfx90a a.c", UnsupportedFlagError, "offloads OpenMP"),
        ("clang -cc1 -triple amdgcn -fcuda-is-device", UnsupportedFlagError, "only HIP"),
        (42, CommandError, "neither text nor a list"),
        (f"clang.exe {PLAIN} %FLAGS%", CommandError, "needs a shell"),
        (f"{PLAIN} \u2013O0 k.cc", CommandError, "neither a flag"),
        ("clang -xhip -O3 gfx90a k.cc", CommandError, "'gfx90a' is neither a flag"),
        ("mpicxx --offload-arch=gfx90a k.cc", UnsupportedFlagError, "not 'mpicxx'"),
        ("ccache g++ -O2 @not_yet.modmap -c k.cc", NotAMDGPUError, "no AMD GPU"),
        ("clang --target=amdgcn -ObjC k.c", UnsupportedFlagError, "-ObjC"),
        ("clang --offload-arch=gfx90a a.hip b.c", CommandError, "differ in language"),
        (f"g++ {PLAIN} k.cpp", RejectedFlagError, "is not clang"),
        ("g++ -O2 -fno-gnu-unique -c k.cpp", NotAMDGPUError, "no AMD GPU"),
        ("ccache g++ -isystem /usr/lib/clang -xc k.c", NotAMDGPUError, "no AMD GPU"),
        ("clang++ --cuda-gpu-arch=sm_80 k.cu", NotAMDGPUError, "no AMD GPU"),
        ("hipcc a.o b.o", NotAMDGPUError, "compiles no source"),
        ("hipcc -fsanitize=address k.cpp", UnsupportedFlagError, "asks the machine"),
        (f"{PLAIN} --offload-arch=gfx906,native", UnsupportedFlagError, "depends on the machine"),
        ("clang-16 --offload-arch=native -mcpu=x a.hip", UnsupportedFlagError, "the machine"),
        ("hipcc -include a.h k.cpp", UnsupportedFlagError, "asks the machine"),
        (
            f"HIPCC_COMPILE_FLAGS_APPEND=-O0 hipcc {PLAIN}",
            UnsupportedFlagError,
            "versions of hipcc",
        ),
        (f"{PLAIN} -ffast-mat", RejectedFlagError, "did you mean '-ffast-math'"),
        (f"{PLAIN} -fplugin=a.so", UnsupportedFlagError, "-fplugin"),
        (f"{PLAIN} -Xclang -fno-wchar", UnsupportedFlagError, "-fno-wchar"),
        (f"{PLAIN} --config=my.cfg", UnsupportedFlagError, "--config"),
        (f"{PLAIN} -fsanitize=address,thread", UnsupportedFlagError, "thread"),
    ],
)
def test_faults(command, error, message):
    with pytest.raises(error, match=message):
        from_command(command)


def test_limits():
    assert from_command(["-xhip", *["-w"] * (words.MAX_WORDS - 1)])
    with pytest.raises(LimitError, match="words"):
        from_command(["-w"] * (words.MAX_WORDS + 1))
    with pytest.raises(LimitError, match="MiB"):
        from_command(" " * (words.MAX_COMMAND_SIZE + 1))
    with pytest.raises(LimitError, match="characters"):
        from_command([*PLAIN.split(), "-DA=" + "x " * (4 << 20)])
    with pytest.raises(LimitError, match="shells nest"):
        from_command("cmd /c " * 20 + "clang " + PLAIN)


@pytest.mark.parametrize(
    "line",
    [
        "cd build && clang @flags.rsp",
        "cd . && cd build && clang @flags.rsp",
        "cmake -E chdir build clang @flags.rsp",
        "env -C build clang @flags.rsp",
        "clang --config=build/flags.rsp",
        "'@build/flags.rsp'",
    ],
)
def test_a_line_sets_the_directory(write, line):
    write("build/flags.rsp", PLAIN)
    assert from_command(line) == from_command(PLAIN)


def test_a_response_file_in_utf_16(write):
    assert from_command([f"@{write('a b/f.rsp', PLAIN.encode('utf-16'))}"]) == from_command(PLAIN)


def test_a_wrapper_is_clang_once_the_release_is_named():
    assert from_command(f"mpicxx {PLAIN} k.cpp", clang=20) == from_command(PLAIN, clang=20)
    with pytest.raises(RejectedFlagError):
        from_command(f"g++ {PLAIN} k.cpp", clang=20)


def test_exported_variables_reach_hipcc():
    device, _ = from_command("export HCC_AMDGPU_TARGET=gfx908 && hipcc -c a.cpp")
    assert str(device.target) == "gfx908"


def test_assembly_has_no_pass():
    assert from_command("clang --target=amdgcn-amd-amdhsa -x assembler a.s") == ()


@pytest.mark.parametrize("harmless", ["-fmine=3", ["-fother", "-fmine=*"]])
def test_the_user_vouches_for_a_flag(harmless):
    assert from_command(f"{PLAIN} -fmine=3", harmless=harmless) == from_command(PLAIN)
    with pytest.raises(RejectedFlagError):
        from_command(f"{PLAIN} -fmine=3 -fmines", harmless=harmless)


WINDOWS = f"--target=x86_64-pc-windows-msvc {PLAIN} -fmsc-version=1940"


@pytest.mark.parametrize(
    "line",
    [
        r"ccache C:\PROGRA~1\CLANG_~1.EXE {} -Xclang --dependent-lib=msvcrt k.cpp",
        r'"C:\Program Files\LLVM\clang++.exe" {} -I"C:\my dir\\" C:\src\k.cpp',
        r"PS C:\src> & 'C:\Program Files\LLVM\clang++.exe' {} k.cpp 2>&1",
        r'C:\Windows\system32\cmd.exe /C "cd /D C:\b && C:\bin\clang++.exe {} k.cpp"',
        "C:/llvm/bin/clang.exe {} ^\r\n -c k.cpp > log.txt",
        "C:/llvm/bin/hipcc.exe {} -c k.hip",
        r'C:\"Program Files"\LLVM\bin\hipcc.bat {} k.hip',
        r"Run [D:\b]$ 'D:\llvm/hipcc' {} 'D:\my src\k.cpp' -I 'D:\inc\'",
    ],
)
def test_a_windows_program_has_the_windows_host(line):
    assert from_command(line.format(f"{PLAIN} -fmsc-version=1940")) == from_command(WINDOWS)


def test_the_machine_chooses_microsofts_version():
    device, _ = from_command("C:/llvm/bin/hipcc.exe --offload-arch=gfx90a -c k.hip", clang=22)
    macros = device.defines
    assert (macros["_WIN32"], macros["__SIZEOF_LONG__"], "__linux__" in macros) == ("1", "4", False)
    assert not macros.is_known("_MSC_VER")
    linux, _ = from_command(f"clang.exe --target=x86_64-linux-gnu {PLAIN}")
    assert "__linux__" in linux.defines.known()
