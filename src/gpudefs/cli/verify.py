"""`gpudefs verify`."""

import os
from argparse import ArgumentParser, Namespace
from concurrent.futures import ThreadPoolExecutor

from gpudefs.checks.comparison import Verdict, compare
from gpudefs.checks.compiler import Compiler
from gpudefs.checks.configurations import gpu_commands
from gpudefs.cli import options as shared
from gpudefs.cli.output import show_progress, write_json, write_lines
from gpudefs.gpus.arch_lists import list_entries
from gpudefs.gpus.lookup import name_index
from gpudefs.releases.versions import parse_version

EXAMPLES = """\
  gpudefs verify clang-19
  gpudefs verify /opt/rocm/llvm/bin/clang --targets 'gfx90a;gfx942' -- -O3"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s CLANG [options] [-- CLANG FLAGS]"
    parser.add_argument("compiler", metavar="CLANG", help="the compiler's name or path")
    parser.add_argument(
        "--targets", metavar="LIST", help="default: every GPU that either side lists"
    )
    shared.add_clang(parser, default="the compiler's own")
    shared.add_harmless(parser)
    shared.add_report_format(parser)
    shared.add_clang_flags(parser)


def run(options: Namespace) -> int:
    compiler = Compiler(options.compiler)
    version = parse_version(options.clang or compiler.version())
    r600 = name_index(version.release, "r600")
    if options.targets is None:
        listed = (*tuple(name_index(version.release)), *compiler.valid_cpus("amdgcn-amd-amdhsa"))
        names = list(dict.fromkeys(listed))
    else:
        names = [entry.lower() for entry in list_entries(options.targets)]
    commands = [
        [*words, *options.flags]
        for name in names
        for words in gpu_commands(name, "r600" if name in r600 else "amdgcn")
    ]
    results = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for result in pool.map(
            lambda words: compare(compiler, version, words, options.harmless), commands
        ):
            results.append(result)
            show_progress("compared", len(results), len(commands))
    undecided = [r for r in results if r.verdict is Verdict.REFUSED]
    differing = [r for r in results if not r.verdict.agrees and r.verdict is not Verdict.REFUSED]
    name = version.name if version.release.rocm else str(version)
    if options.format == "json":
        rows = [result._asdict() | {"verdict": result.verdict.value} for result in differing]
        write_json({"clang": name, "commands": len(results), "differences": rows})
    else:
        shown = version.release if version.release.rocm else f"clang {version}"
        summary = f"{len(differing)} of {len(results)} commands differ from gpudefs's {shown}"
        if not version.release.is_reference:
            summary += " in the macros that it gives as known"
        if undecided:
            summary += f"; it cannot tell for {len(undecided)}, such as: {undecided[0].details[0]}"
        write_lines([*differing, summary])
    if differing:
        return 1
    # For a derived release it is expected that gpudefs cannot tell for a few GPUs.
    return 2 if undecided and (version.release.is_reference or options.flags) else 0
