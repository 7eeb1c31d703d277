"""The files of a directory that a build most likely leaves out, for some GPUs or for all."""

from collections.abc import Iterator
from functools import cache

from gpudefs.guards.checks.base import Occurrence
from gpudefs.guards.cuda_only import CudaOnlyFiles
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.naming import gpus_in_path, is_third_party
from gpudefs.guards.report import NOTE


class UnbuiltFiles:
    """A file on the command line or in a compile database is never one of them."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._cuda_only = CudaOnlyFiles(evidence)
        self._passes_without = cache(self._find_passes_without)

    def lowered(self, occurrence: Occurrence) -> Iterator[Occurrence]:
        """The occurrence, as a note for the passes that are unlikely to compile its file."""
        unbuilt, condition = self._passes_without(occurrence.place.file, occurrence.has_targets)
        if occurrence.reach.possible & ~unbuilt:
            yield occurrence._replace(reach=occurrence.reach.only(~unbuilt))
        if occurrence.reach.possible & unbuilt:
            reach = occurrence.reach.only(unbuilt)
            yield occurrence._replace(reach=reach, level=NOTE, condition=condition)

    def _find_passes_without(self, path: str, has_targets: bool) -> tuple[int, str]:
        """The passes that most likely do not compile a file, and the words that say so."""
        evidence = self._evidence
        passes, files = evidence.passes, evidence.found_files
        if path not in files:
            return 0, ""
        if all(is_third_party(files.get(each, "")) for each in evidence.includers(path)):
            return passes.real, "if this third-party file is built"
        if path in self._cuda_only:
            return passes.real, "if this file is ported to HIP"
        gpus = gpus_in_path(files[path])
        if gpus is None or not has_targets:
            return 0, ""
        # A file such as `gfx950/gemm.cu` is built for the GPUs in its name alone.
        named = sum(bit for bit, gpu in passes.gpus(passes.real) if gpu.value in gpus)
        return passes.real & ~named, "though the file's path names other GPUs"
