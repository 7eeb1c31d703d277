"""The warnings that the user's -D and -U earn by redefining a macro."""

from collections.abc import Iterator

from gpudefs.checks.warnings.severity import CommandWarning
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.errors import quote
from gpudefs.frontend.command_line import dialect_of, read_macro_flag
from gpudefs.macros.macro import Definition
from gpudefs.preprocessor.vocabulary import computed_macros
from gpudefs.releases import rules

_OF_THE_STANDARD = ("__STDC", "__cpp_", "__cplusplus")


def macro_warnings(options: PassOptions) -> Iterator[CommandWarning]:
    lang, release = options.side.lang, options.version.release
    builtin, dialect = options.builtin_macros(), dialect_of(lang, release)
    computed = computed_macros(release, lang.standard.cplusplus)
    written: dict[str, Definition | None] = {}
    for flag in options.macro_flags:
        name, new = read_macro_flag(flag, dialect)
        old = written[name] if name in written else builtin.look_up(name)
        is_standard = name.startswith(_OF_THE_STANDARD) and old is not None and name not in written
        written[name] = new
        if name in computed or (is_standard and release in rules.STANDARD_MACROS_ARE_BUILTIN):
            cause = f"{quote(flag)} changes a builtin macro"
            yield CommandWarning("builtin-macro-redefined", cause)
        elif new is not None and old is not None and old != new:
            # A measured flag may define or undefine the macro in between.
            is_certain = isinstance(old, Definition) and not options.side.effects
            cause = f"{quote(flag)} redefines {name} with no -U{name} before it"
            yield CommandWarning("macro-redefined", cause, is_certain)
