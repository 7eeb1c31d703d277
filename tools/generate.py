"""Remake the tables: `python -m tools.generate [TABLE...] [--clang RELEASE...] [--check]`.

Each compiler is measured by itself, and its facts are kept in `tools/measurements/`. A table is
then written from the kept facts of all compilers.
"""

import argparse
import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

from gpudefs.releases.release import PINNED
from tools import facts
from tools.compilers import in_parallel
from tools.tables import MEASURED_ONCE, PER_COMPILER, SLOW, TABLES
from tools.tables.common import merged_facts

DIRECTORY = Path(__file__).parents[1] / "src/gpudefs/_tables"


def text_of(table: str) -> str:
    module = import_module(f"tools.tables.{table}")
    body = module.render(merged_facts(table)) if table in PER_COMPILER else module.generate()
    title = module.__doc__.splitlines()[0]
    return f'# Remake with: python -m tools.generate {table}\n"""{title}"""\n{body}'


def _measure(table: str, compiler: str, check: bool) -> bool:
    start = time.monotonic()
    found = set(import_module(f"tools.tables.{table}").measure(PINNED[compiler]))
    print(f"measured {table} on {compiler} in {time.monotonic() - start:.0f} s", file=sys.stderr)
    if not check:
        facts.save(table, compiler, found)
        return True
    differing = found ^ facts.load(table, compiler)
    for fact in sorted(differing, key=repr)[:20]:
        print(f"{table} on {compiler}: {'+' if fact in found else '-'} {fact}", file=sys.stderr)
    return not differing


def _write(table: str, check: bool) -> bool:
    path, text = DIRECTORY / f"{table}.py", text_of(table)
    if not check:
        path.write_text(text)
    elif path.read_text() != text:
        print(f"{path.name} is not what its generator makes", file=sys.stderr)
        return False
    return True


def _in_new_process(step: list[str], check: bool) -> bool:
    """A generator must see the tables that were just written, and sets in one order."""
    command = [sys.executable, "-m", "tools.generate", "--step", *step]
    if check:
        command.append("--check")
    return subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "0"}).returncode == 0


def _remake(table: str, compilers: list[str], check: bool) -> bool:
    steps = [[table, compiler] for compiler in compilers] if table in PER_COMPILER else []
    measured = in_parallel(lambda step: _in_new_process(step, check), steps)
    return all(measured) and _in_new_process([table], check)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="or 'quick'; default: all")
    parser.add_argument("--clang", nargs="+", choices=PINNED, help="default: every compiler")
    parser.add_argument("--no-measure", action="store_true", help="use the facts that are kept")
    parser.add_argument("--check", action="store_true", help="fail on a difference; write nothing")
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        step = _measure if len(options.step) == 2 else _write
        return not step(*options.step, options.check)

    chosen = set(options.tables or TABLES)
    if "quick" in chosen:
        chosen = (chosen - {"quick"}) | set(TABLES).difference(SLOW)
    if unknown := chosen.difference(TABLES):
        parser.error(f"{min(unknown)} is not a table ({', '.join(TABLES)})")
    if options.clang or options.no_measure:
        chosen.difference_update(MEASURED_ONCE)
    compilers = [] if options.no_measure else options.clang or list(PINNED)
    # The list of measured compilers follows from all the others.
    tables = [table for table in TABLES if table in chosen or table == "compilers"]
    return not all([_remake(table, compilers, options.check) for table in tables])  # noqa: C419


if __name__ == "__main__":
    sys.exit(main())
