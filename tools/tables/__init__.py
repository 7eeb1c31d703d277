"""One generator to a table. Each module has `generate() -> str`, the table's body."""
