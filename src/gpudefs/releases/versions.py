"""Reading which compiler the user means: a version, or a range of them."""

import re
from typing import NamedTuple

from gpudefs.errors import ReleaseError, quote
from gpudefs.releases.release import (
    NEWEST,
    OLDEST,
    REFERENCE_BUILDS,
    ROCM,
    SNAPSHOTS,
    UPSTREAM,
    WINDOWS_ROCM,
    Release,
)
from gpudefs.releases.rocm import RELEASE_OF_COMMIT
from gpudefs.releases.wording import describe

_LONGEST_TEXT = 1000
# From this release on, upstream's first version is N.1.0, so N.0.0 is a snapshot too.
_FIRST_TO_SKIP_ZERO = 18
# From this LLVM on, the number of AMD's builds ends in "git".
_FIRST_AMD_WITH_SUFFIX = 18
_MOST_BITS_IN_A_NUMBER = 1000
_COMPARISONS = ("<", ">", "=", "!", "~")


class Version(NamedTuple):
    """One build of clang. `str()` is the number that its `--version` prints."""

    release: Release
    minor: int = 0
    patch: int = 0
    suffix: str = ""
    # The very binary is known, so a Windows host does not mean AMD's SDK for Windows.
    is_exact: bool = False

    def __str__(self) -> str:
        return f"{self.release.major}.{self.minor}.{self.patch}{self.suffix}"

    @property
    def name(self) -> str:
        """What `clang=` takes for it. For AMD's SDK for Windows, that needs a Windows host too."""
        if self.release.rocm:
            return f"rocm-{self.release.rocm}"
        return self.release.parent.name if self == default_version(self.release) else str(self)

    def on_host(self, system: str) -> "Version":
        """AMD builds its SDK for Windows from other sources than its compiler for Linux."""
        if system == "windows" and self.release.rocm in WINDOWS_ROCM and not self.is_exact:
            return default_version(WINDOWS_ROCM[self.release.rocm])
        return self


ClangArgument = str | int | Version | Release | None


def default_version(release: Release) -> Version:
    """The build that a release's bare name stands for."""
    if not release.is_upstream:
        is_bare = bool(release.rocm) and release.major < _FIRST_AMD_WITH_SUFFIX
        return Version(release, suffix="" if is_bare else "git")
    _, minor, patch = REFERENCE_BUILDS[release.major].split(".")
    return Version(release, int(minor), int(patch))


# Most callers use one of these spellings.
_BY_NAME: dict[object, Version] = {
    None: default_version(NEWEST),
    **{release.name: default_version(release) for release in (*UPSTREAM.values(), *ROCM.values())},
}


def parse_version(clang: ClangArgument) -> Version:
    """Read 22, "22.1.8", "22.0.0git", "rocm-6.4" or a `--version` line. None is the newest."""
    if isinstance(clang, Version):
        return clang
    if isinstance(clang, Release):
        return default_version(clang)._replace(is_exact=bool(clang.rocm))
    text = None if clang is None else _text(clang).removeprefix("clang-")
    if text is None or text in _BY_NAME:
        return _BY_NAME[text]
    if line := re.search(r".*clang version .*", text):
        return _from_version_line(line[0], clang)
    if rocm := re.fullmatch(r"rocm?[-_ /]*v?([0-9]+\.[0-9]+)(?:\.[0-9]+){0,2}(?:[-a-z]\w*)?", text):
        build = rocm_build(rocm[1])
        return build.on_host("windows") if text.endswith("-windows") else build
    if text.startswith("roc"):
        raise ReleaseError(f"{quote(clang)} is not a ROCm version; write one such as 'rocm-7.2'")
    return _from_number(text.removeprefix("clang").lstrip("+- "), clang)


def release_of(clang: ClangArgument) -> Release:
    return clang if isinstance(clang, Release) else parse_version(clang).release


def rocm_build(number: str) -> Version:
    if number not in ROCM:
        raise ReleaseError(
            f"ROCm {quote(number)} is not a release that gpudefs knows; "
            f"write one of {', '.join(ROCM)}"
        )
    return default_version(ROCM[number])


def _text(clang: object) -> str:
    if isinstance(clang, int) and clang.bit_length() > _MOST_BITS_IN_A_NUMBER:
        raise ReleaseError("the clang version is a number of far too many digits")
    return str(clang).strip().lower()[:_LONGEST_TEXT]


