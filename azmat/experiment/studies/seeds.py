"""What trained composers predict by themselves, without the ridge, and how far seeds differ."""

import re
from collections.abc import Mapping

import pandas as pd

from azmat.compose.pooled import OWN_RATING
from azmat.stats.correlation import Method, summarise

_KEYS = ["composer", "arm", "seed"]
MEAN = "mean"  # in place of a seed: the mean of all their predictions


def own_ratings(pooled: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Columns pair, rating, composer, arm and seed, from each composer's pooled features."""
    tables = [
        table[["pair"]]
        .assign(rating=table[column], composer=name, arm=found[2], seed=found[1] or MEAN)
        .dropna()
        for name, table in pooled.items()
        for column in table
        if (found := re.fullmatch(rf"(?:seed\.(\d+)\.)?([\w-]+)\.{OWN_RATING}", str(column)))
    ]
    return pd.concat(tables) if tables else pd.DataFrame(columns=["pair", "rating", *_KEYS])


def seed_figures(pairs: pd.DataFrame, ratings: pd.DataFrame, metric: Method) -> pd.DataFrame:
    """Columns composer, arm, seed, split and r. A training pair has one rating, a held-out one."""
    rated = ratings.merge(pairs[["pair", "split", "domain", "gold"]], on="pair")
    rows = [
        (*key, summarise(it["gold"], it["rating"], it["domain"], metric).weighted_mean)
        for key, it in rated.groupby([*_KEYS, "split"], sort=False)
    ]
    return pd.DataFrame(rows, columns=[*_KEYS, "split", "r"])
