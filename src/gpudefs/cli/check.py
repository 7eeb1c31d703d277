"""`gpudefs check`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudefs.api.commands import context_for
from gpudefs.api.compile_commands import Database
from gpudefs.api.loading import parse_devices
from gpudefs.checks.arch_list import check_list
from gpudefs.checks.commands import check_command
from gpudefs.checks.database import check_database
from gpudefs.checks.problems import Problem
from gpudefs.checks.results import Results, SourceFile
from gpudefs.cli import options as shared
from gpudefs.cli.annotations import CANNOT_TELL, Annotation, Rule, write_annotations
from gpudefs.cli.check_input import STDIN, Input, read_argument, read_input
from gpudefs.cli.output import write_json, write_lines
from gpudefs.driver.words.invocation import find_compile
from gpudefs.errors import CommandError
from gpudefs.files.databases import DATABASE_NAME
from gpudefs.gpus.target_id import TargetID
from gpudefs.releases.release import NEWEST, Release
from gpudefs.releases.versions import parse_versions
from gpudefs.releases.wording import describe

EXAMPLES = """\
  gpudefs check 'gfx942;gfx950' --rocm '>=6.2'
  gpudefs check build --runs-on 'MI300X;gfx1201'
  rocminfo | gpudefs check 'gfx942;gfx11-generic' --rocm 7.2 --runs-on -
  gpudefs check -- hipcc --offload-arch=gfx942 -Werror -c kernel.cpp"""
_BROKEN = Rule(
    "broken",
    "The build fails, or leaves out a GPU",
    "The compiler rejects this arch list or command, or it has no code for a GPU that it needs.",
    "The message names the GPU or the flag, and what to write instead.",
)


class _Outcome(NamedTuple):
    results: Results
    # The last lines of the table, and the same facts for JSON.
    summary: list[str]
    fields: dict[str, object]
    has_no_gpu: bool = False


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [LIST | FILE] [options] [-- COMPILE COMMAND]"
    parser.add_argument(
        "input",
        nargs="*",
        metavar="LIST|FILE",
        help=f"an arch list or a command, a file with one, a {DATABASE_NAME} or its directory "
        "(default: stdin)",
    )
    parser.add_argument(
        "--runs-on",
        action="append",
        default=[],
        metavar="DEVICES",
        help="target IDs, product names, or a file with rocminfo's output ('-' for stdin)",
    )
    shared.add_clang(parser, ranges=True, default="each command's own compiler, or the newest")
    shared.add_harmless(parser)
    shared.add_report_format(parser, *shared.CI_FORMATS)
    shared.add_clang_flags(parser)


def run(options: Namespace) -> int:
    if options.flags and options.input:
        raise CommandError("give either a list or a file, or a command after '--'")
    if "-" in options.runs_on and options.input in ([], ["-"]) and not options.flags:
        raise CommandError("stdin cannot hold both the list and the devices; name the list")
    devices = [d for text in options.runs_on for d in parse_devices(read_argument([text])[1])]
    given = Input("command", "", "") if options.flags else read_input(options.input)
    check = {"list": _list, "command": _command, "database": _database}[given.kind]
    outcome = check(given, list(dict.fromkeys(devices)), options)

    found = [problem for problems in outcome.results.problems.values() for problem in problems]
    status = 1 if any(problem.is_sure for problem in found) else 2 if found else 0
    if options.format == "json":
        is_ok = not status and not outcome.has_no_gpu
        write_json({"ok": is_ok, **outcome.fields, **_json(outcome.results, given)})
    elif options.format == "table":
        write_lines([*(() if outcome.has_no_gpu else _rows(outcome.results)), *outcome.summary])
    else:
        write_annotations(_annotations(outcome.results, given), options.format)
    if outcome.has_no_gpu:
        what = f"no entry of {given.name!r} is" if given.kind == "database" else "it is not"
        raise CommandError(f"nothing was checked: {what} for an AMD GPU")
    return status


def _list(given: Input, devices: Sequence[TargetID], options: Namespace) -> _Outcome:
    releases = [version.release for version in parse_versions(options.clang)]
    results, targets, accepted_by = check_list(given.text, releases, devices)
    summary = [f"the whole list is taken by {describe(accepted_by) or 'no release'}"]
    taking = [release for release in releases if not results.problems[release]]
    if taking and taking[0] is not releases[0]:
        summary.insert(0, f"{taking[0]} is the first of these to take it")
    fields: dict[str, object] = {
        "targets": targets,
        "accepted_by": [release.major for release in accepted_by if release.is_upstream],
        "accepted_by_rocm": [release.name for release in accepted_by if release.rocm],
    }
    return _Outcome(results, summary, fields)


def _command(given: Input, devices: Sequence[TargetID], options: Namespace) -> _Outcome:
    command = shared.command_in(options.flags) if options.flags else given.text
    results, summary = Results(), []
    targets: list[str] = []
    for version in parse_versions(options.clang) if options.clang else [None]:
        context = context_for(version, options.harmless)
        checked = check_command(find_compile(command, context), context)
        for release, problems in checked.problems.items():
            results.add(release, problems)
            results.add_devices(release, checked.targets, devices if checked.targets else ())
        targets = list(map(str, checked.targets)) or targets
        if checked.is_assumed:
            summary.append(
                f"the command names no release, so it was checked for {NEWEST}; "
                "give --rocm or --clang if yours is another"
            )
    return _Outcome(results, summary, {"targets": targets}, has_no_gpu=not results.problems)


def _database(given: Input, devices: Sequence[TargetID], options: Namespace) -> _Outcome:
    versions = parse_versions(options.clang) if options.clang else ()
    database = Database(given.text, given.name)
    results, entries, others, assumed = check_database(
        database, versions, options.harmless, devices
    )
    noun = "entry" if entries == 1 else "entries"
    summary = [f"{entries:,} {noun}, {others:,} of them not for an AMD GPU"]
    if assumed:
        summary.append(
            f"{assumed:,} with no release named, checked for {NEWEST}; "
            "give --rocm or --clang if yours is another"
        )
    fields: dict[str, object] = {
        "entries": entries,
        "other_entries": others,
        "assumed_entries": assumed,
    }
    return _Outcome(results, summary, fields, has_no_gpu=entries == others)


def _json(results: Results, given: Input) -> dict[str, object]:
    def problems(is_sure: bool) -> dict[str, object]:
        by_release: dict[str, object] = {}
        for release, found in results.problems.items():
            files_of = {
                problem.message: [file.name for file in files]
                for problem, files in found.items()
                if problem.is_sure == is_sure
            }
            by_release[release.name] = files_of if given.kind == "database" else list(files_of)
        return by_release

    fields: dict[str, object] = {"problems": problems(True), "undecided": problems(False)}
    if results.loadings:
        fields["loads"] = {release.name: _loads(results, release) for release in results.loadings}
    return fields


def _loads(results: Results, release: Release) -> dict[str, list[str]]:
    """For each device, the entries that it loads in some file or mode."""
    entries: dict[str, dict[str, None]] = {}
    for loading in results.loadings.get(release, ()):
        of_device = entries.setdefault(str(loading.device), {})
        of_device.update(dict.fromkeys(map(str, loading.entries)))
    return {device: list(names) for device, names in entries.items()}


def _rows(results: Results) -> Iterator[str]:
    """A row for each problem and for each device, with the releases in which it holds."""
    releases_of: dict[str, list[Release]] = {}
    for release, problems in results.problems.items():
        failing = {str(each.device) for each in results.loadings.get(release, ()) if each.problem}
        texts = [
            f"{device} loads {' or '.join(entries)}"
            for device, entries in _loads(results, release).items()
            if device not in failing
        ]
        texts += [_text(problem, files) for problem, files in problems.items()] or ["ok"]
        for text in texts:
            releases_of.setdefault(text, []).append(release)
    width = max((len(describe(releases)) for releases in releases_of.values()), default=0)
    return (f"{describe(releases):{width}}  {text}" for text, releases in releases_of.items())


def _text(problem: Problem, files: Sequence[SourceFile]) -> str:
    more = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
    place = f"{files[0].name}{more}: " if files else ""
    is_clear = problem.is_sure or "cannot" in problem.message
    return f"{place}{'' if is_clear else 'cannot tell: '}{problem.message}"


def _annotations(results: Results, given: Input) -> list[Annotation]:
    input_file = "" if given.name == STDIN else given.name
    annotations = (
        Annotation(
            files[0].path if files else input_file,
            1,
            _BROKEN if problem.is_sure else CANNOT_TELL,
            "error",
            _text(problem, files),
        )
        for problems in results.problems.values()
        for problem, files in problems.items()
    )
    return list(dict.fromkeys(annotations))
