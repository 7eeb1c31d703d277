"""A command's inputs, and the language that they are compiled as."""

import re

from gpudefs.driver.options.arguments import INPUT, Args
from gpudefs.driver.options.spellings import CHOOSE_LANGUAGE
from gpudefs.errors import CommandError, NotAMDGPUError, UnsupportedFlagError, quote
from gpudefs.targets.standards import ASSEMBLY

# Not a value that lost its flag, nor a flag whose hyphen was pasted as a dash.
FILE_LIKE = re.compile(r"(?![\u2010-\u2015\u2212\s]).*[./\\]|-$|%s$")
# The languages for which clang runs no preprocessor.
NOT_PREPROCESSED = ("assembler", "ir", "cpp-output", "c++-cpp-output", "hip-cpp-output")
_SUFFIXES = {
    "c": "c",
    "h": "c",
    **dict.fromkeys("cc cpp cxx c++ cp C CC CPP CXX hh hpp hxx H".split(), "c++"),
    **dict.fromkeys("f F f90 F90 f95 F95 f03 F03 for FOR".split(), "fortran"),
    "cl": "cl",
    "clcpp": "clcpp",
    "hip": "hip",
    "cu": "cuda",
    "cuh": "cuda",
    "S": ASSEMBLY,
    "s": "assembler",
    "i": "cpp-output",
    "ii": "c++-cpp-output",
    "hipi": "hip-cpp-output",
    "cppm": "c++-module",
    "m": "objective-c",
    "mm": "objective-c++",
    "ll": "ir",
    "bc": "ir",
}
_CL_LANGUAGES = {"/TP": "c++", "/TC": "c", "/Tp": "c++", "/Tc": "c"}
LANGUAGE_OPTIONS = frozenset((INPUT, "-x", *_CL_LANGUAGES, *CHOOSE_LANGUAGE))


def suffix_language(path: str) -> str | None:
    stem, dot, suffix = path.rpartition(".")
    return _SUFFIXES.get(suffix) if dot and stem else None


def input_language(args: Args, is_cxx: bool, is_stdpar: bool) -> tuple[str, str]:
    """The language, and the input if there is one.

    -x holds for the inputs after it. With no input, the command is read as if one ended it.
    """
    promoted = {"c": "hip", "c++": "hip"} if is_stdpar else {"c": "c++"} if is_cxx else {}
    forced = ""
    for_all = _CL_LANGUAGES.get(args.last_name("/TP", "/TC"))
    languages: dict[str, str] = {}
    others, is_by_suffix = [], False
    for name, value, _, _ in args.every:
        if name == "-x":
            forced = "" if value == "none" else value
        elif name in ("/Tp", "/Tc"):
            languages[_CL_LANGUAGES[name]] = value
        elif name == INPUT and FILE_LIKE.match(value):
            if language := forced or suffix_language(value):
                is_by_suffix |= not forced
                languages[for_all or forced or promoted.get(language, language)] = value
            elif value not in ("-", "/dev/null", "%s"):
                others.append(value)
    if (chooser := args.last(*CHOOSE_LANGUAGE)) and (is_by_suffix or not (forced or languages)):
        raise UnsupportedFlagError(f"{quote(chooser)} changes what a suffix means; give -x")
    if len(languages) > 1:
        first, second, *_ = languages.values()
        raise CommandError(f"{quote(first)} and {quote(second)} differ in language; give one input")
    if others and not languages:
        raise NotAMDGPUError(
            f"the command compiles no source: {quote(others[0])} goes to the linker"
        )
    return next(iter(languages.items()), (forced or promoted.get("c", "c"), ""))
