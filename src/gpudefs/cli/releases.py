"""`gpudefs releases`."""

from argparse import ArgumentParser, Namespace

from attrs import asdict

from gpudefs.cli import options as shared
from gpudefs.cli.output import write_json, write_table
from gpudefs.releases.info import ReleaseInfo, release_info
from gpudefs.releases.release import NAMED_RELEASES
from gpudefs.releases.versions import parse_versions

EXAMPLES = "  gpudefs releases\n  gpudefs releases --rocm '>=7.0' --format json"


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_clang(parser, ranges=True, default="all")
    shared.add_report_format(parser)


def run(options: Namespace) -> int:
    chosen = parse_versions(options.clang) if options.clang else NAMED_RELEASES
    releases = [release_info(each) for each in chosen]
    if options.format == "json":
        write_json([asdict(release) for release in releases])
    else:
        write_table([("RELEASE", "LLVM", "HIP", "CODE OBJECT", "ANSWERS"), *map(_row, releases)])
    return 0


def _row(release: ReleaseInfo) -> tuple[object, ...]:
    return (
        release.name,
        release.llvm_version,
        ".".join(map(str, release.hip_version or ())) or "-",
        release.default_code_object or "unknown",
        "measured" if release.is_measured else f"derived from {', '.join(release.derived_from)}",
    )
