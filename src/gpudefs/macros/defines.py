"""`Defines`, the answer that gpudefs gives."""

from collections.abc import Container, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import NamedTuple

from gpudefs.errors import QueryError, UnknownMacroError, quote, some_of
from gpudefs.gpus.macro_names import TARGET_MACROS
from gpudefs.macros.formats.render import find_format
from gpudefs.macros.layer import NO_MACROS, Layer, Overlay, Writer
from gpudefs.macros.macro import Definition, FunctionLike, as_flag
from gpudefs.macros.unknowns import NO_UNKNOWNS, UnknownMacro, UnknownNames, Unknowns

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
        return len(known_macros(self))

    def __bool__(self) -> bool:
        return bool(self._unknowns) or len(self) > 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Defines):
            return (
                known_macros(self) == known_macros(other)
                and self._unknown_names() == other._unknown_names()
            )
        return not self._unknowns and super().__eq__(other)

    def __hash__(self) -> int:
        return hash(frozenset(known_macros(self).items()))

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        by_name, unlisted = self._unknowns
        return _unpickled, (self._shared.macros, dict(self._overlay), dict(by_name), unlisted)

    def __repr__(self) -> str:
        by_name, unlisted = self._unknowns
        parts = [f"{len(known_macros(self))} macros"]
        if by_name:
            parts.append(f"{len(by_name)} unknown")
        if unlisted:
            parts.append("perhaps more")
        return f"<Defines of {', '.join(parts)}>"

    def definition(self, name: str) -> Definition | None:
        """A macro's parameters and text in one value; None if it is not defined."""
        found = self.look_up(name)
        if isinstance(found, UnknownMacro):
            raise UnknownMacroError(f"{name} is unknown: {found.cause}")
        return found

    def look_up(self, name: str) -> Definition | UnknownMacro | None:
        """As `definition`, but an unknown macro gives a value with its `cause`."""
        if name in self._overlay:
            own = self._overlay[name]
            return self._unknowns.by_name.get(name) if own is None else own
        found = self._shared.get(name)
        if found is None:
            for unlisted in self._unknowns.unlisted:
                if name in unlisted.names:
                    return UnknownMacro(unlisted.cause)
        return found

    def is_known(self, name: str) -> bool:
        """Whether gpudefs can tell a name's text, or that it is undefined."""
        return not isinstance(self.look_up(name), UnknownMacro)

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

    def evaluate(self, expression: str) -> int:
        """The value of an integer expression such as "WARP_SIZE / 2", by the rules of `#if`.

        Unlike in `#if`, a name that is not a macro raises `QueryError`. An unknown one raises
        `UnknownMacroError`, and a malformed expression `SourceError`.
        """
        # Few callers need the evaluator, and loading it would slow the command's start.
        from gpudefs.macros.evaluation import integer_value

        return integer_value(str(expression), self.definition, self.look_up)

    def flags(self) -> list[str]:
        """One raw `-DNAME=VALUE` word for each macro."""
        return self._texts(as_flag)

    def render(self, format: str = "flags") -> str:
        """The text of the set in one of `gpudefs.FORMATS`.

        Raises `FormatError` for another format, or for a macro that the format cannot carry.
        """
        write, join = find_format(format)
        return join(self._texts(write), self)

    def target_only(self) -> "Defines":
        """The macros that name the GPU, which are safe to hand to a host compiler."""
        wanted, shared = TARGET_MACROS, self._shared.macros
        kept: dict[str, Definition | None] = {n: shared[n] for n in wanted if n in shared}
        kept |= {name: found for name, found in self._overlay.items() if name in wanted}
        by_name = {
            name: unknown for name, unknown in self._unknowns.by_name.items() if name in wanted
        }
        return layered(NO_MACROS, kept, Unknowns(by_name))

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
        for name in sorted(differing.union(self._unknowns.by_name, other._unknowns.by_name)):
            old, new = self.look_up(name), other.look_up(name)
            if isinstance(old, UnknownMacro) or isinstance(new, UnknownMacro):
                unknown = [found for found in (old, new) if isinstance(found, UnknownMacro)]
                if len(unknown) == 1:
                    difference.unknown[name] = unknown[0].cause
            elif old is not None and new is not None:
                difference.changed[name] = (_shown(old), _shown(new))
            else:
                side = difference.added if old is None else difference.removed
                side[name] = _shown(old or new or "")
        return difference

    def _unknown_names(self) -> tuple[object, ...]:
        """What is unknown, whatever the causes."""
        return self._unknowns.by_name.keys(), {each.names for each in self._unknowns.unlisted}

    def _texts(self, write: Writer) -> list[str]:
        self._require_whole()
        return self._shared.texts(write, self._overlay)

    def _require_whole(self) -> None:
        if self._unknowns is NO_UNKNOWNS:
            return
        by_name, unlisted = self._unknowns
        if unlisted:
            what, cause = "some macros are", unlisted[0].cause
        else:
            first = min(by_name)
            what = f"{first} and {len(by_name) - 1} more are" if len(by_name) > 1 else f"{first} is"
            cause = by_name[first].cause
        raise UnknownMacroError(
            f"{what} unknown: {cause}. To leave them out, call known() or add --known-only"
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


def describe_unknown(defines: Defines) -> list[str]:
    """A line for each cause, with some of the macros that are unknown for it."""
    names_of: dict[str, list[str]] = {}
    for name, unknown in sorted(defines._unknowns.by_name.items()):
        names_of.setdefault(unknown.cause, []).append(name)
    for unlisted in defines._unknowns.unlisted:
        names_of.setdefault(unlisted.cause, [])
    return [f"{some_of(names, 3) or 'some macros'}: {cause}" for cause, names in names_of.items()]


def with_layer(
    defines: Defines, layer: Layer, defined: Container[str], undefined: Iterable[str]
) -> Defines:
    """A set with a new shared `layer`, which has `defined` some names on top of the old one."""
    overlay = {name: found for name, found in defines._overlay.items() if name not in defined}
    unknowns = defines._unknowns
    if unknowns is not NO_UNKNOWNS:
        by_name = {name: each for name, each in unknowns.by_name.items() if name in overlay}
        unknowns = Unknowns(by_name, unknowns.unlisted)
    return layered(layer, overlay | dict.fromkeys(undefined), unknowns)


def redefined(defines: Defines, changes: Overlay) -> Defines:
    """As `changed`, and quicker, where no macro becomes unknown."""
    if defines._unknowns is NO_UNKNOWNS:
        return layered(defines._shared, {**defines._overlay, **changes})
    return changed(defines, changes)


def changed(
    defines: Defines,
    changes: Mapping[str, Definition | UnknownMacro | None],
    unlisted: Iterable[UnknownNames] = (),
) -> Defines:
    """A set with some macros defined, undefined or made unknown."""
    overlay, by_name = dict(defines._overlay), dict(defines._unknowns.by_name)
    for name, change in changes.items():
        if isinstance(change, UnknownMacro):
            overlay[name], by_name[name] = None, change
        else:
            overlay[name] = change
            by_name.pop(name, None)
    all_unlisted = tuple(dict.fromkeys((*defines._unknowns.unlisted, *unlisted)))
    return layered(defines._shared, overlay, Unknowns(by_name, all_unlisted))


def _unpickled(
    shared: dict[str, Definition],
    overlay: Overlay,
    by_name: dict[str, UnknownMacro],
    unlisted: tuple[UnknownNames, ...],
) -> Defines:
    return layered(Layer(shared), overlay, Unknowns(by_name, unlisted))


def _shown(definition: Definition) -> str:
    if isinstance(definition, str):
        return definition
    return f"({','.join(definition.parameters)}) {definition.body}"
