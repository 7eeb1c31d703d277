"""An `#error`, a failing `static_assert` or a fatal `#warning` that some target reaches."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from attrs import frozen

from gpudefs.api.preprocessing import FATAL_WARNINGS
from gpudefs.errors import some_of
from gpudefs.guards.checks.base import WHO, Check, Kind, Occurrence
from gpudefs.guards.evidence import Evidence
from gpudefs.guards.inspection import Inspection
from gpudefs.guards.report import ERROR, NOTE, WARNING
from gpudefs.guards.sites import Place, Site, plain_text, site_at
from gpudefs.preprocessor.code_scope import integer_values
from gpudefs.preprocessor.masks import Reach
from gpudefs.preprocessor.scanner import CODE, Directive, Source
from gpudefs.preprocessor.traces import Stop

ERROR_KIND = Kind(
    "error",
    "A target reaches an #error",
    "The build stops for that GPU. The same goes for a `static_assert` on macros that "
    "fails outside any class or function, and for `#warning` under `-Werror`. In a directory, "
    "only those are shown that depend on the GPU or the release.",
    "Give these targets a branch, or leave them out of the build.",
    example="""\
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__)
#error unsupported GPU
#endif""",
    fixed="""\
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__) && !defined(__GFX11__)
#error unsupported GPU
#endif""",
    arguments="--targets 'gfx942;gfx1100' --rocm 7.2",
)
POSSIBLE_ERROR = Kind(
    "possible-error",
    "A target may reach an #error",
    "Whether it does depends on an option of the build, or on a header that was not found.",
    "Give these targets a branch, or settle the condition with -I, -D or -U.",
    example="""\
#if defined(USE_FAST_PATH) && defined(__GFX11__)
#error the fast path is for CDNA
#endif""",
    fixed="""\
#if defined(USE_FAST_PATH) && defined(__GFX11__)
#undef USE_FAST_PATH
#endif""",
    arguments="--targets 'gfx942;gfx1100' --rocm 7.2",
)
# An assertion whose condition has only macros and numbers. Any other is the compiler's job.
_ASSERT = re.compile(r'tatic_assert(?=\s*\(\s*(false|[A-Z0-9_\s=!<>|&%*/+-]+?)\s*(?:[,)]|&&\s*"))')
_ABOUT_THE_RELEASE = re.compile(r"__clang_m\w+|(?:HIP|ROCM)_VERSION\w*")


class _Assert(NamedTuple):
    code: Directive
    # The position of the keyword in the code. Its line is counted only if the assertion fails.
    span: tuple[int, int]
    condition: str


@frozen
class _FailedAssert:
    assertion: _Assert


@frozen
class _FatalWarning:
    at: Directive


class Stops(Check):
    kinds = (ERROR_KIND, POSSIBLE_ERROR)

    def marked_code(self, source: Source) -> Iterator[tuple[Directive, Hashable]]:
        for code in source.items:
            if code.word == CODE and _ASSERT.search(code.text):
                for match in _ASSERT.finditer(plain_text(code)):
                    yield code, _Assert(code, match.span(), match[1].strip())

    def on_marked_code(self, walk: Inspection, mark: _Assert, reach: Reach) -> None:
        if mark.condition in ("0", "false") or walk.names.may_differ_by_gpu(mark.condition):
            for passes, value in integer_values(walk, mark.condition, reach.possible):
                if not value:
                    walk.emit(_FailedAssert(mark), reach.only(passes))

    def on_message(self, walk: Inspection, directive: Directive, reach: Reach) -> None:
        if directive.word == "warning" and walk.compute(FATAL_WARNINGS, str(directive.word)):
            walk.emit(_FatalWarning(directive), reach)

    def occurrences(self, evidence: Evidence) -> Iterator[Occurrence]:
        for stop, reach in evidence.seen(Stop):
            if reach.sure or not stop.is_system:
                yield from _stop(evidence, stop.at, Place.of(stop.at), str(stop.at), reach)
        for warning, reach in evidence.seen(_FatalWarning):
            text = f"{warning.at}, which -Werror makes an error,"
            yield from _stop(evidence, warning.at, Place.of(warning.at), text, reach)
        for failed, reach in evidence.seen(_FailedAssert):
            site = site_at(failed.assertion.code, *failed.assertion.span)
            text = f"the failing static_assert({' '.join(failed.assertion.condition.split())})"
            if _is_worth_showing(evidence, site.code, reach) and _surely_fires(evidence, site):
                yield from _stop(evidence, site.code, site.place, text, reach)


def _surely_fires(evidence: Evidence, site: Site) -> bool:
    """Inside a class or a function, it may be in a template that is never instantiated."""
    path = site.code.file
    return (
        evidence.context(site).is_at_namespace_scope
        and evidence.outline(path).is_balanced
        and not evidence.is_included_in_a_block(path)
    )


def _stop(
    evidence: Evidence, at: Directive, place: Place, text: str, reach: Reach
) -> Iterator[Occurrence]:
    if not _is_worth_showing(evidence, at, reach):
        return
    if at.file in evidence.found_files and evidence.is_only_in_lone_headers(at.file):
        # Such a header may be meant for device code alone.
        reach = reach.only(evidence.passes.devices)
    if reach.sure:
        message = f"{text} is reached by {WHO}"
        fix = "give these targets a branch, or leave them out of the build"
        found = Occurrence(ERROR_KIND, place, place, reach.only(reach.sure), ERROR, message, fix)
        yield found._replace(only_if_sure=not _is_about_gpus(evidence, at, reach))
    else:
        fix = "give these targets a branch, or settle the condition with -I, -D or -U"
        message = f"{text} may be reached by {WHO}"
        if evidence.is_likely:
            yield Occurrence(POSSIBLE_ERROR, place, place, reach, WARNING, message, fix)
        else:
            message += f", depending on {some_of(sorted(reach.causes))}"
            certain = Reach(reach.possible, reach.possible)
            yield Occurrence(POSSIBLE_ERROR, place, place, certain, NOTE, message, fix)


def _is_worth_showing(evidence: Evidence, at: Directive, reach: Reach) -> bool:
    """Where the options are not known, a stop that only checks them says nothing about GPUs."""
    is_compiled = at.file not in evidence.found_files
    if is_compiled and (reach.sure or not evidence.is_likely):
        return True
    return _is_about_gpus(evidence, at, reach)


def _is_about_gpus(evidence: Evidence, at: Directive, reach: Reach) -> bool:
    arm = at.within
    while arm and arm.chain:
        if arm.chain in evidence.gpu_chains:
            return True
        if reach.sure and any(map(_ABOUT_THE_RELEASE.fullmatch, arm.chain.tested)):
            return True
        arm = arm.within
    devices = evidence.passes_of[at.file] & evidence.passes.devices
    return reach.possible & devices not in (0, devices)
