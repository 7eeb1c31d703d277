"""The cache of headers: one that would go the same way again is replayed, not walked."""

import os
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from gpudefs.preprocessor.environment import Environment
from gpudefs.preprocessor.overrides import Overrides, families_missed
from gpudefs.preprocessor.search import File, IncludeRequest
from gpudefs.preprocessor.state import Footprint, State
from gpudefs.preprocessor.traces import Trace

_MOST_RECORDS_OF_A_HEADER = 8


class HeaderRecord(NamedTuple):
    """One walk through a header and all that it includes."""

    footprint: Footprint
    # What it asked its environment, with the answers, and the environments known to give the same.
    answers: dict[Hashable, Any]
    environments: set[Environment]
    trace: Trace
    # The cache's generation when it was made; None for a system header, which no check watches.
    generation: int | None
    missed_families: list[str]


class HeaderCache:
    def __init__(self, overrides: Overrides) -> None:
        # Counted up when something new is watched for, which the earlier walks did not look at.
        self.generation = 0
        self._overrides = overrides
        self._records: dict[tuple[File, int, int], list[HeaderRecord]] = {}

    def add(self, file: File, passes: int, state: State, record: HeaderRecord) -> None:
        records = self._records.setdefault((file, state.all_passes, passes), [])
        records.insert(0, record)
        del records[_MOST_RECORDS_OF_A_HEADER:]

    def replay(
        self,
        file: File,
        passes: int,
        state: State,
        environment: Environment,
        includer_directories: Sequence[str],
    ) -> HeaderRecord | None:
        """Apply a record that fits to the state. The directories are those that MSVC searches."""
        records = self._records.get((file, state.all_passes, passes), [])
        for position, record in enumerate(records):
            if (
                record.generation in (None, self.generation)
                and state.matches(record.footprint)
                and _has_same_answers(record, environment)
                and not _is_shadowed(record, includer_directories)
                and all(
                    self._overrides.are_covered(state, family, record.footprint)
                    for family in record.missed_families
                )
            ):
                state.replay(record.footprint)
                records.insert(0, records.pop(position))
                return record
        return None


def record_of(
    footprint: Footprint,
    answers: dict[Hashable, Any],
    environment: Environment,
    trace: Trace,
    generation: int | None,
) -> HeaderRecord:
    missed = families_missed(footprint)
    return HeaderRecord(footprint, answers, {environment}, trace, generation, missed)


def _has_same_answers(record: HeaderRecord, environment: Environment) -> bool:
    if environment not in record.environments:
        if any(environment.answer(asked) != found for asked, found in record.answers.items()):
            return False
        record.environments.add(environment)
    return True


def _is_shadowed(record: HeaderRecord, directories: Sequence[str]) -> bool:
    """Whether a quoted include of the record would now be found beside one of the includers."""
    if not directories:
        return False
    names = {
        asked.name
        for asked, found in record.answers.items()
        if isinstance(asked, IncludeRequest) and not asked.is_angled
        if found is None or os.path.dirname(found.path) != asked.includer_directory
    }
    return any(os.path.isfile(os.path.join(each, name)) for each in directories for name in names)
