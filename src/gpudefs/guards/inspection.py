"""A walk that also watches the project's own files: their conditions, chains and code."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gpudefs.driver.passes.results import PassResult
from gpudefs.gpus.macro_names import GPU_NAME_MACROS, WAVEFRONT_MACROS
from gpudefs.guards import events
from gpudefs.guards.code import failed_asserts, lines_of
from gpudefs.guards.events import Place
from gpudefs.guards.roster import Roster
from gpudefs.guards.suspects import Suspects, body_words
from gpudefs.macros.expressions.tokens import MAX_TEXT_SIZE, Dialect, tokenize
from gpudefs.preprocessor.masks import Reach, parts, union
from gpudefs.preprocessor.missing import Undefined
from gpudefs.preprocessor.misspellings import looks_like_compilers
from gpudefs.preprocessor.scanner import BREAK, CODE, Chain, Directive, Source
from gpudefs.preprocessor.scopes import Decision, PassScope, by_group, decide_defined
from gpudefs.preprocessor.search import File
from gpudefs.preprocessor.vocabulary import is_compiler_macro
from gpudefs.preprocessor.walk import Walk
from gpudefs.releases import rules
from gpudefs.targets.builtins import PREFIX

_NAME_THE_VERSION = ("__clang_major__", "__clang_minor__", "__clang_patchlevel__", "__has_")


class _ChosenBy(NamedTuple):
    """The key of the chain, chosen by GPU, that a macro's definition follows from."""

    name: str
    kind: str = "chosen by"


