"""Remake the tables from the real compilers: `python -m tools.generate [--check] [TABLE...]`."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

DIRECTORY = Path(__file__).parents[1] / "src/gpudefs/_tables"

# In order: a generator may read the tables before it.
TABLES = (
    "gpus",
    "standards",
    "opencl",
    "opencl_header",
    "features",
    "builtins",
    "devices",
    "intrinsics",
    "x86",
    "vocabulary",
    "flags",
    "harmless",
)
SLOW = ("x86", "flags", "harmless")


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
    stale = []
    for name in (name for word in options.tables for name in groups.get(word, [word])):
        print(f"measuring {name}", file=sys.stderr)
        path, text = DIRECTORY / f"{name}.py", render(name)
        if not options.check:
            path.write_text(text)
            # The next generator must see this table, not the one that was imported before.
            for module in [module for module in sys.modules if module.startswith("gpudefs")]:
                del sys.modules[module]
        elif path.read_text() != text:
            stale.append(name)
    if stale:
        print(f"out of date: {', '.join(stale)}", file=sys.stderr)
    return bool(stale)


if __name__ == "__main__":
    sys.exit(main())
