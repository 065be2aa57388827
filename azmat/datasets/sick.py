"""SICK: captions rewritten by rule, rated for relatedness. No shipped model may train on it."""

from pathlib import Path

import pandas as pd

from azmat.datasets.dataset import number_pairs, public_dataset, read_delimited

ASSETS = "pins/sick.tsv", "pins/sick.toml"
_FILES = {"train": "SICK_train.txt", "trial": "SICK_trial.txt", "test": "SICK_test_annotated.txt"}


def read_sick(folder: Path) -> pd.DataFrame:
    """The split "train" has the trial pairs too; ``official_split`` tells them apart."""
    return number_pairs(
        read_delimited(folder / file, "sick").assign(
            split="test" if official == "test" else "train", official_split=official
        )
        for official, file in _FILES.items()
    )


DATASET = public_dataset("sick", read_sick)
