"""The `gpu_targets` marker, and the `gpu_target` and `gpu_defines` fixtures.

pytest loads this module in every run, so it imports the rest of gpudefs only when a test needs it.
"""

import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

if TYPE_CHECKING:
    from gpudefs import Defines, TargetID

_CASE = "_gpudefs_case"
_OPTIONS = {
    "gpu_targets": "the GPUs for tests that name none, such as 'gfx90a;gfx1100'",
    "gpu_clang": "the clang or ROCm release, or range, for tests that name none",
}
_DEFINES_OPTIONS = ("lang", "triple", "host", "side", "flags", "harmless", "amd_compat")


class _Case(NamedTuple):
    target: "TargetID"
    clang: str
    options: dict[str, Any]


def pytest_addoption(parser: pytest.Parser) -> None:
    for name, text in _OPTIONS.items():
        parser.getgroup("gpudefs").addoption(f"--{name.replace('_', '-')}", help=text)
        parser.addini(name, text)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "gpu_targets(targets=None, *, clang=None, **options): run the test once for each GPU and "
        "clang release. The options are those of gpudefs.defines.",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    markers = list(metafunc.definition.iter_markers("gpu_targets"))
    if _CASE not in metafunc.fixturenames:
        if not markers:
            return
        metafunc.fixturenames.append(_CASE)
    from gpudefs.errors import GpudefsError

    try:
        cases = _cases(metafunc.config, markers)
    except GpudefsError as error:
        raise pytest.Collector.CollectError(f"{metafunc.definition.name}: {error}") from None
    is_range = len({case.clang for case in cases}) > 1
    ids = [
        f"{case.target}-{_label(case.clang)}" if is_range else str(case.target) for case in cases
    ]
    metafunc.parametrize(_CASE, cases, ids=ids, indirect=True)


def _label(clang: str) -> str:
    return clang.replace("-", "") if clang.startswith("rocm") else f"clang{clang}"


def pytest_runtest_setup(item: pytest.Item) -> None:
    is_unittest = hasattr(getattr(item, "cls", None), "assertEqual")
    if is_unittest and item.get_closest_marker("gpu_targets"):
        pytest.fail(
            "pytest cannot run a unittest.TestCase once for each GPU; "
            "put the gpu_targets marker on a plain class or function",
            pytrace=False,
        )


def _cases(config: pytest.Config, markers: list[pytest.Mark]) -> list[_Case]:
    from gpudefs.errors import ArchListError, CommandError, did_you_mean
    from gpudefs.gpus.arch_lists import targets_by_release

    # A method's marker adds to its class's, and that to its module's.
    options: dict[str, Any] = {}
    for marker in reversed(markers):
        options |= marker.kwargs
        if marker.args:
            options["targets"] = marker.args[0] if len(marker.args) == 1 else marker.args
    targets, clang = (
        options.pop(name.removeprefix("gpu_"), None)
        or config.getoption(name)
        or config.getini(name)
        or None
        for name in _OPTIONS
    )
    for name in options.keys() - _DEFINES_OPTIONS:
        hint = did_you_mean(name, (*_DEFINES_OPTIONS, "clang", "targets"))
        raise CommandError(f"gpu_targets has no option {name!r}{hint}")
    if targets is None:
        raise ArchListError(
            "no GPUs are named; give them in the marker, --gpu-targets or the ini file"
        )
    chosen = targets_by_release(targets, None if clang is None else str(clang))
    return [
        _Case(target, version.name, options) for version in chosen for target in chosen[version]
    ]


@pytest.fixture
def _gpudefs_case(request: pytest.FixtureRequest) -> _Case:
    case: _Case = request.param
    return case


@pytest.fixture
def gpu_target(_gpudefs_case: _Case) -> "TargetID":
    """The target that this run of the test is for."""
    return _gpudefs_case.target


@pytest.fixture
def gpu_clang(_gpudefs_case: _Case) -> str:
    """The clang version that this run of the test is for."""
    return _gpudefs_case.clang


@pytest.fixture
def gpu_defines(_gpudefs_case: _Case) -> "Defines":
    """The macros for this run's target and release."""
    from gpudefs.api.configuration import defines

    return defines(_gpudefs_case.target, clang=_gpudefs_case.clang, **_gpudefs_case.options)


def pytest_assertrepr_compare(op: str, left: object, right: object) -> list[str] | None:
    if op != "==" or "gpudefs.macros.defines" not in sys.modules:
        return None
    from gpudefs.macros.defines import Defines

    if not (isinstance(left, Defines) and isinstance(right, Defines)):
        return None
    lines = str(left.diff(right)).splitlines()
    if not lines:
        return ["the known macros are the same, but not what is unknown", repr(left), repr(right)]
    return [
        f"{len(lines)} macros differ (- only left, + only right, ~ changed, ? unknown in one)",
        *lines,
    ]
