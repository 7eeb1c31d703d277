"""Following the directives of a translation unit, once for all its passes."""

import os
import re
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from gpudefs.errors import GpudefsError, LimitError, SourceError, quote
from gpudefs.files.reading import MEBIBYTE, read_text
from gpudefs.macros.expressions.definitions import macro_name
from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.macros.expressions.tokens import Dialect
from gpudefs.preprocessor import pragmas
from gpudefs.preprocessor.branching import Branching
from gpudefs.preprocessor.libraries import ANY, family_of, surely_defined_by
from gpudefs.preprocessor.masks import NO_CAUSES, Reach, gathered, parts
from gpudefs.preprocessor.missing import (
    MISSING,
    Missing,
    Undefined,
    after_miss,
    after_undef,
    era_of,
    may_be_any_text,
)
from gpudefs.preprocessor.overrides import Overrides, families_missed
from gpudefs.preprocessor.scanner import CODE, OPENS, Chain, Directive, Source, scan
from gpudefs.preprocessor.scopes import Conditions, Decision, by_group, decide_defined
from gpudefs.preprocessor.search import File, Wanted, spelled_header
from gpudefs.preprocessor.setting import COMMAND_LINE, Setting
from gpudefs.preprocessor.state import Aliased, Footprint, Once, Seen, State
from gpudefs.preprocessor.traces import Fault, NotFound, Stop, Trace, credit

MAX_SOURCE_SIZE = 64 * MEBIBYTE
MAX_INCLUDE_DEPTH = 200
MAX_DIRECTIVES = 5_000_000

_REMEMBERED_READINGS = 8
_INCLUDES = ("include", "include_next", "import")
_IGNORED = ("", "warning", "ident", "sccs", "assert", "unassert", "embed", "line")
# A task yields the tasks that must finish before it goes on. That keeps Python's stack flat.
_Task = Iterator["_Task"]


class _Reading(NamedTuple):
    """One way in which a header was read, to be replayed wherever it would go the same way."""

    footprint: Footprint
    questions: dict[Hashable, Any]
    settings: set[Setting]
    trace: Trace
    epoch: int | None
    missed: list[str]


