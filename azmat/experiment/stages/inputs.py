"""What stages leave for later ones: a data set's pairs, their trees, and predictions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from azmat.artifacts import read_table, write_table
from azmat.experiment.stages import layout
from azmat.files import atomic, write_json
from azmat.trees.sentence import ParsedPair
from azmat.trees.table import read_sentences

ASSETS = ("minimal_pairs.tsv",)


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


def prediction_table(ids: ArrayLike, system: str, scheme: str, values: ArrayLike) -> pd.DataFrame:
    """Ids and values are matched by position.

    The scheme is known or unknown (held out by fold or by domain), test, or train (fitted values).
    """
    pairs, predictions = np.asarray(ids, dtype=np.int64), np.asarray(values, dtype=np.float64)
    if not np.isfinite(predictions).all():
        unscored = pairs[~np.isfinite(predictions)]
        raise ValueError(f"{system}: no finite prediction for pairs {unscored}")
    columns = {"pair": pairs, "system": system, "scheme": scheme, "prediction": predictions}
    return pd.DataFrame(columns)


def write_results(name: str, tables: Iterable[tuple[str, pd.DataFrame]]) -> None:
    """Tables of one name are joined. A study that is switched off has none."""
    parts = defaultdict(list)
    for stem, table in tables:
        parts[stem].append(table)
    with atomic(layout.RESULTS / name) as folder:
        for stem in parts:
            write_table(folder / f"{stem}.parquet", pd.concat(parts[stem]))
        if not parts:
            write_json(folder / "not-run.json", {})


def minimal_pairs() -> pd.DataFrame:
    """Model-written, and never trained on. A passive or paraphrase keeps the meaning."""
    return pd.read_csv(Path(__file__).with_name(ASSETS[0]), sep="\t")
