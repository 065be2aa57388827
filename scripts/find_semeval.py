"""Exit with 3 if the pipeline would need SemEval and cannot get it, or 1 on any other error."""

import sys

from azmat.datasets.semeval import fetch_semeval
from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.resources.sources import Unavailable
from azmat.workspace.params import load_params

try:
    pulled = (layout.SEMEVAL / "ranking-2015.csv").exists()
    if load_params()["data"]["source"] == "semeval" and not pulled:
        fetch_semeval()
except Unavailable as error:
    print(f"{error}\nBuilding the sample's report instead.\n", file=sys.stderr)
    sys.exit(3)
except AzmatError as error:
    sys.exit(f"azmat: error: {error}")
