"""Writing results."""

import os
import sys
from collections.abc import Collection, Iterable, Sequence

from gpudefs.errors import FileError
from gpudefs.files.writing import is_stream, write_file
from gpudefs.macros.formats.build_tools import json_text

_EDITORS_FILES = ("compile_flags.txt", "c_cpp_properties.json")
_FOR_CMAKE = "write --format cmake -o gpu.cmake, and add include(gpu.cmake)"
_FOR_ANY_BUILD = "write --format rsp -o gpu.rsp, and give the compiler @gpu.rsp"
# Files that -o must not replace, by their names in lower case, and how to get macros into each.
_BUILD_FILES = {
    **dict.fromkeys(("cmakelists.txt", "cmakepresets.json", "cmakecache.txt"), _FOR_CMAKE),
    "doxyfile": "write --format doxygen -o gpu.doxy, and add @INCLUDE = gpu.doxy",
    ".clangd": "write -o compile_flags.txt, which clangd reads too",
    **dict.fromkeys(
        """meson.build meson.options meson_options.txt makefile gnumakefile build.ninja build.bazel
        compile_commands.json setup.py pyproject.toml""".split(),
        _FOR_ANY_BUILD,
    ),
}


def write(text: str) -> None:
    """Bytes that came in through a file or an argument go out as they were."""
    sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape"))


def write_message(text: str) -> None:
    if sys.stderr:
        print("gpudefs:", *text.splitlines(), file=sys.stderr)


def write_macros(texts: dict[str | None, str], format: str, inputs: Collection[str]) -> None:
    """Each text to its file, or to stdout. Every path is checked before any file is written.

    `inputs` are the files that the command reads, which must not be replaced.
    """
    contents = {}
    for path, text in texts.items():
        if path is None or path == "-":
            write(text)
            continue
        _check_may_replace(path, inputs)
        if format == "vscode" or os.path.basename(path) in _EDITORS_FILES:
            from gpudefs.cli.editor_settings import merged

            text = merged(path, text, format)
        contents[path] = text.encode("utf-8", "surrogateescape")
    for path, content in contents.items():
        write_file(path, content)


def _check_may_replace(path: str, inputs: Collection[str]) -> None:
    # `write_file` reports a name with a NUL in it.
    if "\0" in path or is_stream(path):
        return
    for name in (path, os.path.realpath(path)):
        if recipe := _BUILD_FILES.get(os.path.basename(name).lower().removesuffix(".in")):
            raise FileError(f"-o would replace all of {path!r}; {recipe}")
    existing = filter(os.path.exists, inputs)
    if os.path.exists(path) and any(os.path.samefile(each, path) for each in existing):
        raise FileError(f"{path!r} is an input of this command; give -o another file")


def write_json(value: object) -> None:
    write(json_text(value))


def write_lines(lines: Iterable[object]) -> None:
    # A lone surrogate from a JSON file has no bytes to go back to.
    write("".join(f"{line}\n" for line in lines).encode("utf-8", "backslashreplace").decode())


def write_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    write_lines("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def show_progress(what: str, done: int, total: int) -> None:
    """On a terminal only, in one line that goes when the work is done."""
    if sys.stderr and sys.stderr.isatty():
        line = f"{what} {done:,} of {total:,}" if done < total else ""
        print(f"\r{line}\033[K", end="", file=sys.stderr, flush=True)
