"""What stages leave for later ones: a data set's pairs, their trees, and predictions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from azmat.artifacts import read_table
from azmat.experiment.stages import layout
from azmat.trees.sentence import ParsedPair
from azmat.trees.table import read_sentences


def read_pairs(name: str = layout.TRAINING) -> pd.DataFrame:
    """Columns pair, split, dataset, domain, line, a, b and gold, and any of the set's own."""
    return read_table(layout.set_folder(name) / "pairs.parquet")


def distinct_texts(pairs: pd.DataFrame) -> list[str]:
    return sorted({*pairs["a"], *pairs["b"]})


def parsed_chunks(
    pairs: pd.DataFrame, name: str = layout.TRAINING, size: int = 500
) -> Iterator[tuple[pd.DataFrame, list[ParsedPair]]]:
    """``size`` rows at a time, in order, each with its two parsed sentences."""
    sentences = read_sentences(layout.set_folder(name) / "trees")
    for start in range(0, len(pairs), size):
        chunk = pairs.iloc[start : start + size]
        texts = zip(chunk["a"], chunk["b"], strict=True)
        yield chunk, [(sentences[a], sentences[b]) for a, b in texts]


def joined_rows(tables: list[pd.DataFrame], sizes: list[int]) -> pd.DataFrame:
    """Tables on sets of these sizes, with the pairs of each set numbered after the last's."""
    shifted = (rows.assign(pair=rows["pair"] + sum(sizes[:at])) for at, rows in enumerate(tables))
    return pd.concat(shifted, ignore_index=True)


def prediction_table(
    pair_ids: ArrayLike, system: str, scheme: str, values: ArrayLike
) -> pd.DataFrame:
    """Ids and values are matched by position.

    The scheme is known or unknown (held out by fold or by domain), test, or train (fitted values).
    """
    pairs, predictions = np.asarray(pair_ids, dtype=np.int64), np.asarray(values, dtype=np.float64)
    if pairs.shape != predictions.shape:
        raise ValueError(f"{system}: {predictions.shape} predictions for {pairs.shape} pairs")
    if not np.isfinite(predictions).all():
        raise ValueError(
            f"{system}: no finite prediction for pairs {pairs[~np.isfinite(predictions)]}"
        )
    return pd.DataFrame(
        {"pair": pairs, "system": system, "scheme": scheme, "prediction": predictions}
    )
