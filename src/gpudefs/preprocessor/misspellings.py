"""Names that look like a compiler's, but are none."""

import re
from functools import cache, lru_cache

from gpudefs.gpus.lookup import GPU
from gpudefs.gpus.macro_names import CLANG_TARGET_MACROS
from gpudefs.preprocessor.vocabulary import is_compiler_macro

_A_GPU = re.compile(r"__gfx[0-9]+[a-z]?__", re.IGNORECASE)
_OFTEN_MISTYPED = ("__HIP_DEVICE_COMPILE__", "__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__")


@cache
def _by_letters() -> dict[str, str]:
    """Each name about the GPU, and each GPU's alias, without its case and underscores."""
    names = CLANG_TARGET_MACROS.union(("__HIP__", "__HIPCC__"))
    aliases = {alias: gpu.macro for gpu in GPU for alias in gpu.aliases}
    return aliases | {_letters(name): name for name in sorted(names)}


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


@lru_cache(maxsize=16384)
def meant_by(name: str) -> str | None:
    """The compiler's macro that a name is a misspelling of. Only reserved names can be one."""
    if not name.startswith("__") or is_compiler_macro(name):
        return None
    if meant := _by_letters().get(_letters(name)):
        return meant
    if not name.startswith(("__HIP_D", "__AMDGCN_W")):
        return None
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, _OFTEN_MISTYPED, 1, 0.93)), None)


def looks_like_compilers(name: str) -> bool:
    return meant_by(name) is not None or (
        _A_GPU.fullmatch(name) is not None and not is_compiler_macro(name)
    )
