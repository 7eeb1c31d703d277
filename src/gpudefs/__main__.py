"""`python -m gpudefs`."""

import sys

from gpudefs.cli.main import main

sys.exit(main())
