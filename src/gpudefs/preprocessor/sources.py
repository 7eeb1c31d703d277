"""The scanned files of one dialect, which several walks may share."""

from gpudefs.files.reading import MEBIBYTE, read_text
from gpudefs.macros.expressions.tokens import Dialect
from gpudefs.preprocessor.scanner import Source, scan
from gpudefs.preprocessor.search import File

MAX_SOURCE_SIZE = 64 * MEBIBYTE


class Sources:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._by_file: dict[tuple[str, bool], Source] = {}

    def get(self, file: File) -> Source:
        """An unreadable file is a `FileError`, and an `#if` that does not pair a `SourceError`."""
        key = (file.identity, file.is_system)
        if key not in self._by_file:
            text = read_text(file.path, MAX_SOURCE_SIZE)
            self._by_file[key] = scan(text, file.path, self.dialect, keep_code=not file.is_system)
        return self._by_file[key]
