"""The phrase study's arms: a ridge regression on words, on phrases too, and on each control."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from azmat.experiment.studies.held_out import HeldOutDomains

# Each sees the leaves' features and its own. Only a composer that reads labels has the last two.
ARMS = ("leaves", "phrases", "random", "random-brackets", "random-labels")
# With fewer training pairs that have phrases, as in a list of word pairs, all arms are the leaves.
FEWEST_WITH_PHRASES = 10


def fit_arms(
    pairs: pd.DataFrame,
    pooled: Iterable[tuple[str, pd.DataFrame]],
    penalties: Sequence[float],
    seed: int,
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Predictions by rated pair, and the chosen penalties, for each "COMPOSER/ARM".

    ``pooled`` gives each composer's name and its features, with a ``pair`` column.
    """
    pairs = pairs[pairs["gold"].notna()]
    predictions, chosen = {}, {}
    for composer, table in pooled:
        table = table.set_index("pair").loc[pairs["pair"]]
        for arm, (values, penalty) in _fit_composer(pairs, table, penalties, seed).items():
            predictions[f"{composer}/{arm}"], chosen[f"{composer}/{arm}"] = values, penalty
    return pd.DataFrame(predictions, index=np.asarray(pairs["pair"])), chosen


def _fit_composer(
    pairs: pd.DataFrame, table: pd.DataFrame, penalties: Sequence[float], seed: int
) -> dict[str, tuple[np.ndarray, float]]:
    """Each arm's predictions, which for training pairs are held out, and its penalty.

    A sentence of one word has no phrase to compare, so its pair keeps the leaves' prediction in
    every arm. Any stand-in value would be an outlier, and a handful can sink a domain's r.
    """
    train = (pairs["split"] == "train").to_numpy()
    has_phrases = table["has_phrases"].to_numpy(dtype=bool)
    groups = table.columns.str.partition(".").get_level_values(0)
    arms: dict[str, tuple[np.ndarray, float]] = {}
    for arm in (arm for arm in ARMS if arm in groups):
        rows = has_phrases | (arm == "leaves")
        values = arms["leaves"][0].copy() if arms else np.empty(len(pairs))
        penalty = np.nan
        if arm == "leaves" or (rows & train).sum() >= FEWEST_WITH_PHRASES:
            features = table.loc[:, groups.isin(["leaves", arm])].to_numpy()
            held_out = HeldOutDomains(pairs[rows & train], penalties, seed)
            values[rows & train], penalty, model = held_out.run(features[rows & train])
            values[rows & ~train] = model.predict(features[rows & ~train])
        arms[arm] = values, penalty
    return arms