def _from_version_line(line: str, given: object) -> Version:
    vendor, _, rest = line.partition("clang version ")
    if "apple" in vendor:
        raise ReleaseError("Apple's clang has its own version numbers, and no AMD GPU target")
    tag = re.search(r"\brocm?-(?:rel-)?([0-9]+\.[0-9]+)", rest)
    commits = re.findall(r"\b([0-9a-f]{8})[0-9a-f]*\b", rest)
    by_commit = [RELEASE_OF_COMMIT[commit] for commit in commits if commit in RELEASE_OF_COMMIT]
    if tag or by_commit:
        return rocm_build(tag[1] if tag else by_commit[0])
    number = re.match(r"[0-9.]*[0-9](?:git|-rc[0-9]+)?", rest)
    is_a_fork = re.search(r"\b(?:amd|aomp\w*|cray|intel|rocm)\b|compute-mirrors", line)
    version = _from_number(number[0] if number else "", given)
    return default_version(SNAPSHOTS[version.release.major]) if is_a_fork else version


def _from_number(text: str, given: object) -> Version:
    match = re.fullmatch(
        r"v?([0-9]{1,9})(?:\.([0-9]{1,9}))?(?:\.([0-9]{1,9}))?(git|[-.]?rc[0-9]+)?"
        # A distribution's suffix, as in 18.1.3-1ubuntu1, may follow a number that has a dot.
        r"(?:(?<=[0-9]\.[0-9])[-+~].*|(?<=\.[0-9]{2})[-+~].*)?",
        text,
    )
    if match is None:
        raise ReleaseError(
            f"{quote(given)} is not a clang version; write one such as '{NEWEST.name}', "
            f"'{default_version(NEWEST)}' or 'rocm-7.2'"
        )
    major, minor, patch = (int(part or 0) for part in match.groups()[:3])
    suffix = match[4] or ""
    # There never was a clang 10.1, so that means ROCm's.
    is_rocms_number = major == OLDEST.major and minor > 0 and f"{major}.{minor}" in ROCM
    if major not in UPSTREAM or is_rocms_number:
        raise _not_covered(major, minor, given)
    is_first_version = match[3] is not None and (minor, patch) == (0, 0)
    if suffix == "git" or (is_first_version and major >= _FIRST_TO_SKIP_ZERO):
        return Version(SNAPSHOTS[major], minor, patch, "git")
    if match[2] is None and not suffix:
        return default_version(UPSTREAM[major])
    return Version(UPSTREAM[major], minor, patch, suffix and "-" + suffix.lstrip("-."))


def _not_covered(major: int, minor: int, given: object) -> ReleaseError:
    with_that_llvm = [release for release in ROCM.values() if release.major == major]
    if f"{major}.{minor}" in ROCM:
        hint = f"for the ROCm version, write 'rocm-{major}.{minor}'"
    elif with_that_llvm:
        hint = f"for AMD's compiler, name its release, such as '{with_that_llvm[0].name}'"
    else:
        hint = f"the nearest is '{(OLDEST if major < OLDEST.major else NEWEST).name}'"
    return ReleaseError(
        f"clang {quote(given)} is not covered ({OLDEST} to {NEWEST.name} are); {hint}"
    )


def parse_versions(clang: ClangArgument) -> tuple[Version, ...]:
    """Read one version, or a range such as ">=19,<23" or "rocm>=6.3"."""
    text = _text(clang) if isinstance(clang, str) else ""
    is_rocm = text.startswith("rocm")
    text = text.removeprefix("rocm" if is_rocm else "clang").lstrip(" -")
    if not text.startswith(_COMPARISONS):
        return (parse_version(clang),)
    # Loading `packaging` takes as long as the rest of a short command.
    from gpudefs.releases.ranges import select

    releases = list((ROCM if is_rocm else UPSTREAM).values())
    versions = {str(default_version(r)) if not is_rocm else r.rocm: r for r in releases}
    chosen = select(list(versions), re.sub("rocm-?", "", text), is_rocm, clang)
    if not chosen:
        raise ReleaseError(f"no release of {describe(releases)} is in {quote(clang)}")
    return tuple(default_version(versions[number]) for number in chosen)
