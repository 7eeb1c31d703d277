"""What the generators share: asking a compiler, and writing rows."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from gpudefs.checks.compiler import parse_dump
from gpudefs.macros.macro import Definition
from gpudefs.releases.release import PINNED, Release
from gpudefs.releases.wording import runs
from tools import facts
from tools.compilers import prefix_of, reference


def span_text(holding: Collection[Release], measured: Collection[Release]) -> str:
    """Releases in the notation that `span` reads. A run that reaches the newest stays open."""
    upstream = [release.name for release in measured if not release.rocm]
    parts = []
    for first, last in runs(upstream, {release.name for release in holding}):
        if last == upstream[-1]:
            parts.append(f"{first}+")
        else:
            parts.append(first if first == last else f"{first}-{last}")
    for release in measured:
        # A ROCm build is named only where it differs from upstream's release of its LLVM number.
        if release.rocm and (release in holding) != (PINNED[str(release.major)] in holding):
            parts.append(release.name if release in holding else f"!{release.name}")
    return ",".join(parts)


def measured_releases(table_name: str) -> list[Release]:
    return [release for name, release in PINNED.items() if facts.exists(table_name, name)]


def merged_facts(table_name: str) -> dict[tuple, str]:
    """Each kept fact of a table, with the releases in which it holds."""
    measured = measured_releases(table_name)
    holding = defaultdict(set)
    for release in measured:
        for fact in facts.load(table_name, release.name):
            holding[fact].add(release)
    text_of = cache(lambda releases: span_text(releases, measured))
    return {fact: text_of(frozenset(releases)) for fact, releases in holding.items()}


def nested(merged: Mapping[tuple, str], kind: str) -> dict:
    """The facts `(kind, a, b, ...)` as sorted dicts `{a: {b: ... releases}}`."""
    root: dict = {}
    for _, *path, last in sorted(fact for fact in merged if fact[0] == kind):
        level = root
        for key in path:
            level = level.setdefault(key, {})
        level[last] = merged[(kind, *path, last)]
    return root


def grouped_row(row: dict[str, str]) -> dict[str, str]:
    """Joins the keys that hold in the same releases, which keeps a row short."""
    return {
        " ".join(key for key in row if row[key] == releases): releases
        for releases in dict.fromkeys(row.values())
    }


def grouped(rows: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    return {name: grouped_row(row) for name, row in rows.items()}


def listed_flags(release: Release) -> list[str]:
    lines = reference(release).run(["--autocomplete=-"]).stdout.splitlines()
    return sorted({line.split("\t")[0] for line in lines if line.startswith("-")})


def macros(release: Release, args: Sequence[str]) -> dict[str, Definition] | None:
    """The macros of a `-cc1` run, or None if clang rejects it."""
    run = reference(release).run(["-cc1", *args, "-E", "-dM", "-"])
    return None if run.status else parse_dump(run.stdout)


def emit_ir(release: Release, args: Sequence[str], source: str = "void f(void) {}") -> str:
    return reference(release).run(["-cc1", *args, "-emit-llvm", "-o", "-", "-"], source).stdout


def ir_features(ir: str) -> list[str]:
    written = re.search(r'"target-features"="([^"]*)"', ir)
    return written[1].split(",") if written else []


def library_path(release: Release, library: str) -> Path:
    directory = prefix_of(release) / "lib"
    # Before ROCm 7.14, clang and LLVM are linked into comgr.
    candidates = list(directory.glob(f"{library}*.so*")) or directory.glob("libamd_comgr*")
    return max(candidates, key=lambda candidate: candidate.stat().st_size)


def library_strings(release: Release, library: str, pattern: str) -> list[str]:
    """Names that no command lists, read from the bytes of one of the compiler's libraries."""
    image = library_path(release, library).read_bytes()
    return sorted({name.decode() for name in re.findall(pattern.encode(), image)})


def literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(literal, value)) + (",)" if len(value) == 1 else ")")
    return json.dumps(value) if isinstance(value, str) else repr(value)


def table(comment: str, declaration: str, rows: Mapping | Sequence) -> str:
    """A commented assignment with one row to a line."""
    if isinstance(rows, Mapping):
        lines, brackets = [f"{literal(k)}: {literal(v)}" for k, v in rows.items()], "{}"
    else:
        lines, brackets = [literal(row) for row in rows], "()"
    body = "".join(f"    {line},\n" for line in lines)
    heading = "".join(f"# {line}\n" for line in comment.splitlines())
    return f"\n{heading}{declaration} = {brackets[0]}\n{body}{brackets[1]}\n"
