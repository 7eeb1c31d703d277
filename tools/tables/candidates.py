"""The flags that are tried for the tables of harmless and of measured ones."""

import re
from collections.abc import Iterator
from itertools import islice

from gpudefs._tables.flags import KNOWN
from gpudefs.driver.options import clang_cl, spellings
from gpudefs.driver.options.combinations import NEEDS
from gpudefs.driver.options.parsing import option_table, parse_arguments
from gpudefs.driver.options.support import ANY_NUMBER, ANY_PAIR, ANY_VALUE, CLANG_CL, FRONT_END
from gpudefs.releases.release import Release
from gpudefs.releases.spans import span
from tools.compilers import reference
from tools.tables.modes import DIRECT, OFFLOAD, Words, cl_command

# Values that builds use, though clang does not offer them as completions.
_UNLISTED = """-fdiagnostics-color=always -fdiagnostics-color=auto -fdiagnostics-color=never
    -stdlib=libc++ -stdlib=libstdc++ --stdlib=libc++ --stdlib=libstdc++ --rtlib=compiler-rt
    -rtlib=compiler-rt --rtlib=libgcc -rtlib=libgcc --unwindlib=libgcc -unwindlib=libgcc -flto=auto
    -flto=jobserver -fclang-abi-compat=17 -fclang-abi-compat=latest -finput-charset=UTF-8
    -fexec-charset=UTF-8 -finput-charset=utf-8 -fexec-charset=utf-8 -mfpmath=sse
    -mprefer-vector-width=256 -mprefer-vector-width=512 -fmessage-length=0 -ferror-limit=0
    -ftemplate-backtrace-limit=0 -fmacro-backtrace-limit=0 -fconstexpr-backtrace-limit=0
    -fmax-errors=0 -falign-functions=16 -falign-functions=32 -falign-functions=64 -falign-loops=16
    -falign-loops=32 -falign-loops=64 -fdebug-default-version=4 -fdebug-default-version=5
    -fuse-cuid=none -fuse-cuid=hash -fuse-cuid=random -gz=zlib -gz=zstd -gz=none
    -mtls-dialect=gnu2 -ftrivial-auto-var-init=zero -ftrivial-auto-var-init=pattern
    -fstrict-flex-arrays=3 -fopenmp-target-debug=3 -mprintf-kind=buffered -mprintf-kind=hostcall
    -masm=intel -masm=att -fsanitize-coverage=trace-pc-guard -fsanitize-coverage=trace-cmp
    -Xcompiler"""
_SANITIZERS = """undefined leak thread memory hwaddress fuzzer fuzzer-no-link integer vptr function
    alignment bounds null bool enum shift float-divide-by-zero float-cast-overflow
    signed-integer-overflow unsigned-integer-overflow implicit-conversion nullability"""
_SAMPLES = {ANY_PAIR: "k=v", ANY_VALUE: "a/b.c", ANY_NUMBER: "37"}
_MORE_NUMBERS = ("1", "64", "999999999")
# These are no flags of their own, print something in place of compiling, crash on purpose, or load
# what may define anything.
_NOT_TRIED = tuple(
    """-I- -print --print -dump -ccc --help -help -gen-reproducer -### -fplugin -fpass-plugin -load
    -plugin -add-plugin --autocomplete --version -version -cc1 /? -? /help /HELP -HELP -X /link
    -link -fdriver-only -working-directory -code-completion -fmodule-file -fmodule-map-file
    -ast- -fcrash -chain-include -remap-file -pch- -dependency-""".split()
)
_TRIED_AFTER_ALL = "-X$|-Xcuda-|-Xanalyzer|-fcrash-diagnostics|-fmodule-file-deps"


def sample_words(flag: str, kind: str = "") -> Words:
    """The words that stand for a key of the tables. `kind` may be an -Xarch_ to put before it."""
    pattern = next((pattern for pattern in _SAMPLES if flag.endswith(pattern)), "")
    spelling, value = flag.removesuffix(pattern), _SAMPLES.get(pattern, "")
    syntax = kind if kind in (CLANG_CL, FRONT_END) else "gcc"
    is_apart = option_table(syntax).get(spelling, ("",))[0] == "separate"
    words = (spelling, value) if is_apart else (spelling + value,)
    if kind.startswith("-Xarch_"):
        return (kind, *words)
    if kind == FRONT_END:
        return tuple(word for inner in words for word in ("-Xclang", inner))
    return words


def partner_words(flag: str) -> Words:
    """What clang takes a flag only beside."""
    return (NEEDS[flag],) if flag in NEEDS else ()


def candidates(release: Release, syntax: str) -> list[str]:
    flags = set()
    for spelling, (shape, where, *_) in option_table(syntax).items():
        is_tried = not spelling.startswith(_NOT_TRIED) or re.match(_TRIED_AFTER_ALL, spelling)
        if release in span(where) and is_tried and _is_open(spelling, syntax, release):
            flags.update([spelling] if shape == "flag" else _valued(spelling, release, syntax))
    if syntax == "gcc":
        flags.update(_UNLISTED.split())
        for name in (*_SANITIZERS.split(), "address", "all"):
            for option in ("sanitize", "sanitize-recover", "sanitize-trap"):
                if option != "sanitize" or name not in ("address", "all"):
                    flags.update((f"-f{option}={name}", f"-fno-{option}={name}"))
    return sorted(flags)


def _is_open(spelling: str, syntax: str, release: Release) -> bool:
    """Whether the driver looks the flag up in these tables."""
    shape = option_table(syntax)[spelling][0]
    if shape not in ("flag", "joined", "separate", "either"):
        return False
    name = parse_arguments([spelling, "x"], syntax)[0].name
    if syntax == FRONT_END:
        # With this one, the front end waits for more input for ever.
        closed = (*spellings.CC1_MODELLED, *spellings.CC1_HARMLESS, "-fincremental-extensions")
        return shape == "flag" and name not in closed
    if syntax == CLANG_CL:
        is_shared = release in span(option_table("gcc").get(name, ("", ""))[1])
        has_rule = name in clang_cl.MODELLED or name in spellings.HARMLESS_BY_KIND
        return not (is_shared or has_rule or name.startswith("-W"))
    return spelling not in KNOWN and name not in (*spellings.HARMLESS_BY_KIND, "-Xarch_")


def _valued(spelling: str, release: Release, syntax: str) -> Iterator[str]:
    """The values that clang lists, or else the widest pattern that each kind of compile takes."""
    compiler = reference(release)
    listed = compiler.run([f"--autocomplete={spelling}"]).stdout.split() if syntax == "gcc" else []
    if spelling.endswith("=") and listed and not any(value.startswith("-") for value in listed):
        yield from (spelling + value for value in listed)
        return

    def takes(base: Words, pattern: str) -> bool:
        sample = sample_words(spelling + pattern, syntax)
        values = _MORE_NUMBERS * (pattern == ANY_NUMBER)
        more = ([word.replace(_SAMPLES[ANY_NUMBER], value) for word in sample] for value in values)
        return not any(compiler.observe([*base, *words]).errors for words in (sample, *more))

    # A compile that has no use for an option takes any value.
    bases = [cl_command()] if syntax == CLANG_CL else [OFFLOAD["linux"], (*DIRECT["amdgcn"], "-xc")]
    for base in bases:
        taken = (p for p in (ANY_VALUE, ANY_PAIR, ANY_NUMBER) if takes(base, p))
        yield from (spelling + pattern for pattern in islice(taken, 1))
