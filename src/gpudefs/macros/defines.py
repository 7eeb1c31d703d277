"""`Defines`, the answer that gpudefs gives."""

from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
from typing import NamedTuple

from gpudefs.errors import QueryError, UnknownMacroError, quote, some_of
from gpudefs.macros.layer import NO_MACROS, Layer, Overlay, Writer
from gpudefs.macros.macro import Definition, FunctionLike, as_flag
from gpudefs.macros.unknowns import NO_UNKNOWNS, Doubt, Gap, Unknowns

_NAME = attrgetter("name")


class Diff(NamedTuple):
    """What turns one set into another; false if nothing does.

    A function-like macro is shown with its parameters, as in "(c) c##L". `unknown` has the cause
    for each macro that one set knows and the other does not.
    """

    added: dict[str, str]
    removed: dict[str, str]
    changed: dict[str, tuple[str, str]]
    unknown: dict[str, str]

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        lines = {name: f"+ {name} {text}" for name, text in self.added.items()}
        lines |= {name: f"- {name} {text}" for name, text in self.removed.items()}
        lines |= {name: f"~ {name} {old} -> {new}" for name, (old, new) in self.changed.items()}
        lines |= {name: f"? {name} is unknown: {cause}" for name, cause in self.unknown.items()}
        return "\n".join(lines[name].rstrip() for name in sorted(lines))


class Defines(Mapping[str, str]):
    """An immutable set of macros: name to replacement text, in sorted order.

    Some macros may be unknown. Asking for one raises `UnknownMacroError`, through `in` and `get`
    too, and so does all that needs the whole set: iteration, `len`, `flags` and `render`.
    """

    __slots__ = ("_overlay", "_shared", "_unknowns")

    def __init__(self, definitions: Mapping[str, Definition]) -> None:
        self._shared: Layer = NO_MACROS
        self._overlay: Overlay
        self._unknowns: Unknowns = NO_UNKNOWNS
        if isinstance(definitions, Defines):
            self._shared, self._unknowns = definitions._shared, definitions._unknowns
            self._overlay = definitions._overlay
        else:
            self._overlay = dict(definitions)

    def __getitem__(self, name: str) -> str:
        found = self._overlay[name] if name in self._overlay else self._shared.get(name)
        if found is None:
            self.definition(name)
            raise KeyError(name)
        return found if isinstance(found, str) else found.body

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.definition(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts(_NAME))

    def __len__(self) -> int:
        self._require_whole()
        count, shared = len(self._shared.macros), self._shared.macros
        return count + sum((d is not None) - (name in shared) for name, d in self._overlay.items())

    def __bool__(self) -> bool:
        return bool(self._unknowns) or len(self) > 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Defines):
            return known_macros(self) == known_macros(other) and self._open() == other._open()
        return not self._unknowns and super().__eq__(other)

    def __hash__(self) -> int:
        return hash(frozenset(known_macros(self).items()))

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        doubts, gaps = self._unknowns
        return _unpickled, (self._shared.macros, dict(self._overlay), dict(doubts), gaps)

    def __repr__(self) -> str:
        doubts, gaps = self._unknowns
        rest = f", {len(doubts)} unknown" * bool(doubts) + ", perhaps more" * bool(gaps)
        return f"<Defines of {len(known_macros(self))} macros{rest}>"

    def definition(self, name: str) -> Definition | None:
        """A macro's parameters and text in one value; None if it is not defined."""
        found = self.look_up(name)
        if isinstance(found, Doubt):
            raise UnknownMacroError(f"{name} is unknown: {found.cause}")
        return found

    def look_up(self, name: str) -> Definition | Doubt | None:
        """As `definition`, but an unknown macro gives a value with its `cause`."""
        if name in self._overlay:
            own = self._overlay[name]
            return self._unknowns.doubts.get(name) if own is None else own
        found = self._shared.get(name)
        if found is None:
            for gap in self._unknowns.gaps:
                if name in gap.hides:
                    return Doubt(gap.cause)
        return found

    def is_known(self, name: str) -> bool:
        """Whether it is sure what a name is defined as, or that it is undefined."""
        return not isinstance(self.look_up(name), Doubt)

    def known(self) -> "Defines":
        """The macros that are known, as a whole set in which any other name is undefined."""
        return layered(self._shared, self._overlay)

    def parameters(self, name: str) -> tuple[str, ...] | None:
        """The parameters of a function-like macro; None for an object-like one.

        Raises `KeyError` if the name is not defined.
        """
        definition = self.definition(name)
        if definition is None:
            raise KeyError(name)
        return definition.parameters if isinstance(definition, FunctionLike) else None

    def flags(self) -> list[str]:
        """One raw `-DNAME=VALUE` word for each macro."""
        return self._texts(as_flag)

    def render(self, format: str = "flags") -> str:
        """The text of the set in one of `gpudefs.FORMATS`.

        Raises `FormatError` for another format, or for a macro that the format cannot carry.
        """
        from gpudefs.macros.formats.render import find_format

        write, join = find_format(format)
        return join(self._texts(write), self)

    def target_only(self) -> "Defines":
        """The macros that name the GPU, which are safe to hand to a host compiler."""
        from gpudefs.gpus.macro_names import target_macros

        wanted, shared = target_macros(), self._shared.macros
        kept: dict[str, Definition | None] = {n: shared[n] for n in wanted if n in shared}
        kept |= {name: found for name, found in self._overlay.items() if name in wanted}
        doubts = {name: doubt for name, doubt in self._unknowns.doubts.items() if name in wanted}
        return layered(NO_MACROS, kept, Unknowns(doubts))

    def without(self, *names: str) -> "Defines":
        """The set less some macros, known or not. Raises `QueryError` if a name is not a string."""
        for name in names:
            if not isinstance(name, str):
                raise QueryError(f"without takes each name as an argument, unlike {quote(name)}")
        return changed(self, dict.fromkeys(names))

    def diff(self, other: "Defines") -> Diff:
        """What `other` adds to this set, removes from it and changes in it."""
        difference = Diff({}, {}, {}, {})
        mine, theirs = known_macros(self), known_macros(other)
        differing = {name for name, _ in mine.items() ^ theirs.items()}
        for name in sorted(differing.union(self._unknowns.doubts, other._unknowns.doubts)):
            old, new = self.look_up(name), other.look_up(name)
            if isinstance(old, Doubt) or isinstance(new, Doubt):
                doubts = [found for found in (old, new) if isinstance(found, Doubt)]
                difference.unknown.update({name: doubts[0].cause} if len(doubts) == 1 else {})
            elif old is not None and new is not None:
                difference.changed[name] = (_shown(old), _shown(new))
            else:
                side = difference.added if old is None else difference.removed
                side[name] = _shown(old or new or "")
        return difference

    def _open(self) -> tuple[object, ...]:
        """What is unknown, whatever its cause."""
        return self._unknowns.doubts.keys(), {gap.hides for gap in self._unknowns.gaps}

    def _texts(self, write: Writer) -> list[str]:
        self._require_whole()
        return self._shared.texts(write, self._overlay)

    def _require_whole(self) -> None:
        if self._unknowns is not NO_UNKNOWNS:
            names = sorted(self._unknowns.doubts)
            raise UnknownMacroError(
                f"the whole set of macros is not known: {some_of(self._unknowns.causes, 2, '; ')}"
                + f" (unknown: {some_of(names)})" * bool(names)
                + ". Take target_only() or known(), which are --target-only and --known-only on "
                "the command line, or name an upstream release and leave nothing to the machine"
            )


