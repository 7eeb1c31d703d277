"""What the names of files, classes and functions say about the GPUs that their code is for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath

from gpudefs.gpus.lookup import BY_NAME
from gpudefs.guards.outline import BlockKind, Context
from gpudefs.guards.pass_set import PassSet

# A name with one of these says that its code is for certain GPUs.
_NAMES_A_GPU = re.compile(
    r"(?i)gfx_?[0-9]|(?<![a-z])(?:[cru]dna|navi|vega|mi[0-9]{2}[0-9x])"
    r"|enable_(?:if_)?(?:target|arch|wave)"
)
# A line of GPUs without its prefix, as in copy_1250x.hpp. A bare number may mean anything.
_LINE_OF_GPUS = re.compile(r"(?<![a-z0-9])([0-9]{3,4})x(?![a-z0-9])")
# The words that name a family of matrix instructions, and an instruction to test a GPU for it.
_MATRIX_INSTRUCTIONS = {
    re.compile(r"(?i)mfma|xdl"): "v_mfma_f32_16x16x4f32",
    re.compile(r"(?i)(?<!roc)wmma"): "v_wmma_f32_16x16x16_f16",
}
_THIRD_PARTY_DIRECTORY = re.compile(r"(?i)(?:third|3rd)[-_]?party|extern(?:als?)?")


def gpus_in_path(path: str) -> set[str] | None:
    """The GPUs that a path names. It is empty for a name such as `cdna`, and None without any."""
    spelled_out = _LINE_OF_GPUS.sub(r"gfx\1", path.lower())
    named = {name for name in BY_NAME if name.startswith("gfx") and name in spelled_out}
    return named if named or _NAMES_A_GPU.search(path) else None


def is_third_party(path: str) -> bool:
    return any(map(_THIRD_PARTY_DIRECTORY.fullmatch, PurePath(path).parent.parts))


def is_named_for_gpus(context: Context) -> bool:
    """Whether a function, a class or a namespace around a position has a GPU in its name."""
    return any(_has(_NAMES_A_GPU, head) for head in _heads(context))


def lacking_named_instructions(context: Context, passes: PassSet) -> int:
    """The passes with no instruction of the family that code such as `MfmaTraits` is named for."""
    named = [
        instruction
        for words, instruction in _MATRIX_INSTRUCTIONS.items()
        if any(_has(words, head) for head in _heads(context))
    ]
    return passes.lacking(named[0]) if len(named) == 1 else 0


def _heads(context: Context) -> Iterator[str]:
    return (block.head for block in context.blocks if block.kind is not BlockKind.STATEMENTS)


@lru_cache(maxsize=4096)
def _has(words: re.Pattern[str], head: str) -> bool:
    """The head of a class template is long, and is asked about for each use inside it."""
    return words.search(head) is not None
