"""SICK: captions rewritten by rule, rated for relatedness. No shipped model may train on it."""

from pathlib import Path

import pandas as pd

from azmat.datasets.dataset import Dataset, fetch_pinned, number_pairs, read_delimited
from azmat.resources.pinning import read_pins

ASSETS = ("pins/sick.tsv",)
_UPSTREAM = (
    "https://raw.githubusercontent.com/brmson/dataset-sts"
    "/e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081/data/sts/sick2014"
)
_FILES = {"train": "SICK_train.txt", "trial": "SICK_trial.txt", "test": "SICK_test_annotated.txt"}
_CITATION = """@inproceedings{marelli2014sick,
  author = {Marelli, Marco and Menini, Stefano and Baroni, Marco and Bentivogli, Luisa and
    Bernardi, Raffaella and Zamparelli, Roberto},
  title = {A {SICK} Cure for the Evaluation of Compositional Distributional Semantic Models},
  booktitle = {Proceedings of LREC 2014},
  pages = {216--223},
  year = {2014}
}

@inproceedings{tai2015improved,
  author = {Tai, Kai Sheng and Socher, Richard and Manning, Christopher D.},
  title = {Improved Semantic Representations From Tree-Structured Long Short-Term Memory Networks},
  booktitle = {Proceedings of ACL-IJCNLP 2015},
  year = {2015}
}"""
_PUBLISHED = [
    {"system": system, "trained_on": "SICK", "all": r, "source": source}
    for system, r, source in (
        ("Dependency Tree-LSTM", 0.87, "About this, in Tai, Socher and Manning (2015)"),
        ("Binary Tree-LSTM", 0.854, "A public reimplementation of Tai et al.’s model"),
    )
]


def fetch_sick() -> Path:
    pins = read_pins(Path(__file__).parent / ASSETS[0])
    return fetch_pinned("sick", pins, lambda path: f"{_UPSTREAM}/{path}")


def read_sick(folder: Path) -> pd.DataFrame:
    """The split "train" has the trial pairs too; ``official_split`` tells them apart."""
    return number_pairs(
        read_delimited(folder / file, "sick").assign(
            split="test" if official == "test" else "train", official_split=official
        )
        for official, file in _FILES.items()
    )


DATASET = Dataset(
    "SICK",
    fetch_sick,
    read_sick,
    scale=(1, 5),
    citation=_CITATION,
    terms="CC BY-NC-SA 3.0: not for commercial use.",
    published=_PUBLISHED,
)
