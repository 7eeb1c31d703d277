"""Measuring, and the rows that report it."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Row(NamedTuple):
    """`ours` and `other` are seconds, unless `unit` says otherwise."""

    work: str
    ours: float
    beside: str
    other: float
    goal: str = ""
    unit: str = ""

    def cells(self) -> tuple[str, ...]:
        ratio = self.ours / self.other
        is_speed_up = ratio < 0.5 and not self.unit
        outcome = f"{1 / ratio:,.0f}x faster" if is_speed_up else f"{ratio:.2f}x"
        return (
            self.work,
            self._show(self.ours),
            self.beside,
            self._show(self.other),
            outcome,
            self.goal,
        )

    def _show(self, amount: float) -> str:
        if self.unit:
            return f"{amount:,.0f} {self.unit}"
        scale, unit = next(
            pair
            for pair in ((1, "s"), (1e3, "ms"), (1e6, "us"), (1e9, "ns"))
            if amount * pair[0] >= 1
        )
        return f"{amount * scale:.3g} {unit}"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(*works: Callable[[], object], rounds: int) -> list[float]:
    """The median time of each, taken in turns so that a busy moment slows all of them."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def process(command: Sequence[object]) -> Callable[[], str]:
    words = [str(word) for word in command]
    return lambda: subprocess.run(words, capture_output=True, text=True, check=True).stdout
