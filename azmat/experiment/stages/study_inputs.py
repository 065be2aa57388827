"""The pairs of a phrase study, for the stage that fits it and the one that reports it."""

import pandas as pd

from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs


def study_sets(names: list[str]) -> dict[str, pd.DataFrame]:
    """These sets, after the training pairs if they have none of their own; empty if they are."""
    sets = {name: read_pairs(name) for name in names}
    splits = {split for pairs in sets.values() for split in pairs["split"]}
    if not splits:
        return {}
    return sets if "train" in splits else {layout.TRAINING: read_pairs(), **sets}
