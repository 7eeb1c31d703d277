"""What the preprocessor needs to know of some passes."""

import os
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from gpudefs.driver.options.arguments import Arg, Args, family
from gpudefs.driver.options.front_end import passed_through
from gpudefs.driver.options.parsing import parse_arguments
from gpudefs.driver.options.spellings import INCLUDE_OPTIONS
from gpudefs.driver.passes.pass_options import PassOptions
from gpudefs.driver.passes.results import PassResult
from gpudefs.errors import UnsupportedFlagError, quote
from gpudefs.frontend import operators
from gpudefs.frontend.command_line import dialect_of
from gpudefs.macros.agreement import common_layer
from gpudefs.macros.defines import Defines, layers_of
from gpudefs.macros.expressions.expansion import Unknown
from gpudefs.macros.expressions.tokens import Dialect
from gpudefs.macros.layer import Layer
from gpudefs.macros.unknowns import UnknownMacro
from gpudefs.preprocessor.environment import Environment
from gpudefs.preprocessor.masks import gathered, union
from gpudefs.preprocessor.missing import Undefined
from gpudefs.preprocessor.search import SearchPath
from gpudefs.preprocessor.vocabulary import computed_macros
from gpudefs.releases.release import Release
from gpudefs.targets.builtins import PREFIX

# Asked like an operator such as `__has_builtin`: whether `#warning` stops the compile.
FATAL_WARNINGS = "<fatal warnings>"
_SYSTEM_OPTIONS = ("-isystem", "/imsvc", "-cxx-isystem", "-idirafter")
_UNMODELLED_SEARCH = ("-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-stdlib++-isystem")
_UNDEFINED_BY_THE_USER = Undefined(since=None)


class Includes(NamedTuple):
    path: SearchPath
    forced: tuple[str, ...]
    implicit: tuple[str, ...] = ()


def options_reaching(args: Sequence[Arg], options: PassOptions) -> Args:
    """A command's options for one pass, with those that it hands to the front end."""
    own = []
    for arg in args:
        selectors = (
            options.side.toolchain.side,
            options.target.cpu,
            options.side.toolchain.triple.arch,
        )
        if arg.name != "-Xarch_":
            own.append(arg)
        elif (
            arg.spelling.removeprefix("-Xarch_").partition(":")[0] in selectors
            and arg.value not in INCLUDE_OPTIONS
        ):
            own += parse_arguments([arg.value])
    return Args((*own, *parse_arguments(passed_through(Args(own)), "cc1")))


def includes_of(args: Args, directory: str, is_cplusplus: bool) -> Includes:
    for arg in args.all(*_UNMODELLED_SEARCH):
        raise UnsupportedFlagError(
            f"gpudefs does not follow {quote(arg)}; give the directory with -I or -isystem"
        )
    root = args.value("--sysroot=") or args.value("-isysroot")

    def listed(*options: str) -> list[str]:
        values = (arg.value for option in options for arg in args.all(option))
        rooted = (root + value[1:] if value.startswith("=") and root else value for value in values)
        return [os.path.join(directory, value) for value in rooted]

    system = listed(*(name for name in _SYSTEM_OPTIONS if is_cplusplus or name != "-cxx-isystem"))
    forced = [arg.value for arg in (*args.all("-imacros"), *args.all("-include"))]
    # A precompiled header cannot be read, so it counts as missing unless its source is named.
    forced = forced or [f"{arg.value} (precompiled)" for arg in args.all("-include-pch")]
    return Includes(SearchPath.of(listed("-iquote"), listed("-I"), system), tuple(forced))


def dialect_for(result: PassResult, args: Args) -> Dialect:
    for options in result.variants:
        options.require_modelled()
    options = result.options
    usual = dialect_of(options.side.lang, options.version.release)
    trigraphs = args.last_name("-trigraphs", "-ftrigraphs", "-fno-trigraphs")
    return usual._replace(
        unsigned_wchar=result.defines.look_up("__WCHAR_UNSIGNED__") is not None,
        operator_names=usual.cplusplus and args.has_flag("-foperator-names", True),
        raw_strings=args.has_flag("-fraw-string-literals", usual.raw_strings),
        trigraphs=trigraphs != "-fno-trigraphs" if trigraphs else usual.trigraphs,
    )


