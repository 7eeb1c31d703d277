import pytest

from tools import compare_guards

TARGETS = "gfx803;gfx90a;gfx942;gfx1030;gfx1100"
releases = pytest.mark.parametrize("release", compare_guards.RELEASES)


@releases
def test_random_conditions(clang, release):
    decided, unknown, wrong = compare_guards.compare_conditions(release, 500, release, TARGETS)
    assert (wrong, unknown) == ([], 0)
    assert decided > 5000


@releases
def test_shifts_out_of_range(clang, release, tmp_path):
    header = tmp_path / "shifts.h"
    counts = ("64", "-1", "0x100000000", "0x100000003", "-4294967293")
    tests = [f"(8 {sign} {count}) & 9" for sign in ("<<", ">>") for count in counts]
    header.write_text("".join(f"#if {test}\n#endif\n" for test in tests))
    tally = compare_guards.compare_header(header, tmp_path, [header], release, "gfx90a", [])
    assert tally == (2 * len(tests), 0, [])


@releases
@pytest.mark.parametrize("header", compare_guards.REAL_HEADERS)
def test_real_headers(clang, release, header):
    if not (compare_guards.INCLUDE / header).exists():
        pytest.skip("libamdhip64-dev and librocprim-dev are not installed")
    decided, _, wrong = compare_guards.compare_real_header(header, release, TARGETS)
    assert wrong == []
    assert decided > 200
