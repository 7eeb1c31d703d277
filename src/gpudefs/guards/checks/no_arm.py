"""A macro that an `#if` defines for other GPUs, and that this GPU's code uses."""

import re
from collections.abc import Iterator

from attrs import frozen

from gpudefs.errors import some_of
from gpudefs.guards.checks.base import WHERE, WHO, Check, Kind, Occurrence
from gpudefs.guards.evidence import Evidence, is_declaration
from gpudefs.guards.inspection import Inspection, Use, has_token
from gpudefs.guards.report import ERROR, NOTE, WARNING
from gpudefs.guards.sites import Place, Site
from gpudefs.preprocessor.libraries import is_library_name
from gpudefs.preprocessor.masks import Reach, parts, union
from gpudefs.preprocessor.missing import Undefined
from gpudefs.preprocessor.scanner import Chain
from gpudefs.preprocessor.scopes import decide_defined
from gpudefs.preprocessor.walk import Mode

NO_ARM = Kind(
    "no-arm",
    "A name is defined for other GPUs only",
    "An `#if` defines a macro, a type or a function for some GPUs. Another GPU takes no branch (or "
    "*arm*) that defines it, and its code uses the name all the same, so it does not compile.",
    "Add a branch for these targets, or an #else.",
    example="""\
#if !defined(__HIP_DEVICE_COMPILE__) || defined(__GFX9__)
#define TILE 64
#elif defined(__GFX11__)
#define TILE 32
#endif
__global__ void fill(int *out) { *out = TILE; }""",
    fixed="""\
#if !defined(__HIP_DEVICE_COMPILE__) || defined(__GFX9__)
#define TILE 64
#else
#define TILE 32
#endif
__global__ void fill(int *out) { *out = TILE; }""",
    arguments="--targets 'gfx942;gfx1201' --rocm 7.2",
)
FIX = "add an arm for them, or an #else"
_FROM_HIP = re.compile(
    r"__|hip[A-Z_]|atomic[A-Z]|unsafeAtomic|make_|warpSize|(?:thread|block|grid)[ID]"
)
_FROM_THE_LANGUAGE = re.compile(
    r"const(?:expr)?|inline|restrict|static|volatile|register|bool|true|false|half|min|max|std"
    r"|(?:u?int|float|double|u?char|u?short|u?long)[0-9]*(?:_t)?|size_t|r?sqrtf?|printf|assert"
)


@frozen
class _Lacks:
    """A pass leaves a chain without a macro that the chain defines for others."""

    chain: Chain
    name: str


@frozen
class _UsesLacking:
    cause: _Lacks
    site: Site


class MissingMacros(Check):
    kinds = (NO_ARM,)

    def on_gpu_chain_end(self, walk: Inspection, chain: Chain, reach: Reach) -> None:
        for name in chain.defined_names:
            for passes, meaning in parts(walk.state.get(name), reach.possible):
                if meaning is None or (type(meaning) is Undefined and not meaning.lacked_in):
                    since = meaning.since if meaning else None if walk.mode is Mode.LIKELY else 0
                    walk.state.set(name, Undefined(since, _Lacks(chain, name)), passes)
                    walk.emit(_Lacks(chain, name), reach.only(passes))

    def wants(self, walk: Inspection, name: str, meaning: Undefined | None, passes: int) -> int:
        if not (meaning and meaning.lacked_in) or may_be_declared_elsewhere(name):
            return 0
        if walk.mode is Mode.LIKELY:
            return passes
        return passes & ~decide_defined(walk.state, name, passes, sees_missing=True).undecided

    def on_use(self, walk: Inspection, use: Use, reach: Reach) -> None:
        if has_token(use) and use.meaning and isinstance(use.meaning.lacked_in, _Lacks):
            walk.emit(_UsesLacking(use.meaning.lacked_in, use.site), reach)

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        used = set()
        for use, reach in evidence.seen(_UsesLacking):
            chain, name, site = use.cause.chain, use.cause.name, use.site
            reach = reach.only(~stopped_in(evidence, chain) & ~declared_for(evidence, name, site))
            if not reach.possible or site.before.rstrip().endswith((".", "->", "::")):
                continue
            anchor = Place.of(chain.arms[0])
            message = f"{_lack(evidence, chain, reach)}, whose code uses {name} {WHERE}"
            found = Occurrence(
                NO_ARM, anchor, site.place, reach, ERROR, message, FIX, anchor=anchor
            )
            block = evidence.context(site).function if site.after.startswith("(") else None
            if block and evidence.function(block).is_template:
                # A call in a template is looked up only when that is instantiated.
                condition = f"if '{evidence.function(block).name}' is instantiated"
                found = found._replace(level=WARNING, condition=condition)
            if not evidence.is_ignored(site.place, NO_ARM.name):
                used.add(chain)
                yield found
        yield from _unused(evidence, used)


