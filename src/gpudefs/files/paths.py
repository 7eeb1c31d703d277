"""Paths that mean the same in every checkout of a repository."""

import os
from pathlib import Path


def repository_root() -> Path:
    """The nearest directory with a `.git`, from the current one upward; else the current one."""
    here = Path.cwd()
    return next((each for each in (here, *here.parents) if (each / ".git").exists()), here)


def from_repository_root(file: str, root: Path | None = None) -> str:
    """With forward slashes. A path outside the repository is given as an absolute one."""
    root = root or repository_root()
    for path in (Path(os.path.abspath(file)), Path(os.path.realpath(file))):
        if path.is_relative_to(root):
            return path.relative_to(root).as_posix()
    return os.path.abspath(file)
