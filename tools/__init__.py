"""Maintainers' tools: the reference compilers, the generators and the comparisons."""
