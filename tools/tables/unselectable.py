"""The builtins that the front end accepts for a GPU, but that the back end cannot select.

A call to each is generated from its signature, and compiled to an object for the first GPU of each
architecture. One that fails there is tried on the others too. A failure counts only if the same
call builds for another GPU.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from gpudefs._tables.builtins import GROUP_OF
from gpudefs.gpus.generations import architecture_name
from gpudefs.gpus.lookup import list_gpus
from gpudefs.releases import rules
from gpudefs.releases.release import Release
from gpudefs.targets.builtins import PREFIX, profiles_having
from tools.compilers import reference
from tools.tables.common import grouped, nested, table

_INTEGER = re.compile(r"(?:unsigned |signed )?(?:_Bool|bool|char|short|int|long|long long)")
# Many integer arguments must be constants, some of them from a small set.
_CONSTANTS = (0, 4)
_GROUP_SIZE = 16
_FAMILIES = ("gfx8", "gfx9", "gfx10", "gfx11", "gfx12", "gfx13")
_HAS_NO_INSTRUCTION = re.compile(r"Cannot select|not supported on subtarget|requires .* feature")


def _front_end(gpu: str, *action: str) -> list[str]:
    target = ["-triple", "amdgcn-amd-amdhsa", "-target-cpu", gpu, "-fnative-half-type"]
    return ["-cc1", *target, "-w", "-ferror-limit", "0", *action, "-xc", "-"]


def _signatures(release: Release, gpu: str, names: list[str]) -> dict[str, tuple[str, list[str]]]:
    """The result type and the parameter types of each builtin."""
    source = "".join(f"void f{n}(void) {{ {PREFIX}{name}(); }}\n" for n, name in enumerate(names))
    dump = reference(release).run(_front_end(gpu, "-ast-dump"), source).stdout
    declarations = re.findall(rf"FunctionDecl .* {PREFIX}(\w+) '(.*?)'.*((?:\n.*ParmVar.*)*)", dump)
    return {
        name: (type_text, re.findall(r"ParmVarDecl .*? '(.*?)'", parameters))
        for name, type_text, parameters in declarations
    }


def _call(name: str, type_text: str, parameters: list[str], constant: int) -> str:
    """A function of one line."""
    declared = [f"__typeof__({each}) a{n}" for n, each in enumerate(parameters)]
    arguments = [
        str(constant) if _INTEGER.fullmatch(each) else f"a{n}" for n, each in enumerate(parameters)
    ]
    call = f"{PREFIX}{name}({', '.join(arguments)})"
    if not type_text.startswith("void ("):
        call = f"__auto_type r = {call}; *(volatile __typeof__(r) *)out = r"
    return f"void call_{name}({', '.join(['void *out', *declared])}) {{ {call}; }}\n"


def _accepted_calls(release: Release, gpu: str, names: list[str]) -> dict[str, str]:
    """A call to each builtin for which the front end takes one."""
    calls: dict[str, str] = {}
    signatures = _signatures(release, gpu, names)
    for constant in _CONSTANTS:
        tried = {n: _call(n, *each, constant) for n, each in signatures.items() if n not in calls}
        said = reference(release).run(_front_end(gpu, "-fsyntax-only"), "".join(tried.values()))
        faulty = {int(line) for line in re.findall(r":(\d+):\d+: error", said.stderr)}
        calls |= {n: call for line, (n, call) in enumerate(tried.items(), 1) if line not in faulty}
    return calls


def _failures(release: Release, gpu: str, calls: Mapping[str, str]) -> dict[str, str]:
    """The message for each call that does not build. The back end stops at the first."""
    command = _front_end(gpu, "-O1", "-disable-llvm-passes", "-emit-obj", "-o", "-")
    run = reference(release).run(command, "".join(calls.values()))
    if not run.status:
        return {}
    if len(calls) == 1:
        return dict.fromkeys(calls, run.stderr)
    named = re.search(r"%llvm\.amdgcn\.([\w.]+)|function:? call_(\w+)", run.stderr)
    suspect = (named[1] or named[2]).replace(".", "_") if named else ""
    first = [suspect] if suspect in calls else list(calls)[: len(calls) // 2]
    others = {name: call for name, call in calls.items() if name not in first}
    return _failures(release, gpu, {n: calls[n] for n in first}) | _failures(release, gpu, others)


def measure(release: Release) -> Iterator[tuple]:
    if release in rules.BUILTINS_IGNORE_FEATURES:
        return
    members = defaultdict(list)
    for gpu in list_gpus(clang=release):
        if gpu.family in _FAMILIES:
            members[architecture_name(gpu)].append(gpu.value)
    first_of = {architecture: gpus[0] for architecture, gpus in members.items()}
    on_several = [
        name
        for name in GROUP_OF
        if len(profiles_having(name, release).intersection(first_of.values())) > 1
    ]
    calls: dict[str, str] = {}
    tried: set[str] = set()
    built: set[str] = set()
    failing_on = defaultdict(list)
    for architecture, gpu in first_of.items():
        names = [name for name in on_several if gpu in profiles_having(name, release)]
        calls |= _accepted_calls(release, gpu, [name for name in names if name not in tried])
        tried.update(names)
        names = [name for name in names if name in calls]
        # Those that have failed before are tried alone, which spares most of the searching.
        rest = [name for name in names if name not in failing_on]
        groups = [[name] for name in names if name in failing_on]
        groups += (rest[start : start + _GROUP_SIZE] for start in range(0, len(rest), _GROUP_SIZE))
        for group in groups:
            failures = _failures(release, gpu, {name: calls[name] for name in group})
            built.update(name for name in group if name not in failures)
            for name, message in failures.items():
                if _HAS_NO_INSTRUCTION.search(message):
                    failing_on[name].append(architecture)
                else:
                    # The generated arguments are at fault.
                    del calls[name]
    for name in built.intersection(failing_on):
        for first, *others in map(members.get, failing_on[name]):
            yield "fails", name, first
            having = profiles_having(name, release) if name in calls else ()
            for gpu in (gpu for gpu in others if gpu in having):
                if _failures(release, gpu, {name: calls[name]}):
                    yield "fails", name, gpu


def render(facts: dict[tuple, str]) -> str:
    return table(
        f"{{name after {PREFIX}: {{the GPUs for which it fails: releases}}}}",
        "UNSELECTABLE: dict[str, dict[str, str]]",
        grouped(nested(facts, "fails")),
    )
