"""What each reference compiler was measured to do, kept so that one can be remeasured alone.

A fact is a tuple of strings, numbers and tuples. There is a file for each compiler and table.
"""

import json
import lzma
from collections.abc import Iterable
from pathlib import Path

DIRECTORY = Path(__file__).with_name("measurements")


def _path(table: str, compiler: str) -> Path:
    return DIRECTORY / compiler / f"{table}.json.xz"


def exists(table: str, compiler: str) -> bool:
    return _path(table, compiler).exists()


def load(table: str, compiler: str) -> set[tuple]:
    return set(_as_tuples(json.loads(lzma.decompress(_path(table, compiler).read_bytes()))))


def save(table: str, compiler: str, facts: Iterable[tuple]) -> None:
    text = "[\n" + ",\n".join(sorted(map(json.dumps, set(facts)))) + "\n]\n"
    _path(table, compiler).parent.mkdir(parents=True, exist_ok=True)
    _path(table, compiler).write_bytes(lzma.compress(text.encode()))


def _as_tuples(value: object) -> object:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
