"""Where a compile database is, and how large it may be."""

import os

from gpudefs.files.reading import MEBIBYTE

MAX_DATABASE_SIZE = 1024 * MEBIBYTE
DATABASE_NAME = "compile_commands.json"


def is_database_name(path: str) -> bool:
    return path.lower().endswith(".json")


def database_path(path: str | os.PathLike[str]) -> str:
    """The file itself, or the one in a directory."""
    return os.path.join(path, DATABASE_NAME) if os.path.isdir(path) else os.fspath(path)
