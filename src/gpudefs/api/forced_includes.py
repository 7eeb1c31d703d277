"""The -include and -imacros of a command, whose files are read each time that macros are asked."""

from typing import NamedTuple

from gpudefs.driver.options.arguments import Args, Options
from gpudefs.driver.options.spellings import TO_THE_FRONT_END
from gpudefs.driver.passes.results import PassResult
from gpudefs.macros.defines import Defines

_FORCING = ("-include", "-imacros", "-include-pch")


class ForcedIncludes(NamedTuple):
    """All options of a command that may force a header, and the directory that it runs in."""

    args: Options
    directory: str

    def applied_to(self, result: PassResult) -> Defines:
        # Few commands force a header, and loading the preprocessor would slow the start of all.
        from gpudefs.api.forced_headers import with_forced_headers

        return with_forced_headers(result, self.args, self.directory)


def find_forced_includes(args: Args, directory: str = "") -> ForcedIncludes | None:
    handed_on = [arg.value for arg in args.all("-Xarch_", *TO_THE_FRONT_END)]
    if args.has_any(*_FORCING) or any("-include" in v or "-imacros" in v for v in handed_on):
        return ForcedIncludes(args.every, directory)
    return None
