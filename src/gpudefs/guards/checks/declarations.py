"""A type, a function or a constant that is declared for other GPUs only, and used by this one."""

import re
from collections.abc import Iterator
from functools import cache, partial

from gpudefs.guards.checks.base import WHERE, WHO, Check, Occurrence
from gpudefs.guards.checks.no_arm import (
    FIX,
    NO_ARM,
    declared_for,
    may_be_declared_elsewhere,
    stopped_in,
)
from gpudefs.guards.evidence import Evidence, is_declaration
from gpudefs.guards.functions import class_name
from gpudefs.guards.outline import Block, BlockKind
from gpudefs.guards.report import WARNING
from gpudefs.guards.sites import Place, Site, matching_sites, plain_text, site_at, sites_of
from gpudefs.preprocessor.masks import union
from gpudefs.preprocessor.scanner import CODE, Chain, Directive, identifiers, line_breaks

_DECLARES = (
    r"(?:template\s*<[^\n]*>\s*)?(?:(?:struct|class|union|using)\s+(\w+)\s*[{:=]"
    r"|typedef\s[^;(]*?(\w+)\s*(?:;|__attribute__)"
    r"|[A-Za-z_](?:[\w:<>,*& ]|\(\([^\n]*?\)\))*?[ *&](\w+)\s*(?:\(|=[^=]))"
)
# Each starts a line. Constants and aliases are looked for in classes and functions too.
_DECLARATION = re.compile(
    rf"\n{_DECLARES}|\n[ \t]+(?:using|(?:static |inline )*const(?:expr)? [\w: ]*?)\s(\w+)\s*=[^=]"
)
_INDENTED_DECLARATION = re.compile(rf"\n[ \t]+{_DECLARES}")
_DECLARING_WORDS = frozenset("__global__ __device__ inline void struct class typedef".split())
_QUALIFIER = re.compile(r"(\w+)\s*::\s*$")
_KEYWORDS = ("if", "for", "while", "switch", "operator", "static_assert", "decltype", "constexpr")


class MissingDeclarations(Check):
    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        for chain, reach in evidence.gpu_chains.items():
            for name, sites in _declared_in(evidence, chain).items():
                having = union(evidence.reach_of(site.code).possible for site in sites)
                lacking = reach.possible & ~having & ~stopped_in(evidence, chain)
                # A kernel is the project's, even if its name starts like one of HIP's.
                is_kernel = name.startswith("hip") and "__global__" in sites[0].before
                if lacking and (is_kernel or not may_be_declared_elsewhere(name)):
                    yield from _uses(evidence, chain, name, sites[0], lacking)


def _declared_in(evidence: Evidence, chain: Chain) -> dict[str, list[Site]]:
    found: dict[str, list[Site]] = {}
    for code in chain.items[chain.start : chain.end]:
        if code.word != CODE:
            continue
        sites = list(_names(_DECLARATION, code))
        # Most code is in a function's body, and is spared the slower search.
        may_declare = not _DECLARING_WORDS.isdisjoint(code.words)
        if may_declare and evidence.context(Site(code, 0, 0, code.line)).is_at_namespace_scope:
            indented = _names(_INDENTED_DECLARATION, code)
            sites += (site for site in indented if _starts_at_namespace_scope(evidence, site))
        for site in dict.fromkeys(sites):
            found.setdefault(site.word, []).append(site)
    return found


def _names(pattern: re.Pattern[str], code: Directive) -> Iterator[Site]:
    for site, match in matching_sites(pattern, code):
        start, end = match.span(match.lastindex or 0)
        if code.text[start:end] not in _KEYWORDS:
            yield Site(code, start, end, site.line + line_breaks(code.text, site.start, start))


def _starts_at_namespace_scope(evidence: Evidence, site: Site) -> bool:
    """A parameter on a line of its own looks like a declaration too."""
    before = site.before
    is_parameter = before.count("(") > before.count(")") or before.count("<") > before.count(">")
    return not is_parameter and evidence.context(site).is_at_namespace_scope


def _uses(
    evidence: Evidence, chain: Chain, name: str, declaration: Site, lacking: int
) -> Iterator[Occurrence]:
    path = declaration.code.file
    mentions = [
        site
        for site in _mentions_in_scope(evidence, chain, name, declaration)
        if evidence.reach_of(site.code).possible & lacking
    ]
    # An overload or a namesake that the GPU does have may be what is meant.
    lacking &= ~union(evidence.reach_of(s.code).possible for s in mentions if is_declaration(s))
    uses = [site for site in mentions if not site.before.rstrip().endswith((".", "->"))]
    if not (uses and lacking) or evidence.definitions(name, path):
        return
    lacking &= ~declared_for(evidence, name, uses[0])
    anchor = Place.of(chain.arms[0])
    message = (
        f"{name} is declared here for other targets, but not for {WHO}, whose code uses it {WHERE}"
    )
    for site in uses:
        reach = evidence.reach_of(site.code).only(lacking)
        yield Occurrence(NO_ARM, anchor, site.place, reach, WARNING, message, FIX, anchor=anchor)


def _mentions_in_scope(
    evidence: Evidence, chain: Chain, name: str, declaration: Site
) -> Iterator[Site]:
    path, context = declaration.code.file, evidence.context(declaration)
    if context.is_at_namespace_scope:
        is_the_projects = cache(partial(_is_own_namespace, evidence, path=path))
        namespaces = identifiers(" ".join(block.head for block in context.blocks))
        for site in evidence.mentions(name, path):
            # With no namespace in sight, a macro may have opened any.
            found = _QUALIFIER.search(site.before[-100:]) if namespaces else None
            if not found or found[1] in namespaces or is_the_projects(found[1]):
                yield site
        return
    scope = context.blocks[0]
    for position in range(chain.start, len(chain.items)):
        code = chain.items[position]
        if code.word == CODE:
            is_past = position > chain.end and not _is_inside(evidence, Site(code, 0, 0, 0), scope)
            if is_past:
                break
            yield from (site for site in sites_of(name, code) if _is_inside(evidence, site, scope))
    owner = class_name(scope) if scope.kind is BlockKind.CLASS else ""
    for site in evidence.mentions(owner, path) if owner else ():
        if member := re.compile(rf"\s*::\s*({name})\b").match(plain_text(site.code), site.end):
            yield site_at(site.code, *member.span(1))


def _is_own_namespace(evidence: Evidence, name: str, path: str) -> bool:
    """Whether the project declares a namespace or an alias of that name, or has it in a macro."""
    in_macro = bool(evidence.walk.names.macros_with(name))
    return in_macro or any(map(is_declaration, evidence.mentions(name, path)))


def _is_inside(evidence: Evidence, site: Site, scope: Block) -> bool:
    return scope in evidence.context(site).blocks
