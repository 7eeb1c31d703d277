"""A DPP control, given to a builtin as a number, that a GPU lacks."""

import re
from collections.abc import Iterator
from itertools import islice

from attrs import frozen

from gpudefs.guards.checks.base import WHO, Check, Occurrence, where_emitted
from gpudefs.guards.checks.builtins import BUILTIN
from gpudefs.guards.emission import Emissions
from gpudefs.guards.evidence import Evidence, is_declaration
from gpudefs.guards.inspection import Inspection, Use
from gpudefs.guards.report import ERROR, WARNING
from gpudefs.guards.sites import Site, arguments_after, plain_text
from gpudefs.preprocessor.masks import Reach
from gpudefs.preprocessor.missing import Undefined

# The values of dpp_ctrl that only some GPUs have, each with its names in assembly. From "DPP16
# modifiers" in LLVM's AMDGPUModifierSyntax, and AMD's ISA guides.
_MODIFIERS = {
    0x130: ("wave_shl",),
    0x134: ("wave_rol",),
    0x138: ("wave_shr",),
    0x13C: ("wave_ror",),
    **dict.fromkeys((0x142, 0x143), ("row_bcast",)),
    **dict.fromkeys(range(0x150, 0x160), ("row_share", "row_newbcast")),
    **dict.fromkeys(range(0x160, 0x170), ("row_xmask",)),
}
# {builtin: the position of dpp_ctrl among its arguments}
_BUILTINS = {"__builtin_amdgcn_update_dpp": 2, "__builtin_amdgcn_mov_dpp": 1}
_NUMBER = re.compile(r"[(\s]*(0[xX][0-9a-fA-F]{1,8}|[1-9][0-9]{0,8})[uU]?[)\s]*")
_FIX = "put it under #if defined(__GFX8__) || defined(__GFX9__), and use a shuffle elsewhere"
_FIX_FOR_NEWER = "put it under an #if that names the GPUs which have it, with a shuffle as fallback"


@frozen
class _UsesLacking:
    control: int
    site: Site
    # False if the number goes to a function that is only named for DPP, or comes from a macro.
    is_plain_call: bool


class DPPControls(Check):
    # Libraries wrap the builtins in functions such as `warp_move_dpp<T, 0x142>`.
    word_pattern = r"\w*(?:dpp|Dpp|DPP)\w*"

    def wants(self, walk: Inspection, name: str, meaning: Undefined | None, passes: int) -> int:
        return passes & walk.passes.devices if "dpp" in name.lower() else 0

    def on_use(self, walk: Inspection, use: Use, reach: Reach) -> None:
        is_plain_call = use.is_direct and use.name in _BUILTINS
        for control in _controls(use):
            event = _UsesLacking(control, use.site, is_plain_call)
            walk.emit(event, reach.only(_lacking(walk, control)))

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        emissions = Emissions(evidence, in_back_end=True)
        for use, reach in evidence.seen(_UsesLacking):
            place, modifier = use.site.place, _MODIFIERS[use.control][0]
            message = f"the DPP control {modifier} is used by {WHO}, which the back end rejects"
            is_old = modifier.startswith(("wave_", "row_bcast"))
            level = ERROR if use.is_plain_call else WARNING
            fix = _FIX if is_old else _FIX_FOR_NEWER
            cause = (place.file, "dpp", is_old)
            found = Occurrence(BUILTIN, cause, place, reach, level, message, fix)
            yield from where_emitted(found, emissions.at(use.site))


def _controls(use: Use) -> Iterator[int]:
    site = use.site
    if use.is_direct and not is_declaration(site):
        # A project may give the numbers names, such as `dpp_row_bcast(15)`.
        named = (control for control, names in _MODIFIERS.items() if names[0] in use.name.lower())
        yield from islice(named, 1)
    if use.is_direct and site.after.startswith("<"):
        yield from _among(use.name, arguments_after(plain_text(site.code), site.end))
    else:
        text = " ".join(token.text for token in use.tokens)
        for call in re.finditer(rf"\b{re.escape(use.name)}\b", text):
            yield from _among(use.name, arguments_after(text, call.end()))


def _among(callee: str, arguments: list[str]) -> Iterator[int]:
    if callee in _BUILTINS:
        candidates = arguments[_BUILTINS[callee] :][:1]
    else:
        # Its parameters are not known, but nobody writes another argument as such a number.
        candidates = [each for each in arguments if "0x" in each.lower()]
    for candidate in candidates:
        if (number := _NUMBER.fullmatch(candidate)) and int(number[1], 0) in _MODIFIERS:
            yield int(number[1], 0)


def _lacking(walk: Inspection, control: int) -> int:
    """The passes that have the control under none of its names."""
    passes = walk.passes.devices
    for modifier in _MODIFIERS[control]:
        passes &= walk.passes.lacking(f"dpp/{modifier}")
    return passes
