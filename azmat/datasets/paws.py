"""PAWS-Wiki's development pairs: nearly the same words, labelled 1 if they are paraphrases.

These are labels, not ratings, so the set only trains, and is not in the catalog of benchmarks.
"""

from pathlib import Path

import pandas as pd

from azmat.datasets.dataset import number_pairs, public_dataset, read_delimited
from azmat.stats.folds import sentence_groups

ASSETS = "pins/paws.tsv", "citations/paws.bib"
_UPSTREAM = (
    "https://raw.githubusercontent.com/mizt07/paraphrase-generation"
    "/cafd8a31128a70bfcafff4cec6135ab5d4517c30/data/paws"
)


def read_paws(folder: Path) -> pd.DataFrame:
    pairs = read_delimited(folder / "dev.tsv", "paws")
    family = sentence_groups(pairs["a"], pairs["b"])
    return number_pairs([pairs.assign(split="train", family=family)])


DATASET = public_dataset(
    "paws",
    _UPSTREAM,
    title="PAWS-Wiki",
    read=read_paws,
    scale=(0, 1),
    terms="See github.com/google-research-datasets/paws.",
)
