"""The warnings that a command earns by its own words, where -Werror makes them fatal."""
