"""The `gpudefs` command."""
