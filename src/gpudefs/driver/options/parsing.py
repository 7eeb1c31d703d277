"""From words to options, by clang's own table of spellings."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import islice
from typing import Literal

from gpudefs.driver.options import spellings
from gpudefs.driver.options.arguments import INPUT, Arg
from gpudefs.errors import CommandError, quote

# The options of the usual driver, of clang-cl, or of the front end.
Syntax = Literal["gcc", "cl", "cc1"]

_ALL_THE_REST = -1
_LONGEST_SPELLING = 80
_LONGEST_CACHED_WORD = 1000
# By the shape of an option in the table. Any other shape is itself the number.
_WORDS_AFTER = {
    "flag": 0,
    "joined": 0,
    "separate": 1,
    "either": 1,
    "both": 1,
    "rest": _ALL_THE_REST,
}
_TAKES_JOINED_VALUE = ("joined", "either", "both", "rest")


def option_table(syntax: Syntax) -> Mapping[str, tuple[str, ...]]:
    """{spelling: (shape, releases, the option that it is an alias of, with this value)}"""
    from gpudefs._tables import options

    return {"gcc": options.DRIVER, "cl": options.CLANG_CL, "cc1": options.FRONT_END}[syntax]


def parse_arguments(words: Iterable[str], syntax: Syntax = "gcc") -> list[Arg]:
    args: list[Arg] = []
    stream = iter(words)
    for word in stream:
        read = _read_cached_word if len(word) < _LONGEST_CACHED_WORD else _read_word
        found, following = read(word, syntax)
        if not following:
            args += found
        elif following == _ALL_THE_REST:
            # The words after "--" are inputs, and those after clang-cl's /link are the linker's.
            args += [Arg(INPUT, name) for name in stream if word == "--"]
        else:
            values = list(islice(stream, following))
            if len(values) < following:
                raise CommandError(f"{quote(word)} needs a value after it")
            (arg,) = found
            args.append(Arg(arg.name, values[-1], arg.spelling, " ".join((word, *values))))
    return args


def _read_word(word: str, syntax: Syntax) -> tuple[list[Arg], int]:
    """The options in a word, and how many of the next words are values."""
    is_option = word.startswith("-") or (syntax == "cl" and word.startswith("/"))
    if word == "-" or not is_option:
        return [Arg(INPUT, word)] if word else [], 0
    table = option_table(syntax)
    spelling = word if word in table else _longest_prefix(word, table)
    if spelling is None:
        name, equals, value = word.partition("=")
        unknown = Arg(name + equals, value, name + equals, word)
        return [Arg(INPUT, word) if word.startswith("/") else unknown], 0

    shape, _, *alias = table[spelling]
    name = alias[0] if alias else spelling
    if syntax == "cc1":
        name = spellings.CC1_ALIASES.get(name, name)
    if shape == "both" or word in ("-Xarch_device", "-Xarch_host"):
        return [Arg("-Xarch_" if word.startswith("-Xarch_") else name, "", word)], 1
    joined_value = word[len(spelling) :]
    arg = Arg(name, alias[1] if len(alias) > 1 else joined_value, spelling, word)
    if joined_value and shape == "either":
        following = 0
    else:
        following = _WORDS_AFTER[shape] if shape in _WORDS_AFTER else int(shape)
    is_list = name in spellings.COMMA_LISTS and not following
    return _list_items(arg) if is_list else [arg], following


_read_cached_word = lru_cache(maxsize=8192)(_read_word)


def _longest_prefix(word: str, table: Mapping[str, tuple[str, ...]]) -> str | None:
    for length in range(min(len(word), _LONGEST_SPELLING), 1, -1):
        prefix = word[:length]
        if prefix in table and table[prefix][0] in _TAKES_JOINED_VALUE and prefix != "--":
            return prefix
    return None


def _list_items(arg: Arg) -> list[Arg]:
    """`-fsanitize=a,b` as one option for each name."""
    spelling = arg.spelling if arg.spelling.endswith("=") else arg.name
    items = arg.value.split(",")
    if len(items) > 1 and len(set(items)) == 1:
        # Some releases reject a list that only repeats one name, so no table may match it.
        return [arg]
    return [Arg(arg.name, item, spelling, spelling + item) for item in items]
