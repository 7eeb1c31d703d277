"""Each format, fed to the tool that it is for."""

import json
import re
import sys
from pathlib import Path

import pytest

import gpudefs

EXAMPLES = Path(__file__).parents[2] / "examples"
STRINGS = {
    "QUOTES": "a \"b\"  'c'",
    "SEMICOLONS": "a;b\\;c",
    "DOLLARS": "$HOME ${x} $<0:y> $$ `z`",
    "BRACKETS": "a]==] ]] [",
    "BACKSLASHES": "C:\\dir\\",
    "HASH": "#a & b | %c% *",
}
FLAGS = [
    *(f"-D{name}={json.dumps(text)}" for name, text in STRINGS.items()),
    "-DGLUE(a,b)=a##b",
    "-DTAIL=a\\",
]
PRINT_THEM = "".join(f"    puts({name});\n" for name in STRINGS)
PROGRAM = f"""int puts(const char *);
int main(void) {{
#if defined(__gfx90a__) && !defined(__gfx1100__) && GLUE(1, 0) == 10 && defined(TAIL)
{PRINT_THEM}#endif
    return 0;
}}
"""
MESON_BUILD = r"""project('t', 'c')
flags = run_command('cat', 'gpu.txt', check: true).stdout().strip().split('\n')
executable('main', 'main.c', c_args: ['-w', '@' + meson.current_source_dir() / 'gpu.rsp'] + flags)
"""
BRANCHES = """#if defined(__gfx1100__) || defined(__GFX10__)
int wrong_branch(void) { int a[1]; return a[1]; }
#elif __AMDGCN_CUMODE__ && defined(__gfx90a__)
int right_branch(void) { int b[2]; return b[2]; }
#endif
"""


@pytest.fixture
def macros(write):
    write("main.c", PROGRAM)
    write("branches.c", BRANCHES)
    return gpudefs.defines("gfx90a", lang="hip", clang=22, flags=FLAGS)


@pytest.fixture(params=["gcc", "clang"])
def compiler(request):
    """A compiler's name; whatever it compiles is linked by gcc."""
    return request.getfixturevalue("clang")(22) if request.param == "clang" else "gcc"


def assert_values_intact(tool, program="./main"):
    assert tool(program).splitlines() == list(STRINGS.values())


@pytest.mark.parametrize("format", ["flags", "shell", "rsp", "header"])
def test_compilers(tool, write, macros, compiler, format):
    text = macros.render(format)
    compile = [compiler, "-c", "main.c"]
    if format == "header":
        assert tool(*compile, "-Wall", "-Wextra", "-Werror", "-include", write("gpu.h", text)) == ""
    elif format == "shell":
        tool("sh", "-c", f"{' '.join(compile)} -w {text}")
    else:
        tool(
            *compile,
            "-w",
            *(text.splitlines() if format == "flags" else [f"@{write('gpu.rsp', text)}"]),
        )
    tool("gcc", "main.o", "-o", "main")
    assert_values_intact(tool)


@pytest.mark.parametrize("lang", ["c", "c++", "cl"])
def test_the_header_gives_no_warnings(tool, write, compiler, lang):
    write("gpu.h", gpudefs.defines("gfx90a", lang=lang).render("header"))
    assert (
        tool(
            compiler,
            "-Wall",
            "-Wextra",
            "-fsyntax-only",
            write("main.c", '#include "gpu.h"\nint a;'),
        )
        == ""
    )


