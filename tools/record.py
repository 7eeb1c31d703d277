"""Record the real compilers' answers for the tests: `python -m tools.record`.

The file holds each distinct `#define` line once, and each pass as a bit set of those lines.
"""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gpudefs.basic.macro import Definition
from gpudefs.macro_set import Defines
from gpudefs.verify.compiler import Observation, parse_dump
from tools import commands
from tools.compilers import in_parallel, reference

PATH = Path(__file__).parents[1] / "tests/recordings.json.xz"
# suite: how many of its cases, or 0 for all
_SUITES = {"gpus": 0, "standards": 1500, "hosts": 500, "core": 500, "flags": 2000}
_SEED = 1


class Recording(NamedTuple):
    release: int
    args: list[str]
    seen: Observation


def load() -> Iterator[Recording]:
    document = json.loads(lzma.decompress(PATH.read_bytes()))
    macros = [next(iter(parse_dump(line).items())) for line in document["lines"]]

    def decode(bits: str) -> dict[str, Definition]:
        digits = reversed(f"{int(bits, 16):b}")
        return dict(macro for macro, digit in zip(macros, digits, strict=False) if digit == "1")

    for release, args, passes in document["cases"]:
        seen = (
            Observation(errors="error")
            if passes is None
            else Observation(tuple(map(decode, passes)))
        )
        yield Recording(release, args, seen)


def main() -> None:
    cases = [
        case for suite, count in _SUITES.items() for case in commands.cases(suite, _SEED, count)
    ]
    cases.sort()
    position: dict[str, int] = {}

    def encode(macros: dict[str, Definition]) -> str:
        lines = Defines(macros).render("dM").splitlines()
        return f"{sum(1 << position.setdefault(line, len(position)) for line in lines):x}"

    observations = in_parallel(lambda case: reference(case[0]).observe(case[1]), cases)
    rows = [
        [*case, None if seen.errors else [encode(macros) for macros in seen.passes]]
        for case, seen in zip(cases, observations, strict=True)
    ]
    PATH.write_bytes(lzma.compress(json.dumps({"lines": list(position), "cases": rows}).encode()))
    print(f"recorded {len(rows)} commands in {PATH.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    main()
