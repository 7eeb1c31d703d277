"""Inline assembly with an instruction or a modifier that a GPU lacks."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from attrs import frozen

from gpudefs.guards.checks.base import WHO, Check, Kind, Occurrence, where_emitted
from gpudefs.guards.code_conditions import asks_the_gpu
from gpudefs.guards.emission import Emissions
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.inspection import Inspection, Use
from gpudefs.guards.report import ERROR
from gpudefs.guards.sites import Site
from gpudefs.macros.expressions.tokens import Token
from gpudefs.preprocessor.masks import Reach
from gpudefs.preprocessor.missing import Undefined
from gpudefs.preprocessor.scanner import RAW_BREAK

ASM = Kind(
    "asm",
    "Inline assembly uses an instruction or a modifier that a GPU lacks",
    "The assembler rejects it, late in the build. Mnemonics, suffixes such as `_dpp`, and "
    "modifiers such as `glc`, `sc0` and `row_bcast` are checked. Text that no AMD GPU knows is "
    "left alone.",
    "Put the statement under an #if that names the GPUs which have it, with a fallback in C++.",
    example="""\
__global__ void load(int *p) {
  asm volatile("flat_load_dword %0, %1 glc" : "=v"(*p) : "v"(p));
}""",
    fixed="""\
__global__ void load(int *p) {
#if defined(__gfx90a__)
  asm volatile("flat_load_dword %0, %1 glc" : "=v"(*p) : "v"(p));
#else
  *p = *(volatile int *)p;
#endif
}""",
    arguments="--targets 'gfx90a;gfx942' --rocm 7.2",
)
_KEYWORDS = ("asm", "__asm", "__asm__")
_FIX = "put it under an #if that names the GPUs which have it, with a fallback"
_STRING = re.compile(r'R"([^(]*)\((.*)\)\1"|"(.*)"', re.DOTALL)
_STATEMENT = re.compile(r"^\s*(?:[\w.%=$]+:\s*)*([a-z][a-z0-9_]*)(?![\w%])([^;\n]*)", re.MULTILINE)
_MODIFIER_CLASSES = (
    ("dpp", re.compile(r"v_")),
    ("scalar-memory", re.compile(r"s_(?:buffer_)?load_")),
    ("vector-memory", re.compile(r"(?:flat|global|buffer|scratch)_(?:load|store|atomic)")),
)


@frozen
class _UsesLacking:
    # A mnemonic, or a modifier with its class.
    name: str
    site: Site
    # The compiler may drop the statement: it is in a macro's own `if`, or only computes a value.
    may_be_dropped: bool


class InlineAssembly(Check):
    kinds = (ASM,)
    word_pattern = "|".join(_KEYWORDS)

    def wants(self, walk: Inspection, name: str, meaning: Undefined | None, passes: int) -> int:
        return passes & walk.passes.devices if name in _KEYWORDS else 0

    def on_use(self, walk: Inspection, use: Use, reach: Reach) -> None:
        texts = [token.text for token in use.tokens]
        if not use.is_direct and asks_the_gpu(texts):
            return
        may_be_dropped = not use.is_direct and not {"if", "?", "template"}.isdisjoint(texts)
        for template in _templates(use.tokens, use.name):
            for name in instructions_in(template):
                event = _UsesLacking(name, use.site, may_be_dropped)
                walk.emit(event, reach.only(walk.passes.lacking(name)))

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        emissions = Emissions(evidence, in_back_end=True)
        for use, reach in evidence.seen(_UsesLacking):
            _, is_modifier, modifier = use.name.partition("/")
            what = f"the modifier {modifier}" if is_modifier else f"the instruction {use.name}"
            place, message = use.site.place, f"{what} is used by {WHO}, which the assembler rejects"
            # Instructions that the same GPUs lack are mostly of one feature.
            cause = (place.file, evidence.passes.lacking(use.name))
            emission = emissions.at(use.site)
            if use.may_be_dropped and emission.surely:
                emission = emission._replace(surely=0, condition="if the macro's text is compiled")
            found = Occurrence(ASM, cause, place, reach, ERROR, message, _FIX)
            yield from where_emitted(found, emission)


def _templates(tokens: Sequence[Token], keyword: str) -> Iterator[str]:
    """The text of each `asm` statement, from the strings up to its operands."""
    for position in (n for n, token in enumerate(tokens) if token.text == keyword):
        pieces = []
        for token in tokens[position + 1 :]:
            if string := _STRING.fullmatch(token.text):
                raw, plain = (string[2] or "").replace(RAW_BREAK, "\n"), string[3] or ""
                pieces.append(raw or re.sub(r"\\([nrt])", _unescaped, plain))
            elif token.text in (":", ")", ";"):
                break
            elif pieces:
                # It is a macro that is not defined here, and may be any text.
                pieces.append("%")
        yield "".join(pieces)


def _unescaped(escape: re.Match[str]) -> str:
    return " " if escape[1] == "t" else "\n"


@lru_cache(maxsize=4096)
def instructions_in(template: str) -> tuple[str, ...]:
    """Its mnemonics, and the words that may be their modifiers, each with its class."""
    if re.search(r"\.(?:if|macro)", template):
        # The assembler's own conditions may choose by GPU.
        return ()
    names = []
    for mnemonic, operands in _STATEMENT.findall(re.sub(r"//.*|/\*.*?\*/", "", template)):
        names.append(mnemonic)
        for kind, pattern in _MODIFIER_CLASSES:
            if pattern.match(mnemonic):
                words = re.findall(r"(?<![\w%\[])[a-z][a-z_]+[018]?(?![\w%])", operands)
                names += (f"{kind}/{word}" for word in words)
    return tuple(dict.fromkeys(names))
