"""Write `docs/findings.md` from the checks' descriptions: `python -m tools.document_findings`."""

import textwrap
from pathlib import Path

from gpudefs.guards.checks import KIND_BY_NAME
from gpudefs.guards.checks.base import Kind

PAGE = Path(__file__).parents[1] / "docs/findings.md"
_HEAD = """\
<!-- Remake with: python -m tools.document_findings -->
# Findings

These are the kinds of findings that [`gpudefs guards`](guards.md) reports. The tests run each
example and its fix, and compile each fix with clang.
"""


def _section(kind: Kind) -> str:
    return f"""
## {kind.name}

**{kind.summary}.**

{textwrap.fill(kind.why, 100)}

With `{kind.arguments}`, this has the finding:

```cpp
{kind.example}
```

{textwrap.fill(kind.fix.replace("__", "&#95;_"), 100)}

```cpp
{kind.fixed}
```
"""


def page() -> str:
    return _HEAD + "".join(map(_section, KIND_BY_NAME.values()))


if __name__ == "__main__":
    PAGE.write_text(page())
