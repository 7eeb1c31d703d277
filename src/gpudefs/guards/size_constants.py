"""Which names stand for the wavefront size."""

import re
from functools import lru_cache
from typing import NamedTuple

from gpudefs.guards.evidence import Evidence
from gpudefs.guards.naming import is_named_for_gpus
from gpudefs.guards.sites import Site

_NAMES_THE_SIZE = re.compile(
    r"(?:(?:warp|wave|wave_?front|wf)_?(?:size|width|sz|len)|(?:threads|lanes)_?per_?(?:warp|wave))_*$"
    r"|^k?_?wave(?:front)?$"
)
# Such a size is a limit, another vendor's, or one that the code has chosen for itself.
_ANOTHER_SIZE = re.compile(
    r"max|min|log|virtual|sub_?wa|half|cuda|nv|sycl|intel|emul|default|test|tile|32|64|^[mnk]_?per"
)
# Code with such a name is for another vendor, or for instructions that have one size.
_FOR_ONE_SIZE = re.compile(r"(?i)(?<![a-z-])cuda/|nvidia|sycl|dpcpp|xdl|mfma|wmma|dpp")
OTHER_SIZE = {32: 64, 64: 32}


class SizeName(NamedTuple):
    """A macro or a constant that is named for the size. A macro has no `site`."""

    name: str
    path: str
    site: Site | None


@lru_cache(maxsize=4096)
def names_the_size(name: str) -> bool:
    lower = name.lower()
    return bool(_NAMES_THE_SIZE.search(lower)) and not _ANOTHER_SIZE.search(lower)


def is_in_code_for_one_size(evidence: Evidence, size: SizeName) -> bool:
    """Whether the name of its file, or of the code around it, rules out the other size."""
    names = evidence.found_files.get(size.path, "")
    if size.site:
        context = evidence.context(size.site)
        if is_named_for_gpus(context):
            return True
        names += " ".join(block.head for block in context.blocks)
    return _FOR_ONE_SIZE.search(names) is not None
