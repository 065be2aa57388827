"""The first release's Snakefile imports this first, and would end in a traceback without it."""

import os
import sys

print(
    "azmat: error: this workspace was made by another release. Run `azmat init .`", file=sys.stderr
)
os._exit(1)
