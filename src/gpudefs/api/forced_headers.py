"""The macros of a pass once the files of its -include and -imacros are read."""

from collections.abc import Sequence
from typing import Any

from gpudefs.api.preprocessing import dialect_for, environment_for, includes_of, options_reaching
from gpudefs.driver.options.arguments import Arg
from gpudefs.driver.passes.results import PassResult
from gpudefs.errors import SourceError, quote, some_of
from gpudefs.macros.defines import Defines, changed
from gpudefs.macros.expressions.definitions import parse_definition
from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.macros.expressions.tokens import Dialect
from gpudefs.macros.macro import Definition, Macro
from gpudefs.macros.unknowns import UnknownMacro, UnknownNames
from gpudefs.preprocessor.libraries import Definable
from gpudefs.preprocessor.missing import MISSING, Missing, Undefined, meaning_if_absent
from gpudefs.preprocessor.sources import Sources
from gpudefs.preprocessor.traces import Fault, NotFound, Stop
from gpudefs.preprocessor.walk import Mode, Walk


def with_forced_headers(result: PassResult, args: Sequence[Arg], directory: str) -> Defines:
    own = options_reaching(args, result.options)
    dialect = dialect_for(result, own)
    includes = includes_of(own, directory, dialect.cplusplus)
    if not includes.forced:
        return result.defines
    walk = Walk(Sources(dialect), Mode.EXACT)
    walk.run(environment_for({1: result}, own, includes, directory), None)
    for event, reach in walk.totals.items():
        if isinstance(event, Fault | Stop) and reach.sure:
            problem = event.message if isinstance(event, Fault) else f"{event.at} is reached"
            raise SourceError(f"{event.at.file}:{event.at.line}: {problem}")
    missing: Missing = walk.state.table.get(MISSING) or frozenset()
    absent = [event for event in walk.totals if isinstance(event, NotFound)]
    headers = some_of(sorted({quote(event.header) for event in absent}))
    cause = f"a forced header, or one that it includes, was not found: {headers}"
    changes = {
        name: _definition(name, meaning, missing, cause, dialect)
        for name, meaning in walk.state.written.items()
        if isinstance(name, str)
    }
    unlisted = [UnknownNames(cause, Definable(event.family for event in absent))] if absent else []
    return changed(result.defines, changes, unlisted)


def _definition(
    name: str, meaning: Any, missing: Missing, cause: str, dialect: Dialect
) -> Definition | UnknownMacro | None:
    if isinstance(meaning, Unknown):
        depends_on = some_of(sorted(meaning.depends_on))
        return UnknownMacro(f"in a forced header, it depends on {depends_on}", meaning.is_defined)
    if meaning is None or isinstance(meaning, Undefined):
        return UnknownMacro(cause) if meaning_if_absent(name, meaning, missing) else None
    if not isinstance(meaning, Definition):
        return None
    macro = Macro(name, meaning)
    return parse_definition(f"{macro.head} {macro.body}", dialect)[1]
