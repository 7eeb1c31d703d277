# Remake with: python -m tools.generate compilers
"""The reference compilers that every table is measured on. gpudefs answers for no other."""

# By the names that `clang=` takes.
MEASURED: tuple[str, ...] = (
    "10",
    "11",
    "12",
    "13",
    "14",
    "15",
    "16",
    "17",
    "18",
    "19",
    "20",
    "21",
    "22",
    "23",
    "rocm-7.0",
    "rocm-7.2",
    "rocm-7.14",
)
