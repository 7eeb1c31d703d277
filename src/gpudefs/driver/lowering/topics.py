"""A topic: some flags that bear on each other, and the `LangOptions` that they settle."""

from collections.abc import Callable, Iterable

from gpudefs.driver.options.arguments import Arg, Args
from gpudefs.driver.options.toolchain import Toolchain
from gpudefs.targets.options import LangOptions
from gpudefs.targets.standards import Standard


class Topic:
    """As in clang, it has two halves. No two topics settle the same field.

    `lower` is the driver's: it is shown the flags in `names` and those that choose the standard,
    and gives options for the front end. `settle` is the front end's: it reads those options, and
    leaves the fields of other topics at their defaults.
    """

    __slots__ = ("lower", "names", "settle")

    def __init__(
        self,
        names: Iterable[str],
        lower: Callable[[Args, Toolchain], Iterable[Arg]],
        settle: Callable[[Args, Toolchain, Standard], LangOptions],
    ) -> None:
        self.names = frozenset(names)
        self.lower = lower
        self.settle = settle


def switched_on(switches: dict[str, object]) -> list[Arg]:
    return [Arg(name) for name, on in switches.items() if on]


def forwarded(args: Args, *names: str) -> list[Arg]:
    """The last of each, which the driver hands on as it is."""
    return [args[name] for name in names if name in args]
