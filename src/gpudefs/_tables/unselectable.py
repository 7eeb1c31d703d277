# Remake with: python -m tools.generate unselectable
"""The builtins that the front end accepts for a GPU, but for which the back end has no instruction."""

# {name after __builtin_amdgcn_: {the architectures for which it fails: releases}}
UNSELECTABLE: dict[str, dict[str, str]] = {
}
