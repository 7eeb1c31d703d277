"""What one command gives the files that it compiles."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from attrs import field, frozen

from gpudefs.preprocessor.search import IncludeRequest, SearchPath

COMMAND_LINE = "command line"


@frozen(eq=False)
class Environment:
    """Passes, their predefined macros, a search path, and forced includes."""

    all_passes: int
    macros: Mapping[Hashable, Any]
    # Gives the value, by pass, of an operator such as `__has_builtin` with its operand.
    compute: Callable[[str, str], Any]
    path: SearchPath
    # The compiler's own headers, which come first, and then those of -include.
    implicit_includes: Sequence[str]
    forced_includes: Sequence[str]
    directory: str
    # The names in -D and -U.
    user_macros: frozenset[str]
    # The passes of each ROCm release. Upstream clang's are under "".
    passes_by_rocm: Mapping[str, int]
    # False if there is no real command, so that nobody knows which options the build sets.
    has_command: bool = True
    _answers: dict[Any, Any] = field(factory=dict, init=False)

    def answer(self, question: Any) -> Any:
        """The file for an `IncludeRequest`, or the value for a pair of operator and operand."""
        if question not in self._answers:
            if isinstance(question, IncludeRequest):
                self._answers[question] = self.path.find(question)
            else:
                self._answers[question] = self.compute(*question)
        return self._answers[question]
