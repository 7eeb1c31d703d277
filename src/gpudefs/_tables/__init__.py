"""Facts that `tools/` measures on the real compilers. Nothing here is edited by hand."""
