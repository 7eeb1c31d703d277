"""The language standards, and the feature-test macros of C++."""

import re
from collections.abc import Iterator

from gpudefs.releases.release import Release
from tools.compilers import reference
from tools.tables.common import macros, nested, table

_TARGET = ["-triple", "amdgcn-amd-amdhsa"]
# A draft's spelling does not say which year it became, or is meant to.
_DRAFT_YEARS = {
    "c": {"9x": 1999, "1x": 2011, "2x": 2023, "2y": 2029},
    "c++": {"0x": 2011, "1y": 2014, "1z": 2017, "2a": 2020, "2b": 2023, "2c": 2026, "2d": 2029},
}
_SAME_AS = {1990: 1989, 2003: 1998, 2018: 2017, 2024: 2023}
# The table holds the value of an optional feature; `frontend` decides whether it is on.
_OPTIONS_ON = ["-fcxx-exceptions", "-fchar8_t", "-fsized-deallocation", "-faligned-allocation"]


def _spellings(release: Release) -> set[str]:
    """The listed names, and the deprecated ones that clang takes without listing them."""
    names = {f"{stem}{draft}" for stem in ("c", "gnu", "iso9899:199") for draft in ("9x", "x")}
    names |= {"iso9899:201x", "hip", "cuda"}
    for language, drafts in _DRAFT_YEARS.items():
        names |= {f"{stem}{draft}" for stem in (language, f"gnu{language[1:]}") for draft in drafts}
    for language in ("c", "c++", "cl"):
        run = reference(release).run(["-cc1", "-x", language, "-std=?", "-E", "-"])
        for listed in re.findall(r"use (.*?) for '", run.stderr):
            names.update(re.findall(r"'(.*?)'", listed))
    opencl = {name for name in names if name.startswith("cl")} | {"cl", "clc++", "clc++1.0"}
    return names | opencl | {name.upper() for name in opencl}


def _year(name: str, language: str, defined: dict) -> int:
    if name[:2].lower() == "cl" or name in ("hip", "cuda"):
        return _year_of_value(defined.get("__cplusplus") or defined["__STDC_VERSION__"])
    if name == "iso9899:199409":
        return 1994
    ending = name[-2:]
    if ending in _DRAFT_YEARS[language]:
        return _DRAFT_YEARS[language][ending]
    year = int(ending) + (1900 if int(ending) > 80 else 2000)
    return _SAME_AS.get(year, year)


def _year_of_value(value: str) -> int:
    return 1998 if value == "199711L" else int(value[:4])


def measure(release: Release) -> Iterator[tuple]:
    feature_tests = {}
    for name in sorted(_spellings(release)):
        if name[:2].lower() == "cl" and macros(release, [*_TARGET, "-x", "cl", f"-cl-std={name}"]):
            yield "cl-std", name
        inputs = (
            ["cl"] if name[:2].lower() == "cl" else ["c++", "hip"] if "++" in name else ["c", "hip"]
        )
        accepted = {x: macros(release, [*_TARGET, "-x", x, f"-std={name}"]) for x in inputs}
        defined = next(filter(None, accepted.values()), None)
        if defined is None:
            continue
        language = "c++" if "__cplusplus" in defined else "c"
        year = _year(name, language, defined)
        opencl = defined.get("__OPENCL_CPP_VERSION__") or defined.get("__OPENCL_C_VERSION__") or 0
        yield "standard", name, (language, year, "__STRICT_ANSI__" not in defined, int(opencl))
        if version := defined.get("__cplusplus") or defined.get("__STDC_VERSION__"):
            yield "version", (language, year), version
        if name.startswith("c++") and year not in feature_tests:
            full = macros(release, [*_TARGET, "-x", "c++", f"-std={name}", *_OPTIONS_ON])
            feature_tests[year] = {k: v for k, v in full.items() if k.startswith("__cpp_")}
    for macro in {macro for values in feature_tests.values() for macro in values}:
        previous = ""
        for year, values in sorted(feature_tests.items()):
            if values.get(macro, "") != previous:
                previous = values.get(macro, "")
                yield "test", macro, (year, previous)


def render(facts: dict[tuple, str]) -> str:
    return (
        table(
            "{spelling: {(language, year, GNU dialect, OpenCL version): releases}}",
            "STANDARDS: dict[str, dict[tuple[str, int, bool, int], str]]",
            nested(facts, "standard"),
        )
        + table("{value: releases}", "CL_STD_VALUES: dict[str, str]", nested(facts, "cl-std"))
        + table(
            "__STDC_VERSION__ or __cplusplus: {(language, year): {value: releases}}",
            "VERSION_VALUES: dict[tuple[str, int], dict[str, str]]",
            nested(facts, "version"),
        )
        + table(
            "{macro: {(from the standard of this year, value or none): releases}}",
            "FEATURE_TESTS: dict[str, dict[tuple[int, str], str]]",
            nested(facts, "test"),
        )
    )
