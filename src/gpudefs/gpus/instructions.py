"""Which instructions and modifiers a GPU's assembler takes."""

from collections.abc import Mapping
from functools import cache

from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.spans import words_for


@cache
def _gpus_by_instruction(reference: Release) -> Mapping[str, frozenset[str]]:
    from gpudefs._tables.instructions import GPUS, MEMBERS

    found: dict[str, frozenset[str]] = {}
    for group, members in MEMBERS.items():
        gpus = frozenset(words_for(GPUS[group], reference))
        found |= dict.fromkeys(words_for(members, reference), gpus)
    return found


def has_instruction(name: str, gpu: str, release: Release) -> bool | None:
    """`name` is a mnemonic, or a modifier with its class, such as "vector-memory/glc".

    None if gpudefs cannot tell, and for text that is no instruction of any AMD GPU in the release.
    """
    if release.is_newer_than_references:
        return None
    answers = set()
    for reference in release.neighbours:
        if reference not in rules.ASSEMBLER_REPORTS_UNSUPPORTED_INSTRUCTIONS:
            return None
        gpus_of = _gpus_by_instruction(reference)
        # Every GPU that the compiler knows has s_nop.
        if gpu in gpus_of["s_nop"] and name in gpus_of:
            answers.add(gpu in gpus_of[name])
    return answers.pop() if len(answers) == 1 else None
