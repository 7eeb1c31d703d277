"""`gpudefs defines`."""

from argparse import ArgumentParser, Namespace

from gpudefs.api.configuration import Target, defines
from gpudefs.cli import options as shared
from gpudefs.cli.output import write_macros
from gpudefs.errors import CommandError
from gpudefs.files.reading import noting_reads
from gpudefs.files.writing import make_directory_for
from gpudefs.macros.defines import Defines
from gpudefs.macros.formats.build_tools import json_text
from gpudefs.targets.triple import DEFAULT_HOST

EXAMPLES = """\
  gpudefs defines gfx950 --lang hip --rocm 7.2
  gpudefs defines gfx1100 --lang hip --format header -o gpu.h -- -O3 -std=c++20
  gpudefs defines 'gfx942;gfx1100' --lang hip --rocm 7.2 --target-only -o 'gpus/{target}.txt'"""
_TARGET = "{target}"


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s TARGET [options] [-- CLANG FLAGS]"
    parser.add_argument(
        "target", metavar="TARGET", help="a GPU, a target ID, an arch list, or 'none' for no GPU"
    )
    parser.add_argument(
        "--lang", default="c", metavar="L", help=f"{shared.LANGUAGE_HELP} (default: c)"
    )
    shared.add_clang(parser)
    parser.add_argument("--triple", help="default: amdgcn-amd-amdhsa or r600, by the GPU")
    parser.add_argument("--host", default=DEFAULT_HOST, help=f"for HIP (default: {DEFAULT_HOST})")
    parser.add_argument("--side", choices=("device", "host"), default="device", help="for HIP")
    parser.add_argument(
        "--amd-compat", action="store_true", help="add AMD's own OpenCL device macros"
    )
    shared.add_harmless(parser)
    shared.add_macro_output(parser, "flags")
    shared.add_clang_flags(parser)


def run(options: Namespace) -> int:
    with noting_reads() as inputs:
        texts = _texts(options)
    if _TARGET in (options.output or ""):
        for path in filter(None, texts):
            make_directory_for(path)
    write_macros(texts, options.format, inputs)
    return 0


def _texts(options: Namespace) -> dict[str | None, str]:
    """The text for each output file, or for None, which is stdout."""
    target, output = shared.read_target(options.target), options.output
    is_template = _TARGET in (output or "")
    if not is_template and not _is_list(target or ""):
        return {output: _macros(target, options).render(options.format)}

    # One GPU is the usual case, and these would slow its start.
    import json

    from gpudefs.gpus.arch_lists import parse_targets

    targets = parse_targets(options.target, clang=options.clang, offload=False)
    texts = {str(each): _macros(each, options).render(options.format) for each in targets}
    if is_template:
        # Windows allows no colon in a name. ROCm's own libraries write a hyphen for it.
        return {output.replace(_TARGET, n.replace(":", "-")): text for n, text in texts.items()}
    if options.format == "json":
        return {output: json_text({name: json.loads(text) for name, text in texts.items()})}
    if len(texts) > 1:
        raise CommandError(
            f"{len(texts)} targets need a file each, as in -o 'gpus/{_TARGET}.h', or --format json"
        )
    return {output: texts.popitem()[1]}


def _is_list(text: str) -> bool:
    is_family = text.strip().lower().endswith(("-all", "gpu"))
    return is_family or any(mark in text.strip() for mark in " \t\n;,")


def _macros(target: Target, options: Namespace) -> Defines:
    macros = defines(
        target,
        lang=options.lang,
        clang=options.clang,
        triple=options.triple,
        host=options.host,
        side=options.side,
        flags=options.flags,
        harmless=options.harmless,
        amd_compat=options.amd_compat,
    )
    return shared.chosen_macros(macros, options)
