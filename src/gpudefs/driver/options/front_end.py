"""The options that a driver's command hands to the front end itself."""

from gpudefs.driver.options.arguments import INPUT, Args
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.spellings import TO_THE_FRONT_END
from gpudefs.driver.options.support import is_modelled_in_cc1
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.releases.release import Release

_NO_OPTIONS = Args(())
# After -Xclang, these would change the target or the input that the driver chose.
_REDIRECTING = (
    INPUT,
    "-x",
    "-triple",
    "-aux-triple",
    "-aux-target-cpu",
    "-aux-target-feature",
    "-fcuda-is-device",
)


def passed_through(args: Args) -> list[str]:
    """The words, in the order in which the front end gets them."""
    words = []
    for arg in args.all("-Wp,", "-Xpreprocessor"):
        if arg.name == "-Xpreprocessor":
            words.append(arg.value)
            continue
        listed = [word for word in arg.value.split(",") if word]
        # The driver turns -Wp,-MD,FILE into its own dependency options.
        if listed[:1] not in (["-MD"], ["-MMD"]):
            words += listed
    return words + [arg.value for arg in args.all("-Xclang")]


def front_end_options(args: Args, release: Release) -> Args:
    """Those that can change a macro."""
    if not args.has_any(*TO_THE_FRONT_END):
        return _NO_OPTIONS
    given = parse_arguments(passed_through(args), "cc1")
    for arg in given:
        if arg.name in _REDIRECTING:
            raise UnsupportedFlagError(
                f"gpudefs does not model passing {quote(arg)} to the front end"
            )
    return Args(arg for arg in given if is_modelled_in_cc1(arg, release))
