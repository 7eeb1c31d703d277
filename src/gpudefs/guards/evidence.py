"""What a finished walk noticed, in the forms that the checks ask for."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

from gpudefs.guards.functions import Function, describe_function
from gpudefs.guards.inspection import ChosenByGPU, Inspection, Visited
from gpudefs.guards.outline import Block, Context, Outline
from gpudefs.guards.silencing import Silencing
from gpudefs.guards.sites import Site, sites_of
from gpudefs.guards.tree import is_header
from gpudefs.preprocessor.masks import NOWHERE, Reach
from gpudefs.preprocessor.scanner import CODE, Chain, Directive
from gpudefs.preprocessor.traces import Included
from gpudefs.preprocessor.walk import Mode

Event = TypeVar("Event")

# A check that goes through the mentions of a name looks at no more than these.
MOST_MENTIONS = 200
_NOT_A_TYPE = frozenset(
    "return case else do goto new delete throw sizeof and or not co_return template".split()
)
_KEYWORD_BEFORE_NAME = re.compile(r"\b(?:struct|class|union|enum|using|namespace|concept)\s+$")
_CONSTEXPR = re.compile(r"\bconstexpr\b[^=(]*$")
_TYPE_BEFORE_NAME = re.compile(r"(\w+)\s+$")
_TYPE_AT_START = re.compile(r"\s*(?:template\s*<.*>)?[\w\s:]+(?:<.*>|\(.*\)|[*&])[\s*&]*", re.S)


class Evidence:
    """`found_files` maps each file that was found in a directory to its path from there.

    No build need compile such a file. `lone_headers` are those of them that no file includes.
    """

    def __init__(
        self,
        walk: Inspection,
        found_files: Mapping[str, str],
        lone_headers: Collection[str],
        silencing: Silencing,
    ) -> None:
        self.is_ignored = silencing.is_ignored
        self.walk = walk
        self.passes = walk.passes
        self.is_likely = walk.mode is Mode.LIKELY
        self.found_files = found_files
        self._lone_headers = lone_headers
        self._by_type: dict[type, list[tuple[Any, Reach]]] = defaultdict(list)
        real = self.passes.real
        for event, reach in walk.totals.items():
            if type(event) is not Directive and reach.possible & real:
                self._by_type[type(event)].append((event, reach.only(real)))
        self._file_reach: dict[str, Reach] = {}
        # The passes of the commands that each file was read for.
        self.passes_of: dict[str, int] = defaultdict(int)
        for visit, reach in self.seen(Visited):
            self._file_reach[visit.path] = self._file_reach.get(visit.path, NOWHERE).either(reach)
            self.passes_of[visit.path] |= visit.all_passes & real
        self._outlines: dict[str, Outline] = {}
        self._functions: dict[Block, Function] = {}
        self._related: dict[str, frozenset[str]] = {}
        self._indexed: set[str] = set()
        self._index: dict[str, list[Directive]] = defaultdict(list)

    def seen(self, kind: type[Event]) -> list[tuple[Event, Reach]]:
        """The events of one class, with the real passes that got to each."""
        return self._by_type[kind]

    def taken(self, arm: Directive) -> Reach:
        return self.walk.totals.get(arm, NOWHERE).only(self.passes.real)

    def reach_of(self, item: Directive) -> Reach:
        """For an arm, this is the reach of its chain."""
        return self.taken(item.within) if item.within else self._file_reach.get(item.file, NOWHERE)

    @cached_property
    def gpu_chains(self) -> dict[Chain, Reach]:
        return {event.chain: reach for event, reach in self.seen(ChosenByGPU)}

    @cached_property
    def includes_of(self) -> Mapping[str, list[Directive]]:
        """For each header, the directives that led into it."""
        found = defaultdict(list)
        for event, _ in self.seen(Included):
            found[event.path].append(event.at)
        return found

    @cached_property
    def headers_of(self) -> Mapping[str, list[str]]:
        """For each file, the headers that it includes."""
        found = defaultdict(list)
        for event, _ in self.seen(Included):
            found[event.at.file].append(event.path)
        return found

    def includers(self, path: str) -> set[str]:
        """The file, and all that lead to it."""
        return closure([path], lambda each: (at.file for at in self.includes_of.get(each, ())))

    def units_with(self, path: str) -> set[str]:
        """The main file of each translation unit that has a file."""
        return self.includers(path).difference(self.includes_of)

    def is_only_in_lone_headers(self, path: str) -> bool:
        return all(unit in self._lone_headers for unit in self.units_with(path))

    def is_header(self, path: str) -> bool:
        return path in self.includes_of or is_header(path)

    @cached_property
    def is_offload(self) -> bool:
        """Whether there are host functions, and a function is for the GPU only if it says so."""
        return self.walk.dialect.cplusplus and self.passes.real != self.passes.devices

    def related(self, path: str) -> frozenset[str]:
        """The files that share a translation unit with one. No other can affect its findings."""
        if path not in self._related:
            units = self.includers(path)
            files = closure(units, lambda each: self.headers_of.get(each, ()))
            # The files of -include are in every unit.
            forced = (
                p for p, ats in self.includes_of.items() if ats[0].file not in self.walk.sources
            )
            files |= closure(forced, lambda each: self.headers_of.get(each, ()))
            self._related[path] = frozenset(files.intersection(self.walk.sources))
        return self._related[path]

    def code_with(self, name: str, path: str) -> list[Directive]:
        """The pieces of code that have a word, in the files that are related to one."""
        related = self.related(path)
        for each in related - self._indexed:
            self._indexed.add(each)
            for item in self.walk.sources[each].items:
                for word in item.words if item.word == CODE else ():
                    self._index[word].append(item)
        found = [code for code in self._index.get(name, ()) if code.file in related]
        return sorted(found, key=lambda code: (code.file != path, code.file, code.line))

    def mentions(self, name: str, path: str) -> Iterator[Site]:
        return (site for code in self.code_with(name, path) for site in sites_of(name, code))

    def definitions(self, name: str, path: str) -> list[Directive]:
        """The `#define` of a name that some pass reaches, in the files that are related to one."""
        every = self.walk.names.definitions.get(name, ())
        return [d for d in every if d.file in self.related(path) and self.reach_of(d).possible]

    def is_chosen_by_gpu(self, name: str, path: str) -> bool:
        """Whether a macro or a constant is defined in an arm of an `#if` on the GPU."""
        if any(map(self.is_in_gpu_chain, self.definitions(name, path))):
            return True
        pieces = filter(self.is_in_gpu_chain, self.code_with(name, path))
        sites = (site for code in pieces for site in sites_of(name, code))
        return any(_CONSTEXPR.search(site.before) and site.after[:1] in "={" for site in sites)

    def is_in_gpu_chain(self, item: Directive) -> bool:
        """Whether the innermost `#if` around an item is on the GPU."""
        return item.within is not None and item.within.chain in self.gpu_chains

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            self._outlines[path] = Outline(self.walk.sources[path])
        return self._outlines[path]

    def context(self, site: Site) -> Context:
        return self.outline(site.code.file).context(site)

    def function(self, block: Block) -> Function:
        path = block.code.file
        if block not in self._functions:
            self._functions[block] = describe_function(block, lambda n: self.definitions(n, path))
        return self._functions[block]

    def host_function_at(self, site: Site) -> Function | None:
        """The function around a site, if only the host runs it. A lambda may go to a kernel."""
        context = self.context(site)
        if context.function is None or context.may_be_in_lambda or not self.is_offload:
            return None
        function = self.function(context.function)
        return function if function.is_host_only else None

    def is_included_in_a_block(self, path: str) -> bool:
        """Whether some file includes it inside a class or a function."""
        for at in (at for each in self.includers(path) for at in self.includes_of.get(each, ())):
            source = self.walk.sources.get(at.file)
            earlier = source.items[: source.items.index(at)] if source else []
            # Most includes come before any code, and then the file needs no outline.
            code = next((item for item in reversed(earlier) if item.word == CODE), None)
            end = code and Site(code, len(code.text), len(code.text), at.line)
            if end and not self.context(end).is_at_namespace_scope:
                return True
        return False


def is_declaration(site: Site) -> bool:
    """Whether a name seems to be declared where it stands, as opposed to used."""
    before, after = site.before, site.after
    if _KEYWORD_BEFORE_NAME.search(before) or re.match(r"=[^=]", after):
        return True
    if not after.startswith(tuple("({;[,)>:<")) or after.startswith(("::", "<<")):
        return False
    if word := _TYPE_BEFORE_NAME.search(before[-100:]):
        return word[1] not in _NOT_A_TYPE
    is_statement = not _NOT_A_TYPE.isdisjoint(before.split()[:1]) and "template" not in before
    return (
        not is_statement
        and after[0] in "(;["
        and _TYPE_AT_START.fullmatch(before[-300:]) is not None
    )


def closure(start: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found, pending = set(), list(start)
    while pending:
        if (each := pending.pop()) not in found:
            found.add(each)
            pending += neighbours(each)
    return found
