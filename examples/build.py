"""Build print_warp.c for the host once for each GPU: `python build.py 'gfx90a;gfx1100' OUT`."""

import subprocess
import sys
from pathlib import Path

import gpudefs

arch_list, out = sys.argv[1:]
for target in gpudefs.parse_targets(arch_list):
    flags = gpudefs.defines(target, lang="hip").target_only().flags()
    source = Path(__file__).with_name("print_warp.c")
    subprocess.run(["cc", *flags, source, "-o", Path(out, str(target))], check=True)