class Inspection(Walk):
    keeps_code = True

    def __init__(self, dialect: Dialect, roster: Roster, *, missing_is_empty: bool) -> None:
        super().__init__(dialect, missing_is_empty=missing_is_empty)
        self.passes: Mapping[int, PassResult] = {}
        self.sources: dict[str, Source] = {}
        self.suspects = Suspects()
        self._roster = roster
        self._asserts: dict[Directive, list[int]] = {}
        # For each open file and each open chain in it, the innermost chain that is chosen by GPU.
        self._chosen: list[tuple[Chain | None, bool]] = []

    def on_source(self, file: File, source: Source) -> None:
        self.sources[file.path] = source
        self.epoch += self.suspects.add(source)
        for code, line in failed_asserts(source):
            self._asserts.setdefault(code, []).append(line)

    def on_file(self, source: Source, reach: Reach) -> None:
        self._chosen.append((None, False))
        if source.items:
            self.emit(events.Visited(source.items[0].file, self.state.everyone), reach)

    def on_file_end(self) -> None:
        self._chosen.pop()

    def on_arm(self, arm: Directive, decision: Decision, reach: Reach) -> None:
        root = self._chooser(arm.chain, decision.names)
        if arm is arm.chain.arms[0]:
            root = root or self._chooser(arm.chain, sorted(arm.chain.tested))
            self._chosen.append((root or self._chosen[-1][0], root is not None))
        elif root:
            self._chosen[-1] = (root, True)
        for name, passes in decision.zeroes:
            if name in WAVEFRONT_MACROS:
                self._uses_removed(name, reach.only(passes), decision.names, arm, [arm.line])
        for name in filter(looks_like_compilers, decision.names):
            found = decide_defined(self.state, name, reach.possible, sees_missing=True)
            self.emit(events.TestsUndefined(arm, name), reach.only(~(found.true | found.undecided)))
        own = [n for n in decision.names if is_compiler_macro(n) and n not in WAVEFRONT_MACROS]
        if own and not any(name.startswith(_NAME_THE_VERSION) for name in own):
            self.emit(events.ReadsCompiler(arm), reach)

    def _chooser(self, chain: Chain, names: Iterable[str]) -> Chain | None:
        """The chain in which a GPU's macro is tested, if this one is it or follows from it."""
        for name in names:
            if name in GPU_NAME_MACROS:
                return chain
            for _, root in parts(self.state.get(_ChosenBy(name)), self.state.everyone):
                if isinstance(root, Chain):
                    return root
        return None

    def on_chain_end(self, chain: Chain, reach: Reach, through_none: Reach) -> None:
        root, is_chosen = self._chosen.pop()
        if not is_chosen:
            return
        for name in dict.fromkeys(item.name for item in chain.defines):
            self.state.set(_ChosenBy(name), root, self.state.everyone)
            for passes, meaning in parts(self.state.get(name), through_none.possible):
                if meaning is None or isinstance(meaning, Undefined):
                    since = meaning.since if meaning else 0
                    self.state.set(name, Undefined(since, events.NoArm(chain, name)), passes)
                    self.emit(events.NoArm(chain, name), through_none.only(passes))

    def on_stop(self, directive: Directive, reach: Reach) -> None:
        if self._chosen and self._chosen[-1][0]:
            self.emit(events.StopByGPU(Place.of(directive)), reach)

    def on_code(self, code: Directive, reach: Reach) -> None:
        reach = reach.only(self._roster.real)
        for line in self._asserts.get(code, ()):
            self.emit(events.FailedAssert(Place(code.file, line)), reach)
            self.on_stop(Directive(code.file, line, CODE, ""), reach)
        if reach.sure:
            found: dict[tuple[str, str, Any], int] = {}
            for word in sorted(self.suspects.words_of[code] & self.suspects.names):
                self._follow(word, reach.sure, self._chosen[-1][0], found)
            if found:
                self._report(code, found, reach)

    def _follow(
        self,
        word: str,
        passes: int,
        chosen_by: Chain | None,
        found: dict[tuple[str, str, Any], int],
    ) -> None:
        """Note each name that a word may expand to which is a fault for some passes."""
        seen: dict[str, int] = {}
        pending = [(word, passes, chosen_by)]
        while pending:
            name, passes, chosen_by = pending.pop()
            passes &= ~seen.get(name, 0)
            seen[name] = seen.get(name, 0) | passes
            for some, meaning in parts(self.state.get(name), passes):
                if meaning is None or isinstance(meaning, Undefined):
                    cause, lacking = self._fault(name, meaning, some, chosen_by)
                    if lacking:
                        found[word, name, cause] = found.get((word, name, cause), 0) | lacking
                elif inner := body_words(meaning) & self.suspects.names:
                    root = chosen_by or self.state.get(_ChosenBy(name))
                    pending += (
                        (n, some, root if isinstance(root, Chain) else None) for n in sorted(inner)
                    )

    def _fault(
        self, name: str, meaning: Undefined | None, passes: int, chosen_by: Chain | None
    ) -> tuple[Any, int]:
        """Why an undefined name must not be used, and by which of the passes."""
        if name.startswith(PREFIX) and chosen_by:
            answers = parts(self.compute("__has_builtin", name), passes & self._roster.devices)
            return chosen_by, sum(some for some, has in answers if has is not None and not has)
        if name in WAVEFRONT_MACROS or (meaning and meaning.lacked_in):
            hidden = decide_defined(self.state, name, passes, sees_missing=True).undecided
            return (
                None if name in WAVEFRONT_MACROS else meaning and meaning.lacked_in,
                passes & ~hidden,
            )
        return None, 0

    def _report(
        self, code: Directive, found: Mapping[tuple[str, str, Any], int], reach: Reach
    ) -> None:
        surviving = self._surviving(code, {name for _, name, _ in found}, union(found.values()))
        for (word, name, cause), passes in found.items():
            within, lines = reach.only(passes & surviving[name]), lines_of(word, code)
            if name in WAVEFRONT_MACROS:
                self._uses_removed(name, within, [word] * (word != name), code, lines)
                continue
            for at in (Place(code.file, line) for line in lines):
                is_lacking = isinstance(cause, events.NoArm)
                event = (
                    events.UsesLacking(cause, at)
                    if is_lacking
                    else events.UsesAbsentBuiltin(name, cause, at)
                )
                self.emit(event, within)

    def _surviving(self, code: Directive, names: set[str], passes: int) -> dict[str, int]:
        """The passes for which each name is left, and not dropped, pasted or made a string."""

        def left(scope: PassScope) -> set[str]:
            text = code.text.replace(BREAK, " ")
            return {
                token.text for token in scope.expander().expand(tokenize(text, self.dialect), 1)
            }

        surviving = dict.fromkeys(names, passes if len(code.text) > MAX_TEXT_SIZE else 0)
        for scope, words in by_group(self, passes, left) if len(code.text) <= MAX_TEXT_SIZE else ():
            for name in names.intersection(words) if isinstance(words, set) else names:
                surviving[name] |= scope.alike
        return surviving

    def _uses_removed(
        self, name: str, reach: Reach, through: Iterable[str], at: Directive, lines: list[int]
    ) -> None:
        last = max(rules.WAVEFRONT_SIZE_MACRO.majors)
        later = sum(
            bit for label, bit in self._roster.bits.items() if label.version.release.major > last
        )
        for passes, meaning in parts(self.state.get(name), reach.possible & later):
            # A -U says that the user knows.
            if at.word != CODE and meaning and meaning.since is None:
                continue
            written = (
                self._definition_with(name, through)
                if name not in at.text or at.word == CODE
                else None
            )
            for place in (Place(at.file, line) for line in lines):
                source = Place(written.file, written.line) if written else place
                self.emit(
                    events.UsesRemoved(name, source, place, at.word == CODE), reach.only(passes)
                )

    def _definition_with(self, name: str, macros: Iterable[str]) -> Directive | None:
        """The definition in force, of one of some macros or of what they use, that has the name."""
        pending, seen = list(macros), set()
        while pending:
            macro = pending.pop()
            if macro not in seen:
                seen.add(macro)
                in_force = [m for _, m in parts(self.state.get(macro), self.state.everyone)]
                for item in self.suspects.definitions.get(macro, ()):
                    if item.definition in in_force:
                        if name in (words := body_words(item.definition)):
                            return item
                        pending += sorted(words)
        return None