def environment_for(
    passes: Mapping[int, PassResult], args: Args, includes: Includes, directory: str
) -> Environment:
    """`passes` are by their bits. One may have several."""
    unusual = frozenset(map(family, args.every))
    # Passes that differ only in their macros share their options, and so their answers.
    by_options: dict[int, tuple[int, PassResult]] = {}
    for bits, each in passes.items():
        earlier_bits, _ = by_options.get(id(each.variants), (0, each))
        by_options[id(each.variants)] = earlier_bits | bits, each

    def compute(operator: str, operand: str) -> Any:
        if operator == FATAL_WARNINGS:
            return _makes_warning_directives_fatal(args)
        return gathered(
            (bits, _answer(operator, operand, each, unusual)) for bits, each in by_options.values()
        )

    passes_by_rocm: dict[str, int] = defaultdict(int)
    for bits, each in passes.items():
        passes_by_rocm[each.options.version.release.rocm] |= bits
    named = (each.options.named_macros for each in passes.values())
    return Environment(
        sum(passes),
        _macros(passes),
        compute,
        includes.path,
        includes.implicit,
        includes.forced,
        directory,
        frozenset().union(*named),
        passes_by_rocm,
    )


def _makes_warning_directives_fatal(args: Args) -> bool:
    has_werror, own = False, ""
    for arg in args.all("-W"):
        if arg.value in ("error", "no-error"):
            has_werror = arg.value == "error"
        elif arg.value.endswith(("#warnings", "cpp")):
            own = arg.value
    is_fatal = own.startswith("error=") or (has_werror and not own.startswith("no-"))
    return is_fatal and "-w" not in args


def _macros(passes: Mapping[int, PassResult]) -> dict[Hashable, Any]:
    """Passes differ in a few names, so all others are looked up once for each kind of pass."""
    kinds: dict[tuple[Layer, Release, bool, frozenset[str]], int] = defaultdict(int)
    own: dict[str, dict[Hashable, int]] = defaultdict(lambda: defaultdict(int))
    for bits, (predefined, (options, *_)) in passes.items():
        layer, overlay = layers_of(predefined)
        kind = (
            options.version.release,
            options.side.lang.standard.cplusplus,
            options.named_macros,
        )
        kinds[(layer, *kind)] |= bits
        for name, found in overlay.items():
            meaning = _meaning(name, predefined, _unlisted(*kind)) if found is None else found
            own[name][meaning] |= bits
    common, disputed = common_layer(tuple(dict.fromkeys(layer for layer, *_ in kinds)))
    usual = [(bits, kind[0].macros, _unlisted(*kind[1:])) for kind, bits in kinds.items()]
    table: dict[Hashable, Any] = dict(common.macros.items())
    for name in {*disputed, *own}.union(*(unlisted for _, _, unlisted in usual)):
        entries = [(bits, meaning) for meaning, bits in own[name].items()]
        rest = ~union(own[name].values())
        entries += (
            (bits & rest, macros.get(name, unlisted.get(name)))
            for bits, macros, unlisted in usual
            if bits & rest
        )
        table[name] = gathered(entries)
    return table


@lru_cache(maxsize=64)
def _unlisted(release: Release, cplusplus: bool, named: frozenset[str]) -> dict[str, Hashable]:
    """What a name means that is not among a pass's macros."""
    return {**computed_macros(release, cplusplus), **dict.fromkeys(named, _UNDEFINED_BY_THE_USER)}


def _meaning(name: str, predefined: Defines, unlisted: Mapping[str, Hashable]) -> Hashable:
    found = predefined.look_up(name)
    if isinstance(found, UnknownMacro):
        return Unknown(frozenset((f"{name} ({found.cause})",)), found.is_defined)
    return unlisted.get(name)


def _answer(operator: str, operand: str, result: PassResult, unusual: frozenset[str]) -> int | None:
    answers: set[int | None] = set()
    for options in result.variants:
        toolchain, lang = options.side.toolchain, options.side.lang
        if operator == "__has_builtin" and operand.startswith(PREFIX):
            answers.add(options.configure_target().has_builtin(operand))
        elif toolchain.triple.arch in ("r600", "spirv64") or (toolchain.host and not lang.hip):
            answers.add(None)
        else:
            answers.add(
                operators.answer(
                    operator, operand, lang, toolchain.release, unusual | {toolchain.kind}
                )
            )
    return answers.pop() if len(answers) == 1 else None
