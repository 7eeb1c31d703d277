"""What a check is, and what it yields."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from gpudefs.guards.emission import Emission
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.inspection import Watcher
from gpudefs.guards.report import ERROR, NOTE, WARNING, Level
from gpudefs.guards.sites import Place
from gpudefs.preprocessor.masks import Reach

# In a message, these stand for the targets and for the places, once all of a cause are known.
WHO, WHERE = "\0who", "\0where"


class Kind(NamedTuple):
    """A kind of finding, as the manual and SARIF describe it.

    The tests run `example`, which has the finding, and `fixed`, which has none, with `arguments`.
    """

    name: str
    summary: str
    why: str
    fix: str
    example: str
    fixed: str
    arguments: str


class Occurrence(NamedTuple):
    """One place where something is wrong. Those of one kind and `cause` make one finding."""

    kind: Kind
    cause: Hashable
    place: Place
    reach: Reach
    # It is lowered where `reach` is not sure.
    level: Level
    message: str
    fix: str
    # Such as "if 'reduce' is instantiated".
    condition: str = ""
    # Where the finding is shown, if that is not at its first place.
    anchor: Place | None = None
    # False if the finding is about the text, and the same for every target.
    has_targets: bool = True
    # True if it is worth nothing as a warning, where the exact walk does not confirm it.
    only_if_sure: bool = False
    # The passes that its file was read for. A check leaves this out.
    among: int = 0


class Check(Watcher):
    """A check emits events while it watches the walk, and then turns them into occurrences."""

    kinds: tuple[Kind, ...] = ()

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        raise NotImplementedError


def where_emitted(occurrence: Occurrence, emission: Emission) -> Iterator[Occurrence]:
    """An error for the passes that surely emit the code, and lower levels for those that may."""
    surely, likely, possibly = emission.surely, emission.likely, emission.possibly
    levels: dict[Level, int] = {ERROR: surely, WARNING: likely & ~surely, NOTE: possibly & ~likely}
    for level, passes in levels.items():
        if occurrence.reach.possible & passes:
            yield occurrence._replace(
                reach=occurrence.reach.only(passes),
                level=lower(level, occurrence.level),
                condition="" if level == ERROR else emission.condition,
            )


def lower(first: Level, second: Level) -> Level:
    return max(first, second, key=(ERROR, WARNING, NOTE).index)
