"""Which version numbers are in a range such as ">=19,<23"."""

import re
from collections.abc import Sequence

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from gpudefs.errors import ReleaseError, quote


def select(numbers: Sequence[str], text: str, is_rocm: bool, given: object) -> list[str]:
    """The `numbers` that the range `text` takes in. `given` is the user's own spelling of it."""
    try:
        clauses = [str(clause) for clause in SpecifierSet(text)]
    except ValueError:
        example = "rocm>=6.3,<7.2" if is_rocm else ">=19,<23"
        raise ReleaseError(
            f"{quote(given)} is not a range; write one such as {example!r}"
        ) from None
    if is_rocm:
        # The patches of one ROCm release count as that release.
        clauses = [re.sub(r"(\.\d+)\.\d+$", r"\1", clause) for clause in clauses]
    return [number for number in numbers if all(_holds(number, clause) for clause in clauses)]


def _holds(number: str, clause: str) -> bool:
    # "<=22" and "==22" mean the whole release, though 22.1.5 is above 22 as a version.
    compared = number if "." in clause else number.partition(".")[0]
    return Version(compared) in SpecifierSet(clause)