@pytest.mark.parametrize("lang", ["c", "c++"])
def test_target_only_is_safe_with_the_hosts_libc(tool, write, lang):
    source = "#include <float.h>\n#include <math.h>\n#include <stdlib.h>\nint main(void) {\n"
    source += "return !(__gfx90a__ && (LDBL_MANT_DIG > 53) == (sizeof(long double) > 8)); }"
    flags = gpudefs.defines("gfx90a", lang="hip").target_only().flags()
    tool("gcc", "-x", lang, "-Wall", "-Werror", *flags, write("main.c", source), "-o", "main")
    assert tool("./main") == ""


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_cmake(tool, write, macros, generator):
    write("gpu.cmake", macros.render("cmake"))
    steps = "include(gpu.cmake)\nadd_executable(main main.c)\n"
    steps += "target_compile_options(main PRIVATE -w ${GPUDEFS_OPTIONS})"
    write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.19)\nproject(t C)\n{steps}")
    tool("ninja" if generator == "Ninja" else "make", "--version")
    tool("cmake", "-G", generator, "-B", "build")
    tool("cmake", "--build", "build")
    assert_values_intact(tool, "./build/main")


def test_meson(tool, write, macros):
    # Meson doubles each backslash in a -D argument, so such values need the response file.
    with_backslashes = {name for name, text in macros.items() if "\\" in text}
    write("gpu.txt", macros.without(*with_backslashes).render("flags"))
    write("gpu.rsp", macros.without(*macros.keys() - with_backslashes).render("rsp"))
    write("meson.build", MESON_BUILD)
    tool("meson", "setup", "build")
    tool("meson", "compile", "-C", "build")
    assert_values_intact(tool, "./build/main")


def test_cppcheck(tool, write, macros):
    plain = gpudefs.defines("gfx90a", lang="hip").flags()
    by_header = [f"--include={write('gpu.h', macros.render('header'))}", "-DGPUDEFS"]
    for options in (plain, by_header):
        report = tool("cppcheck", "--quiet", *options, "branches.c")
        assert ("'b[2]'" in report, "'a[1]'" in report) == (True, False)
    printed = re.findall(r'puts \( +(".*") \)', tool("cppcheck", "-E", *by_header, "main.c"))
    assert list(map(json.loads, printed)) == list(STRINGS.values())


def test_doxygen(tool, write, macros):
    carried = {name: text for name, text in STRINGS.items() if name != "QUOTES"}
    with pytest.raises(gpudefs.FormatError):
        macros.without("TAIL").render("doxygen")
    write("values.c", "".join(f"const char *v_{name} = {name};\n" for name in carried))
    settings = "INPUT = branches.c values.c\nGENERATE_HTML = NO\nGENERATE_LATEX = NO\n"
    write("Doxyfile", settings + macros.without("TAIL", "QUOTES").render("doxygen"))
    output = tool("doxygen", "-d", "preprocessor", "Doxyfile")
    assert ("right_branch" in output, "wrong_branch" in output) == (True, False)
    printed = re.findall(r'v_\w+ = +(".*") *;', output)
    assert list(map(json.loads, printed)) == list(carried.values())


def test_unifdef(tool, write, macros):
    output = tool("unifdef", "-f", write("gpu.h", macros.render("unifdef")), "branches.c", status=1)
    assert output == BRANCHES.splitlines(keepends=True)[3]


def test_the_cmake_example(tool):
    tool("cmake", "-S", EXAMPLES / "cmake", "-B", "build")
    tool("cmake", "--build", "build")
    printed = [tool(f"./build/print_warp_{gpu}") for gpu in ("gfx90a", "gfx1100")]
    assert printed == ["gfx90a 64\n", "gfx1100 32\n"]


def test_the_meson_example(tool):
    tool("meson", "setup", "build", EXAMPLES / "meson")
    tool("meson", "compile", "-C", "build")
    assert tool("./build/print_warp") == "gfx1100 32\n"


def test_the_build_script_example(tool):
    tool("cc", "--version")
    tool(sys.executable, EXAMPLES / "build.py", "gfx90a:xnack+;gfx1100", ".")
    assert tool("./gfx90a:xnack+") + tool("./gfx1100") == "gfx90a:xnack+ 64\ngfx1100 32\n"


def test_the_pytest_example(tool):
    assert "19 passed" in tool(
        sys.executable, "-m", "pytest", "-p", "no:cacheprovider", EXAMPLES / "pytest"
    )
