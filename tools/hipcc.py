"""Running Debian's hipcc over a stand-in compiler, which logs the words that it is given."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gpudefs.checks.compiler import Observation
from gpudefs.driver.words.inputs import suffix_language
from gpudefs.releases.versions import ClangArgument, release_of
from tools.compilers import reference

PROGRAM = "/usr/bin/hipcc"
_STAND_IN = """#!/bin/sh
case "$1" in
  --version) echo "clang version 15.0.0";;
  -print-target-triple) echo x86_64-unknown-linux-gnu;;
  *) printf '%s\\n' "$@";;
esac
"""
# Debian's is that of ROCm 5.2. The hipcc of later compilers no longer chooses a standard.
_LAST_WITH_CXX11 = 15


def words_for_clang(command: Sequence[str]) -> list[str]:
    """`command` may start with variables, as in a shell."""
    start = command.index("hipcc")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "clang++-15").write_text(_STAND_IN)
        Path(scratch, "clang++-15").chmod(0o755)
        variables = {"PATH": os.environ["PATH"], "HIP_CLANG_PATH": scratch, "HIP_PLATFORM": "amd"}
        variables |= dict(word.split("=", 1) for word in command[:start])
        done = subprocess.run(
            [PROGRAM, *command[start + 1 :]], env=variables, capture_output=True, text=True
        )
    return done.stdout.splitlines()


def observe(clang: ClangArgument, command: Sequence[str]) -> Observation:
    """What clang defines for the words that hipcc gives it."""
    words = words_for_clang(command)
    if release_of(clang).major > _LAST_WITH_CXX11 and "-std=c++11" in words[:1]:
        del words[0]
    if release_of(clang).rocm:
        # AMD's hipcc has not defined this since ROCm 5.3.
        words = [word for word in words if word != "-DHIP_FAST_MATH"]
    source = next(word for word in words if suffix_language(word))
    stated = any(word.startswith("-x") for word in words[: words.index(source)])
    language = [] if stated else ["-x", suffix_language(source)]
    # The reference command has its own action and input, and Debian's paths are not conda's.
    own = re.compile(r"-c$|-M$|--hip-(?:version|device-lib-path)=|--rocm-path=")
    kept = [
        word
        for before, word in zip(("", *words), words, strict=False)
        if word != source and "-o" not in (before, word) and not own.match(word)
    ]
    seen = reference(clang).observe([*kept, *language])
    is_for_amd = any("__AMDGPU__" in macros for macros in seen.passes)
    return seen if is_for_amd or seen.errors else Observation(errors="error: no pass is for AMD")
