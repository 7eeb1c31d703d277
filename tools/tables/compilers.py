"""The reference compilers that every table is measured on. gpudefs answers for no other."""

from gpudefs.releases.release import PINNED
from tools import facts
from tools.tables import PER_COMPILER
from tools.tables.common import table


def generate() -> str:
    complete = [name for name in PINNED if all(facts.exists(t, name) for t in PER_COMPILER)]
    return table("By the names that `clang=` takes.", "MEASURED: tuple[str, ...]", complete)
