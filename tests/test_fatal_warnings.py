"""Under -Werror, a command that earns a warning by its flags alone is not answered."""

import pytest

import gpudefs
from gpudefs.driver.options.spellings import ONLY_WITH_E
from tests.judging import compared

HIP = "-xhip --offload-arch=gfx90a"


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
        ("-Werror -fsanitize-address-use-after-scope", "-Xarch_host -fsanitize=address"),
    ],
)
def test_a_warning_and_its_cure(flags, cure):
    assert verdicts(flags, (19, 23)) == {"BOTH_REJECT"}
    assert verdicts(f"{flags} {cure}", (19, 23)) == {"SAME"}


@pytest.mark.parametrize(
    "flags",
    [
        "-Werror -Wall -Wextra -Wformat=2 -Wframe-larger-than=4096 -Wno-unused -Werror=return-type",
        "-Werror -O3 -g -fPIC -std=c++17 -fvisibility=hidden -fgpu-flush-denormals-to-zero",
        "-Werror -DA -DA=1 -DB=1 -UB -DB=2 -D_GNU_SOURCE -mllvm -amdgpu-early-inline-all=true",
        "-Werror=return-type -Wno-maybe-uninitialized -lm -DA=1 -DA=2",
    ],
)
def test_what_strict_builds_use(flags):
    assert verdicts(flags) == {"SAME"}


def test_each_release_has_its_own_warnings():
    assert verdicts("-Werror -Ofast", [18]) == verdicts("-Werror -Wunsafe-buffer-usage", [18])
    assert verdicts("-Werror -Ofast", [18]) == {"SAME"}
    assert verdicts("-Werror -Ofast", [19]) == {"BOTH_REJECT"}
    with pytest.raises(gpudefs.RejectedFlagError, match="clang 16 to 23 do"):
        gpudefs.defines("gfx90a", clang=15, flags="-Werror -Wunsafe-buffer-usage")
    assert verdicts("-Werror -Wunsafe-buffer-usage", [15]) == {"BOTH_REJECT"}


def test_a_command_that_links_has_a_use_for_the_linkers_flags():
    assert len(gpudefs.from_command(f"clang++ {HIP} -Werror a.hip -lm --hip-link -o a")) == 2


@pytest.mark.parametrize("flag", ONLY_WITH_E)
def test_a_flag_for_preprocessing_only(flag):
    assert verdicts(flag, (19, 23)) == {"BOTH_REJECT"}
