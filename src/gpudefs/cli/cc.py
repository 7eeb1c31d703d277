"""`gpudefs cc`."""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from gpudefs.api.commands import context_for, invocation_of, passes_of
from gpudefs.api.passes import Pass
from gpudefs.cli import options as shared
from gpudefs.cli.output import write_macros, write_message
from gpudefs.driver.options.arguments import INPUT
from gpudefs.errors import CommandError
from gpudefs.files.reading import noting_reads
from gpudefs.macros.defines import Defines
from gpudefs.macros.formats.build_tools import json_text
from gpudefs.releases.release import NEWEST

EXAMPLES = """\
  gpudefs cc --clang 22 -- --target=amdgcn-amd-amdhsa -mcpu=gfx90a -x cl
  gpudefs cc --format json -- hipcc --offload-arch=gfx942 -c kernel.cpp"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] -- [COMPILER] ARGS"
    shared.add_clang(parser, default="the one in the compiler's path, or the newest")
    shared.add_harmless(parser)
    shared.add_macro_output(parser, "dM")
    shared.add_clang_flags(parser)


def run(options: Namespace) -> int:
    context = context_for(options.clang, options.harmless)
    with noting_reads() as inputs:
        invocation = invocation_of(shared.command_in(options.flags), context)
        text = _text(passes_of(invocation), options)
    inputs.update(os.path.join(invocation.directory, a.value) for a in invocation.args.all(INPUT))
    write_macros({options.output: text}, options.format, inputs)
    if invocation.is_assumed and invocation.program.name == "hipcc":
        write_message(
            f"note: these are the macros of {NEWEST}, but hipcc nearly always runs AMD's compiler; "
            "choose its release with --rocm, such as --rocm 7.2"
        )
    return 0


def _text(passes: Sequence[Pass], options: Namespace) -> str:
    sets = [(each, shared.chosen_macros(each.defines, options)) for each in passes]
    if options.format == "json":
        return json_text([_json(each, macros) for each, macros in sets])
    if len(passes) > 1 and options.format != "dM":
        raise CommandError(
            f"the command has {len(passes)} passes, which only the formats dM and json can hold; "
            "name one GPU, and add --cuda-device-only or --cuda-host-only"
        )
    # clang too puts comments between the passes only when it bundles them with the host's.
    if len(passes) > 1 and passes[-1].side == "host":
        return "".join(f"// {p.target or p.side}\n{macros.render('dM')}" for p, macros in sets)
    return "".join(macros.render(options.format) for _, macros in sets)


def _json(each: Pass, macros: Defines) -> dict[str, object]:
    target = str(each.target) if each.target else None
    return {"side": each.side, "target": target, "defines": json.loads(macros.render("json"))}
