"""Finding the file that an `#include` names."""

import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from gpudefs.errors import FileError, quote

_HEADER_NAME = re.compile(r'"([^"]+)"|<([^>]+)>')


class File(NamedTuple):
    path: str
    # The same for every path and link that leads to the file.
    identity: str
    # The directory of the search path after which `#include_next` goes on.
    found_in: str | None = None
    # A system header is left out of reports.
    is_system: bool = False
    # The nearest of several files that the include may mean, since no -I says which.
    is_guess: bool = False


class IncludeRequest(NamedTuple):
    """An include, with all that its includer has to do with the search."""

    name: str
    is_angled: bool
    is_next: bool
    includer_directory: str
    includer_found_in: str | None
    from_system: bool


def spelled_header(text: str) -> tuple[str, bool] | None:
    """The name in a leading "file" or <file>, and whether it is in angles."""
    match = _HEADER_NAME.match(text)
    return (match[1] or match[2], not match[1]) if match else None


def file_at(path: str, found_in: str | None = None, is_system: bool = False) -> File:
    tidy = os.path.normpath(path)
    identity = _identity(path)
    # Through a link, ".." leads elsewhere than it seems to.
    if ".." in path and _identity(tidy) != identity:
        tidy = path
    return File(tidy, identity, found_in, is_system)


def _identity(path: str) -> str:
    try:
        status = os.stat(path or ".")
    except OSError:
        return os.path.abspath(path)
    except ValueError:
        raise FileError(f"{quote(path)} is not a file name") from None
    return f"{status.st_dev}:{status.st_ino}" if status.st_ino else os.path.realpath(path)


class SearchPath(NamedTuple):
    """Directories in the order of the search. An include in angles starts after the quoted ones."""

    directories: tuple[str, ...]
    quoted: int
    system: frozenset[str]
    # Asked for an include that is in none of the directories.
    fallback: Callable[[IncludeRequest], File | None] | None = None

    @staticmethod
    def of(quoted: Iterable[str], plain: Iterable[str], system: Iterable[str]) -> "SearchPath":
        first, middle, last = map(_distinct, (quoted, plain, system))
        # A directory that is also a system one keeps only its place among those.
        kept = [directory for identity, directory in middle.items() if identity not in last]
        directories = (*first.values(), *kept, *last.values())
        return SearchPath(directories, len(first), frozenset(last.values()))

    def find(self, request: IncludeRequest) -> File | None:
        name, is_angled, is_next, beside, includer_found_in, from_system = request
        if os.path.isabs(name):
            return file_at(name, None, from_system) if os.path.isfile(name) else None
        start = self.quoted if is_angled else 0
        if is_next and includer_found_in in self.directories:
            start = len(self.directories) - self.directories[::-1].index(includer_found_in or "")
        elif not is_angled and os.path.isfile(path := os.path.join(beside, name)):
            # Such a header takes over its includer's place in the search path.
            return file_at(path, includer_found_in, from_system)
        for directory in self.directories[start:]:
            if os.path.isfile(path := os.path.join(directory, name)):
                return file_at(path, directory, from_system or directory in self.system)
        return self.fallback(request) if self.fallback and not (is_next or from_system) else None


def _distinct(directories: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for directory in directories:
        found.setdefault(_identity(directory), directory)
    return found
