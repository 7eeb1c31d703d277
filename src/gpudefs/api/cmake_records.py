"""What CMake noted of its compilers in a build directory."""

import glob
import os
import re
from functools import cached_property

from gpudefs.driver.words.programs import Recorded
from gpudefs.files.reading import MEBIBYTE, read_text
from gpudefs.releases.release import ROCM

_SETTING = re.compile(r'^set\(CMAKE_(?:HIP|CXX|C)_COMPILER(|_ID|_VERSION) "(.*)"\)', re.MULTILINE)
_ROCM_ROOT = re.compile(r"(?i)\brocm(?:/core)?[-/]([0-9]+\.[0-9]+)")


class CMakeRecords:
    def __init__(self, build_directory: str) -> None:
        self._pattern = os.path.join(
            glob.escape(build_directory), "CMakeFiles/*/CMake*Compiler.cmake"
        )

    def find(self, program: str) -> Recorded | None:
        return self._by_program.get(program.replace("\\", "/"))

    @cached_property
    def _by_program(self) -> dict[str, Recorded]:
        found = {}
        # Each version of CMake that has run there leaves a directory; the latest run counts.
        for path in sorted(glob.glob(self._pattern), key=os.path.getmtime):
            text = read_text(path, MEBIBYTE)
            settings = dict(_SETTING.findall(text))
            if settings.get("_ID", "").endswith("Clang") and settings.get("_VERSION"):
                roots = set(_ROCM_ROOT.findall(text)).intersection(ROCM)
                rocm = roots.pop() if len(roots) == 1 else ""
                found[settings.get("", "")] = Recorded(settings["_VERSION"], rocm)
        return found
