"""A condition that tests a name which looks like a compiler's, but is none."""

from collections.abc import Iterator

from gpudefs.guards.events import Place, TestsUndefined
from gpudefs.guards.findings.evidence import Evidence
from gpudefs.guards.report import Finding
from gpudefs.preprocessor.misspellings import meant_by


def find(evidence: Evidence) -> Iterator[Finding]:
    own = {name for walk in evidence.walks for name in walk.suspects.definitions}
    seen = [(e, reach) for e, reach in evidence.seen(TestsUndefined) if e.name not in own]
    tested_at = {Place.of(e.at): e.at.chain.tested for e, _ in seen}
    uses = ((e.name, Place.of(e.at), reach.possible) for e, reach in seen)
    for name, (places, _) in evidence.by_cause("misspelled", uses).items():
        message = f"no release of clang defines {name}"
        fix, wrong = "check the name; -U says that you know of it", []
        if meant := meant_by(name):
            message, fix = f"{message}; did you mean {meant!r}?", f"write {meant}"
            # It is a fault where the right name would have held, and is not tested beside it.
            wrong = [p for p in places if meant not in tested_at[p] and _holds(evidence, meant, p)]
        first = (wrong or places)[0]
        yield Finding(*first, "misspelled", message, (), bool(wrong), fix, places=len(places))


def _holds(evidence: Evidence, name: str, place: Place) -> bool:
    among = evidence.among.get(place.file, 0)
    return any(
        bit & among and each.defines.look_up(name) is not None
        for walk in evidence.walks
        for bit, each in walk.passes.items()
    )
