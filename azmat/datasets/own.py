"""A user's rated files as training or test data for the pipeline."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from azmat.errors import AzmatError
from azmat.tables.columns import Columns, one_spelling
from azmat.tables.reader import read_rated
from azmat.tables.records import Problems


def read_own(files: Mapping[str, Path], split: str, skip_bad_rows: bool) -> list[pd.DataFrame]:
    """A table for each named file. What is wrong with any is reported together."""
    tables, errors = [], []
    for name, path in files.items():
        try:
            tables.append(_read_file(name, path, split, Columns(skip_bad_rows=skip_bad_rows)))
        except AzmatError as error:
            errors.append(f"data.own_{split}: {error}")
    if errors:
        raise AzmatError("\n".join(errors))
    named = [domain for table in tables for domain in table["domain"]]
    usual = dict(zip(named, one_spelling(named, f"data.own_{split}"), strict=True))
    return [table.assign(domain=table["domain"].map(usual)) for table in tables]


def _read_file(name: str, path: Path, split: str, columns: Columns) -> pd.DataFrame:
    # An unrated test pair still gets a prediction.
    rated = read_rated(path, columns, split == "test", "`data.skip_bad_rows: true`")
    gold = rated["gold"]
    cause = f"the rating is outside 0-5 (this file's run from {gold.min():g} to {gold.max():g})."
    cause += " Rescale them, or use `azmat train`, which takes any scale."
    outside = rated["line"][(gold < 0) | (gold > 5)]  # The pipeline's models have SemEval's scale.
    Problems(rated.attrs["file"], ((line, cause) for line in outside)).check()
    table = rated[["line", "a", "b", "gold"]].assign(split=split, dataset=name, year=0)
    table["domain"] = rated["domain"].replace("", name)
    table.attrs = {}
    return table
