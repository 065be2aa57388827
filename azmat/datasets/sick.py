"""SICK: captions rewritten by rule, rated for relatedness. No shipped model may train on it."""

from pathlib import Path

import pandas as pd

from azmat.datasets.dataset import number_pairs, public_dataset, read_delimited

ASSETS = "pins/sick.tsv", "citations/sick.bib"
_UPSTREAM = (
    "https://raw.githubusercontent.com/brmson/dataset-sts"
    "/e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081/data/sts/sick2014"
)
_FILES = {"train": "SICK_train.txt", "trial": "SICK_trial.txt", "test": "SICK_test_annotated.txt"}
_PUBLISHED = [
    {"system": system, "trained_on": "SICK", "all": r, "source": source}
    for system, r, source in (
        ("Dependency Tree-LSTM", 0.87, "About this, in Tai, Socher and Manning (2015)"),
        ("Binary Tree-LSTM", 0.854, "A public reimplementation of Tai et al.’s model"),
    )
]


def read_sick(folder: Path) -> pd.DataFrame:
    """The split "train" has the trial pairs too; ``official_split`` tells them apart."""
    return number_pairs(
        read_delimited(folder / file, "sick").assign(
            split="test" if official == "test" else "train", official_split=official
        )
        for official, file in _FILES.items()
    )


DATASET = public_dataset(
    "sick",
    _UPSTREAM,
    title="SICK",
    read=read_sick,
    scale=(1, 5),
    terms="CC BY-NC-SA 3.0: not for commercial use.",
    published=_PUBLISHED,
)
