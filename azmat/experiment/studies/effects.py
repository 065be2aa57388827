"""From the predictions of each COMPOSER/ARM, however it was fitted, to paired tests."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from azmat.experiment.studies.arms import SEED_KEYS
from azmat.stats.bootstrap import FEWEST_PAIRS, Bootstrap
from azmat.stats.correlation import Method, summarise
from azmat.stats.folds import families_of

# Each effect is the first arm's correlation minus the second's.
CONTRASTS = {"phrases": ("phrases", "leaves"), "syntax": ("phrases", "random")}
LABEL_CONTRASTS = {
    "brackets": ("phrases", "random-brackets"),
    "labels": ("phrases", "random-labels"),
}
SPLITS = {"development": "train", "test": "test"}
ALL = "all"

_DIFFERENCE = ["difference", "low", "high", "p", "comparisons"]
_TABLES = {
    "arms": (["composer", "arm"], ["r", "low", "high"]),
    "effects": (["composer", "contrast"], _DIFFERENCE),
    "composers": (["composer", "other"], _DIFFERENCE),  # their "phrases" arms
}


def parts_of(pairs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """All the pairs, then each part. Pairs of the part "other", or of none, count only in all."""
    names = sorted(pairs["part"].dropna().unique()) if "part" in pairs else []
    return {ALL: pairs} | {
        str(name): pairs[pairs["part"] == name] for name in names if name not in ("other", "", ALL)
    }


def resample(
    pairs: pd.DataFrame,
    predictions: Mapping[str, np.ndarray],
    params: Mapping[str, Any],
    metric: Method,
) -> Bootstrap:
    """By domain, with families whole."""
    statistics = params["statistics"]
    return Bootstrap(
        pairs["gold"],
        predictions,
        pairs["domain"],
        statistics["resamples"],
        params["seed"],
        statistics["confidence"],
        metric,
        families_of(pairs),
    )


def measure_effects(
    pairs: pd.DataFrame,
    predictions: pd.DataFrame,
    params: Mapping[str, Any],
    metric: Method = "pearson",
) -> dict[str, pd.DataFrame]:
    """The tables arms, effects and composers, by split and part. Undefined figures are missing.

    ``predictions`` is indexed by pair. A column is left out of a split that it does not cover.
    """
    rows: dict[str, list[tuple]] = {table: [] for table in _TABLES}
    for split, stored in SPLITS.items():
        rated = pairs[(pairs["split"] == stored) & pairs["gold"].notna()]
        covering = predictions.reindex(rated["pair"]).dropna(axis="columns")
        for part, chosen in parts_of(rated).items():
            values = {str(arm): v.to_numpy() for arm, v in covering.loc[chosen["pair"]].items()}
            for table, *row in _tests(resample(chosen, values, params, metric), list(values)):
                rows[table].append((split, part, *row))
    return {
        table: pd.DataFrame(rows[table], columns=["split", "part", *keys, *figures]).astype(
            dict.fromkeys(figures, float)
        )
        for table, (keys, figures) in _TABLES.items()
    }


def _tests(bootstrap: Bootstrap, names: list[str]) -> Iterator[tuple]:
    """The main effects, the effects of labels and the pairs of composers are corrected apart."""
    enough = bootstrap.units >= FEWEST_PAIRS
    for name in names:
        r = bootstrap.interval(name)
        yield "arms", *name.split("/"), r.value, *((r.low, r.high) if enough else [None] * 2)

    composers = list(dict.fromkeys(name.split("/")[0] for name in names))
    within = (
        {
            ("effects", composer, contrast): (f"{composer}/{first}", f"{composer}/{second}")
            for composer in composers
            for contrast, (first, second) in contrasts.items()
        }
        for contrasts in (CONTRASTS, LABEL_CONTRASTS)
    )
    between = {
        ("composers", first, second): (f"{first}/phrases", f"{second}/phrases")
        for first, second in combinations(composers, 2)
    }
    for wanted in (*within, between):
        tests = {key: arms for key, arms in wanted.items() if set(arms) <= set(names)}
        for key, arms in tests.items():
            d = bootstrap.difference(*arms, comparisons=len(tests))
            yield *key, d.value, *((d.low, d.high, d.p) if enough else [None] * 3), len(tests)


def seed_figures(pairs: pd.DataFrame, ratings: pd.DataFrame, metric: Method) -> pd.DataFrame:
    """How trained composers fare by themselves: columns composer, arm, seed, split and r."""
    rated = ratings.merge(pairs[["pair", "split", "domain", "gold"]], on="pair")
    figures = [
        (*key, summarise(rows["gold"], rows["rating"], rows["domain"], metric).weighted_mean)
        for key, rows in rated.groupby([*SEED_KEYS, "split"], sort=False)
    ]
    return pd.DataFrame(figures, columns=[*SEED_KEYS, "split", "r"])
