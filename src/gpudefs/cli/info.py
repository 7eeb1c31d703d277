"""`gpudefs info`."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from attrs import asdict

from gpudefs._tables.devices import DEVICES
from gpudefs.api.gpu_facts import gpu_info
from gpudefs.api.passes import get_pass
from gpudefs.backend import AMDGPUSubtarget
from gpudefs.cli import options as shared
from gpudefs.cli.output import write_json, write_table
from gpudefs.errors import CannotTellError
from gpudefs.gpus.hints import gpu_of_product
from gpudefs.gpus.lookup import releases_knowing
from gpudefs.gpus.target_id import newest_knowing
from gpudefs.releases.wording import describe

EXAMPLES = "  gpudefs info MI300X\n  gpudefs info tahiti --clang 12 --format json"
_HARDWARE = ("lds_size", "num_sgprs", "num_vgprs", "num_agprs", "max_waves_per_eu", "elf_machine")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("gpu", metavar="GPU", help="a name such as gfx942, or a product's")
    shared.add_clang(parser, default="the newest that knows the GPU")
    shared.add_report_format(parser)


def run(options: Namespace) -> int:
    name = gpu_of_product(options.gpu) or options.gpu.strip().lower()
    clang = options.clang or newest_knowing(name)
    info, device_pass = gpu_info(name, clang=clang), get_pass(name, clang=clang)
    facts = asdict(info) | {
        "clang": device_pass.clang,
        "denormal_mode_f32": device_pass.denormal_mode_f32,
    }
    if info.name in DEVICES:
        device = AMDGPUSubtarget(str(device_pass.target_info.triple), info.name).device
        facts |= {field: getattr(device, field) for field in _HARDWARE}
    # The releases around a snapshot with no table of its own may differ on these.
    with suppress(CannotTellError):
        facts["features"] = [
            f for f, on in device_pass.target_info.init_feature_map().items() if on
        ]
    facts["macros"] = list(device_pass.defines.target_only().known())
    if options.format == "json":
        write_json(facts)
        return 0
    facts["releases"] = describe(releases_knowing(info.name))
    version = [str(facts.pop(part)) for part in ("major", "minor", "stepping")]
    facts |= {"rocm_releases": None, "version": info.major and ".".join(version)}
    shown = {
        key: ", ".join(value) if isinstance(value, list | tuple) else value
        for key, value in facts.items()
    }
    write_table([(key.replace("_", " "), value) for key, value in shown.items() if value])
    return 0
