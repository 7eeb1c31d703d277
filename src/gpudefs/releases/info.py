"""What a build tool may want to know of a release."""

from attrs import frozen

from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.rocm import FIRST_WITH_CODE_OBJECT_6, hip_version, version_key
from gpudefs.releases.spans import pick
from gpudefs.releases.versions import ClangArgument, parse_version


@frozen
class ReleaseInfo:
    """A compiler release. `name` is what `clang=` takes for it."""

    name: str
    # As `--version` prints it, such as "22.1.5" or "22.0.0git".
    llvm_version: str
    # (major, minor), as in rocm_version.h and hip_version.h; None for upstream clang.
    rocm_version: tuple[int, int] | None
    hip_version: tuple[int, int] | None
    # None if the releases around it differ.
    default_code_object: int | None
    # Whether its answers are measured on the compiler itself. If not, they are `derived_from`
    # these, and a macro on which they differ is unknown.
    is_measured: bool
    derived_from: tuple[str, ...]


def release_info(clang: ClangArgument = None) -> ReleaseInfo:
    """The versions that go with a release. Raises `ReleaseError` if gpudefs does not know it."""
    version = parse_version(clang)
    release = version.release
    return ReleaseInfo(
        name=version.name,
        llvm_version=str(version),
        rocm_version=version_key(release.rocm) if release.rocm else None,
        hip_version=hip_version(release.rocm) if release.rocm else None,
        default_code_object=default_code_object(release),
        is_measured=release.is_reference,
        derived_from=() if release.is_reference else tuple(n.name for n in release.neighbours),
    )


def default_code_object(release: Release) -> int | None:
    if release.is_newer_than_references:
        return None
    if release.rocm and version_key(release.rocm) >= version_key(FIRST_WITH_CODE_OBJECT_6):
        return 6
    # AMD changed its default ahead of upstream, but not to 6 before the release above.
    defaults = {pick(rules.DEFAULT_CODE_OBJECTS, each) for each in release.neighbours}
    if release.rocm:
        defaults.discard(6)
    return defaults.pop() if len(defaults) == 1 else None
