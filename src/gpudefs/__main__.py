"""`python -m gpudefs`."""

import sys

from gpudefs.cli.main import script

sys.exit(script())
