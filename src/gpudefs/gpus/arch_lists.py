"""Lists of GPUs as people write them in GPU_TARGETS or PYTORCH_ROCM_ARCH."""

import re
from collections.abc import Iterable

from gpudefs.errors import (
    ArchListError,
    CannotTellError,
    GpudefsError,
    LimitError,
    TargetIDError,
    quote,
)
from gpudefs.gpus.families import with_families_expanded
from gpudefs.gpus.hints import PRODUCT, explain_wrong_name
from gpudefs.gpus.kind import GPUKind
from gpudefs.gpus.lookup import name_index
from gpudefs.gpus.offload import combination_problems, parse_offload_arch
from gpudefs.gpus.target_id import TargetID, parse_target_id
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.releases.versions import ClangArgument, Version, parse_version, parse_versions

TargetList = str | Iterable[str | TargetID | GPUKind]

MAX_LIST_SIZE = 1_000_000
MAX_DISTINCT_ENTRIES = 2_000

_COMMENT = re.compile(r"#[^\n]*")
_SEPARATORS = re.compile(r"""[\s;,\\"'\[\]()\u201c\u201d\u2018\u2019\ufeff\u200b]+""")
_PREFIX = re.compile(
    r"(?:-d)?(?:\w*(?:targets?|arch|archs|architectures))(?::string)?=|--(?:offload|cuda-gpu)-arch="
    r"|--amdgpu-target=|(?:hip-|hipv4-|openmp-)?(?:amdgcn|amdgpu|spirv64)-amd-amdhsa--?",
    re.IGNORECASE,
)
_ISA_IN_ROCMINFO = re.compile(r"^[ \t]*Name:[ \t]*(amdgcn-amd-amdhsa--\S+)", re.MULTILINE)
# It keeps a product's name of several words in one piece.
_JOINER = "\1"
# What rocm_agent_enumerator prints for the CPU.
_CPU_AGENT = "gfx000"


def parse_targets(
    targets: TargetList, *, clang: ClangArgument = None, offload: bool = True
) -> tuple[TargetID, ...]:
    """The targets in a list, in order and without repeats. All faults are reported at once.

    With `offload` the list must suit one HIP command. Without it, each entry is a -mcpu value on
    its own, and may be an R600 GPU. For a ROCm release, a family such as `gfx110X-all` stands for
    its members.
    """
    parsed, errors = read_entries(list_entries(targets), parse_version(clang).release, offload)
    if errors:
        raise ArchListError(*map(str, errors))
    return tuple(dict.fromkeys(parsed.values()))


def read_entries(
    entries: Iterable[str], release: Release, offload: bool
) -> tuple[dict[str, TargetID], list[GpudefsError]]:
    """The target of each entry that has one, and every fault."""
    parsed, errors = {}, []
    for entry in with_families_expanded(entries, release):
        try:
            parsed[entry] = parse_entry(entry, release, offload)
        except GpudefsError as error:
            errors.append(error)
    try:
        together = combination_problems(list(dict.fromkeys(parsed.values())), release)
        errors += map(TargetIDError, together if offload else ())
    except CannotTellError as error:
        errors.append(error)
    return parsed, errors


def targets_by_release(targets: TargetList, clang: ClangArgument) -> dict[Version, list[TargetID]]:
    """For each release in a range, the targets that it knows. One that none knows is a fault."""
    chosen: dict[Version, dict[TargetID, None]] = {version: {} for version in parse_versions(clang)}
    problems = []
    for entry in list_entries(targets):
        errors = []
        for version, known in chosen.items():
            try:
                for name in with_families_expanded([entry], version.release):
                    known[parse_entry(name, version.release, offload=False)] = None
            except GpudefsError as error:
                errors.append(str(error))
        if len(errors) == len(chosen):
            problems.append(errors[-1])
    if problems:
        raise ArchListError(*problems)
    return {version: list(known) for version, known in chosen.items()}


def offload_arch_flags(targets: TargetList, *, clang: ClangArgument = None) -> list[str]:
    """One flag for each target, which unlike a comma list every release builds whole."""
    has_new_name = parse_version(clang).release in rules.OFFLOAD_ARCH_FLAG
    option = "--offload-arch" if has_new_name else "--cuda-gpu-arch"
    return [f"{option}={target}" for target in parse_targets(targets, clang=clang)]


def list_entries(targets: TargetList) -> list[str]:
    """The distinct entries as they were typed, without what surrounds them."""
    is_one = isinstance(targets, str | TargetID | GPUKind)
    text = str(targets) if is_one else "\n".join(map(str, targets or ()))
    if len(text) > MAX_LIST_SIZE:
        raise LimitError(f"an arch list is over the limit of {MAX_LIST_SIZE:,} characters")
    if isas := _ISA_IN_ROCMINFO.findall(text):
        # rocminfo also lists the generic target that a GPU can run.
        text = " ".join(isa for isa in isas if "-generic" not in isa)
    text = " ".join(_COMMENT.sub("", text).split()).removeprefix("export ")
    text = re.sub(PRODUCT, lambda name: name[0].replace(" ", _JOINER), text)
    words = [
        word.replace(_JOINER, " ") for word in _SEPARATORS.split(re.sub(" ?([:=]) ?", r"\1", text))
    ]
    bare = (word[prefix.end() :] if (prefix := _PREFIX.match(word)) else word for word in words)
    entries = [entry for entry in dict.fromkeys(bare) if entry.lower() not in ("", _CPU_AGENT)]
    if not entries:
        raise ArchListError("the arch list is empty, so nothing would be built")
    if len(entries) > MAX_DISTINCT_ENTRIES:
        raise LimitError(f"an arch list is over the limit of {MAX_DISTINCT_ENTRIES:,} entries")
    return entries


def parse_entry(typed: str, release: Release, offload: bool) -> TargetID:
    entry = typed.lower()
    if not name_index(release).get(entry.partition(":")[0]) and (
        mistake := explain_wrong_name(entry)
    ):
        raise ArchListError(f"{quote(typed)} {mistake}")
    return parse_offload_arch(entry, release) if offload else parse_target_id(entry, release, None)