class Walk:
    """Walks any number of translation units of one dialect, and adds up what happens in them.

    A subclass may watch the files that are not the system's, through the `on_` methods.
    """

    keeps_code = False

    def __init__(self, dialect: Dialect, *, missing_is_empty: bool = False) -> None:
        self.dialect = dialect
        self.totals: dict[Hashable, Reach] = {}
        self.state = State({}, 0)
        self.expanded = 0
        # A subclass counts this up when what it saw in earlier readings no longer suffices.
        self.epoch = 0
        self._missing_is_empty = missing_is_empty
        self._sources: dict[tuple[str, bool], Source] = {}
        self._readings: dict[tuple[File, int, int], list[_Reading]] = {}
        self._conditions = Conditions()
        self._overrides = Overrides()
        self._files: list[tuple[File, Source]] = []
        self._questions: dict[Hashable, Any] = {}
        self._trace = Trace()
        self._at = Directive("", 0, "", "")
        self._steps = 0

    def run(self, setting: Setting, file: File | None, source: Source | None = None) -> None:
        """Read the forced includes and then a file, or a `source` that stands for it."""
        self._setting, self.state = setting, State(dict(setting.macros), setting.everyone)
        self._files, self._trace, self._steps, self.expanded = [], Trace(), 0, 0
        reach = Reach(setting.everyone, setting.everyone)
        line = File(os.path.join(setting.directory, COMMAND_LINE), COMMAND_LINE)
        if file and source:
            self.on_source(file, source)
        tasks = [self._read(file, source or self._source(file), reach)] if file else []
        for headers, is_system in ((setting.forced, False), (setting.implicit, True)):
            includer = line._replace(is_system=is_system)
            tasks.append(self._read(includer, Source(headers, [], None, False), reach))
        try:
            while tasks:
                if (task := next(tasks[-1], None)) is None:
                    tasks.pop()
                else:
                    tasks.append(task)
        except LimitError as error:
            raise LimitError(f"{self._at.file}:{self._at.line}: {error}") from None
        credit(self._trace, reach, self.totals)

    def emit(self, event: Hashable, reach: Reach) -> None:
        if reach.possible:
            self._trace.events.append((event, reach))

    def on_source(self, file: File, source: Source) -> None:
        """Once for each file, before it is first read."""

    def on_file(self, source: Source, reach: Reach) -> None: ...

    def on_file_end(self) -> None: ...

    def on_arm(self, arm: Directive, decision: Decision, reach: Reach) -> None:
        """`reach` is that of the condition."""

    def on_chain_end(self, chain: Chain, reach: Reach, through_none: Reach) -> None: ...

    def on_stop(self, directive: Directive, reach: Reach) -> None: ...

    def on_code(self, code: Directive, reach: Reach) -> None: ...

    def compute(self, name: str, operand: str) -> Any:
        if name == "__LINE__":
            is_plain = self._at.is_one_line and not self._files[-1][1].has_line_directive
            return self._at.line if is_plain else None
        return self._ask((name, operand)) if operand else None

    def has_include(self, name: str, is_angled: bool, is_next: bool) -> int | None:
        return 1 if self._find(name, is_angled, is_next) else 0 if self._missing_is_empty else None

    def _ask(self, question: Hashable) -> Any:
        answer = self._questions[question] = self._setting.answer(question)
        return answer

    def _find(self, name: str, is_angled: bool, is_next: bool) -> File | None:
        includer = self._files[-1][0]
        beside = "" if is_angled else os.path.dirname(includer.path)
        after = includer.found_in if is_next else None
        found: File | None = self._ask(Wanted(name, is_angled, beside, after, includer.is_system))
        return found

    def _source(self, file: File) -> Source:
        key = (file.identity, file.is_system)
        if key not in self._sources:
            keep_code = self.keeps_code and not file.is_system
            text = read_text(file.path, MAX_SOURCE_SIZE)
            self._sources[key] = scan(text, file.path, self.dialect, keep_code=keep_code)
            if not file.is_system:
                self.on_source(file, self._sources[key])
        return self._sources[key]

    def _read(self, file: File, source: Source, reach: Reach) -> _Task:
        items, state, is_watched = source.items, self.state, not file.is_system
        self._steps += len(items)
        if self._steps > MAX_DIRECTIVES:
            raise LimitError(
                f"one file's includes are over the limit of {MAX_DIRECTIVES:,} directives"
            )
        self._files.append((file, source))
        if is_watched:
            self.on_file(source, reach)
        chains: list[Branching] = []
        guard = source.guard and source.guard.negated_name
        position = 0
        while position < len(items):
            item = self._at = items[position]
            position += 1
            word = item.word
            if word == "define" and item.name:
                state.set(item.name, item.definition, reach.possible)
                if is_watched and item.name != guard:
                    self._overrides.expose(state, item.name, reach.possible)
            elif word == "endif":
                reach = self._end_chain(item.chain, chains.pop(), is_watched)
            elif word in OPENS or (word[:2] == "el" and hasattr(item, "chain")):
                if word in OPENS:
                    chains.append(Branching(state, reach))
                reach = self._enter_arm(item, chains[-1], source, is_watched)
                position = position if reach.possible else item.next
            elif word == CODE:
                self.on_code(item, reach)
            elif word in _INCLUDES:
                yield from self._include(item, reach)
            else:
                self._perform(item, reach)
        self._files.pop()
        if is_watched:
            self.on_file_end()

    def _enter_arm(
        self, arm: Directive, branching: Branching, source: Source, is_watched: bool
    ) -> Reach:
        branching.leave()
        passes, word = branching.remaining, arm.word
        if word == "else" or not passes:
            decision = Decision(passes)
        elif arm.chain is source.guard or (arm.name and word != "if"):
            # No missing header is taken to define the guard of one that is there.
            is_guard = arm.chain is source.guard
            name = arm.chain.negated_name if is_guard else arm.name
            decision = decide_defined(self.state, name, passes, sees_missing=not is_guard)
            if is_guard or word.endswith("ndef"):
                decision = Decision(passes & ~(decision.true | decision.undecided), *decision[1:])
        else:
            text = arm.text if word in ("if", "elif") else f"defined {arm.text}"
            decision = self._conditions.decide(self, text, passes)
        for message, failing in decision.faults:
            self.emit(Fault(arm, message), branching.reach.only(failing))
        if is_watched:
            self.on_arm(arm, decision, branching.reach)
        reach = branching.enter(decision.true, decision.undecided, decision.causes)
        if is_watched:
            self.emit(arm, reach)
        return reach

    def _end_chain(self, chain: Chain, branching: Branching, is_watched: bool) -> Reach:
        branching.leave()
        if not branching.is_decided:
            branching.close(self._when_skipped(chain.negated_name) if chain.negated_name else {})
        if is_watched:
            self.on_chain_end(chain, branching.outer, branching.reach)
        return branching.outer

    def _when_skipped(self, name: str) -> dict[Hashable, Any]:
        """If `#ifndef X` is skipped then X is defined, which makes an include guard work."""

        def defined(meaning: Any, missing: Missing | None) -> Any:
            if meaning is None or isinstance(meaning, Undefined):
                meaning = Unknown(frozenset((name,)))
            if not isinstance(meaning, Unknown) or meaning.is_defined:
                return meaning
            is_operand = meaning.is_operand and not may_be_any_text(name, missing)
            return Unknown(meaning.depends_on, True, is_operand)

        found = (
            (some, defined(meaning, missing))
            for passes, meaning in parts(self.state.get(name), self.state.everyone)
            for some, missing in parts(self.state.get(MISSING), passes)
        )
        return {name: gathered(found)}

    def _perform(self, directive: Directive, reach: Reach) -> None:
        word, file = directive.word, self._files[-1][0]
        try:
            if word == "undef" and directive.name:
                self._undefine(directive.name, reach.possible)
            elif word in ("define", "undef"):
                macro_name(directive.text, self.dialect)
            elif word == "error" or (word == "pragma" and re.match(r"GCC\s+error", directive.text)):
                self.emit(Stop(directive, file.is_system), reach)
                if not file.is_system:
                    self.on_stop(directive, reach)
            elif word == "pragma":
                pragmas.perform(self, directive.text, file.identity, reach.possible)
            elif word not in _IGNORED and not word.isdigit() and not self.dialect.assembly:
                raise SourceError(f"{quote('#' + word)} is not a directive")
        except SourceError as error:
            self.emit(Fault(directive, str(error)), reach)

    def _undefine(self, name: str, passes: int) -> None:
        for some, missing in parts(self.state.get(MISSING), passes):
            if missing and (now := after_undef(missing)) != missing:
                self.state.set(MISSING, missing := now, some)
            self.state.set(name, Undefined(era_of(missing)) if missing else None, some)

    def _include(self, directive: Directive, reach: Reach) -> Iterator[_Task]:
        if len(self._files) > MAX_INCLUDE_DEPTH:
            raise LimitError(
                f"#include nests deeper than the limit of {MAX_INCLUDE_DEPTH}; is there a cycle?"
            )
        for within, header in self._headers(directive, reach):
            is_aliased = (
                header and self.dialect.ms_extensions and self.state.get(Aliased(header[0]))
            )
            file = (
                None
                if is_aliased or not header
                else self._find(*header, directive.word == "include_next")
            )
            if file is None:
                self._miss(
                    header[0] if header else directive.text, directive, within, bool(is_aliased)
                )
                continue
            try:
                source = self._source(file)
            except LimitError:
                raise
            except GpudefsError as error:
                self.emit(Fault(directive, str(error)), within)
                continue
            yield from self._include_once(file, source, directive.word == "import", within)

    def _headers(
        self, directive: Directive, reach: Reach
    ) -> list[tuple[Reach, tuple[str, bool] | None]]:
        """A macro may name another header for each pass."""
        if plain := spelled_header(directive.text):
            return [(reach, plain)]
        found = []
        for scope, header in by_group(
            self, reach.possible, lambda s: s.header_name(directive.text)
        ):
            if isinstance(header, SourceError):
                self.emit(Fault(directive, str(header)), reach.only(scope.alike))
            else:
                found.append((reach.only(scope.alike), header))
        return found

    def _miss(self, header: str, directive: Directive, reach: Reach, is_aliased: bool) -> None:
        family = ANY if is_aliased else family_of(header)
        self.emit(NotFound(header, directive, family), reach)
        for name in surely_defined_by(header):
            self.state.set(name, Unknown(frozenset((name,)), is_defined=True), reach.possible)
        if not self._missing_is_empty:
            for passes, missing in parts(self.state.get(MISSING), reach.possible):
                self.state.set(MISSING, after_miss(missing, family), passes)
            self._overrides.miss(self.state, family, reach.possible)

    def _include_once(
        self, file: File, source: Source, is_import: bool, reach: Reach
    ) -> Iterator[_Task]:
        state, once = self.state, Once(file.identity)
        if source.guard:
            name = source.guard.negated_name
            guarded = decide_defined(state, name, reach.possible, sees_missing=False).true
            if guarded == reach.possible and not is_import:
                return
        fresh = undecided = 0
        causes = NO_CAUSES
        for passes, barred in parts(
            state.get(Seen(file.identity) if is_import else once), reach.possible
        ):
            if isinstance(barred, Unknown):
                undecided, causes = undecided | passes, causes | barred.depends_on
            elif not barred:
                fresh |= passes
        if is_import:
            state.set(once, True, reach.possible)
        if fresh or undecided:
            branching = Branching(state, reach)
            within = branching.enter(fresh, undecided, causes)
            if not self._replay(file, within):
                yield self._record(file, source, within)
            branching.leave()
            if undecided:
                branching.close({once: True})

    def _replay(self, file: File, reach: Reach) -> bool:
        setting = self._setting
        for reading in self._readings.get((file, setting.everyone, reach.possible), ()):
            if reading.epoch not in (None, self.epoch):
                continue
            if setting not in reading.settings:
                if any(
                    setting.answer(asked) != answer for asked, answer in reading.questions.items()
                ):
                    continue
                reading.settings.add(setting)
            if all(
                self._overrides.are_covered(self.state, family, reading.footprint)
                for family in reading.missed
            ) and self.state.replay(reading.footprint):
                self._take_in(reading, reach)
                return True
        return False

    def _record(self, file: File, source: Source, reach: Reach) -> _Task:
        outer = self._trace, self._questions
        self._trace, self._questions, epoch = Trace(), {}, self.epoch
        self.state.begin_file()
        self.state.set(Seen(file.identity), True, reach.possible)
        yield self._read(file, source, Reach(reach.possible, reach.possible))
        footprint, when = self.state.end_file(), None if file.is_system else epoch
        missed = families_missed(footprint)
        reading = _Reading(footprint, self._questions, {self._setting}, self._trace, when, missed)
        earlier = self._readings.setdefault((file, self._setting.everyone, reach.possible), [])
        earlier[:] = [reading, *earlier[: _REMEMBERED_READINGS - 1]]
        self._trace, self._questions = outer
        self._take_in(reading, reach)

    def _take_in(self, reading: _Reading, reach: Reach) -> None:
        self._trace.includes.append((reading.trace, reach))
        if len(self._files) > 1:
            self._questions.update(reading.questions)
