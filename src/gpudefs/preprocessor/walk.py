"""Following the directives of a translation unit, once for all its passes."""

import os
import re
from collections.abc import Hashable, Iterator
from enum import Enum, auto
from typing import Any

from gpudefs.errors import FileError, GpudefsError, LimitError, SourceError, quote
from gpudefs.macros.expressions.definitions import macro_name
from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.preprocessor import likely, pragmas
from gpudefs.preprocessor.branching import Branching
from gpudefs.preprocessor.budget import Budget
from gpudefs.preprocessor.environment import COMMAND_LINE, Environment
from gpudefs.preprocessor.libraries import ANY, OPTIONS, family_of, surely_defined_by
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
from gpudefs.preprocessor.overrides import Overrides
from gpudefs.preprocessor.replay import HeaderCache, HeaderRecord, record_of
from gpudefs.preprocessor.scanner import CODE, INCLUDES, OPENS, Chain, Directive, Source
from gpudefs.preprocessor.scopes import Conditions, Decision, by_group, decide_defined
from gpudefs.preprocessor.search import File, IncludeRequest, file_at, spelled_header
from gpudefs.preprocessor.sources import Sources
from gpudefs.preprocessor.state import State, aliased_key, once_key, seen_key
from gpudefs.preprocessor.traces import Fault, Included, NotFound, Stop, Trace, credit

MAX_INCLUDE_DEPTH = 200
MAX_DIRECTIVES = 5_000_000

# Among the answers of a header, this says that it cannot be replayed.
_DEPENDS_ON_INCLUDERS = "depends on includers"
_IGNORED = ("", "ident", "sccs", "assert", "unassert", "embed", "line")
# A task yields the tasks that must finish before it goes on. That keeps Python's stack flat.
_Task = Iterator["_Task"]


class Mode(Enum):
    """What a walk makes of the headers that are not found, and of the build's options."""

    # A missing header may define what its family can, so that each sure answer is clang's.
    EXACT = auto()
    # The same, and a header of no known family may also change the macros of -D and -U.
    STRICT = auto()
    # A missing header sets only options, and so may the build. See `likely.py`.
    LIKELY = auto()
    # A missing header is empty.
    EMPTY = auto()


def _has_undefined_name(state: State, directive: Directive) -> bool:
    return any(state.get(word) is None for word in directive.words)


