"""Checking that a build has code for the devices that it should run on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gpudefs.api.loading import loaded_entries
from gpudefs.checks.problems import Problem, problem_of
from gpudefs.errors import CannotTellError
from gpudefs.gpus.lookup import name_index
from gpudefs.gpus.target_id import TargetID
from gpudefs.releases.release import Release


class Loading(NamedTuple):
    """The entries that a device loads, which are several if its mode chooses among them."""

    device: TargetID
    entries: tuple[TargetID, ...]
    problem: Problem | None = None


def check_devices(
    targets: Sequence[TargetID], devices: Sequence[TargetID], release: Release
) -> Iterator[Loading]:
    for device in devices:
        try:
            by_mode = loaded_entries(targets, device, release)
        except CannotTellError as error:
            yield Loading(device, (), problem_of(error))
            continue
        entries = tuple(dict.fromkeys(filter(None, by_mode.values())))
        failing = [mode for mode, entry in by_mode.items() if entry is None]
        problem = None
        if failing:
            remedy = _remedy(targets, failing[0], release)
            if entries:
                message = f"cannot tell the mode of {device}, and {failing[0]} has no code"
            else:
                message = f"there is no code for {device}"
            problem = Problem(f"{message}; {remedy}", is_sure=not entries)
        yield Loading(device, entries, problem)


def _remedy(targets: Sequence[TargetID], device: TargetID, release: Release) -> str:
    if device.processor not in name_index(release):
        return f"use a release that knows it, unlike {release}, and add {device.processor}"
    # clang requires the entries for one processor to name the same features.
    named = {name for t in targets if t.processor == device.processor for name in t.features}
    settings = {name: on for name, on in device.features.items() if name in named}
    return f"add {TargetID(device.processor, settings.get('sramecc'), settings.get('xnack'))}"
