"""PAWS-Wiki's development pairs: nearly the same words, labelled 1 if they are paraphrases.

These are labels, not ratings, so the set only trains, and is not in the catalog of benchmarks.
"""

from pathlib import Path

import pandas as pd

from azmat.datasets.dataset import Dataset, fetch_pinned, number_pairs, read_delimited
from azmat.resources.pinning import read_pins
from azmat.stats.folds import sentence_groups

ASSETS = ("pins/paws.tsv",)
_UPSTREAM = (
    "https://raw.githubusercontent.com/mizt07/paraphrase-generation"
    "/cafd8a31128a70bfcafff4cec6135ab5d4517c30/data/paws"
)
_CITATION = """@inproceedings{zhang2019paws,
  author = {Zhang, Yuan and Baldridge, Jason and He, Luheng},
  title = {{PAWS}: Paraphrase Adversaries from Word Scrambling},
  booktitle = {Proceedings of NAACL-HLT 2019},
  year = {2019}
}"""


def fetch_paws() -> Path:
    pins = read_pins(Path(__file__).parent / ASSETS[0])
    return fetch_pinned("paws", pins, lambda path: f"{_UPSTREAM}/{path}")


def read_paws(folder: Path) -> pd.DataFrame:
    pairs = read_delimited(folder / "dev.tsv", "paws")
    family = sentence_groups(pairs["a"], pairs["b"])
    return number_pairs([pairs.assign(split="train", family=family)])


DATASET = Dataset(
    "PAWS-Wiki",
    fetch_paws,
    read_paws,
    scale=(0, 1),
    citation=_CITATION,
    terms="See github.com/google-research-datasets/paws.",
)
