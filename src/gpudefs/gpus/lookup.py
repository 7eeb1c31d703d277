"""From a name to a GPU."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from gpudefs._tables.gpus import GPU as GPU
from gpudefs.errors import CannotTellError, GpudefsError, UnknownGPUError, quote
from gpudefs.gpus.hints import explain_wrong_name, spelling_hint
from gpudefs.releases.release import NAMED_RELEASES, Release
from gpudefs.releases.versions import ClangArgument, parse_version
from gpudefs.releases.wording import supported_in_exactly

BY_NAME = {gpu.value: gpu for gpu in GPU}
R600_NAMES = frozenset(name for gpu in GPU if gpu.arch == "r600" for name in gpu.all_names)
# `find_gpu` is one dict look-up in this, for each way in which a release has been written.
_MOST_SPELLINGS_OF_RELEASES = 256
_INDEXES: dict[ClangArgument, Mapping[str, GPU]] = {}


@cache
def name_index(release: Release, arch: str | None = None) -> Mapping[str, GPU]:
    """Every name that one release takes, for one arch or for both."""
    gpus = (gpu for gpu in GPU if arch in (None, gpu.arch))
    return {name: gpu for gpu in gpus for name in gpu.names_in(release)}


def find_gpu(name: str, *, clang: ClangArgument = None) -> GPU:
    """The GPU that a name or an alias stands for in a release, which by default is the newest.

    Raises `UnknownGPUError` if the release has no such name.
    """
    try:
        return _INDEXES[clang][name]
    except (KeyError, TypeError):
        release = parse_version(clang).release
    if len(_INDEXES) < _MOST_SPELLINGS_OF_RELEASES:
        _INDEXES[clang] = name_index(release)
    gpu = name_index(release).get(str(name))
    if gpu is None:
        raise unknown_gpu(str(name), release)
    return gpu


def list_gpus(*, clang: ClangArgument = None) -> tuple[GPU, ...]:
    """The GPUs that a release surely has, oldest first."""
    return tuple(dict.fromkeys(name_index(parse_version(clang).release).values()))


def releases_knowing(name: str, arch: str | None = None) -> Iterator[Release]:
    """The upstream and ROCm releases that surely know a name."""
    gpus = [gpu for gpu in GPU if arch in (None, gpu.arch) and name in gpu.all_names]
    return (r for r in NAMED_RELEASES if any(name in gpu.names_in(r) for gpu in gpus))


def unknown_gpu(name: str, release: Release, arch: str | None = None) -> GpudefsError:
    """The error for a name that a release does not take, with what to write instead."""
    if mistake := explain_wrong_name(name.lower()):
        return UnknownGPUError(f"{quote(name)} {mistake}")
    if other := name_index(release).get(name):
        return UnknownGPUError(f"{quote(name)} is an {other.arch} GPU, not an {arch} one")
    build, others = release.parent, supported_in_exactly(releases_knowing(name, arch))
    if _may_know(build, name, arch):
        return CannotTellError(
            f"cannot tell whether {build} knows {quote(name)}{others}; name one of those releases"
            if others
            else f"cannot tell whether {build} knows {quote(name)}"
        )
    hint = others or spelling_hint(name, name_index(release, arch))
    return UnknownGPUError(f"{build} does not know {quote(name)}{hint}")


def _may_know(release: Release, name: str, arch: str | None) -> bool:
    """Whether a derived release may have a GPU that is not in its index."""
    if release.is_reference or release.has_library_gpus:
        return False
    if release.is_newer_than_references and re.fullmatch(r"gfx1[0-9][0-9a-f]{2}", name):
        return True
    return any(name in name_index(neighbour, arch) for neighbour in release.neighbours)
