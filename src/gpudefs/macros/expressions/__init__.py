"""Tokens, macro expansion, and the arithmetic of `#if`."""
