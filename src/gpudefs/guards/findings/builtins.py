"""A branch, chosen by GPU, that admits one which lacks a builtin used in it."""

from collections.abc import Iterator

from gpudefs.errors import counted
from gpudefs.guards.events import Place, UsesAbsentBuiltin
from gpudefs.guards.findings.evidence import Evidence
from gpudefs.guards.report import Finding
from gpudefs.guards.roster import Label
from gpudefs.targets.builtins import features_needed, has_builtin, is_in_every_neighbour

_FIX = "leave these GPUs out of the condition, or test __has_builtin"


def find(evidence: Evidence) -> Iterator[Finding]:
    roster = evidence.roster
    names: dict[tuple[str, Place], str] = {}
    uses = []
    for (builtin, chain, at), reach in sorted(evidence.seen(UsesAbsentBuiltin), key=_by_name):
        passes = sum(
            roster.bits[label] for label in roster.labels(reach.sure) if _lacks(label, builtin)
        )
        needs = features_needed(builtin)
        names.setdefault((needs, at), builtin)
        uses.append(((needs, Place.of(chain.arms[0]), passes), at, passes))
    for (needs, chosen, _), (places, passes) in evidence.by_cause("builtin", uses).items():
        first, more = places[0], len(places) - 1
        message = (
            f"{names[needs, first]} is used by {evidence.who(passes, first.file)}, without "
            f"{f'the feature {needs}' if needs else 'it'}; the branch is chosen at {chosen}"
        )
        if more:
            message += f", and so it goes in {counted(more, 'more place')}"
        targets = roster.names(passes)
        yield Finding(*first, "builtin", message, targets, fix=_FIX, places=len(places))


def _lacks(label: Label, builtin: str) -> bool:
    """A vendor may have a builtin that upstream lacks, and a GPU one for its other wavefront size.

    Libraries keep the code for both sizes side by side, in templates.
    """
    release = label.version.release
    if not (release.is_reference or is_in_every_neighbour(builtin, release)):
        return False
    wave64 = f"{label.target.partition(':')[0]}/64"
    profiles = (wave64, wave64.removesuffix("/64"))
    by_size = "wavefrontsize" in features_needed(builtin)
    return not (
        by_size and any(has_builtin(builtin, p, r, r) for p in profiles for r in release.neighbours)
    )


def _by_name(seen: tuple[UsesAbsentBuiltin, object]) -> str:
    return seen[0].builtin
