"""A test of a GPU's macro in a host function, where no GPU's macro is ever defined."""

from collections.abc import Iterator

from gpudefs.guards.checks.base import WHO, Check, Kind, Occurrence
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.report import WARNING
from gpudefs.guards.sites import Place, Site
from gpudefs.preprocessor.scanner import CODE, Chain, Directive

HOST_CODE = Kind(
    "host-code",
    "A host function tests a GPU's macro",
    "The program runs the host pass's version of a host function, and that pass knows no GPU. So "
    "the branch is never taken, whichever GPU is in the machine.",
    "Ask the device at run time, through hipDeviceProp_t::gcnArchName.",
    example="""\
int block_size(const char *arch) {
#if defined(__gfx942__)
  return 512;
#endif
  return 256;
}""",
    fixed="""\
int block_size(const char *arch) {
  if (__builtin_strncmp(arch, "gfx942", 6) == 0) return 512;
  return 256;
}""",
    arguments="--targets 'gfx942;gfx1100' --rocm 7.2",
)
_FIX = "ask the device at run time, through hipDeviceProp_t::gcnArchName"


class GPUTestsInHostCode(Check):
    kinds = (HOST_CODE,)

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        hosts = evidence.passes.real & ~evidence.passes.devices
        for chain, reach in evidence.gpu_chains.items() if evidence.is_offload else ():
            # Whoever tests for the device pass knows that there are two.
            if not reach.possible & hosts or "__HIP_DEVICE_COMPILE__" in chain.tested:
                continue
            for arm in chain.arms:
                taken = evidence.taken(arm)
                is_for_gpus = taken.possible and not taken.possible & hosts
                if is_for_gpus and (name := _host_function_around(evidence, chain, arm)):
                    message = (
                        f"'{name}' is a host function, so this branch for {WHO} is never taken "
                        "when the program runs"
                    )
                    place = Place.of(arm)
                    yield Occurrence(HOST_CODE, chain, place, taken, WARNING, message, _FIX)


def _host_function_around(evidence: Evidence, chain: Chain, arm: Directive) -> str:
    """The name of the function that an arm is a part of, if only the host can run that."""
    code = next((item for item in chain.inside(arm) if item.word == CODE), None)
    if code is None or not evidence.outline(arm.file).is_balanced:
        return ""
    function = evidence.host_function_at(Site(code, 0, 0, code.line))
    return function.name if function else ""
