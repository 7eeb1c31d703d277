"""Macros that many sets share. Their order and their rendered text are computed once."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import lru_cache

from gpudefs.macros.macro import Definition, Macro

# What one set has on top of a layer; None takes a name away.
Overlay = Mapping[str, Definition | None]
Writer = Callable[[Macro], str]


@lru_cache(maxsize=8192)
def _written(write: Writer, name: str, definition: Definition) -> str:
    return write(Macro(name, definition))


class Layer:
    """A read-only stack of dicts. Later ones override earlier ones."""

    __slots__ = ("_macros", "_names", "_parts", "_texts")

    def __init__(self, *parts: dict[str, Definition]) -> None:
        self._parts = parts
        self._macros = parts[0] if len(parts) == 1 else None
        self._names: list[str] | None = None
        self._texts: dict[Writer, list[str]] = {}

    @property
    def macros(self) -> dict[str, Definition]:
        """All its macros. They are merged on first use, since most callers ask for a few names."""
        if (macros := self._macros) is None:
            macros = {}
            for part in self._parts:
                macros.update(part)
            self._macros = macros
        return macros

    def get(self, name: str) -> Definition | None:
        for part in reversed(self._parts):
            if name in part:
                return part[name]
        return None

    def among(self, names: frozenset[str]) -> dict[str, Definition]:
        return {name: part[name] for part in self._parts for name in part.keys() & names}

    def merged(self, overlay: Overlay) -> dict[str, Definition]:
        macros = {**self.macros, **overlay}
        if None in overlay.values():
            return {name: found for name, found in macros.items() if found is not None}
        return macros  # type: ignore[return-value]

    def under(self, other: "Layer") -> "Layer":
        """This layer with another on top of it."""
        return Layer(*self._parts, *other._parts)

    def texts(self, write: Writer, overlay: Overlay) -> list[str]:
        """The text of each macro, in the order of their names."""
        macros = self.macros
        if (names := self._names) is None:
            names = self._names = sorted(macros)
        if (shared := self._texts.get(write)) is None:
            shared = self._texts[write] = [_written(write, name, macros[name]) for name in names]
        texts = shared.copy()
        # From the end, so that each change leaves the earlier positions as they are.
        for name in sorted(overlay, reverse=True):
            position = bisect_left(names, name)
            if name in macros:
                del texts[position]
            if (definition := overlay[name]) is not None:
                texts.insert(position, _written(write, name, definition))
        return texts


NO_MACROS = Layer({})
