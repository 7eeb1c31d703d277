"""From the words of a command to the options of each pass."""
