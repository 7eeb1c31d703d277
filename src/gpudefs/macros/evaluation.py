"""The value of an integer expression under a set of macros."""

from collections.abc import Callable, Sequence

from gpudefs.errors import CannotTellError, QueryError, quote
from gpudefs.macros.expressions.arithmetic import Undecided
from gpudefs.macros.expressions.conditions import evaluate
from gpudefs.macros.expressions.expansion import Expander
from gpudefs.macros.expressions.tokens import Dialect, Token
from gpudefs.macros.macro import Definition
from gpudefs.macros.unknowns import UnknownMacro

# `-dM` does not list these, and their values depend on more than macros.
_COMPUTED = ("__has_", "__is_", "__LINE__", "__FILE__", "__COUNTER__")


class _Scope:
    def __init__(self, definition: Callable[[str], Definition | None]) -> None:
        self._definition = definition

    def lookup(self, name: str) -> Definition | None:
        found = self._definition(name)
        if found is None and name.startswith(_COMPUTED):
            raise CannotTellError(
                f"the compiler computes {name}; ask gpudefs.guards.evaluate_condition instead"
            )
        return found

    def compute(self, name: str, operand: Sequence[Token]) -> Token:
        raise AssertionError("lookup gives no computed macro")


def integer_value(
    expression: str,
    definition: Callable[[str], Definition | None],
    look_up: Callable[[str], Definition | UnknownMacro | None],
) -> int:
    """The two functions are the methods of `Defines` with those names."""
    is_cplusplus = look_up("__cplusplus") is not None
    is_opencl = any(look_up(f"__OPENCL_{kind}_VERSION__") for kind in ("C", "CPP"))
    dialect = Dialect(
        cplusplus=is_cplusplus,
        operator_names=is_cplusplus,
        bool_keywords=is_cplusplus or is_opencl or look_up("__STDC_VERSION__") == "202311L",
        digit_separators=True,
        unsigned_char=look_up("__CHAR_UNSIGNED__") is not None,
        unsigned_wchar=look_up("__WCHAR_UNSIGNED__") is not None,
        intmax_width=128 if is_opencl else 64,
    )
    value, undefined = evaluate(expression, Expander(_Scope(definition), dialect))
    if undefined:
        raise QueryError(
            f"{undefined[0]} is not defined as a number, so {quote(expression)} has no value; "
            f"test defined({undefined[0]}) first, or add the header that defines it with -include"
        )
    if isinstance(value, Undecided):
        raise CannotTellError(f"cannot tell the value of {quote(min(value.depends_on))}")
    return value.value
