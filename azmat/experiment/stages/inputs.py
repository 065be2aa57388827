"""The pairs and their trees, as later stages read them."""

from collections.abc import Iterator

import pandas as pd

from azmat.artifacts import read_table
from azmat.experiment.stages import layout
from azmat.systems.system import ParsedPair
from azmat.trees.table import read_sentences


def read_pairs() -> pd.DataFrame:
    """Every pair, with columns pair, split, dataset, year, domain, line, a, b and gold."""
    return read_table(layout.PAIRS)


def parsed_chunks(
    pairs: pd.DataFrame, size: int = 500
) -> Iterator[tuple[pd.DataFrame, list[ParsedPair]]]:
    """``size`` rows at a time, in order, each with its two parsed sentences."""
    sentences = read_sentences(layout.TREES)
    for start in range(0, len(pairs), size):
        chunk = pairs.iloc[start : start + size]
        texts = zip(chunk["a"], chunk["b"], strict=True)
        yield chunk, [(sentences[a], sentences[b]) for a, b in texts]
