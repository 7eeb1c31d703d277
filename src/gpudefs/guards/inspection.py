"""A walk that shows the project's own files to the checks."""

from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from attrs import frozen

from gpudefs.guards.pass_set import PassSet
from gpudefs.guards.sites import Site, enclosing_calls, end_of_call, plain_text, sites_of
from gpudefs.guards.watched_names import GPU_TESTS, WatchedNames
from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.macros.expressions.tokens import Token
from gpudefs.macros.macro import FunctionLike
from gpudefs.preprocessor.code_scope import expansions
from gpudefs.preprocessor.masks import NOWHERE, Reach, parts, union
from gpudefs.preprocessor.missing import Undefined
from gpudefs.preprocessor.scanner import Chain, Directive, Source, identifiers
from gpudefs.preprocessor.scopes import Decision
from gpudefs.preprocessor.sources import Sources
from gpudefs.preprocessor.walk import Mode, Walk


@frozen
class Visited:
    """A file was read for a command that has `all_passes`."""

    path: str
    all_passes: int


@frozen
class ChosenByGPU:
    """A chain tests a GPU's macro, or a macro that such a chain defines."""

    chain: Chain


class Use(NamedTuple):
    """Code uses a name that is not a macro, by itself or through macros."""

    name: str
    meaning: Undefined | None
    site: Site
    # What the word at the site expands to, with its arguments.
    tokens: Sequence[Token]

    @property
    def is_direct(self) -> bool:
        """Whether the name itself is at the site, and not a macro that expands to it."""
        return self.site.word == self.name


class Watcher:
    """The part of a check that runs during the walk. It may only emit events and use the state.

    It must keep nothing else that depends on the macros, since a header's events are replayed.
    """

    # A regular expression for the words that it wants `on_use` for. It may also want the macros
    # that differ by GPU.
    word_pattern = ""

    def on_condition(
        self, walk: "Inspection", arm: Directive, decision: Decision, reach: Reach
    ) -> None: ...

    def on_gpu_chain_end(self, walk: "Inspection", chain: Chain, reach: Reach) -> None: ...

    def on_define(self, walk: "Inspection", directive: Directive, reach: Reach) -> None: ...

    def on_message(self, walk: "Inspection", directive: Directive, reach: Reach) -> None:
        """An `#error` or a `#warning`."""

    def marked_code(self, source: Source) -> Iterator[tuple[Directive, Hashable]]:
        """Pieces of code to stop at, each with what `on_marked_code` is then given."""
        return iter(())

    def on_marked_code(self, walk: "Inspection", mark: Any, reach: Reach) -> None: ...

    def wants(self, walk: "Inspection", name: str, meaning: Undefined | None, passes: int) -> int:
        """The passes for which a use of the name matters. Only then are macros expanded."""
        return 0

    def on_use(self, walk: "Inspection", use: Use, reach: Reach) -> None: ...

    def on_unit_end(self, walk: "Inspection", reach: Reach) -> None: ...


class BranchWalk(Walk):
    """Notes which files it reads, and watches nothing else."""

    def on_file(self, source: Source, reach: Reach) -> None:
        self.emit(Visited(source.path, self.state.all_passes), reach)


