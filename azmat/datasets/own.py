"""A user's rated files as training or test data for the pipeline."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from azmat.errors import AzmatError
from azmat.tables.problems import Problems
from azmat.tables.reader import read_rated

# SemEval's scale: the pipeline's models are trained on it and clip to it.
LOWEST, HIGHEST = 0, 5


def read_own(files: Mapping[str, Path], split: str) -> list[pd.DataFrame]:
    """A table for each named file. What is wrong with any is reported together."""
    tables, errors = [], []
    for name, path in files.items():
        try:
            tables.append(_read_file(name, path, split))
        except AzmatError as error:
            errors.append(f"data.own_{split}: {error}")
    if errors:
        raise AzmatError("\n".join(errors))
    return tables


def _read_file(name: str, path: Path, split: str) -> pd.DataFrame:
    # An unrated test pair still gets a prediction.
    rated = read_rated(path, keep_unrated=split == "test")
    gold, outside = rated["gold"], Problems()
    cause = (
        f"the rating is outside {LOWEST}-{HIGHEST} (this file's run from {gold.min():g} to "
        f"{gold.max():g}). Rescale them, or use `azmat train`, which takes any scale."
    )
    for line in rated["line"][(gold < LOWEST) | (gold > HIGHEST)]:
        outside.add(rated.attrs["file"], line, cause)
    outside.check()
    table = rated[["line", "a", "b", "gold"]].assign(
        split=split, dataset=name, year=0, domain=rated["domain"].replace("", name)
    )
    table.attrs = {}
    return table