def layered(shared: Layer, overlay: Overlay, unknowns: Unknowns = NO_UNKNOWNS) -> Defines:
    """A set made of its parts, without copying them. An unknown name is None in the overlay."""
    defines = object.__new__(Defines)
    defines._shared, defines._overlay = shared, overlay
    defines._unknowns = unknowns if unknowns is NO_UNKNOWNS or unknowns else NO_UNKNOWNS
    return defines


def layers_of(defines: Defines) -> tuple[Layer, Overlay]:
    return defines._shared, defines._overlay


def known_macros(defines: Defines) -> dict[str, Definition]:
    """A new dict of the definitions that are known, in no order."""
    return defines._shared.merged(defines._overlay)


def with_layer(defines: Defines, layer: Layer, gone: Iterable[str]) -> Defines:
    """A set with all of a layer defined on top of it, and then some names undefined."""
    macros = layer.macros
    overlay = {n: found for n, found in defines._overlay.items() if n not in macros}
    if (unknowns := defines._unknowns) is not NO_UNKNOWNS:
        doubts = {name: doubt for name, doubt in unknowns.doubts.items() if name in overlay}
        unknowns = Unknowns(doubts, unknowns.gaps)
    return layered(defines._shared.under(layer), overlay | dict.fromkeys(gone), unknowns)


def redefined(defines: Defines, changes: Overlay) -> Defines:
    """As `changed`, and quicker, where no macro becomes unknown."""
    if defines._unknowns is NO_UNKNOWNS:
        return layered(defines._shared, {**defines._overlay, **changes})
    return changed(defines, changes)


def changed(
    defines: Defines, changes: Mapping[str, Definition | Doubt | None], gaps: Iterable[Gap] = ()
) -> Defines:
    """A set with some macros defined, undefined or made unknown."""
    overlay, doubts = dict(defines._overlay), dict(defines._unknowns.doubts)
    for name, change in changes.items():
        if isinstance(change, Doubt):
            overlay[name], doubts[name] = None, change
        else:
            overlay[name] = change
            doubts.pop(name, None)
    every_gap = tuple(dict.fromkeys((*defines._unknowns.gaps, *gaps)))
    return layered(defines._shared, overlay, Unknowns(doubts, every_gap))


def _unpickled(
    shared: dict[str, Definition], overlay: Overlay, doubts: dict[str, Doubt], gaps: tuple[Gap, ...]
) -> Defines:
    return layered(Layer(shared), overlay, Unknowns(doubts, gaps))


def _shown(definition: Definition) -> str:
    if isinstance(definition, str):
        return definition
    return f"({','.join(definition.parameters)}) {definition.body}"
