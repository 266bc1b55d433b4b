"""`python -m ecmag.cli`, for where the `ecmag` script is not on the path."""

import sys

from ecmag.cli import main

sys.exit(main())
