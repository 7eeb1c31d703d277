"""Languages and their standards."""

from typing import NamedTuple

from gpudefs._tables.standards import CL_STD_VALUES, STANDARDS
from gpudefs.errors import (
    LanguageError,
    LanguageStandardError,
    UnmodelledLanguageError,
    did_you_mean,
    quote,
)
from gpudefs.releases import rules
from gpudefs.releases.release import REFERENCES, Release
from gpudefs.releases.spans import span
from gpudefs.releases.wording import supported_in

ASSEMBLY = "assembler-with-cpp"
# Each -x name with the language that it is preprocessed as.
LANGUAGES = {
    "c": "c",
    "c-header": "c",
    "c++": "c++",
    "c++-header": "c++",
    "cl": "cl",
    "clcpp": "clcpp",
    "hip": "hip",
    ASSEMBLY: ASSEMBLY,
}
_OTHER_NAMES = {
    "opencl": "cl",
    "opencl-c": "cl",
    "openclcpp": "clcpp",
    "cpp": "c++",
    "cxx": "c++",
    "asm": ASSEMBLY,
    "assembler": ASSEMBLY,
    "cuda": "hip",
}
_CPLUSPLUS_FOR_OPENCL_LEVEL = {100: 200, 202100: 300}


class Standard(NamedTuple):
    """A dialect: `language` is "c" or "c++", and `opencl` its version macro's value, or 0."""

    language: str
    year: int
    gnu: bool
    opencl: int = 0

    @property
    def cplusplus(self) -> bool:
        return self.language == "c++"

    @property
    def opencl_level(self) -> int:
        """The OpenCL C version that it builds on."""
        return (
            _CPLUSPLUS_FOR_OPENCL_LEVEL[self.opencl]
            if self.cplusplus and self.opencl
            else self.opencl
        )

    def at_least(self, language: str, year: int) -> bool:
        """Whether it is that language, in that year or a later one."""
        return self.language == language and self.year >= year

    def has_bool_keyword(self, release: Release) -> bool:
        in_c = self.year >= 2023 and release in rules.C23_BOOL_KEYWORD
        return self.cplusplus or bool(self.opencl) or in_c


def parse_language(name: str, release: Release) -> str:
    if name not in LANGUAGES:
        meant = _OTHER_NAMES.get(name.lower())
        hint = f"; did you mean {meant!r}?" if meant else did_you_mean(name, LANGUAGES)
        raise UnmodelledLanguageError(
            f"{quote(name)} is not a language that gpudefs covers "
            f"({', '.join(dict.fromkeys(LANGUAGES.values()))}){hint}"
        )
    if name == "clcpp" and release not in rules.CLCPP_INPUT:
        raise LanguageError(
            f"{release} does not know the language 'clcpp'{supported_in(rules.CLCPP_INPUT)}; "
            "use 'cl' with -cl-std=CLC++"
        )
    return LANGUAGES[name]


def _meaning(spelling: str, release: Release) -> Standard | None:
    for row, where in STANDARDS.get(spelling, {}).items():
        if release in span(where):
            return Standard(*row)
    return None


def _suits(spelling: str, standard: Standard, language: str) -> bool:
    if language == ASSEMBLY:
        return True
    if language in ("cl", "clcpp"):
        return bool(standard.opencl) and language == "cl"
    if spelling == "hip":
        return language == "hip"
    return not standard.opencl and standard.cplusplus == (language != "c")


def parse_standard(spelling: str, language: str, release: Release) -> Standard:
    """What `-std=spelling` means for an input language."""
    standard = _meaning(spelling, release)
    if standard is None:
        supporting = [other for other in REFERENCES if _meaning(spelling, other)]
        known = ((name, _meaning(name, release)) for name in STANDARDS)
        fitting = {name: row for name, row in known if row and _suits(name, row, language)}
        # A draft's name is the way to say a later name in an older release.
        same = [
            name
            for name, row in fitting.items()
            if supporting and row == _meaning(spelling, supporting[0])
        ]
        raise LanguageStandardError(
            f"{release} does not know the standard {quote(spelling)}{supported_in(supporting)}"
            + did_you_mean(spelling, same or fitting)
        )
    if not _suits(spelling, standard, language):
        raise LanguageStandardError(
            f"the standard {spelling!r} is not for the language {language!r}"
        )
    return standard


def parse_cl_standard(spelling: str, release: Release) -> Standard:
    """What `-cl-std=spelling` means. It makes any input OpenCL."""
    supporting = span(CL_STD_VALUES.get(spelling, ""))
    standard = _meaning(spelling.lower(), release) if release in supporting else None
    if standard is None:
        known = (name for name, where in CL_STD_VALUES.items() if release in span(where))
        raise LanguageStandardError(
            f"{release} does not know the OpenCL standard {quote(spelling)}"
            f"{supported_in(supporting)}{did_you_mean(spelling, known)}"
        )
    return standard


def default_standard(language: str, release: Release) -> Standard:
    """The front end's own default; the driver sometimes passes another."""
    if language == "cl":
        spelling = "cl1.2" if release in rules.OPENCL_1_2_BY_DEFAULT else "cl"
    elif language == "clcpp":
        return parse_standard("clc++", "cl", release)
    elif language == "hip" and (own := _meaning("hip", release)):
        return own
    elif language in ("c++", "hip"):
        spelling = "gnu++17" if release in rules.CXX17_BY_DEFAULT else "gnu++14"
    else:
        spelling = "gnu17" if release in rules.C17_BY_DEFAULT else "gnu11"
    return parse_standard(spelling, language, release)
