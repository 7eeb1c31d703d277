"""`gpudefs guards`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from attrs import asdict

from gpudefs.cli import guards_text, options as shared
from gpudefs.cli.annotations import CANNOT_TELL, Annotation, Rule, write_annotations
from gpudefs.cli.output import show_progress, write_json, write_lines, write_table
from gpudefs.errors import CommandError, SourceError, some_of
from gpudefs.guards import KINDS, Report, analyze, evaluate_condition, macro_values
from gpudefs.guards.analysis import is_project
from gpudefs.guards.baseline import report_json
from gpudefs.guards.checks import KIND_BY_NAME
from gpudefs.guards.folding import fold

EXAMPLES = """\
  gpudefs guards src --targets 'gfx942;gfx1201' --rocm 7.2
  gpudefs guards src --targets gfx1250 --like gfx1201 --rocm 7.14
  gpudefs guards build --baseline known.json --format github
  gpudefs guards config.hpp --show WARP_SIZE -- -Iinclude
  gpudefs guards --condition 'defined(__GFX11__) && !defined(__gfx1103__)'"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s (PATH... | --condition TEXT) [options] [-- CLANG FLAGS]"
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a file, a directory or a compile_commands.json")
    add("--targets", metavar="LIST", help="an arch list (default: a database's own, or all GPUs)")
    shared.add_clang(parser, ranges=True, default="a database's own, or the newest")
    add("--like", metavar="GPU", help="list only where the targets part from this GPU")
    add("--exclude", action="append", default=[], metavar="PATTERN", help="a directory or a glob")
    add("--baseline", metavar="FILE", help="leave out the findings of an earlier --format json")
    add("--ignore", action="append", default=[], metavar="KIND", help=", ".join(KINDS))
    add("--notes", action="store_true", help="show the notes for a project too")
    add("--strict", action="store_true", help="make warnings and notes fail too")
    add("--branches", action="store_true", help="show the table of branches for a project too")
    add("--show", metavar="NAME", help="print a macro's value by GPU, at the end of each file")
    add("--condition", metavar="TEXT", help="ask about one condition, not about files")
    add("--lang", metavar="L", help=f"{shared.LANGUAGE_HELP} (default: by suffix, or hip)")
    add("--assume-undefined", action="store_true", help="missing headers and options set nothing")
    shared.add_harmless(parser)
    shared.add_report_format(parser, *shared.CI_FORMATS)
    shared.add_clang_flags(parser)


def run(options: Namespace) -> int:
    if bool(options.paths) == (options.condition is not None):
        raise CommandError("give either files or --condition")
    common = _chosen(options, "targets clang flags harmless assume_undefined")
    if options.show or not options.paths:
        if options.format in shared.CI_FORMATS:
            raise CommandError(f"--format {options.format} is for the findings in files")
        if options.like or options.baseline or options.exclude:
            raise CommandError("--like, --baseline and --exclude are for the findings in files")
        return _show(options, common) if options.paths else _condition(options, common)

    has_project = any(map(is_project, options.paths))
    shows_branches = options.branches or not (has_project or options.like)
    report = analyze(
        options.paths,
        branches=options.format == "json" or (options.format == "table" and shows_branches),
        progress=partial(show_progress, "read"),
        **_chosen(options, "lang exclude ignore baseline notes strict like"),
        **common,
    )
    if options.format == "json":
        write_json(report_json(report))
    elif options.format == "table":
        write_lines(guards_text.report_lines(report, shows_branches, has_project, options.like))
    else:
        write_annotations(_annotations(report, options.paths[0]), options.format)
    if any(finding.fails for finding in report.findings):
        return 1
    if report.unread:
        raise SourceError(f"not all of the project could be followed: {some_of(report.unread, 1)}")
    return 0


def _chosen(options: Namespace, names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names.split()}


def _annotations(report: Report, first_path: str) -> list[Annotation]:
    annotations = []
    for each in report.findings:
        kind = KIND_BY_NAME[each.kind]
        rule = Rule(kind.name, kind.summary, kind.why, kind.fix)
        message = f"{each.message}\n{each.fix}"
        annotations.append(Annotation(each.file, each.line, rule, each.level, message, each.source))
    for message in report.unread:
        annotations.append(Annotation(first_path, 1, CANNOT_TELL, "error", message))
    return annotations


def _condition(options: Namespace, common: dict[str, Any]) -> int:
    chosen = _chosen(options, "ignore strict")
    answer = evaluate_condition(options.condition, lang=options.lang or "hip", **chosen, **common)
    if options.format == "json":
        by_release = {name: asdict(outcome) for name, outcome in answer.by_release.items()}
        write_json(asdict(answer) | {"by_release": by_release})
    else:
        write_lines(guards_text.answer_lines(answer))
    return int(any(finding.fails for finding in answer.findings))


def _show(options: Namespace, common: dict[str, Any]) -> int:
    values = macro_values(options.paths, options.show, lang=options.lang, **common)
    if options.format == "json":
        write_json([asdict(value) for value in values])
        return 0
    among = list(dict.fromkeys(target for value in values for target in value.targets))
    has_several_files = len({value.file for value in values}) > 1
    rows = []
    for value in values:
        absent = f"(depends on {some_of(value.depends_on)})" if value.depends_on else "(undefined)"
        row = [
            absent if value.text is None else value.text or "(empty)",
            fold(value.targets, among),
        ]
        rows.append([value.file, *row] if has_several_files else row)
    write_table(rows)
    return 0
