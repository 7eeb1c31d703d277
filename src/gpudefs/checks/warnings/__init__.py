"""The warnings that a command earns by its own flags, where -Werror makes them fatal.

A warning changes no macro, so only `gpudefs check` asks about them.
"""
