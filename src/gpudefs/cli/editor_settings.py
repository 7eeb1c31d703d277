"""Writing macros into an editor's file, which holds the user's own settings too."""

import json
import os
import re
from collections.abc import Iterable
from typing import Any

from gpudefs.errors import FileError
from gpudefs.files.reading import MEBIBYTE, read_text
from gpudefs.files.writing import is_stream
from gpudefs.preprocessor.vocabulary import is_compiler_macro

_LARGEST_FILE = 64 * MEBIBYTE
# compile_flags.txt has no comments, so two flags that do nothing mark the part that is ours.
_BEGIN, _END = "-UGPUDEFS_BEGIN", "-UGPUDEFS_END"
_OURS = "gpudefs"
# In VS Code's file, this field of our configuration lists the macros that we wrote.
_RECORD = "customConfigurationVariables"


def merged(path: str, text: str, format: str) -> str:
    """The file's text with the macros of an earlier run replaced by these."""
    if is_stream(path):
        return text
    old = read_text(path, _LARGEST_FILE) if os.path.exists(path) else ""
    is_flags = os.path.basename(path) == "compile_flags.txt"
    if format != (wanted := "flags" if is_flags else "vscode"):
        raise FileError(f"{path!r} takes --format {wanted}")
    try:
        return _flags(old, text) if is_flags else _properties(old, text)
    except (ValueError, RecursionError) as error:
        raise FileError(
            f"cannot add to {path!r} without losing some of it ({error}); "
            "it is unchanged, so write another file and copy from that"
        ) from None


def _name(definition: str) -> str:
    return re.split("[=(]", definition)[0]


def _unmarked_names(definitions: Iterable[str]) -> set[str]:
    """Output that was put there whole has no marks, but no user defines `__AMDGPU__`."""
    names = set(map(_name, definitions))
    return set(filter(is_compiler_macro, names)) if "__AMDGPU__" in names else set()


def _flags(old: str, text: str) -> str:
    lines = old.splitlines()
    marks = [n for n, line in enumerate(lines) if line.strip() in (_BEGIN, _END)]
    if [lines[n].strip() for n in marks] not in ([], [_BEGIN, _END]):
        raise ValueError(f"it should have {_BEGIN} and then {_END} once each")
    if marks:
        before, after = lines[: marks[0]], lines[marks[1] + 1 :]
    else:
        ours = _unmarked_names(line[2:] for line in lines if line.startswith("-D"))
        before, after = (
            [line for line in lines if line[:2] != "-D" or _name(line[2:]) not in ours],
            [],
        )
    return "\n".join((*before, _BEGIN, text + _END, *after, ""))


def _properties(old: str, text: str) -> str:
    fresh = json.loads(text)
    (new,) = fresh["configurations"]
    try:
        document = json.loads(old, object_pairs_hook=_distinct) if old.strip() else fresh
    except json.JSONDecodeError as error:
        raise ValueError(f"it has comments, or is not JSON: {error}") from None
    configurations = _field(document, "configurations", [])
    ours = next((each for each in configurations if _field(each, "name", "") == _OURS), None)
    if ours is None:
        configurations.append(ours := new)
    record, listed = _field(ours, _RECORD, {}), list(map(str, _field(ours, "defines", [])))
    written = set(str(record[_OURS]).split()) if _OURS in record else _unmarked_names(listed)
    names = list(map(_name, new["defines"]))
    written.update(names if ours is new else ())
    ours["defines"] = new["defines"] + [each for each in listed if _name(each) not in written]
    record[_OURS] = " ".join(names)
    return json.dumps(document, indent=4, ensure_ascii=False) + "\n"


def _field(holder: object, name: str, default: Any) -> Any:
    if not isinstance(holder, dict) or not isinstance(
        holder.setdefault(name, default), type(default)
    ):
        raise ValueError(f"its {name!r} is not as VS Code writes it")
    return holder[name]


def _distinct(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("it has a key twice")
    return dict(pairs)
