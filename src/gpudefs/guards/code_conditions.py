"""What the `if` statements around a use say about whether the compiler emits it."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from gpudefs.guards.outline import Block, BlockKind, Context
from gpudefs.guards.sites import Site, closing_parenthesis, enclosing_calls, plain_text
from gpudefs.preprocessor.options import ABOUT_GPUS
from gpudefs.preprocessor.scanner import CODE, Source, identifiers

_CONDITION = re.compile(r"\b(?:if|switch)\s*(constexpr\s*)?\(")
_LEAVES = re.compile(r"\b(?:return|continue|break|goto|__builtin_(?:trap|unreachable))\b")
_ENDS_A_STATEMENT = re.compile(r"[{};]")
_ELSE = re.compile(r"\s*else\b")
_ASKS_THE_GPU = re.compile(r"__builtin_amdgcn_(?:is_invocable|processor_is)|__has_builtin")
_ABOUT_ABILITIES = re.compile(r"(?i)support|available|(?<![a-z])has_?[a-z]|target|is_?device")
_UNEVALUATED = re.compile(
    r"decltype|sizeof|alignof|noexcept|requires|_*typeof_*|__has_\w+|__builtin_amdgcn_is_invocable"
)
_THREAD_IDS = re.compile(
    r"(?:hip)?(?:[tT]hread|[bB]lock)Idx\w*|__builtin_amdgcn_work\w+|get_\w+_id"
)
_ASSIGNMENT = re.compile(r"(\w+)\s*=(?!=)([^;]*)")
_LONGEST_FUNCTION = 20_000


class Guard(IntEnum):
    """From the weakest to the strongest reason why code may not be emitted."""

    # There is no condition, or it is only known at run time.
    NONE = 0
    # The compiler may fold a condition, and drop the code.
    MAY_BE_CONSTANT = 1
    # A condition seems to choose by GPU.
    ABOUT_THE_GPU = 2
    # The code is surely dropped, or the compiler itself checks the GPU first.
    DROPPED = 3


class Names(NamedTuple):
    """What is known of the names that a condition may have."""

    # Those whose values the compiler cannot know.
    at_run_time: frozenset[str]
    # Whether an #if on the GPU defines a name.
    is_chosen_by_gpu: Callable[[str], bool]


def guard_of(site: Site, context: Context, source: Source, names: Names) -> Guard:
    if any(_UNEVALUATED.fullmatch(name) for name, _ in enclosing_calls(site)):
        return Guard.DROPPED
    function = context.function
    if function is None:
        return Guard.NONE
    inner = context.blocks[: context.blocks.index(function)]
    earlier = _text_so_far(function, site, source)
    names = names._replace(at_run_time=_variables(earlier, names.at_run_time))
    guards = [Guard.NONE]
    for statement in (context.statement, *(block.head for block in inner)):
        guards += (_classify(*found, names) for found in _conditions(statement))
    # A lambda is emitted only if it is called.
    if any(block.kind is not BlockKind.STATEMENTS for block in inner):
        guards.append(Guard.MAY_BE_CONSTANT)
    for match in _CONDITION.finditer(earlier):
        end = closing_parenthesis(earlier, match.end() - 1)
        if _LEAVES.search(earlier, end, _end_of_branches(earlier, end)):
            guard = _classify(earlier[match.end() : end - 1], False, names)
            # That `if` may itself be in a branch that is not taken.
            guards.append(min(guard, Guard.ABOUT_THE_GPU))
    return max(guards)


def _end_of_branches(text: str, start: int) -> int:
    """Where the statement at `start` ends, with any `else`; `start` if it is still open."""
    depth = 0
    for match in _ENDS_A_STATEMENT.finditer(text, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth <= 0 and not _ELSE.match(text, match.end()):
            return match.end()
    return start


def asks_the_gpu(expansion: Sequence[str]) -> bool:
    """Whether the text of a macro has the compiler check the GPU first."""
    return any(map(_ASKS_THE_GPU.fullmatch, expansion))


def _conditions(statement: str) -> Iterator[tuple[str, bool]]:
    """Each condition in a statement so far, and the value that it has if the end is reached."""
    end = 0
    for match in _CONDITION.finditer(statement):
        # The extra space tells a parenthesis that closes last from one that never closes.
        end = closing_parenthesis(statement + " ", match.end() - 1)
        if end > len(statement):
            # The site is in the condition itself, where only an earlier operand guards it.
            end = match.end()
            break
        is_passed_by = re.search(r"\belse\b", statement[end:]) is not None
        yield statement[match.end() : end - 1], not is_passed_by
    if operand := re.search(
        r"(?:^|[=(;]|return)([^=;]*(?:[=!<>]=[^=;]*)*)(\?|&&|\|\|)", statement[end:]
    ):
        is_passed_by = operand[2] == "||" or ":" in statement[end + operand.end() :].replace(
            "::", ""
        )
        yield operand[1], not is_passed_by


def _classify(condition: str, needed: bool, names: Names) -> Guard:
    literal = condition.strip("() \t\n")
    if literal in ("0", "false", "1", "true"):
        return Guard.NONE if (literal in ("1", "true")) == needed else Guard.DROPPED
    if _ASKS_THE_GPU.search(condition):
        return Guard.DROPPED
    operands = re.split(r"&&|\|\|", condition)
    if "sizeof" not in condition and all(_varies(each, names.at_run_time) for each in operands):
        return Guard.NONE
    if ABOUT_GPUS.search(condition) or _ABOUT_ABILITIES.search(condition):
        return Guard.ABOUT_THE_GPU
    if any(map(names.is_chosen_by_gpu, identifiers(condition))):
        return Guard.ABOUT_THE_GPU
    return Guard.MAY_BE_CONSTANT


def _varies(expression: str, variables: frozenset[str]) -> bool:
    words = identifiers(expression)
    return not variables.isdisjoint(words) or any(map(_THREAD_IDS.fullmatch, words))


def _variables(earlier: str, parameters: frozenset[str]) -> frozenset[str]:
    """The parameters, and the locals that are computed from them or from the thread's ID."""
    variables = parameters
    for name, value in _ASSIGNMENT.findall(earlier):
        if not re.search("sizeof|decltype", value) and _varies(value, variables):
            variables |= {name}
    return variables


def _text_so_far(function: Block, site: Site, source: Source) -> str:
    """The function's text before a site, from the arms that the site is in."""
    if function.code is site.code:
        return plain_text(site.code)[
            max(function.start, site.start - _LONGEST_FUNCTION) : site.start
        ]
    arms = {None, arm := site.code.within}
    while arm:
        arms.add(arm := arm.within)
    between = source.items[source.items.index(function.code) + 1 : source.items.index(site.code)]
    pieces = (
        plain_text(function.code)[function.start :],
        *(plain_text(item) for item in between if item.word == CODE and item.within in arms),
        plain_text(site.code)[: site.start],
    )
    return "".join(pieces)[-_LONGEST_FUNCTION:]
