"""The value classes, and the caches that one call fills."""

import subprocess
import sys

import attrs
import pytest

from gpudefs import (
    CodeGenOptions,
    GpudefsError,
    LangOptions,
    TargetID,
    TargetOptions,
)
from tools import recordings

COUNT_CACHES = """
import gc, gpudefs
gpudefs.defines("gfx90a:xnack+", lang="hip", clang=22, flags="-O3 -DA=1")
caches = [each for each in gc.get_objects() if type(each).__name__ == "_lru_cache_wrapper"]
print(*(c.__name__ for c in caches if c.cache_info().currsize and "gpudefs" in c.__module__))
"""


@pytest.mark.parametrize(
    "value", [LangOptions(), CodeGenOptions(), TargetOptions("r600"), TargetID("gfx90a")]
)
def test_they_are_frozen_attrs_classes(value):
    assert attrs.evolve(value) == value
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        setattr(value, attrs.fields(type(value))[0].name, None)


def test_language_options_are_named():
    with pytest.raises(TypeError):
        LangOptions(True)


@pytest.mark.parametrize(
    "make",
    [
        lambda: TargetID("gfx999"),
        lambda: TargetID("gfx90a", xnack="+"),
        lambda: LangOptions(hip="yes"),
        lambda: CodeGenOptions(denormal_mode_f32="sideways"),
    ],
)
def test_they_validate_their_fields(make):
    with pytest.raises(GpudefsError):
        make()


def test_one_call_fills_at_most_twenty_caches():
    names = subprocess.check_output([sys.executable, "-c", COUNT_CACHES], text=True).split()
    assert 0 < len(names) <= 20, names


def test_a_recording_can_be_printed():
    command = [
        sys.executable,
        "-m",
        "tools.recordings",
        recordings.DIRECTORY / "macros_beside.json.xz",
    ]
    text = subprocess.check_output(command, text=True, cwd=recordings.DIRECTORY.parents[1])
    assert ("--config" in text, "#define __AMDGPU__ 1" in text) == (True, True)
