"""Ridge regressions, tuned by holding out one domain at a time, and the phrase study's arms."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from azmat.stats.correlation import is_constant, pearson
from azmat.stats.folds import domain_folds, unknown_folds
from azmat.stats.ridge import Bounds, Ridge, RidgeFolds

RATING_SCALE = (0.0, 5.0)
# Each sees the leaves' features and its own. Only a composer that reads labels has the last two.
ARMS = ("leaves", "phrases", "random", "random-brackets", "random-labels")
# With fewer training pairs that have phrases, as in a list of word pairs, all arms are the leaves.
FEWEST_WITH_PHRASES = 10
# What tells apart the ratings that trained composers give by themselves, without a ridge.
SEED_KEYS = ["composer", "arm", "seed"]
MEAN = "mean"  # in place of a seed: the mean of all their predictions


class HeldOutDomains:
    """The folds and the criterion for some training pairs (columns a, b, domain and gold).

    Predictions are clipped to ``scale``: on a feature that hardly varies in training, one odd
    sentence can otherwise score -40, and sink a correlation by itself.
    """

    def __init__(
        self,
        pairs: pd.DataFrame,
        penalties: Sequence[float],
        seed: int,
        scale: Bounds = RATING_SCALE,
    ) -> None:
        self.gold = pairs["gold"].to_numpy(dtype=float)
        self.folds = unknown_folds(pairs, seed)
        self.penalties, self.scale = penalties, scale
        # One domain's years can differ widely in mean rating, so each is centred by itself.
        self.datasets = domain_folds(pairs["dataset" if "dataset" in pairs else "domain"])
        self.domains = domain_folds(pairs["domain"])

    def run(self, features: np.ndarray) -> tuple[np.ndarray, float, Ridge]:
        """Held-out predictions, and the penalty and model chosen with all the pairs.

        The predictions are nested: a domain has no say in the penalty that predicts it.
        """
        ridge = RidgeFolds(features, self.gold, self.folds, self.datasets, self.scale)
        penalty = ridge.tune(self.penalties, self._weighted_mean)
        return ridge.nested(self.penalties, self._weighted_mean), penalty, ridge.fit(penalty)

    def _weighted_mean(self, rows: np.ndarray, predictions: np.ndarray) -> float | None:
        gold, domains = self.gold[rows], self.domains[rows]
        total, pairs = 0.0, 0
        for domain in np.unique(domains):
            at = np.flatnonzero(domains == domain)
            if is_constant(gold[at]):
                continue
            if (r := pearson(gold[at], predictions[at])) is None:
                return None
            total, pairs = total + r * len(at), pairs + len(at)
        return total / pairs if pairs else None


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
