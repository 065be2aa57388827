"""What the earlier stages hand to the report."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from azmat.identity import Identity

ABLATIONS = ("SUGA", "UGA", "SUA", "SGA", "SUG")
NODE_KINDS = ("leaf", "comp", "cross")

# A study's tables by their files' names; one that was not run has none.
Study = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Results:
    params: dict[str, Any]
    libraries: dict[str, str]
    resources: dict[str, Identity]
    pairs: pd.DataFrame
    # The official runs, or None if the test set is not theirs.
    ranking: pd.DataFrame | None
    predictions: pd.DataFrame
    solver: pd.DataFrame
    contrasts: pd.DataFrame
    loss: pd.DataFrame
    phrases: Study
    saturation: Study
    grouping: Study
    regressor: Study
    # By the vectors' name: what vectors.coverage says, and "dimensions".
    coverage: dict[str, dict[str, Any]]
    parse_sources: dict[str, int]