class Inspection(BranchWalk):
    def __init__(
        self, sources: Sources, mode: Mode, passes: PassSet, watchers: Sequence[Watcher]
    ) -> None:
        super().__init__(sources, mode)
        self.passes = passes
        self.names = WatchedNames("|".join(filter(None, (w.word_pattern for w in watchers))))
        self._marks: dict[Directive, list[tuple[Watcher, Hashable]]] = {}
        self._open_gpu_chains: set[Chain] = set()
        self._all_passes_of_units: set[int] = set()
        self._watchers = watchers
        # The hooks that run most often are called only where they do something.
        self._of_conditions, self._of_defines, self._of_uses = (
            [each for each in watchers if getattr(type(each), hook) is not getattr(Watcher, hook)]
            for hook in ("on_condition", "on_define", "wants")
        )

    def on_source(self, source: Source) -> bool:
        for watcher in self._watchers:
            for code, mark in watcher.marked_code(source):
                self._marks.setdefault(code, []).append((watcher, mark))
        return self.names.add(source)

    def definitions_in_unit(self, name: str) -> list[Directive]:
        """The `#define` of a name in the files that the current unit has read so far."""
        return [each for each in self.names.definitions.get(name, ()) if self.has_read(each.file)]

    def passes_reaching(self, path: str) -> int:
        """Those that may reach a file in any unit. Ask once all are walked."""
        visits = (Visited(path, each) for each in self._all_passes_of_units)
        return union(self.totals.get(visit, NOWHERE).possible for visit in visits)

    def on_arm(self, arm: Directive, decision: Decision, reach: Reach) -> None:
        if not decision.names:
            return
        chain = arm.chain
        if chain and any(map(self._is_by_gpu, chain.tested.union(decision.names))):
            self._open_gpu_chains.add(chain)
        for watcher in self._of_conditions:
            watcher.on_condition(self, arm, decision, reach)

    def _is_by_gpu(self, name: str) -> bool:
        if name in self.names.by_gpu:
            return bool(self.state.get(_by_gpu_key(name)))
        return name in GPU_TESTS

    def on_chain_end(self, chain: Chain, reach: Reach) -> None:
        if chain in self._open_gpu_chains:
            self._open_gpu_chains.remove(chain)
            self.emit(ChosenByGPU(chain), reach)
            for name in chain.defined_names:
                self.state.set(_by_gpu_key(name), True, self.state.all_passes)
            for watcher in self._watchers:
                watcher.on_gpu_chain_end(self, chain, reach)

    def on_define(self, directive: Directive, reach: Reach) -> None:
        for watcher in self._of_defines:
            watcher.on_define(self, directive, reach)

    def on_message(self, directive: Directive, reach: Reach) -> None:
        for watcher in self._watchers:
            watcher.on_message(self, directive, reach)

    def on_unit_end(self, reach: Reach) -> None:
        self._all_passes_of_units.add(reach.possible)
        for watcher in self._watchers:
            watcher.on_unit_end(self, reach)

    def on_code(self, code: Directive, reach: Reach) -> None:
        for watcher, mark in self._marks.get(code, ()):
            watcher.on_marked_code(self, mark, reach.only(self.passes.real))
        passes = reach.possible & self.passes.real
        for word in sorted(self.names.in_code.intersection(code.words)):
            wanted = [
                (watcher, name, meaning, wanting)
                for name, meaning, some in self._leaves(word, passes)
                for watcher in self._of_uses
                if (wanting := watcher.wants(self, name, meaning, some))
            ]
            for site in sites_of(word, code) if wanted else ():
                self._report_uses(site, wanted, reach)

    def _leaves(self, word: str, passes: int) -> Iterator[tuple[str, Undefined | None, int]]:
        """The watched names that a word may expand to and that are not macros themselves."""
        seen: dict[str, int] = {}
        pending = [(word, passes)]
        while pending:
            name, passes = pending.pop()
            passes &= ~seen.get(name, 0)
            seen[name] = seen.get(name, 0) | passes
            for some, found in parts(self.state.get(name), passes):
                for meaning in found.alternatives if type(found) is Unknown else (found,):
                    if meaning is None or type(meaning) is Undefined:
                        yield name, meaning, some
                    else:
                        inner = self.names.in_code.intersection(body_words(meaning))
                        pending += ((each, some) for each in sorted(inner))

    def _report_uses(
        self, site: Site, wanted: list[tuple[Watcher, str, Undefined | None, int]], reach: Reach
    ) -> None:
        """Expand the word, since a macro may drop a name, paste it, or make a string of it."""
        start, name_end = site.start, site.end
        for callee, position in enclosing_calls(site):
            if self.state.get(callee) is not None:
                start, name_end = position, position + len(callee)
                break
        text = site.code.text[start : end_of_call(plain_text(site.code), name_end)]
        for expansion in expansions(self, text, union(some for *_, some in wanted)):
            within = reach.only(expansion.passes)
            if expansion.depends_on:
                within = Reach(0, within.possible, within.causes | expansion.depends_on)
            for watcher, name, meaning, some in wanted:
                if within.possible & some:
                    use = Use(name, meaning, site, expansion.tokens)
                    watcher.on_use(self, use, within.only(some))


def _by_gpu_key(name: str) -> Hashable:
    return "chosen by GPU", name


@lru_cache(maxsize=8192)
def body_words(definition: Hashable) -> frozenset[str]:
    if isinstance(definition, FunctionLike):
        return frozenset(identifiers(definition.body).difference(definition.parameters))
    return frozenset(identifiers(definition) if isinstance(definition, str) else ())


def has_token(use: Use) -> bool:
    """Whether the name is still there after expansion."""
    return any(token.text == use.name for token in use.tokens)
