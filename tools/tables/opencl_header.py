"""The macros of the OpenCL base header, each with the condition that it depends on."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gpudefs.releases import rules
from gpudefs.releases.release import Release
from tools.compilers import header_directory
from tools.tables.common import literal, nested, table

_GUARD = "_OPENCL_BASE_H_"


class _Row(NamedTuple):
    stage: int
    condition: str
    name: str
    definition: str | None


def _directives(release: Release) -> list[tuple[str, str]]:
    path = header_directory(release) / "opencl-c-base.h"
    text = re.sub(r"/\*.*?\*/|//[^\n]*", " ", path.read_text().replace("\\\n", ""), flags=re.DOTALL)
    lines = re.findall(r"^\s*#\s*(\w+)(.*)$", text, re.MULTILINE)
    return [(word, " ".join(rest.split())) for word, rest in lines]


def _stage(earlier: list[_Row], condition: str, name: str) -> int:
    """A stage's conditions are all tested before any of its macros is set."""
    tested = re.findall(r"\w+", condition)
    after = [row.stage + 1 for row in earlier if row.name in (*tested, name)]
    not_before = [row.stage for row in earlier if name in re.findall(r"\w+", row.condition)]
    return max(after + not_before, default=0)


def measure(release: Release) -> Iterator[tuple]:
    if release not in rules.OPENCL_DEFAULT_HEADER:
        return
    rows: list[_Row] = []
    open_tests: list[list[str]] = []
    for word, rest in _directives(release):
        if word in ("if", "ifdef", "ifndef"):
            test = {"if": rest, "ifdef": f"defined({rest})", "ifndef": f"!defined({rest})"}[word]
            open_tests.append([] if rest == _GUARD else [f"({test})"])
        elif word in ("elif", "else"):
            open_tests[-1][-1] = f"!{open_tests[-1][-1]}"
            open_tests[-1] += [f"({rest})"] if word == "elif" else []
        elif word == "endif":
            open_tests.pop()
        elif word in ("define", "undef"):
            condition = " && ".join(test for tests in open_tests for test in tests) or "1"
            name, definition = re.fullmatch(r"(\w+)(.*)", rest).groups()
            stage = _stage(rows, condition, name)
            rows.append(_Row(stage, condition, name, definition if word == "define" else None))
        elif word != "pragma":
            raise NotImplementedError(f"{release}'s base header has #{word} {rest}")
    for stage, condition, name, definition in rows:
        yield "row", (stage, condition), f"-{name}" if definition is None else name + definition


def render(facts: dict[tuple, str]) -> str:
    sections = nested(facts, "row")
    numbered = dict(enumerate(sections))
    tested = {name for _, test in sections for name in re.findall(r"\b[^\W\d]\w*", test)}
    rows = {
        (number, macro): releases
        for number, section in numbered.items()
        for macro, releases in sections[section].items()
    }
    return (
        table(
            "{section: (stage, condition)}. A stage's conditions see the macros of earlier stages.",
            "SECTIONS: dict[int, tuple[int, str]]",
            numbered,
        )
        + table(
            "{(section, definition, or -name to undefine): releases}",
            "MACROS: dict[tuple[int, str], str]",
            rows,
        )
        + f"\n# The names in conditions.\nTESTED = frozenset({literal(tuple(sorted(tested)))})\n"
    )
