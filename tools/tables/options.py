"""Every spelling of an option that clang's driver, clang-cl and the front end take."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gpudefs._tables.x86 import FLAGS as X86_FLAGS
from gpudefs.driver.options import spellings
from gpudefs.releases import rules
from gpudefs.releases.release import PINNED, Release
from tools import facts, llvm_library
from tools.compilers import reference
from tools.tables.common import library_path, library_strings, measured_releases, span_text, table

_SHAPES = {
    "Flag": "flag",
    "Joined": "joined",
    "CommaJoined": "joined",
    "Separate": "separate",
    "JoinedOrSeparate": "either",
    "JoinedAndSeparate": "both",
    "RemainingArgs": "rest",
    "RemainingArgsJoined": "rest",
}
_TABLES = {"gcc": "DRIVER", "cl": "CLANG_CL", "cc1": "FRONT_END"}
_EXPORTING = [name for name in PINNED if name not in ("rocm-7.0", "rocm-7.2")]
_HEAD = re.compile(r'<(\w+)Class Prefixes:\[(".*?)\] Name:"(.*?)"')
# The bits of a row's flags.
_UNSUPPORTED, _CORE, _CL, _CC1, _NO_DRIVER = (1 << bit for bit in (7, 8, 9, 10, 12))
_FLANG_ONLY, _DXC, _CL_AND_DXC = (1 << bit for bit in (16, 17, 18))


class Row(NamedTuple):
    syntax: str
    spelling: str
    shape: str
    alias: str
    alias_value: str


def _syntaxes(fields: bytes, release: Release) -> list[str]:
    if release.major >= 18:
        flags, visible = struct.unpack_from("II", fields, 4)
        seen = {"gcc": visible & 1, "cl": visible & 2, "cc1": visible & 4}
    else:
        (flags,) = struct.unpack_from(
            *(("H", fields, 2) if release.major < 12 else ("I", fields, 4))
        )
        hidden = _NO_DRIVER | _CL | _FLANG_ONLY | (_DXC | _CL_AND_DXC) * (release.major >= 15)
        seen = {"gcc": not flags & hidden, "cl": flags & (_CORE | _CL), "cc1": flags & _CC1}
    seen["cl"] = seen["cl"] and release in rules.CLANG_CL_COMPILES_HIP
    return [syntax for syntax, on in seen.items() if on and not flags & _UNSUPPORTED]


def _rows(release: Release) -> Iterator[Row]:
    for printed, fields, value in llvm_library.ask(
        "options", library_path(release, "libclang-cpp")
    ):
        if not _HEAD.match(printed):
            continue
        (kind, prefixes, name), *aliases = _HEAD.findall(printed)
        shape = _SHAPES.get(kind) or re.findall(r"NumArgs:(\d+)", printed)[-1]
        alias = "".join(_spelled(listed, other)[0] for _, listed, other in aliases[-1:])
        for syntax in _syntaxes(bytes.fromhex(fields), release):
            for spelling in _spelled(prefixes, name):
                main = alias or _spelled(prefixes, name)[0]
                yield Row(syntax, spelling, shape, main * (main != spelling), value)


def _spelled(prefixes: str, name: str) -> list[str]:
    return [prefix + name for prefix in re.findall('"(.*?)"', prefixes)]


def _is_by_prefix(row: Row) -> bool:
    """All warnings and remarks are read as one option each, and so are the -O levels."""
    if row.syntax == "cl" and row.spelling.startswith(("-W", "-O")):
        return False
    is_level = row.spelling in ("-O0", "-O4", "-Ofast")
    is_warning = row.spelling[:2] in ("-W", "-R") and len(row.spelling) > 2
    return is_level or (is_warning and row.spelling not in spellings.MODELLED)


def _merged(rows: list[Row]) -> Row:
    """One spelling may be several options, which differ in their shapes."""
    shapes = {row.shape for row in rows}
    if len(shapes) == 1:
        return rows[0]
    valued = next(row for row in rows if row.shape != "flag")
    return valued._replace(shape="either") if "separate" in shapes else valued


def measure(release: Release) -> Iterator[tuple]:
    by_spelling = defaultdict(list)
    for row in _rows(release) if release.name in _EXPORTING else _probed_rows(release):
        if not _is_by_prefix(row):
            by_spelling[row.syntax, row.spelling].append(row)
    return (tuple(_merged(same)) for same in by_spelling.values())


def _kept_rows(release: Release) -> dict[tuple[str, str], Row]:
    return {fact[:2]: Row(*fact) for fact in facts.load("options", release.name)}


def _probed_rows(release: Release) -> Iterator[Row]:
    """comgr exports no option table, so each spelling among its strings is tried on the compiler.

    A spelling has the shape and the alias that it has in the nearest compiler that exports one.
    """
    (strings,) = library_strings(
        release, "libclang-cpp", r"\0<input>\0<unknown>\0(-###(?:\0[^\0]+)*)"
    )
    # One of AMD's options has a space in its name.
    is_spelling = re.compile(r"[-/]\S+(?: \w+)?").fullmatch
    spellings_in_library = list(filter(is_spelling, strings.split("\0")))
    names = {spelling.lstrip("-/") for spelling in spellings_in_library}
    exporting = [other for other in measured_releases("options") if other.name in _EXPORTING]
    known: dict[tuple[str, str], Row] = {}
    for other in sorted(exporting, key=lambda other: -abs(other.major - release.major)):
        known |= {
            key: row
            for key, row in _kept_rows(other).items()
            if key[1].lstrip("-/") in names or not key[1].strip("-")
        }
    described = {spelling.lstrip("-/") for _, spelling in known}
    for spelling in spellings_in_library:
        if spelling.lstrip("-/") not in described and spelling.startswith("-"):
            shape = "joined" if spelling.endswith("=") else "flag"
            known["gcc", spelling] = Row("gcc", spelling, shape, "", "")
    # A spelling that is in the library, and in the releases on both sides, needs no trial.
    before, after = (_kept_rows(PINNED[str(release.major + step)]) for step in (-1, 0))
    for key, row in known.items():
        if (key in before and key in after) or _is_taken(release, row):
            yield row


def _is_taken(release: Release, row: Row) -> bool:
    start = {"gcc": ["-###"], "cl": ["-###", "--driver-mode=cl"], "cc1": ["-cc1", "-E"]}
    word = row.spelling + "x" if row.shape in ("joined", "both") else row.spelling
    said = reference(release).run([*start[row.syntax], word, "x", "x", "x", "-"]).stderr
    if row.spelling.startswith("/") and f"no such file or directory: '{word}'" in said:
        return False
    return not re.search(r"unknown argument|unsupported option '[^']*'(;|$)", said, re.MULTILINE)


def render(_: dict[tuple, str]) -> str:
    measured = measured_releases("options")
    releases = defaultdict(set)
    newest: dict[tuple[str, str], Row] = {}
    mains = []
    # Where the compilers differ on a spelling, upstream's newest decides its shape and alias.
    for release in sorted(measured, key=lambda release: (not release.rocm, release.major)):
        rows = _kept_rows(release)
        for key in rows:
            releases[key].add(release)
        mains.append({key: row.alias or row.spelling for key, row in rows.items()})
        newest |= rows

    def was_another_option(row: Row) -> bool:
        pairs = ((m.get((row.syntax, row.spelling)), m.get((row.syntax, row.alias))) for m in mains)
        return any(own and other and own != other for own, other in pairs)

    def described(row: Row) -> tuple[str, ...]:
        # The model has a rule for these under their own names.
        modelled = spellings.CC1_MODELLED if row.syntax == "cc1" else spellings.MODELLED
        modelled = modelled - {"-O"} if row.syntax == "cl" else modelled
        is_own = row.spelling in modelled or row.spelling in X86_FLAGS or not row.alias
        is_own = is_own or (row.alias in (*modelled, *X86_FLAGS) and was_another_option(row))
        alias = () if is_own else (row.alias, row.alias_value)[: 1 + bool(row.alias_value)]
        return (row.shape, span_text(releases[row.syntax, row.spelling], measured), *alias)

    return "".join(
        table(
            "{spelling: (shape, releases, the option that it stands for, with this value)}",
            f"{name}: dict[str, tuple[str, ...]]",
            {
                row.spelling: described(row)
                for row in sorted(newest.values())
                if row.syntax == syntax
            },
        )
        for syntax, name in _TABLES.items()
    )
