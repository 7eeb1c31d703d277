"""A list of GPUs in a condition that leaves out a target which belongs in it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from gpudefs.gpus.generations import architecture_name
from gpudefs.gpus.instructions import has_instruction
from gpudefs.gpus.lookup import GPU
from gpudefs.guards.checks.base import WHO, Check, Kind, Occurrence
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.report import NOTE, WARNING, Level
from gpudefs.guards.sites import Place
from gpudefs.guards.stubs import function_with_body, is_stub, only_returns_true
from gpudefs.preprocessor.masks import Reach, union
from gpudefs.preprocessor.scanner import Chain, Directive
from gpudefs.releases.release import Release
from gpudefs.targets.builtins import PREFIX, is_unselectable, profiles_having

SIBLING = Kind(
    "sibling",
    "A list of GPUs leaves out one that belongs in it",
    "The list names another GPU of the same architecture, or it is older than the target, which "
    "then gets an empty stub, an empty function or a placeholder such as -1. The target "
    "silently takes a slower or a wrong path. A list that names one GPU twice, or that follows "
    "`#ifdef`, is reported too.",
    "Add the target, or test its family, such as __GFX11__.",
    example="#if defined(__gfx1100__) || defined(__gfx1101__)\n#define HAS_WMMA 1\n#endif",
    fixed="#if defined(__GFX11__)\n#define HAS_WMMA 1\n#endif",
    arguments="--targets 'gfx1100;gfx1102' --rocm 7.2",
)
_GPU_OF = {gpu.value: gpu for gpu in GPU if gpu.arch == "amdgcn" and not gpu.is_generic}
# The compiler's macro for a GPU, or a project's own, such as ROCWMMA_ARCH_GFX1100.
_GPU_MACRO = re.compile(r"__(gfx[0-9a-f]+)__|[A-Z]\w*_(GFX[0-9A-F]+)")
# What a project defines a macro as for the GPUs that it has no value for.
_PLACEHOLDER = re.compile(r"\(?(?:-\s*1|0[xX][fF]{8}[uU]?)\)?")
_AGE = {gpu: position for position, gpu in enumerate(GPU)}
_FLAG_FOR_A_LINE = re.compile(
    r"(?i)#define \w*(?:navi|[cr]dna|radeon|instinct|has_|support)\w*( 1)?"
)
_MNEMONIC = re.compile(r"\b(?:v|s|ds|buffer|global|flat)_[a-z0-9_]+")


class Siblings(Check):
    kinds = (SIBLING,)

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        for chain in evidence.gpu_chains:
            if chain.negated_name in chain.defined_names:
                # It gives a project's own macro a default, and lists no GPUs.
                continue
            for arm in chain.arms:
                if listed := gpus_in(arm.words):
                    yield from _left_out(evidence, chain, arm, listed)
                yield from _repeated(arm, evidence.gpu_chains[chain])
                yield from _list_after_ifdef(arm, evidence.gpu_chains[chain])


def _repeated(arm: Directive, reach: Reach) -> Iterator[Occurrence]:
    """A GPU that is twice in a plain list most often stands where another was meant."""
    if "&&" in arm.text:
        return
    operands = Counter(re.sub(r"\bdefined\b|[\s()]", "", each) for each in arm.text.split("||"))
    for name, count in operands.items():
        if count > 1 and re.fullmatch(r"(?i)\w*gfx\d\w+", name):
            message, fix = f"the list names {name} twice", "write the GPU that was meant, if any"
            place = Place.of(arm)
            yield Occurrence(SIBLING, place, place, reach, WARNING, message, fix, has_targets=False)


def _list_after_ifdef(arm: Directive, reach: Reach) -> Iterator[Occurrence]:
    """The preprocessor ignores all after the first name, with only a warning."""
    if arm.name and (ignored := sorted(set(arm.words) - {arm.name, "defined"})):
        message = f"#{arm.word} tests {arm.name} alone, and ignores {', '.join(ignored)}"
        fix = "write #if, with defined(...) around each name"
        place = Place.of(arm)
        yield Occurrence(SIBLING, place, place, reach, WARNING, message, fix, has_targets=False)


def _left_out(
    evidence: Evidence, chain: Chain, arm: Directive, listed: set[GPU]
) -> Iterator[Occurrence]:
    reach, taking = evidence.gpu_chains[chain], evidence.taken(arm).possible
    is_negated = _is_negated(arm)
    # A target that another arm chooses has been thought of.
    chosen = (evidence.taken(a).sure for a in chain.arms if a is not arm and a.word != "else")
    others = reach.possible & (taking if is_negated else ~taking & ~union(chosen))
    place, tested = Place.of(arm), gpus_in(chain.tested)
    for bit, label in evidence.passes.each(others):
        gpu = label.gpu
        if gpu is None or gpu.is_generic or gpu in tested:
            continue
        level: Level = WARNING
        if alike := [g for g in listed if architecture_name(g) == architecture_name(gpu)]:
            message = f"the list names {listing(alike)} but leaves out {WHO}"
            if _is_about_one_gpu(evidence, chain, arm, listed, gpu):
                level = NOTE
        elif not is_negated and (outcome := _fate_of_newer(evidence, chain, arm, listed, gpu)):
            # A project's own macro, such as __gfx94__, may bring in later GPUs than are named.
            older = (each for _, each in evidence.passes.gpus(taking) if _AGE[each] < _AGE[gpu])
            newest = max((*listed, *older), key=_AGE.__getitem__)
            message = f"the list ends at {newest}, so {outcome} {WHO}"
        else:
            continue
        if is_negated or False not in _has_what_is_used(chain.inside(arm), gpu, label.release):
            fix = f"add them if they are alike here, or test the family, __{gpu.family.upper()}__"
            cause = (arm.file, frozenset(alike or listed))
            yield Occurrence(SIBLING, cause, place, reach.only(bit), level, message, fix)


def _is_negated(arm: Directive) -> bool:
    first = next(name for name in re.findall(r"\w+", arm.text) if gpus_in([name]))
    return arm.word.endswith("ndef") or bool(
        re.search(rf"![\s(]*(?:defined[\s(]*)?{first}", arm.text)
    )


def _is_about_one_gpu(
    evidence: Evidence, chain: Chain, arm: Directive, listed: set[GPU], left_out: GPU
) -> bool:
    """Whether the arm is one row of a table of GPUs, or defines something named for its GPU."""
    if len(listed) > 1:
        return False
    number = next(iter(listed)).value.removeprefix("gfx")
    if any(number in item.text.lower() for item in chain.inside(arm)):
        return True
    chains = evidence.walk.sources[arm.file].chains
    return any(gpus_in(other.words) == {left_out} for each in chains for other in each.arms)


def _fate_of_newer(
    evidence: Evidence, chain: Chain, arm: Directive, listed: set[GPU], gpu: GPU
) -> str:
    """What happens to a GPU that is newer than a whole list, if that looks unintended."""
    if any(_AGE[each] > _AGE[gpu] for each in gpus_in(chain.tested)):
        return ""
    is_same_line = all((each.family == "gfx9") == (gpu.family == "gfx9") for each in listed)
    inside, last = chain.inside(arm), chain.arms[-1]
    has_stub = last.word == "else" and is_stub(chain.inside(last))
    # Beside `return true`, a `return false` is a value and no stub.
    if has_stub and not (is_stub(inside) or only_returns_true(inside)):
        release = evidence.passes.releases(evidence.passes.real)[-1]
        # Across product lines, the arm must use something that only some GPUs have, as this does.
        is_special = False in _has_what_is_used(inside, GPU.GFX900, release)
        if is_same_line or is_special:
            return "the stub in the #else is compiled for"
    if is_same_line and (placeholder := _placeholder_in(chain, arm)):
        return f"{placeholder.name} is {placeholder.definition} for"
    function = None if last.word == "else" else function_with_body(evidence, chain)
    if function and function.name and function.has_result:
        return f"'{function.name}' has no body, and gives no result, for"
    # A list that has grown through several architectures is meant for the whole product line.
    spans_architectures = len({architecture_name(each) for each in listed}) > 1
    sets_flag = len(inside) == 1 and _FLAG_FOR_A_LINE.fullmatch(str(inside[0])) is not None
    if is_same_line and spans_architectures and sets_flag and arm is chain.arms[0]:
        chains = evidence.walk.sources[arm.file].chains
        family = f"__{gpu.family.upper()}__"
        if not any({gpu.macro, family} & each.tested for each in chains):
            return f"{inside[0].name} is not set for"
    return ""


def _placeholder_in(chain: Chain, arm: Directive) -> Directive | None:
    """A `#define` in the `#else` that gives no real value to a macro which the arm has one for."""
    last = chain.arms[-1]
    values = {item.name: item.definition for item in chain.inside(arm) if item.word == "define"}
    for item in chain.inside(last) if last.word == "else" else ():
        if item.word == "define" and _PLACEHOLDER.fullmatch(str(item.definition)):
            return item if values.get(item.name, item.definition) != item.definition else None
    return None


def _has_what_is_used(items: Iterable[Directive], gpu: GPU, release: Release) -> set[bool | None]:
    """For each builtin and instruction in some text, whether a GPU has it."""
    answers: set[bool | None] = set()
    reference = gpu.nearest_reference(release)
    for item in items:
        for name in (word for word in item.words if word.startswith(PREFIX)):
            is_declared = gpu.value in profiles_having(name, reference)
            answers.add(is_declared and not is_unselectable(name, gpu.value, release))
        if "asm" in item.text:
            answers.update(
                has_instruction(m, gpu.value, release) for m in _MNEMONIC.findall(item.text)
            )
    return answers


def gpus_in(names: Collection[str]) -> set[GPU]:
    matches = filter(None, map(_GPU_MACRO.fullmatch, names))
    processors = ((match[1] or match[2]).lower() for match in matches)
    return {_GPU_OF[name] for name in processors if name in _GPU_OF}


def listing(gpus: Collection[GPU]) -> str:
    return ", ".join(gpu.value for gpu in sorted(gpus, key=_AGE.__getitem__))
