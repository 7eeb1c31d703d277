"""Which of the target's intrinsics are sources of divergence."""

import re

from tools import llvm
from tools.tables.common import library_strings, table


def generate() -> str:
    names = library_strings(
        llvm.LLVM_RELEASE, "libLLVM", r"\0llvm\.((?:amdgcn|r600)\.[\w.]*\w)(?=\0)"
    )
    # The analysis goes by an intrinsic's name alone, so one signature does for all of them.
    declarations = "".join(f"declare i32 @llvm.{name}()\n" for name in names)
    calls = "".join(f"call i32 @llvm.{name}()\n" for name in names)
    source = f"{declarations}define amdgpu_kernel void @k() {{\n{calls}ret void }}"
    options = ("-disable-verify", "-passes=print<uniformity>", "-disable-output")
    report = llvm.on_gpu("opt", "amdgcn", "gfx900", *options, source=source).stderr
    rows = re.findall(r"(DIVERGENT:)? +%\d+ = call i32 @llvm\.([\w.]+)\(", report)
    return table(
        '{name after "llvm.": divergent}',
        "DIVERGENT: dict[str, bool]",
        {name: bool(divergent) for divergent, name in rows},
    )
