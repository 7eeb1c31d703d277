"""What `check` finds."""

from typing import NamedTuple

from gpudefs.errors import (
    CannotTellError,
    CommandError,
    FileError,
    GpudefsError,
    LimitError,
    ReleaseError,
)
from gpudefs.gpus.target_id import TargetID
from gpudefs.releases import rules
from gpudefs.releases.info import default_code_object
from gpudefs.releases.release import Release
from gpudefs.releases.wording import describe

_CODE_OBJECT_FOR_GENERIC = 6
# With these, gpudefs could not read the command; the compiler may well take it.
_UNDECIDED = (CannotTellError, CommandError, FileError, LimitError, ReleaseError)


class Problem(NamedTuple):
    """With `is_sure`, it breaks the build. Without, gpudefs cannot tell whether it does."""

    message: str
    is_sure: bool = True


def is_definite(error: GpudefsError) -> bool:
    """Whether an error says that the compiler rejects the input."""
    return not isinstance(error, _UNDECIDED)


def problem_of(error: GpudefsError) -> Problem:
    return Problem(str(error), is_definite(error))


def comma_problems(release: Release, dropped: str, remedy: str) -> list[Problem]:
    """`dropped` are the GPUs after the first in a comma list."""
    affected = [r for r in release.neighbours if r in rules.ARCH_LIST_KEEPS_ONLY_FIRST]
    if not affected:
        return []
    may_too = "" if release.is_reference else f", and {release} may too"
    message = (
        f"given a comma list in --offload-arch, {describe(affected)} silently builds only the "
        f"first GPU and drops {dropped}{may_too}; {remedy}"
    )
    return [Problem(message, release.is_reference)]


def code_object_problems(target: TargetID, stated: int | None, release: Release) -> list[Problem]:
    """The back end's limit, which shows only once code is generated."""
    if not (target.gpu and target.gpu.is_generic):
        return []
    default = default_code_object(release)
    if (stated or default or 0) >= _CODE_OBJECT_FOR_GENERIC:
        return []
    needs = f"{target} needs code object {_CODE_OBJECT_FOR_GENERIC}"
    remedy = f"give -mcode-object-version={_CODE_OBJECT_FOR_GENERIC}"
    if stated:
        return [Problem(f"{needs}, not {stated}; {remedy}")]
    is_or_may = "is not" if default else "may not be"
    return [Problem(f"{needs}, which {is_or_may} the default; {remedy}", default is not None)]
