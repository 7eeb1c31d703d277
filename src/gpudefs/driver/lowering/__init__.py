"""From the driver's options to the front end's, for one side of a command.

As in clang, this has two steps. The `lower` function of each module reads one family of driver
flags and gives front-end options. `lang_options.py` then reads those into `LangOptions`.
"""
