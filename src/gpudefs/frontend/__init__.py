"""The macros that no one target owns, and the assembly of a whole set."""
