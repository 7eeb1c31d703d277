"""`gpudefs diff`."""

from argparse import ArgumentParser, Namespace

from gpudefs._tables.devices import DEVICES
from gpudefs.api.passes import Pass, get_pass
from gpudefs.backend import AMDGPUSubtarget
from gpudefs.cli import options as shared
from gpudefs.cli.output import write_json, write_lines, write_table
from gpudefs.errors import CannotTellError, CommandError
from gpudefs.macros.defines import Defines
from gpudefs.releases.versions import parse_version

EXAMPLES = """\
  gpudefs diff gfx90a gfx1100
  gpudefs diff gfx1030 --clang 21 --clang 22
  gpudefs diff gfx90a --side host --side device"""
_ABSENT = "(undefined)"


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TARGET [TARGET] [options] [-- CLANG FLAGS]"
    parser.add_argument("target", nargs="+", metavar="TARGET", help="one or two")
    twice = "give it twice to compare two"
    parser.add_argument("--clang", metavar="N", action="append", help=twice)
    parser.add_argument(
        "--rocm", dest="clang", type=shared.rocm_argument, metavar="V", action="append", help=twice
    )
    parser.add_argument("--side", choices=("device", "host"), action="append", help=twice)
    parser.add_argument(
        "--lang", metavar="L", action="append", help="default: c, or hip with --side"
    )
    shared.add_harmless(parser)
    shared.add_report_format(parser)
    shared.add_clang_flags(parser)


def run(options: Namespace) -> int:
    choices = {
        "target": options.target,
        "clang": options.clang or [None],
        "lang": options.lang or ["hip" if options.side else "c"],
        "side": options.side or ["device"],
    }
    if max(map(len, choices.values())) != 2:
        raise CommandError("give two targets, or give --clang, --side or --lang twice")
    sides = [{name: values[end] for name, values in choices.items()} for end in (0, -1)]
    passes = [
        get_pass(
            shared.read_target(s["target"]),
            lang=s["lang"],
            clang=s["clang"],
            side=s["side"],
            flags=options.flags,
            harmless=options.harmless,
        )
        for s in sides
    ]
    old, new = (each.defines for each in passes)
    difference, hardware = old.diff(new), _hardware_differences(*passes)
    if options.format == "json":
        write_json({**difference._asdict(), "hardware": hardware})
        return 0
    known = {name: (_ABSENT, text) for name, text in difference.added.items()}
    known |= {name: (text, _ABSENT) for name, text in difference.removed.items()}
    known |= difference.changed
    unknown = {name: (_shown(old, name), _shown(new, name)) for name in difference.unknown}
    rows = [(name, *part[name]) for part in (known, unknown) for name in sorted(part)]
    titles = [
        " ".join(
            str(parse_version(side[n]).release if "roc" in side[n] else f"clang {side[n]}")
            if n == "clang"
            else side[n]
            for n in choices
            if len(choices[n]) == 2
        )
        for side in sides
    ]
    if rows:
        write_table([("MACRO", *titles), *rows])
    else:
        write_lines(["no macro differs" if old == old.known() == new else "no known macro differs"])
    if hardware:
        write_lines([""])
        write_table(
            [("HARDWARE", *titles), *((name, *map(_cell, v)) for name, v in hardware.items())]
        )
    return 0


def _hardware_differences(old: Pass, new: Pass) -> dict[str, tuple[object, object]]:
    """What two GPUs differ in that no macro says."""
    if "host" in (old.side, new.side) or old.target == new.target:
        return {}
    try:
        first, second = _hardware(old), _hardware(new)
    except CannotTellError:
        return {}
    names = {**first, **second}
    return {n: (first.get(n), second.get(n)) for n in names if first.get(n) != second.get(n)}


def _hardware(compiled: Pass) -> dict[str, object]:
    target = compiled.target_info
    facts: dict[str, object] = {"wavefront size": compiled.wavefront_size}
    if target.cpu in DEVICES and (device := AMDGPUSubtarget(str(target.triple), target.cpu).device):
        facts["LDS bytes"] = device.lds_size
    features = [name for name, is_on in target.init_feature_map().items() if is_on]
    return facts | dict.fromkeys(sorted(features), True)


def _cell(value: object) -> str:
    return "yes" if value is True else "-" if value is None else str(value)


def _shown(macros: Defines, name: str) -> str:
    return macros.get(name, _ABSENT) if macros.is_known(name) else "(unknown)"
