"""The names that are worth looking up when code uses them.

A header is replayed if all that it read is the same, so it must read as little as it can. These
sets only filter: they may be too large, and no finding depends on what else is in them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from gpudefs.gpus.macro_names import GPU_SPECIFIC_MACROS
from gpudefs.preprocessor.scanner import CODE, Directive, Source, identifiers

# A condition that reads one of these may differ from one GPU to the next.
GPU_TESTS = GPU_SPECIFIC_MACROS | {"__has_builtin"}


class WatchedNames:
    """`pattern` matches the words that some check watches for their own sake."""

    def __init__(self, pattern: str) -> None:
        # Those words, the macros that differ by GPU, and the macros that may expand to either.
        self.in_code: set[str] = set()
        # The macros that may be defined in one way for one GPU, and in another for the next.
        self.by_gpu: set[str] = set()
        self.definitions: dict[str, list[Directive]] = defaultdict(list)
        self._pattern = re.compile(pattern)
        self._words: set[str] = set()
        # For a word: the macros that have it in their text, and those that an #if on it defines.
        self._users: dict[str, list[str]] = defaultdict(list)
        self._controlled: dict[str, list[str]] = defaultdict(list)

    def add(self, source: Source) -> bool:
        """Whether a name that an earlier file has is now watched."""
        words: set[str] = set()
        for item in source.items:
            if item.word == CODE:
                words.update(item.words)
        by_gpu, in_code = [], []
        for item in source.definitions:
            self.definitions[item.name].append(item)
            words.update(item.words)
            for word in item.words:
                if word != item.name:
                    self._users[word].append(item.name)
            if self._depends_on_gpu(item.words):
                by_gpu.append(item.name)
            if not self.in_code.isdisjoint(item.words):
                in_code.append(item.name)
        for chain in source.chains:
            if chain is not source.guard:
                words.update(chain.tested)
                for word in chain.tested if chain.defined_names else ():
                    self._controlled[word] += chain.defined_names
                if self._depends_on_gpu(chain.tested):
                    by_gpu += chain.defined_names

        new_words = words - self._words
        added = _grow(self.by_gpu, by_gpu, self._users, self._controlled)
        in_code += (*added, *filter(self._pattern.fullmatch, new_words))
        added += _grow(self.in_code, in_code, self._users)
        is_stale = not self._words.isdisjoint(added)
        self._words |= new_words
        return is_stale

    def may_differ_by_gpu(self, expression: str) -> bool:
        return self._depends_on_gpu(identifiers(expression))

    def is_mentioned(self, word: str) -> bool:
        return word in self._words

    def macros_with(self, word: str) -> list[str]:
        """The macros that have a word in their text."""
        return list(dict.fromkeys(self._users.get(word, ())))

    def _depends_on_gpu(self, words: Iterable[str]) -> bool:
        return not (GPU_TESTS.isdisjoint(words) and self.by_gpu.isdisjoint(words))


def _grow(names: set[str], pending: list[str], *links: Mapping[str, list[str]]) -> list[str]:
    """Add some names and all that they lead to. Returns those that are new."""
    added = []
    while pending:
        name = pending.pop()
        if name not in names:
            names.add(name)
            added.append(name)
            for linked in links:
                pending += linked.get(name, ())
    return added