class Walk:
    """Walks any number of translation units of one dialect, and adds up their events in `totals`.

    A subclass may watch the files that are not system headers, through the `on_` methods.
    """

    def __init__(self, sources: Sources, mode: Mode) -> None:
        self.dialect = sources.dialect
        self.mode = mode
        self.totals: dict[Hashable, Reach] = {}
        self.state = State({}, 0)
        # The files that are not system headers, by path.
        self.sources: dict[str, Source] = {}
        # The number of tokens that macros have made in this unit, and of directives that it has.
        self.expanded = self._directives = 0
        self._scanned = sources
        self._identities: dict[str, str] = {}
        # The identity of the unit's own file.
        self._main = ""
        self._known_sources: set[Source] = set()
        self._conditions = Conditions()
        self._overrides = Overrides()
        self._cache = HeaderCache(self._overrides)
        self._pragma_macros = pragmas.PragmaMacros()
        self._open_files: list[tuple[File, Source]] = []
        self._answers: dict[Hashable, Any] = {}
        self._trace = Trace()
        self._at = Directive("", 0, "", "")
        self._budget = Budget()
        # The headers that were included too often to be followed, and where that happened.
        self._unfollowed: dict[tuple[File, Environment], bool] = {}
        self._follows_includes = True

    def run(
        self, environment: Environment, file: File | None, source: Source | None = None
    ) -> None:
        """Read the forced includes and then a file, or a `source` that stands for it."""
        self._start(environment)
        self._main = file.identity if file else ""
        reach = Reach(environment.all_passes, environment.all_passes)
        if self.mode is Mode.LIKELY and not environment.has_command:
            self.state.set(MISSING, after_miss(None, OPTIONS), reach.possible)
        if self.mode is Mode.STRICT:
            for name in sorted(environment.user_macros):
                self._overrides.expose(self.state, name, reach.possible)
        # The last task runs first.
        tasks = [self._read(file, self._source(file, source), reach)] if file else []
        line = File(os.path.join(environment.directory, COMMAND_LINE), COMMAND_LINE)
        for names, spelling in (
            (environment.forced_includes, '"{}"'),
            (environment.implicit_includes, "<{}>"),
        ):
            items = [Directive(COMMAND_LINE, 1, "include", spelling.format(name)) for name in names]
            includer = line._replace(is_system=names is environment.implicit_includes)
            if items:
                tasks.append(self._read(includer, Source(COMMAND_LINE, items), reach))
        self._finish(tasks, reach)

    def walk_unfollowed(self) -> None:
        """Mark the arms that those headers may take under any macros. Call it after all units."""
        self._follows_includes = False
        while pending := [key for key, is_done in self._unfollowed.items() if not is_done]:
            for file, environment in pending:
                self._unfollowed[file, environment] = True
                self._start(environment)
                self.state.set(MISSING, after_miss(None, ANY), environment.all_passes)
                reach = Reach(0, environment.all_passes, frozenset(("the order of includes",)))
                self._finish([self._read(file, self._source(file), reach)], reach)
        self._follows_includes = True

    def _start(self, environment: Environment) -> None:
        self.environment = environment
        self.state = State(dict(environment.macros), environment.all_passes)
        self._open_files, self._trace = [], Trace()
        self.expanded = self._directives = 0
        self._budget.start_unit()

    def _finish(self, tasks: list[_Task], reach: Reach) -> None:
        try:
            while tasks:
                if (task := next(tasks[-1], None)) is None:
                    tasks.pop()
                else:
                    tasks.append(task)
            self.on_unit_end(reach)
        except LimitError as error:
            raise LimitError(f"{self._at.file}:{self._at.line}: {error}") from None
        credit(self._trace, reach, self.totals)

    def has_read(self, path: str) -> bool:
        """Whether the current unit has read a file so far."""
        identity = self._identities.get(path, "")
        return identity == self._main or seen_key(identity) in self.state.table

    def emit(self, event: Hashable, reach: Reach) -> None:
        if reach.possible:
            self._trace.events.append((event, reach))

    def on_source(self, source: Source) -> bool:
        """Called once for each file. True if the earlier files must be watched anew."""
        return False

    def on_file(self, source: Source, reach: Reach) -> None: ...

    def on_arm(self, arm: Directive, decision: Decision, reach: Reach) -> None:
        """`reach` is that of the condition."""

    def on_chain_end(self, chain: Chain, reach: Reach) -> None: ...

    def on_define(self, directive: Directive, reach: Reach) -> None: ...

    def on_message(self, directive: Directive, reach: Reach) -> None:
        """An `#error` or a `#warning`."""

    def on_code(self, code: Directive, reach: Reach) -> None: ...

    def on_unit_end(self, reach: Reach) -> None: ...

    def compute(self, name: str, operand: str) -> Any:
        if name == "__LINE__":
            is_plain = self._at.is_one_line and not self._open_files[-1][1].has_line_directive
            return self._at.line if is_plain else None
        return self._ask((name, operand)) if operand else None

    def has_include(self, name: str, is_angled: bool, is_next: bool) -> int | None:
        if self._find(name, is_angled, is_next):
            return 1
        return 0 if self.mode is Mode.EMPTY else None

    def _ask(self, question: Hashable) -> Any:
        answer = self._answers[question] = self.environment.answer(question)
        return answer

    def _find(self, name: str, is_angled: bool, is_next: bool) -> File | None:
        includer = self._open_files[-1][0]
        beside = os.path.dirname(includer.path)
        if not is_angled and self.dialect.ms_compatibility:
            for directory in self._msvc_directories():
                if os.path.isfile(path := os.path.join(directory, name)):
                    if directory != beside:
                        self._answers[_DEPENDS_ON_INCLUDERS] = True
                    return file_at(path, includer.found_in, includer.is_system)
        found: File | None = self._ask(
            IncludeRequest(name, is_angled, is_next, beside, includer.found_in, includer.is_system)
        )
        return None if found and found.is_guess and self.mode is not Mode.LIKELY else found

    def _msvc_directories(self) -> list[str]:
        """Like MSVC, clang looks beside every open file for a quoted include, innermost first."""
        if not self.dialect.ms_compatibility:
            return []
        return list(dict.fromkeys(os.path.dirname(f.path) for f, _ in reversed(self._open_files)))

    def _source(self, file: File, given: Source | None = None) -> Source:
        source = given or self._scanned.get(file)
        if source not in self._known_sources:
            self._known_sources.add(source)
            self._cache.generation += self._pragma_macros.add(source)
            if not file.is_system:
                self.sources[source.path] = source
                self._identities[source.path] = file.identity
                self._cache.generation += self.on_source(source)
        return source

    def _read(self, file: File, source: Source, reach: Reach) -> _Task:
        items, state, is_watched = source.items, self.state, not file.is_system
        self._directives += len(items)
        if self._directives > MAX_DIRECTIVES:
            raise LimitError(
                f"one file's includes are over the limit of {MAX_DIRECTIVES:,} directives"
            )
        self._open_files.append((file, source))
        if is_watched:
            if self.mode is Mode.LIKELY:
                likely.settle_own_macros(state, source)
            self.on_file(source, reach)
        exposes = is_watched and self.mode in (Mode.EXACT, Mode.STRICT)
        guard = source.guard and source.guard.negated_name
        chains: list[Branching] = []
        position = 0
        while position < len(items):
            item = self._at = items[position]
            position += 1
            word = item.word
            if word == CODE:
                if self._pragma_macros.may_be_in(item, source):
                    self._perform(item, reach)
                if is_watched:
                    self.on_code(item, reach)
            elif word == "define" and item.name:
                state.set(item.name, item.definition, reach.possible)
                if is_watched and item.name != guard:
                    if exposes:
                        self._overrides.expose(state, item.name, reach.possible)
                    self.on_define(item, reach)
            elif word in INCLUDES:
                yield from self._include(item, reach)
            elif item.chain is None:
                self._perform(item, reach)
            elif word == "endif":
                reach = self._end_chain(item.chain, chains.pop(), is_watched)
            else:
                if word in OPENS:
                    chains.append(Branching(state, reach))
                reach = self._enter_arm(item, chains[-1], source, is_watched)
                if not reach.possible:
                    position = item.next
        self._open_files.pop()

    def _enter_arm(
        self, arm: Directive, branching: Branching, source: Source, is_watched: bool
    ) -> Reach:
        branching.leave()
        decision = self._decide(arm, branching.remaining, source)
        for message, failing in decision.faults:
            self.emit(Fault(arm, message), branching.reach.only(failing))
        if is_watched:
            self.on_arm(arm, decision, branching.reach)
        if_taken = if_skipped = decision.causes
        if self.mode is Mode.LIKELY:
            if assumed := likely.assumed_options(self.state, decision.names):
                branching.assume(assumed)
            if decision.undecided:
                if_taken, if_skipped = likely.signed_causes(arm, decision.causes)
        reach = branching.enter(decision.true, decision.undecided, if_taken, if_skipped)
        if is_watched:
            self.emit(arm, reach)
        return reach

    def _decide(self, arm: Directive, passes: int, source: Source) -> Decision:
        if arm.word == "else" or not passes:
            return Decision(passes)
        if source.guard and arm.chain is source.guard:
            # No missing header is taken to define the guard of one that is there.
            found = decide_defined(
                self.state, source.guard.negated_name, passes, sees_missing=False
            )
            return (
                Decision(passes & ~found.true)
                if self.mode is Mode.LIKELY
                else found.negated(passes)
            )
        if arm.name:
            found = decide_defined(self.state, arm.name, passes, sees_missing=True)
            return found.negated(passes) if arm.word.endswith("ndef") else found
        text = arm.text if arm.word in ("if", "elif") else f"defined {arm.text}"
        return self._conditions.decide(self, text, passes)

    def _end_chain(self, chain: Chain, branching: Branching, is_watched: bool) -> Reach:
        branching.leave()
        if not branching.is_decided:
            when_skipped = self._when_skipped(chain.negated_name) if chain.negated_name else {}
            branching.close(when_skipped, keeps_alternatives=self.mode is Mode.LIKELY)
        if is_watched:
            self.on_chain_end(chain, branching.outer)
        return branching.outer

    def _when_skipped(self, name: str) -> dict[Hashable, Any]:
        """If `#ifndef X` is skipped then X is defined, which makes an include guard work."""

        def defined(meaning: Any, missing: Missing | None) -> Any:
            if meaning is None or isinstance(meaning, Undefined):
                meaning = Unknown(frozenset((name,)))
            if not isinstance(meaning, Unknown) or meaning.is_defined:
                return meaning
            is_operand = meaning.is_operand and not may_be_any_text(name, missing)
            rest = (each for each in meaning.alternatives if each and type(each) is not Undefined)
            return Unknown(meaning.depends_on, True, is_operand, alternatives=tuple(rest))

        found = (
            (some, defined(meaning, missing))
            for passes, meaning in parts(self.state.get(name), self.state.all_passes)
            for some, missing in parts(self.state.get(MISSING), passes)
        )
        return {name: gathered(found)}

    def _perform(self, item: Directive, reach: Reach) -> None:
        word, file = item.word, self._open_files[-1][0]
        is_error = word == "error" or (word == "pragma" and re.match(r"GCC\s+error", item.text))
        try:
            if word == "undef" and item.name:
                self._undefine(item.name, reach.possible)
            elif word in ("define", "undef"):
                macro_name(item.text, self.dialect)
            elif is_error or word == "warning":
                if is_error:
                    self.emit(Stop(item, file.is_system), reach)
                if not file.is_system:
                    self.on_message(item, reach)
            elif word == "pragma":
                pragmas.perform(self, item.text, file.identity, reach.possible)
            elif word == CODE:
                pragmas.perform_in_code(self, item, file.identity, reach.possible)
            elif word not in _IGNORED and not word.isdigit() and not self.dialect.assembly:
                raise SourceError(f"{quote('#' + word)} is not a directive")
        except SourceError as error:
            self.emit(Fault(item, str(error)), reach)

    def _undefine(self, name: str, passes: int) -> None:
        if self.mode is Mode.LIKELY:
            self.state.set(name, likely.SETTLED, passes)
            return
        for some, missing in parts(self.state.get(MISSING), passes):
            if missing and after_undef(missing) != missing:
                missing = after_undef(missing)
                self.state.set(MISSING, missing, some)
            self.state.set(name, Undefined(era_of(missing)) if missing else None, some)

    def _include(self, directive: Directive, reach: Reach) -> Iterator[_Task]:
        if len(self._open_files) > MAX_INCLUDE_DEPTH:
            raise LimitError(
                f"#include nests deeper than the limit of {MAX_INCLUDE_DEPTH}; is there a cycle?"
            )
        for within, header in self._headers(directive, reach):
            if header is None:
                self._miss(directive.text, ANY, directive, within)
            elif self.dialect.ms_extensions and self.state.get(aliased_key(header[0])):
                self._miss(header[0], ANY, directive, within)
            elif file := self._find(*header, directive.word == "include_next"):
                try:
                    source = self._source(file)
                except LimitError:
                    raise
                except GpudefsError as error:
                    self.emit(Fault(directive, str(error), isinstance(error, FileError)), within)
                    self._forget_macros(ANY, within.possible)
                    continue
                yield from self._enter_file(directive, file, source, within)
            else:
                self._miss(header[0], family_of(header[0]), directive, within)

    def _headers(
        self, directive: Directive, reach: Reach
    ) -> list[tuple[Reach, tuple[str, bool] | None]]:
        """A macro may name another header for each pass. None is a name that cannot be known."""
        if plain := spelled_header(directive.text):
            return [(reach, plain)]
        found = []
        asked = by_group(self, reach.possible, lambda scope: scope.header_name(directive.text))
        for scope, header in asked:
            if not isinstance(header, SourceError):
                found.append((reach.only(scope.alike), header))
            elif self.environment.has_command or not _has_undefined_name(self.state, directive):
                self.emit(Fault(directive, str(header)), reach.only(scope.alike))
            else:
                # The build would define the macro.
                found.append((reach.only(scope.alike), None))
        return found

    def _miss(self, header: str, family: str, directive: Directive, reach: Reach) -> None:
        self.emit(NotFound(header, directive, family), reach)
        if self.mode is not Mode.EMPTY:
            self._forget_macros(family, reach.possible)
        if family == "hip":
            for rocm, passes in self.environment.passes_by_rocm.items():
                macros = surely_defined_by(header, rocm)
                if self.mode is Mode.LIKELY:
                    macros |= likely.likely_defined_in_hip(rocm)
                for name, meaning in macros.items():
                    for some, old in parts(self.state.get(name), passes & reach.possible):
                        if old is None or type(old) in (Undefined, Unknown):
                            self.state.set(name, meaning, some)

    def _forget_macros(self, family: str, passes: int) -> None:
        """Allow for what a header of a family, whose text is not followed, may have done."""
        if self.mode is Mode.LIKELY:
            family = likely.family_taken_for(family)
        else:
            self._overrides.miss(self.state, family, passes)
        for some, missing in parts(self.state.get(MISSING), passes):
            if family and (after := after_miss(missing, family)) != missing:
                self.state.set(MISSING, after, some)

    def _enter_file(
        self, directive: Directive, file: File, source: Source, reach: Reach
    ) -> Iterator[_Task]:
        state, once, is_import = self.state, once_key(file.identity), directive.word == "import"
        if source.guard and not is_import:
            name = source.guard.negated_name
            if (
                decide_defined(state, name, reach.possible, sees_missing=False).true
                == reach.possible
            ):
                return
        fresh = undecided = 0
        barring = seen_key(file.identity) if is_import else once
        for passes, is_barred in parts(state.get(barring), reach.possible):
            if isinstance(is_barred, Unknown) and self.mode is not Mode.LIKELY:
                undecided |= passes
            elif isinstance(is_barred, Unknown) or not is_barred:
                fresh |= passes
        if is_import:
            state.set(once, True, reach.possible)
        if not (fresh or undecided):
            return
        causes = frozenset(("the order of includes",)) if undecided else NO_CAUSES
        branching = Branching(state, reach)
        within = branching.enter(fresh, undecided, causes, causes)
        if not file.is_system:
            self.emit(Included(directive, source.path), within)
        yield from self._follow(file, source, within)
        branching.leave()
        if undecided:
            branching.close({once: True}, keeps_alternatives=False)

    def _follow(self, file: File, source: Source, reach: Reach) -> Iterator[_Task]:
        """Replay a header, or else walk it, or else allow for all that it may do."""
        passes = reach.possible
        if self._follows_includes:
            directories = self._msvc_directories()
            record = self._cache.replay(file, passes, self.state, self.environment, directories)
            if record:
                self._take_in(record, reach)
                return
            missing = parts(self.state.table.get(MISSING), passes)
            are_unknown = any(family == ANY for _, each in missing for family, _ in each or ())
            if self._budget.allows(source, passes, are_unknown):
                yield self._record(file, source, reach)
                return
        if self.mode is not Mode.LIKELY:
            self._unfollowed.setdefault((file, self.environment), False)
            self._forget_macros(ANY, passes)

    def _record(self, file: File, source: Source, reach: Reach) -> _Task:
        outer = self._trace, self._answers
        self._trace, self._answers = Trace(), {}
        generation = None if file.is_system else self._cache.generation
        self.state.begin_file()
        self.state.set(seen_key(file.identity), True, reach.possible)
        yield self._read(file, source, Reach(reach.possible, reach.possible))
        footprint = self.state.end_file()
        record = record_of(footprint, self._answers, self.environment, self._trace, generation)
        if _DEPENDS_ON_INCLUDERS not in self._answers:
            self._cache.add(file, reach.possible, self.state, record)
        self._trace, self._answers = outer
        self._take_in(record, reach)

    def _take_in(self, record: HeaderRecord, reach: Reach) -> None:
        self._trace.includes.append((record.trace, reach))
        # Nothing includes the outermost file, so nobody will ask what it depended on.
        if len(self._open_files) > 1:
            self._answers.update(record.answers)
