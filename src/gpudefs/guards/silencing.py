"""The user's control over findings: ignore comments, ignored kinds, and strictness."""

import re
from collections.abc import Collection, Iterable, Sequence

from gpudefs.errors import QueryError, did_you_mean, quote
from gpudefs.files.reading import read_text
from gpudefs.guards.sites import Place
from gpudefs.preprocessor.sources import MAX_SOURCE_SIZE

_COMMENT = re.compile(r"(?://|/\*).*\bgpudefs: *ignore\b(?: *\[([^\]]*)\])?")


class Silencing:
    def __init__(self, ignored: Iterable[str], kinds: Collection[str], is_strict: bool) -> None:
        listed = [ignored] if isinstance(ignored, str) else ignored
        self._ignored = {kind.strip() for each in listed for kind in each.split(",")}
        for kind in self._ignored.difference(kinds):
            hint = did_you_mean(kind, kinds)
            raise QueryError(f"{quote(kind)} is not a kind of finding ({', '.join(kinds)}){hint}")
        self.is_strict = is_strict
        # The lines of each file that has a finding. The scanner has dropped their comments.
        self.lines: dict[str, Sequence[str]] = {}

    def is_ignored(self, place: Place, kind: str) -> bool:
        if kind in self._ignored:
            return True
        line = self._whole_line(place)
        comment = _COMMENT.search(line) if "gpudefs:" in line else None
        if comment is None:
            return False
        return comment[1] is None or kind in re.split(r"[\s,]+", comment[1])

    def source_line(self, place: Place) -> str:
        return self._whole_line(place).partition("\n")[0].strip()

    def _whole_line(self, place: Place) -> str:
        """With the lines that it is continued on, since only the last can have a // comment."""
        if place.file not in self.lines:
            self.lines[place.file] = read_text(place.file, MAX_SOURCE_SIZE).split("\n")
        lines, end = self.lines[place.file], place.line
        while end < len(lines) and lines[end - 1].rstrip().endswith("\\"):
            end += 1
        return "\n".join(lines[place.line - 1 : end])
