"""These tests need real tools, and are skipped without them."""

import shutil
import subprocess
import sysconfig
from os import pathsep

import pytest

from tools import compilers


@pytest.fixture(scope="session")
def clang():
    """The path of a reference compiler, by release."""
    if compilers.missing():
        pytest.skip("the reference compilers are not installed: python -m tools.compilers")
    return lambda release: str(compilers.executable(release))


@pytest.fixture
def tool(write, monkeypatch):
    """Run a program in the scratch directory, and give what it printed."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=pathsep)

    def tool(*command, status=0):
        if not str(command[0]).startswith("./") and shutil.which(command[0]) is None:
            pytest.skip(f"{command[0]} is not installed")
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return tool
