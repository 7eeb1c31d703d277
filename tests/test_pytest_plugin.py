import pytest


@pytest.fixture
def run_test(pytester):
    def run_test(marker, body="pass", *options, fixtures="gpu_target, gpu_defines"):
        pytester.makepyfile(
            f"import pytest, gpudefs\n{marker}\ndef test_it({fixtures}):\n    {body}"
        )
        return pytester.runpytest_subprocess("-v", *options)

    return run_test


def test_a_run_for_each_target(run_test):
    marker = '@pytest.mark.gpu_targets("gfx90a:xnack+;gfx1100", lang="hip", clang="22")'
    body = 'assert gpu_defines["__amdgcn_target_id__"] == f\'"{gpu_target}"\''
    body += ' and "__HIP__" in gpu_defines'
    result = run_test(marker, body)
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["*test_it?gfx90a:xnack+? PASSED*", "*test_it?gfx1100? PASSED*"])


def test_a_range_covers_the_releases_that_know_each_gpu(run_test):
    result = run_test('@pytest.mark.gpu_targets("gfx940 gfx942", clang=">=20,<22")', fixtures="")
    result.assert_outcomes(passed=3)
    result.stdout.fnmatch_lines(["*gfx940-clang20*", "*gfx942-clang20*", "*gfx942-clang21*"])


def test_the_default_list(run_test, pytester):
    pytester.makeini("[pytest]\ngpu_targets = gfx90a;gfx942\n  gfx1100")
    run_test("").assert_outcomes(passed=3)
    run_test(
        "@pytest.mark.gpu_targets(lang='cl')", "pass", "--gpu-targets=cypress"
    ).assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("marker", "message"),
    [
        ("", "*no GPUs are named*"),
        ("@pytest.mark.gpu_targets('MI300X')", "*write 'gfx942'*"),
        ("@pytest.mark.gpu_targets('gfx90a', language='c')", "*did you mean 'lang'*"),
    ],
)
def test_mistakes_fail_the_run(run_test, marker, message):
    result = run_test(marker)
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([message])


def test_a_failed_comparison_shows_the_macros(run_test):
    result = run_test(
        "@pytest.mark.gpu_targets('gfx906')", "assert gpu_defines == gpudefs.defines('gfx908')"
    )
    result.stdout.fnmatch_lines(["*- __gfx906__ 1", "*+ __gfx908__ 1"])


def test_markers_add_up_and_unittest_is_refused(pytester):
    pytester.makepyfile(
        """import unittest, pytest
@pytest.mark.gpu_targets("gfx90a", lang="hip", clang="rocm>=7.1,<=7.2")
class TestPlain:
    @pytest.mark.gpu_targets("gfx942")
    def test_it(self, gpu_defines, gpu_clang):
        assert "__HIP__" in gpu_defines and "__gfx942__" in gpu_defines and "rocm" in gpu_clang
@pytest.mark.gpu_targets("gfx90a")
class TestOld(unittest.TestCase):
    def test_it(self): pass
"""
    )
    result = pytester.runpytest_subprocess("-v")
    result.assert_outcomes(passed=2, errors=1)
    result.stdout.fnmatch_lines(["*gfx942-rocm7.2*", "*cannot run a unittest.TestCase*"])


def test_a_failed_comparison_says_what_is_unknown(run_test):
    body = "assert gpu_defines == gpudefs.defines('gfx906', clang=19)"
    result = run_test("@pytest.mark.gpu_targets('gfx906', clang='rocm-6.4')", body)
    result.stdout.fnmatch_lines(["*? __BOOL_WIDTH__ is unknown*"])