def _unused(evidence: Evidence, used: set[Chain]) -> Iterator[Occurrence]:
    lacking: dict[tuple[Chain, Reach], list[str]] = {}
    for event, reach in evidence.seen(_Lacks):
        if event.chain not in used and _is_in_every_arm(event.name, event.chain):
            passes = evidence.passes.devices & ~stopped_in(evidence, event.chain)
            lacking.setdefault((event.chain, reach.only(passes)), []).append(event.name)
    for (chain, reach), names in lacking.items():
        place = Place.of(chain.arms[0])
        message = (
            f"{_lack(evidence, chain, reach)}, which leaves {some_of(sorted(names))} undefined"
        )
        yield Occurrence(NO_ARM, place, place, reach, NOTE, message, FIX)


def _lack(evidence: Evidence, chain: Chain, reach: Reach) -> str:
    takes_an_arm = any(evidence.taken(arm).possible & reach.possible for arm in chain.arms)
    if takes_an_arm:
        return f"another arm of this chain is taken by {WHO}"
    return f"no arm of this chain is taken by {WHO}"


def _is_in_every_arm(name: str, chain: Chain) -> bool:
    """One arm that defines a macro sets a flag. Several that give it values are a table."""
    return len(chain.arms) > 1 and all(
        any(i.word == "define" and i.name == name and i.definition for i in chain.inside(arm))
        for arm in chain.arms
    )


def stopped_in(evidence: Evidence, chain: Chain) -> int:
    """The passes that reach an `#error` in a chain, which is a finding of its own."""
    errors = (item for item in chain.items[chain.start : chain.end] if item.word == "error")
    return union(evidence.reach_of(item).possible for item in errors)


def may_be_declared_elsewhere(name: str) -> bool:
    """A project may replace a name of HIP's or of the language's for some GPUs only."""
    return bool(
        _FROM_HIP.match(name) or _FROM_THE_LANGUAGE.fullmatch(name) or is_library_name(name)
    )


def declared_for(evidence: Evidence, name: str, use: Site) -> int:
    """The passes in which the name seems to be a variable, a function or a type at a use."""
    passes, function = 0, evidence.context(use).function
    for site in evidence.mentions(name, use.code.file):
        reach = evidence.reach_of(site.code).possible
        if not reach & ~passes:
            continue
        is_listed = not site.before.strip() or site.before.rstrip().endswith(",")
        follows_attribute = site.before.rstrip().endswith(")") and site.after.startswith("(")
        if not (is_declaration(site) or is_listed or follows_attribute):
            continue
        context = evidence.context(site)
        in_enum = context.blocks and re.search(r"\benum\b", context.blocks[0].head)
        in_typedef = re.search(r"\btypedef\b", context.statement)
        after_class = not context.statement.strip() and site.after.startswith(";")
        is_head = not context.function and site.after.startswith("(") and "=" not in site.before
        is_visible = context.function in (None, function)
        if is_visible and (is_declaration(site) or in_enum or in_typedef or after_class or is_head):
            passes |= reach
    return passes
