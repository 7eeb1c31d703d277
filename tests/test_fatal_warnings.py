"""Under -Werror, `check` fails a command that earns a warning by its flags alone."""

import pytest

import gpudefs
from gpudefs.driver.options.spellings import ONLY_WITH_E
from gpudefs.releases.release import PINNED
from tools.answers import errors_under_werror, macros_of
from tools.compare import judge_check

# clang rejects the command, and `check` says that it does or that it may.
NOT_PASSED = {"BOTH_REJECT", "CANNOT_TELL"}
HIP = "-xhip --offload-arch=gfx90a"


def compared(release, words):
    return judge_check(macros_of(release, words), PINNED[str(release)], words)


def verdicts(flags, releases=(14, 19, 23)):
    return {compared(r, f"{HIP} {flags} -c".split()).verdict.name for r in releases}


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        ("-Werror -Wno-maybe-uninitialized", "-Wno-unknown-warning-option"),
        ("-Werror -Wimplicit-fallthrough=3", "-Wno-error=unknown-warning-option"),
        ("-Werror=unknown-warning-option -Werror=logical-op", "-w"),
        ("-Werror -lm", "-Qunused-arguments"),
        ("-Werror -Wl,-z,now", "-Wno-unused-command-line-argument"),
        ("-Werror -fmax-errors=3", "-Wno-error"),
        ("-Werror -finline-limit=9", "-Wno-invalid-command-line-argument"),
        ("-Werror -O4", "-Wno-deprecated"),
        ("-Werror -DA=1 -DA=2", "-Wno-macro-redefined"),
        ("-Werror -D__HIP__=2", "-Wno-everything"),
        ("-Werror -frounding-math", "-Wno-unsupported-floating-point-opt"),
        ("-Werror -fsanitize=address", "-fno-gpu-sanitize"),
        ("-Werror -ffp-model=fast -ffp-model=precise", "-w"),
        ("-Werror -Xarch_gfx906 -DA", "--offload-arch=gfx906"),
        ("-Werror -mno-cumode", "-Wno-option-ignored"),
        ("-Werror -fsanitize-address-use-after-scope", "-Qunused-arguments"),
        ("-Werror -MF a.d", "-MD"),
        ("-Werror -MD -MMD", "-Qunused-arguments"),
        ("-Werror -Xarch_device -finline-limit=9", "-w"),
        ("-Werror --offload-host-only -Xarch_device -DA", "--offload-host-device"),
        ("-Werror -D__DATE__=1", "-Wno-pedantic-macros"),
        ("-Werror -Werror=system-headers", "-Wno-unknown-warning-option"),
        ("-Werror -Rno-such-remark", "-Wno-error"),
        ("-pedantic-errors -DA=1 -DA=2", "-Wno-macro-redefined"),
        ("-Xclang -Werror -DA=1 -DA=2", "-w"),
        ("-Werror --start-no-unused-arguments -lm --end-no-unused-arguments -z now", "-w"),
    ],
)
def test_a_warning_and_its_cure(flags, cure):
    assert verdicts(flags, (19, 23)) <= NOT_PASSED
    assert verdicts(f"{flags} {cure}", (19, 23)) == {"SAME"}


@pytest.mark.parametrize(
    "flags",
    [
        "-Werror -Wall -Wextra -Wformat=2 -Wframe-larger-than=4096 -Wno-unused -Werror=return-type",
        "-Werror -O3 -g -fPIC -std=c++17 -fvisibility=hidden -fgpu-flush-denormals-to-zero",
        "-Werror -DA -DA=1 -DB=1 -UB -DB=2 -D_GNU_SOURCE -mllvm -amdgpu-early-inline-all=true",
        "-Werror -MD -MT a.o -MF a.d -Idir -isystem dir -pipe -fno-gpu-rdc -pthread -fopenmp",
        "-Werror -Weverything -D__HIP_ROCclr__=1 -D__STDC_LIMIT_MACROS -D__STDC_LIMIT_MACROS",
        '-Werror -pedantic -DURL="http://x/$y" -DAPI=__attribute__((visibility("default"))) -O',
        "-Werror --start-no-unused-arguments -lm --end-no-unused-arguments -stdlib=libc++",
        "-Werror=return-type -Wno-maybe-uninitialized -lm -DA=1 -DA=2",
    ],
)
def test_what_strict_builds_use(flags):
    assert verdicts(flags) == {"SAME"}


def test_each_release_has_its_own_warnings():
    assert verdicts("-Werror -Ofast", [18]) == verdicts("-Werror -Wunsafe-buffer-usage", [18])
    assert verdicts("-Werror -Ofast", [18]) == {"SAME"}
    assert verdicts("-Werror -Ofast", [19]) == {"BOTH_REJECT"}
    assert verdicts("-Werror -Wunsafe-buffer-usage", [15]) == {"BOTH_REJECT"}


def test_a_warning_changes_no_macro():
    plain = gpudefs.defines("gfx90a", clang=15)
    assert gpudefs.defines("gfx90a", clang=15, flags="-Werror -Wunsafe-buffer-usage -lm") == plain


def test_a_command_that_links_has_a_use_for_the_linkers_flags(run):
    command = f"clang++ {HIP} -Werror a.hip -lm --hip-link -o a"
    assert run("check", "--", *command.split()).status == 0


@pytest.mark.parametrize("flag", ONLY_WITH_E)
def test_a_flag_for_preprocessing_only(flag):
    assert verdicts(flag, (19, 23)) == {"BOTH_REJECT"}


@pytest.mark.parametrize(
    "flags",
    [
        "-Werror -Wno-error=NAME -WNAME",
        "-Werror=NAME -WNAME",
        "-Werror=NAME -Wno-NAME -WNAME",
        "-Wno-error=NAME -Werror=NAME",
        "-Wfatal-errors=NAME",
        "-Werror -Wno-everything -Weverything",
        "-pedantic-errors -Wno-error=NAME",
        "-pedantic-errors -WNAME",
    ],
)
def test_the_order_of_settings(flags):
    command = flags.replace("NAME", "macro-redefined") + " -DA=1 -DA=2"
    assert verdicts(command, (13, 14, 21, 22, 23)) <= {"SAME", "BOTH_REJECT"}


@pytest.mark.parametrize("end", ["blank.cpp -x hip -c", "-x hip blank.cpp -x none more.o -c"])
def test_words_that_are_no_flags(run, end):
    check = ("check", "--clang", "19", "--", "hipcc", "--offload-arch=gfx90a", *end.split())
    assert run(*check).status == 0
    assert run(*check, "-Werror").status != 0


@pytest.mark.parametrize("flags", ["-DA=1", "-DA=1 -DA=2", "-Wlogical-op"])
def test_the_front_end_alone(run, flags):
    cc1 = f"-cc1 -triple amdgcn-amd-amdhsa -target-cpu gfx90a -Werror {flags}".split()
    status = run("check", "--clang", "19", "--", "clang", *cc1).status
    assert status == bool(errors_under_werror(19, cc1))


@pytest.mark.parametrize(
    ("release", "flags"),
    [
        (18, "-march=knl -c"),
        (23, "-rewrite-objc -lm blank.c"),
        (15, "-Xarch_host --traditional-cpp -w -c"),
        (23, "-Ofast -O1 -c"),
    ],
)
def test_a_warning_that_hangs_on_more_than_one_flag(release, flags):
    assert compared(release, f"{HIP} -Werror {flags}".split()).verdict.name in NOT_PASSED
