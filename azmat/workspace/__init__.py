"""A workspace: its parameters, its plans, its cache, and how a lab shares them."""

import os
import sys
from pathlib import Path

# Raised when dvc.yaml and the package must change together; `azmat init` then updates the former.
WORKFLOW_FORMAT = 3
OTHER_FORMAT = "this workspace was made by another release. Run `azmat init .`"

# Every release's Snakefile imports its workflow/scheduling.py, and that imports this package. One
# of another format would go on to fail on a name, in a traceback that Snakemake always prints.
if (_file := getattr(sys.modules.get("scheduling"), "__file__", None)) and (
    (_stage := Path(_file).with_name("stage")).is_file()
    and f"--workflow-format {WORKFLOW_FORMAT} " not in _stage.read_text(encoding="utf-8")
):
    print(f"azmat: error: {OTHER_FORMAT}", file=sys.stderr)
    os._exit(1)
