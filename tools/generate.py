"""Remake the tables from the real compilers: `python -m tools.generate [--check] [TABLE...]`."""

import argparse
import subprocess
import sys
from importlib import import_module
from pathlib import Path

DIRECTORY = Path(__file__).parents[1] / "src/gpudefs/_tables"

# In order: a generator may read the tables before it.
TABLES = (
    "rocm_versions",
    "rocm_gpus",
    "gpus",
    "standards",
    "opencl",
    "opencl_header",
    "features",
    "builtins",
    "builtin_features",
    "devices",
    "intrinsics",
    "x86",
    "vocabulary",
    "options",
    "flags",
    "harmless",
    "effects",
    "combinations",
    "warnings",
    "operators",
    "libraries",
)
SLOW = (
    "x86",
    "flags",
    "harmless",
    "effects",
    "combinations",
    "warnings",
    "operators",
    "builtin_features",
)


def render(name: str) -> str:
    module = import_module(f"tools.tables.{name}")
    title = module.__doc__.splitlines()[0]
    return f'# Remake with: python -m tools.generate {name}\n"""{title}"""\n{module.generate()}'


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=(*TABLES, "quick", "all"))
    parser.add_argument("--check", action="store_true", help="fail on a difference; write nothing")
    options = parser.parse_args()
    groups = {"quick": [name for name in TABLES if name not in SLOW], "all": TABLES}
    names = [name for word in options.tables for name in groups.get(word, [word])]
    if len(names) > 1:
        # A process for each, since a generator must see the tables that were just written.
        command = [sys.executable, "-m", "tools.generate", *["--check"] * options.check]
        return max([subprocess.run([*command, name]).returncode for name in names])
    (name,) = names
    print(f"measuring {name}", file=sys.stderr)
    path, text = DIRECTORY / f"{name}.py", render(name)
    if not options.check:
        path.write_text(text)
    elif path.read_text() != text:
        print(f"out of date: {name}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
