"""Run guards on the commits that fixed real bugs: `python -m tools.known_bugs CLONES [TABLE]`.

CLONES is a directory with a clone of each repository, as OWNER/NAME or OWNER+NAME. A row of the
table names a fix. Guards should report its lines in the parent commit, and not in the fix.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from gpudefs.guards import Finding, analyze

TABLE = Path(__file__).with_name("known_bugs.tsv")


def _check_out(clone: Path, commit: str, directory: str, scratch: Path) -> Path:
    """Only the files below one directory. It needs no work tree."""
    root = scratch / commit / directory.replace("/", "+")
    if not root.exists():
        root.mkdir(parents=True)
        archive = ["git", "-C", clone, "archive", f"{commit}:{directory}"]
        (root / directory).mkdir(parents=True, exist_ok=True)
        content = subprocess.run(archive, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", root / directory], input=content, check=True)
    return root


def _findings(root: Path, row: dict[str, str]) -> Iterator[tuple[Finding, set[int]]]:
    """The errors and warnings that touch the row's file and GPUs, each with its lines there."""
    option, number = row["release"].split()
    clang = f"rocm-{number}" if option == "--rocm" else number
    report = analyze(root / row["dir"], targets=row["targets"], clang=clang, branches=False)
    for finding in report.findings:
        places = (
            each.rpartition(":") for each in (f"{finding.file}:{finding.line}", *finding.locations)
        )
        lines = {int(line) for file, _, line in places if file == str(root / row["file"])}
        is_affected = row["affected"] == "all" or set(row["affected"].split(";")) & set(
            finding.targets
        )
        if lines and (is_affected or not finding.targets):
            yield finding, lines


def _faulty_lines(text: str) -> set[int]:
    spans = (part.partition("-") for part in text.split(","))
    return {n for first, _, last in spans for n in range(int(first), int(last or first) + 1)}


def _result(clones: Path, row: dict[str, str], scratch: Path) -> tuple[str, str]:
    """What guards reports before the fix, and whether that is still there after it."""
    places = (clones / row["repo"], clones / row["repo"].replace("/", "+"))
    clone = next(p for place in places for p in (place / "repo", place) if p.is_dir())
    before, after = (_check_out(clone, row["fix"] + end, row["dir"], scratch) for end in ("^", ""))
    faulty = _faulty_lines(row["lines"])
    found = [finding for finding, lines in _findings(before, row) if lines & faulty]
    if not found:
        return "missed", ""
    same = {(finding.kind, finding.source) for finding in found}
    remains = any((finding.kind, finding.source) in same for finding, _ in _findings(after, row))
    return f"{found[0].level} [{found[0].kind}]", "remains" if remains else "gone"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("table", type=Path, nargs="?", default=TABLE)
    parser.add_argument("--only", default="", help="the rows whose repository or fix has this text")
    options = parser.parse_args()
    with options.table.open() as table:
        rows = [
            r for r in csv.DictReader(table, delimiter="\t") if options.only in r["repo"] + r["fix"]
        ]
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows:
            before, after = _result(options.clones, row, Path(scratch))
            missed += before == "missed"
            print(f"{row['repo']:38}{row['fix']:14}{row['kind']:9}{before:22}{after}", flush=True)
    print(f"{len(rows) - missed} of {len(rows)} found")
    return 0


if __name__ == "__main__":
    sys.exit(main())
