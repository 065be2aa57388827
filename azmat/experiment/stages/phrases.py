"""The phrase study's arms: ridge regressions on leaves, with phrases, and with random phrases."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas import DataFrame

from azmat.artifacts import read_table
from azmat.compose.pooled import OWN_RATING
from azmat.experiment.scores import SEED_KEYS
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import joined_rows, prediction_table, read_pairs, write_results
from azmat.files import read_json
from azmat.stats.correlation import is_constant, pearson
from azmat.stats.folds import domain_folds, unknown_folds
from azmat.stats.ridge import Bounds, Ridge, RidgeFolds

SCALE = (0.0, 5.0)
# Each sees the leaves' features and its own. Only a composer that reads labels has the last two.
ARMS = ("leaves", "phrases", "random", "random-brackets", "random-labels")
# With fewer training pairs that have phrases, as in a list of word pairs, all arms are the leaves.
FEWEST_WITH_PHRASES = 10
MEAN = "mean"  # in place of a seed: the mean of all their predictions

BUILT_IN = ("U", "G", "A", "weighted-sum", "role-binding", "encoder")


class HeldOutDomains:
    """The folds and the criterion for some training pairs (columns a, b, domain and gold).

    Predictions are clipped to ``scale``: on a feature that hardly varies in training, one odd
    sentence can otherwise score -40, and sink a correlation by itself.
    """

    def __init__(
        self, pairs: DataFrame, penalties: Sequence, seed: int, scale: Bounds = SCALE
    ) -> None:
        self.pairs, self.gold = pairs, pairs["gold"].to_numpy(dtype=float)
        self.folds = unknown_folds(pairs, seed)
        self.penalties, self.scale = penalties, scale
        # One domain's years can differ widely in mean rating, so each is centred by itself.
        self.datasets = domain_folds(pairs["dataset" if "dataset" in pairs else "domain"])
        self.domains = domain_folds(pairs["domain"])

    def run(self, features: np.ndarray) -> tuple[np.ndarray, float, Ridge]:
        """Held-out predictions, and the penalty and model chosen with all the pairs."""
        # The predictions are nested: a domain has no say in the penalty that predicts it.
        ridge = RidgeFolds(features, self.gold, self.folds, self.datasets, self.scale)
        penalty = ridge.tune(self.penalties, self._weighted_mean)
        return ridge.nested(self.penalties, self._weighted_mean), penalty, ridge.fit(penalty)

    def table(self, name: str, features: np.ndarray) -> DataFrame:
        return prediction_table(self.pairs["pair"], name, "unknown", self.run(features)[0])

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
    pairs: DataFrame, pooled: Iterable[tuple], penalties: Sequence, seed: int, scale: Bounds = SCALE
) -> tuple[DataFrame, dict[str, float]]:
    """Predictions by rated pair, and the chosen penalties, for each "COMPOSER/ARM".

    ``pooled`` gives each composer's name and its features, with a ``pair`` column.
    """
    pairs = pairs[pairs["gold"].notna()]
    predictions, chosen = {}, {}
    for composer, table in pooled:
        table = table.set_index("pair").loc[pairs["pair"]]
        for arm, fit in fit_composer(pairs, table, penalties, seed, scale).items():
            predictions[f"{composer}/{arm}"], chosen[f"{composer}/{arm}"] = fit.values, fit.penalty
    return DataFrame(predictions, index=np.asarray(pairs["pair"])), chosen


def fit_composer(
    pairs: DataFrame, table: DataFrame, penalties: Sequence, seed: int, scale: Bounds = SCALE
) -> dict[str, Arm]:
    """Each arm that ``table`` has features for."""
    # A sentence of one word has no phrase to compare, so its pair keeps the leaves' prediction in
    # every arm. Any stand-in value would be an outlier, and a handful can sink a domain's r.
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


def run_study_phrases(job: layout.Job) -> None:
    """On one public data set, or on all the user's test sets together."""
    [name], sets = job.items, study_sets(job.declared["sets"])
    write_results(f"phrases/{name}", _study(job, sets).items() if sets else ())


def _study(job: layout.Job, sets: dict[str, DataFrame]) -> dict[str, DataFrame]:
    sizes = list(map(len, sets.values()))

    def pooled(composer: str) -> DataFrame:
        file = f"{'built-in/' * (composer in BUILT_IN)}{composer}.parquet"
        return joined_rows([read_table(layout.POOLED / name / file) for name in sets], sizes)

    pairs = joined_rows(list(sets.values()), sizes)
    # The arms learn the scale of the first set, which has the training pairs.
    first = next(iter(sets))
    about = {} if first == layout.TRAINING else read_json(layout.set_folder(first) / "about.json")
    tables = ((name, pooled(name)) for name in (*BUILT_IN, *sorted(job.params["composers"])))
    tried, seed = job.params["phrases"]["penalties"], job.params["seed"]
    arms, penalties = fit_arms(pairs, tables, tried, seed, about.get("scale", SCALE))
    train = arms.index.isin(pairs["pair"][pairs["split"] == "train"])
    predictions = [
        prediction_table(values.index[rows], str(system), scheme, values[rows])
        for system, values in arms.items()
        for scheme, rows in (("unknown", train), ("test", ~train))
    ]
    networks = {name: pooled(name) for name in sorted(job.params["composers"])}
    return {
        "predictions": pd.concat(predictions),
        "own_ratings": own_ratings(networks),
        "penalties": DataFrame(penalties.items(), columns=["system", "penalty"]),
    }


def own_ratings(pooled: Mapping[str, DataFrame]) -> DataFrame:
    """Columns pair, rating, composer, arm and seed, from each composer's pooled features."""
    tables, name_of = [], re.compile(rf"(?:seed\.(\d+)\.)?([\w-]+)\.{OWN_RATING}")
    for name, table in pooled.items():
        for found in filter(None, map(name_of.fullmatch, table.columns)):
            keys = {"composer": name, "arm": found[2], "seed": found[1] or MEAN}
            tables.append(table[["pair"]].assign(rating=table[found[0]], **keys).dropna())
    return pd.concat(tables) if tables else DataFrame(columns=["pair", "rating", *SEED_KEYS])


def study_sets(names: list[str]) -> dict[str, DataFrame]:
    """These sets, after the training pairs if they have none of their own; empty if they are."""
    sets = {name: read_pairs(name) for name in names}
    splits = {split for pairs in sets.values() for split in pairs["split"]}
    if not splits:
        return {}
    return sets if "train" in splits else {layout.TRAINING: read_pairs(), **sets}
