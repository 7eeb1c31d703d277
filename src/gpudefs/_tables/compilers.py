# Remake with: python -m tools.generate compilers
"""The reference compilers that every table is measured on. gpudefs answers for no other."""

MEASURED: tuple[str, ...] = (*map(str, range(10, 24)), "rocm-7.0", "rocm-7.2", "rocm-7.14")
