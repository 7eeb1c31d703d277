"""`Defines`, the answer that gpudefs gives."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from gpudefs.basic.macro import Definition, Macro

# Most macros are the same from one set to the next.
_printable = lru_cache(maxsize=2048)(Macro)


class Diff(NamedTuple):
    """What turns one set into another; false if nothing does.

    A function-like macro is shown with its parameters, as in "(c) c##L".
    """

    added: dict[str, str]
    removed: dict[str, str]
    changed: dict[str, tuple[str, str]]

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        lines = {name: f"+ {name} {text}" for name, text in self.added.items()}
        lines |= {name: f"- {name} {text}" for name, text in self.removed.items()}
        lines |= {name: f"~ {name} {old} -> {new}" for name, (old, new) in self.changed.items()}
        return "\n".join(lines[name].rstrip() for name in sorted(lines))


class Defines(Mapping[str, str]):
    """An immutable set of macros: name to replacement text, in sorted order."""

    __slots__ = ("_definitions",)
    _definitions: dict[str, Definition]

    def __init__(self, definitions: Mapping[str, Definition]) -> None:
        source = definitions._definitions if isinstance(definitions, Defines) else definitions
        object.__setattr__(self, "_definitions", dict(source))

    @classmethod
    def _adopt(cls, definitions: dict[str, Definition]) -> "Defines":
        """Wrap a dict that nothing else refers to, without copying it."""
        defines = object.__new__(cls)
        object.__setattr__(defines, "_definitions", definitions)
        return defines

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("Defines is immutable")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("Defines is immutable")

    def __getitem__(self, name: str) -> str:
        definition = self._definitions[name]
        return definition if isinstance(definition, str) else definition.body

    def __contains__(self, name: object) -> bool:
        return name in self._definitions

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._definitions))

    def __len__(self) -> int:
        return len(self._definitions)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Defines):
            return self._definitions == other._definitions
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash(frozenset(self._definitions.items()))

    def __reduce__(self) -> tuple[type["Defines"], tuple[dict[str, Definition]]]:
        return Defines, (dict(self._definitions),)

    def __repr__(self) -> str:
        return f"<Defines of {len(self)} macros>"

    def parameters(self, name: str) -> tuple[str, ...] | None:
        """The parameters of a function-like macro; None for an object-like one."""
        definition = self._definitions[name]
        return None if isinstance(definition, str) else definition.parameters

    def definition(self, name: str) -> Definition | None:
        """A macro's parameters and text in one value; None if it is not defined."""
        return self._definitions.get(name)

    def flags(self) -> list[str]:
        """One raw `-DNAME=VALUE` word for each macro."""
        return [macro.flag for macro in self._macros()]

    def target_only(self) -> "Defines":
        """The macros that name the GPU, which are safe to hand to a host compiler."""
        from gpudefs.basic.target_macros import target_macros

        return Defines({name: self._definitions[name] for name in target_macros() if name in self})

    def without(self, *names: str) -> "Defines":
        """The set less some macros."""
        return Defines({k: v for k, v in self._definitions.items() if k not in names})

    def render(self, format: str = "flags") -> str:
        """The text of the set in one of `gpudefs.FORMATS`."""
        from gpudefs.formats.render import render

        return render(self._macros(), format)

    def diff(self, other: "Defines") -> Diff:
        """What `other` adds to this set, removes from it and changes in it."""
        old, new = self._definitions, other._definitions
        return Diff(
            {name: _shown(new[name]) for name in other if name not in old},
            {name: _shown(old[name]) for name in self if name not in new},
            {
                name: (_shown(old[name]), _shown(new[name]))
                for name in self
                if name in new and old[name] != new[name]
            },
        )

    def _macros(self) -> list[Macro]:
        return [_printable(name, self._definitions[name]) for name in sorted(self._definitions)]


def _shown(definition: Definition) -> str:
    if isinstance(definition, str):
        return definition
    return f"({','.join(definition.parameters)}) {definition.body}"
