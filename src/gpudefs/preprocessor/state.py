"""All that the directives read so far have left behind, and what a header does to it."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from gpudefs.preprocessor.masks import replaced


def once_key(identity: str) -> Hashable:
    """The key of whether a file has said `#pragma once`."""
    return "once", identity


def seen_key(identity: str) -> Hashable:
    """The key of whether a file has been read, which is what `#import` asks."""
    return "seen", identity


def pushed_key(name: str) -> Hashable:
    """The key of a macro's stack, for `#pragma push_macro`."""
    return "pushed", name


def aliased_key(header: str) -> Hashable:
    """The key of whether `#pragma include_alias` has named a header."""
    return "aliased", header


# `State.set` would hide the name of this type.
Touched = set[Hashable]


class Footprint(NamedTuple):
    """What reading a header depended on, and what it did."""

    keys: tuple[Hashable, ...]
    values: list[Any]
    writes: dict[Hashable, Any]


class State:
    """A value for each key, by pass. A macro's key is its name, and None means that there is none.

    `_reads` has what the current file found in each key before it wrote to it. `_undo` has what
    each key held before the innermost branch that may not be taken.
    """

    def __init__(self, table: dict[Hashable, Any], all_passes: int) -> None:
        self.table = table
        self.all_passes = all_passes
        # Once someone puts a set here, it gets each key that is written.
        self.touched: Touched | None = None
        self._reads: dict[Hashable, Any] = {}
        self._writes: dict[Hashable, Any] = {}
        self._undo: dict[Hashable, Any] | None = None
        self._outer_files: list[tuple[dict[Hashable, Any], dict[Hashable, Any]]] = []
        self._outer_trials: list[tuple[dict[Hashable, Any] | None, int]] = []

    def get(self, key: Hashable) -> Any:
        value = self.table.get(key)
        if key not in self._writes:
            self._reads[key] = value
        return value

    def set(self, key: Hashable, value: Any, passes: int) -> None:
        if passes != self.all_passes:
            value = replaced(self.get(key), value, passes, self.all_passes)
        if self._undo is not None and key not in self._undo:
            self._undo[key] = self.table.get(key)
        self.table[key] = self._writes[key] = value
        if self.touched is not None:
            self.touched.add(key)

    @property
    def written(self) -> dict[Hashable, Any]:
        """What the current file, with those that it includes, has set."""
        return self._writes

    def begin_file(self) -> None:
        self._outer_files.append((self._reads, self._writes))
        self._reads, self._writes = {}, {}

    def end_file(self) -> Footprint:
        footprint = Footprint(tuple(self._reads), list(self._reads.values()), self._writes)
        self._reads, self._writes = self._outer_files.pop()
        self._take_in(footprint)
        return footprint

    def matches(self, footprint: Footprint) -> bool:
        """Whether all that a header depended on is as it was then."""
        return list(map(self.table.get, footprint.keys)) == footprint.values

    def replay(self, footprint: Footprint) -> None:
        """Do what a header did before."""
        table = self.table
        if (undo := self._undo) is not None:
            undo.update({key: table.get(key) for key in footprint.writes if key not in undo})
        table.update(footprint.writes)
        self._touch(footprint.writes)
        self._take_in(footprint)

    def _touch(self, keys: Iterable[Hashable]) -> None:
        if self.touched is not None:
            self.touched.update(keys)

    def _take_in(self, footprint: Footprint) -> None:
        writes = self._writes
        # Nothing includes the outermost file, so nobody will ask what it read.
        if self._outer_files:
            read = zip(footprint.keys, footprint.values, strict=True)
            self._reads.update({key: value for key, value in read if key not in writes})
        writes.update(footprint.writes)

    def begin_trial(self) -> None:
        self._outer_trials.append((self._undo, len(self._writes)))
        self._undo = {}

    def end_trial(self, passes: int) -> dict[Hashable, Any]:
        """Undo a branch for some passes, and return the values that it had set."""
        earlier = self._undo or {}
        self._undo, written_before = self._outer_trials.pop()
        for key in list(self._writes)[written_before:] if earlier else ():
            self._reads[key] = earlier[key]
        changes = {key: self.table[key] for key in earlier}
        self._touch(earlier)
        for key, old in earlier.items():
            if self._undo is not None:
                self._undo.setdefault(key, old)
            self.table[key] = self._writes[key] = replaced(
                changes[key], old, passes, self.all_passes
            )
        return changes
