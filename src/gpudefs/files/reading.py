"""Reading the user's files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike
from typing import BinaryIO

from gpudefs.errors import FileError, LimitError

MEBIBYTE = 1024 * 1024
_PIECE = 64 * 1024
_paths_read: ContextVar[set[str] | None] = ContextVar("paths_read", default=None)


@contextmanager
def noting_reads() -> Iterator[set[str]]:
    """Gives a set that collects the path of each file that is read meanwhile."""
    paths: set[str] = set()
    token = _paths_read.set(paths)
    try:
        yield paths
    finally:
        _paths_read.reset(token)


def read_bytes(path: str | PathLike[str], limit: int) -> bytes:
    if (noted := _paths_read.get()) is not None:
        noted.add(os.fspath(path))
    try:
        with open(path, "rb") as stream:
            _check_size(os.fstat(stream.fileno()).st_size, repr(str(path)), limit)
            return read_stream(stream, repr(str(path)), limit)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FileError(f"cannot read {str(path)!r}: {reason}") from None


def read_stream(stream: BinaryIO, name: str, limit: int) -> bytes:
    # One read of `limit` bytes would take that much memory, however short the file.
    pieces, size = [], 0
    while piece := stream.read(_PIECE):
        pieces.append(piece)
        size += len(piece)
        _check_size(size, name, limit)
    return b"".join(pieces)


def _check_size(size: int, name: str, limit: int) -> None:
    if size > limit:
        raise LimitError(f"{name} is over the limit of {limit // MEBIBYTE} MiB")


def decode(content: bytes, name: str) -> str:
    """UTF-8. Other bytes are kept, as a compiler keeps them."""
    text = content.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise FileError(f"{name!r} holds NUL bytes, as UTF-16 does; save it as UTF-8")
    return text


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: str | PathLike[str], limit: int) -> str:
    return with_plain_line_ends(decode(read_bytes(path, limit), str(path)))
