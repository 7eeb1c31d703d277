"""A generator for each module of `gpudefs._tables`.

A table of `PER_COMPILER` has `measure(release)`, which yields facts, and `render(facts)`, which
gets each fact with the releases in which it holds. Any other has `generate()`.
"""

# These are read from AMD's LLVM libraries, from LLVM's tools or from installed headers.
MEASURED_ONCE = ("rocm_versions", "rocm_gpus", "devices", "intrinsics", "libraries")
# In order: a generator may read the tables before it.
PER_COMPILER = (
    "gpus",
    "standards",
    "opencl",
    "opencl_header",
    "features",
    "builtins",
    "builtin_features",
    "x86",
    "vocabulary",
    "options",
    "flags",
    "harmless",
    "effects",
    "combinations",
    "warnings",
    "operators",
    "instructions",
    "unselectable",
)
TABLES = (*MEASURED_ONCE[:2], *PER_COMPILER, *MEASURED_ONCE[2:], "compilers")
SLOW = (
    "builtin_features",
    "x86",
    "flags",
    "harmless",
    "effects",
    "combinations",
    "warnings",
    "operators",
    "instructions",
    "unselectable",
)
