"""A directory of source files that has no compile database."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from gpudefs.errors import GpudefsError
from gpudefs.files.reading import read_bytes
from gpudefs.preprocessor.libraries import STANDARD_FAMILIES, family_of
from gpudefs.preprocessor.search import File, IncludeRequest, file_at
from gpudefs.preprocessor.sources import MAX_SOURCE_SIZE

SOURCE_SUFFIXES = tuple(".hip .cu .cpp .cc .cxx .c++ .cp .c .cl .clcpp .cppm .ccm".split())
HEADER_SUFFIXES = tuple(
    ".h .hpp .cuh .hh .hxx .h++ .hp .inl .inc .ipp .tpp .tcc .txx .ixx .icc .cuinc".split()
)


class Exclusions:
    """Patterns for files to leave out: a directory, a name, or a glob."""

    def __init__(self, patterns: str | Iterable[str]) -> None:
        listed = [patterns] if isinstance(patterns, str | os.PathLike) else patterns
        self._patterns = [os.path.normpath(each).replace("\\", "/") for each in listed]

    def matches(self, path: str, root: str = "") -> bool:
        """A pattern may start at the current directory, or at any directory below `root`."""
        if not self._patterns:
            return False
        whole = (os.path.relpath(path), os.path.abspath(path))
        parts = os.path.relpath(path, root or os.curdir).split(os.sep)
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        return any(
            fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*") or name == pattern
            for name in (*(each.replace(os.sep, "/") for each in whole), *tails)
            for written in self._patterns
            for pattern in (written, written.removeprefix("**/"))
        )


class Tree:
    """`files` maps each source file and header to its path from the directory given to `add`."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        self.excluded: list[str] = []
        self.unreadable: list[str] = []
        # For each include that several files match: the -I of each.
        self.ambiguous: dict[str, list[str]] = {}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._matches: dict[str, list[str]] = {}
        self._have_same_text: dict[tuple[str, ...], bool] = {}
        self._paths_by_identity: dict[str, str] = {}

    def add(self, directory: str, exclusions: Exclusions) -> int:
        """Returns the number of source files and headers in it, excluded or not."""
        count = 0
        for path in self._listing(directory):
            self._by_name[os.path.basename(path)].append(path)
            if path.lower().endswith(SOURCE_SUFFIXES + HEADER_SUFFIXES) or path.endswith(".S"):
                count += 1
                if exclusions.matches(path, directory):
                    self.excluded.append(path)
                elif self._register_if_new(path):
                    self.files[path] = os.path.relpath(path, directory)
        return count

    def _listing(self, directory: str) -> Iterator[str]:
        """Links come last, so that a file is known by its real place if that is in the tree."""
        pending = [os.path.normpath(directory)]
        links: list[str] = []
        while pending or links:
            path = pending.pop() if pending else links.pop(0)
            if os.path.isfile(path):
                yield path
                continue
            try:
                entries = (
                    sorted(os.scandir(path), key=lambda e: e.name)
                    if self._register_if_new(path)
                    else []
                )
            except OSError as error:
                self.unreadable.append(f"cannot read {path!r}: {error.strerror}")
                continue
            for entry in entries:
                child = entry.name if path == os.curdir else entry.path
                # Hidden directories, and those that CMake makes, hold nothing of the project's own.
                if entry.name.startswith(".") or entry.name == "CMakeFiles":
                    continue
                if entry.is_symlink():
                    if os.path.isfile(child) or os.path.isdir(child):
                        links.append(child)
                elif entry.is_dir():
                    pending.append(child)
                elif entry.is_file():
                    yield child

    def _register_if_new(self, path: str) -> bool:
        identity = file_at(path).identity
        if identity in self._paths_by_identity:
            return False
        self._paths_by_identity[identity] = path
        return True

    def path_of(self, file: File) -> str:
        """The path by which the tree knows a file, which a link or a -I may spell otherwise."""
        return self._paths_by_identity.get(file.identity, file.path)

    def find(self, request: IncludeRequest) -> File | None:
        """The file of the tree that an include means, when the search path has none."""
        ending = os.sep + os.path.normpath(request.name.replace("\\", "/"))
        matches = self._ending_in(ending)
        if request.is_angled and _is_a_system_header(request.name):
            # A project's own "string.h" is not what <string.h> means, unless it is in `include`.
            matches = [
                each for each in matches if (os.sep + each).endswith(f"{os.sep}include{ending}")
            ]
            matches = [each for each in matches if "hip/hip_" not in each]
        if len(matches) <= 1:
            return file_at(matches[0]) if matches else None
        here = os.path.abspath(request.includer_directory)

        def closeness(path: str) -> int:
            return len(os.path.commonpath([os.path.abspath(path), here]))

        second, nearest = sorted(matches, key=closeness)[-2:]
        if self._are_copies(tuple(matches)):
            # It may include its neighbours, so the nearest copy is the best.
            return file_at(nearest)
        self.ambiguous[request.name] = [each[: -len(ending)] or "." for each in matches]
        if closeness(nearest) == closeness(second):
            return None
        return file_at(nearest)._replace(is_guess=True)

    def _ending_in(self, ending: str) -> list[str]:
        if ending not in self._matches:
            named = sorted(self._by_name.get(os.path.basename(ending), ()))
            self._matches[ending] = [p for p in named if os.path.abspath(p).endswith(ending)]
        return self._matches[ending]

    def _are_copies(self, paths: tuple[str, ...]) -> bool:
        if paths not in self._have_same_text:
            self._have_same_text[paths] = len(set(map(_content, paths))) == 1
        return self._have_same_text[paths]


def _is_a_system_header(name: str) -> bool:
    return family_of(name) in STANDARD_FAMILIES or name.startswith("hip/hip_")


def _content(path: str) -> bytes | str:
    try:
        return read_bytes(path, MAX_SOURCE_SIZE)
    except GpudefsError:
        return path


def is_header(path: str) -> bool:
    return path.lower().endswith(HEADER_SUFFIXES)


def top_headers(paths: Sequence[str], includes: Callable[[str], Iterable[str]]) -> list[str]:
    """The headers that no file includes, and one of each include cycle that no other file reaches.

    Any other header need not stand alone, and is read only where an include leads to it.
    """
    included = {path: set(includes(path)) - {path} for path in paths}
    has_includer = set().union(*included.values())
    reached: set[str] = set()
    tops = []
    # A library's main header is the nearest to the top of the tree.
    order = sorted(paths, key=lambda p: (is_header(p), p in has_includer, p.count(os.sep), p))
    for path in order:
        if path not in reached and is_header(path):
            tops.append(path)
        pending = [path]
        while pending:
            if (each := pending.pop()) not in reached:
                reached.add(each)
                pending += included.get(each, ())
    return tops
