"""The phrase study's arms: a ridge regression on words, on phrases too, and on each control."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from azmat.experiment.studies.held_out import RATING_SCALE, HeldOutDomains
from azmat.stats.ridge import Bounds

# Each sees the leaves' features and its own. Only a composer that reads labels has the last two.
ARMS = ("leaves", "phrases", "random", "random-brackets", "random-labels")
# With fewer training pairs that have phrases, as in a list of word pairs, all arms are the leaves.
FEWEST_WITH_PHRASES = 10


class Arm(NamedTuple):
    values: np.ndarray  # predictions, which for training pairs are held out
    penalty: float
    weights: dict[str, float]  # by feature
    intercept: float


def fit_arms(
    pairs: pd.DataFrame,
    pooled: Iterable[tuple[str, pd.DataFrame]],
    penalties: Sequence[float],
    seed: int,
    scale: Bounds = RATING_SCALE,
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Predictions by rated pair, and the chosen penalties, for each "COMPOSER/ARM".

    ``pooled`` gives each composer's name and its features, with a ``pair`` column.
    """
    pairs = pairs[pairs["gold"].notna()]
    predictions, chosen = {}, {}
    for composer, table in pooled:
        table = table.set_index("pair").loc[pairs["pair"]]
        for arm, fit in fit_composer(pairs, table, penalties, seed, scale).items():
            predictions[f"{composer}/{arm}"], chosen[f"{composer}/{arm}"] = fit.values, fit.penalty
    return pd.DataFrame(predictions, index=np.asarray(pairs["pair"])), chosen


def fit_composer(
    pairs: pd.DataFrame,
    table: pd.DataFrame,
    penalties: Sequence[float],
    seed: int,
    scale: Bounds = RATING_SCALE,
) -> dict[str, Arm]:
    """Each arm that ``table`` has features for.

    A sentence of one word has no phrase to compare, so its pair keeps the leaves' prediction in
    every arm. Any stand-in value would be an outlier, and a handful can sink a domain's r.
    """
    train = (pairs["split"] == "train").to_numpy()
    has_phrases = table["has_phrases"].to_numpy(dtype=bool)
    groups = table.columns.str.partition(".").get_level_values(0)
    arms: dict[str, Arm] = {}
    for arm in (arm for arm in ARMS if arm in groups):
        rows = has_phrases | (arm == "leaves")
        values = arms["leaves"].values.copy() if arms else np.empty(len(pairs))
        if arm == "leaves" or (rows & train).sum() >= FEWEST_WITH_PHRASES:
            names = table.columns[groups.isin(["leaves", arm])]
            features = table[names].to_numpy()
            held_out = HeldOutDomains(pairs[rows & train], penalties, seed, scale)
            values[rows & train], penalty, model = held_out.run(features[rows & train])
            values[rows & ~train] = model.predict(features[rows & ~train])
            weights = dict(zip(names, model.weights.tolist(), strict=True))
            arms[arm] = Arm(values, penalty, weights, model.intercept)
        else:
            arms[arm] = arms["leaves"]._replace(values=values, penalty=np.nan)
    return arms
