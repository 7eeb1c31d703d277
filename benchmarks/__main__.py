"""Measure everything side by side, print the table for docs/figures.md, and draw its plot."""

import argparse
import compileall
import tempfile
from pathlib import Path

import gpudefs
from benchmarks import lookup, macros, projects
from tools import trees
from tools.compilers import missing

PLOT = Path(__file__).parents[1] / "docs/lookup.png"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, default=PLOT, help="default: docs/lookup.png")
    parser.add_argument("--configurations", type=int, default=300_000, help="for peak memory")
    options = parser.parse_args()
    if missing() or not all(tree.root.exists() for tree in trees.TREES.values()):
        parser.error("this needs what .ci/run installs")

    # An installed package has its bytecode; a checkout may not.
    compileall.compile_dir(Path(gpudefs.__file__).parent, quiet=1)

    def show(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    show("Work", "gpudefs", "Beside", "Its figure", "Ratio")
    show(*["---"] * 5)
    with tempfile.TemporaryDirectory() as scratch:
        for rows in (
            macros.in_a_warm_process(),
            macros.in_a_new_process(Path(scratch)),
            projects.guards(Path(scratch), "ggml"),
            projects.guards(Path(scratch), "Composable Kernel"),
            projects.bare_tree(Path(scratch), "ggml"),
            projects.beside_a_build(Path(scratch)),
            projects.many_files(Path(scratch), 20_000),
            projects.check(Path(scratch), 50_000, 200),
            macros.memory(options.configurations),
        ):
            for row in rows:
                show(*row.cells())
    timings = lookup.measure()
    for row in lookup.rows(timings):
        show(*row.cells())
    lookup.plot(timings, options.plot)


if __name__ == "__main__":
    main()
