"""Download a wheel to read files from it, without installing it."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def downloaded_wheel(requirement: str, python_version: str) -> Iterator[Path]:
    """The path of a wheel for that Python, which need not be the running one."""
    with tempfile.TemporaryDirectory() as scratch:
        choice = ["--no-deps", "--only-binary=:all:", f"--python-version={python_version}"]
        download = [sys.executable, "-m", "pip", "download", "-qd", scratch]
        subprocess.run([*download, *choice, requirement], check=True)
        (wheel,) = Path(scratch).glob("*.whl")
        yield wheel
