"""Correlations and paired tests of systems, and of each COMPOSER/ARM, on shared resamples."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from pandas import DataFrame

from azmat.stats.bootstrap import Bootstrap, Estimate, Statistic
from azmat.stats.correlation import Method, domain_rows, is_constant, summarise, why_undefined
from azmat.stats.folds import families_of

STATISTICS: dict[Any, str] = {"mean": "Mean", "weighted_mean": "Weighted mean", "pooled": "Pooled"}

# Each effect is the first arm's correlation minus the second's.
CONTRASTS = {"phrases": ("phrases", "leaves"), "syntax": ("phrases", "random")}
LABEL_CONTRASTS = {name: ("phrases", f"random-{name}") for name in ("brackets", "labels")}
SPLITS = {"development": "train", "test": "test"}
ALL = "all"
# What tells apart the ratings that trained composers give by themselves, without a ridge.
SEED_KEYS = ["composer", "arm", "seed"]

_DIFFERENCE = ["difference", "low", "high", "p", "comparisons"]
_TABLES = {
    "arms": (["composer", "arm"], ["r", "low", "high"]),
    "effects": (["composer", "contrast"], _DIFFERENCE),
    "composers": (["composer", "other"], _DIFFERENCE),  # their "phrases" arms
}


class Scores:
    """The correlation of each system in a predictions table, on the rated ones among ``pairs``."""

    def __init__(
        self, pairs: DataFrame, predictions: DataFrame, params: Mapping, metric: Method = "pearson"
    ) -> None:
        self.pairs = pairs[pairs["gold"].notna()]
        self.gold = self.pairs["gold"].to_numpy(dtype=float)
        self.domains = domain_rows(self.pairs["domain"])
        self.predictions: dict[str, np.ndarray] = {
            str(system): rows.set_index("pair")["prediction"].loc[self.pairs["pair"]].to_numpy()
            for system, rows in predictions.groupby("system", sort=False)
        }
        self._bootstrap = resample(self.pairs, self.predictions, params, metric)

    def __contains__(self, system: str) -> bool:
        return system in self.predictions

    def __len__(self) -> int:
        return len(self.gold)

    def r(self, system: str, statistic: Statistic = "weighted_mean") -> Estimate:
        if system not in self:
            return Estimate(None, cause=f"{system} has no such predictions")
        found = self._bootstrap.interval(system, statistic)
        return replace(found, cause=self._why(system)) if found.value is None else found

    def of(self, systems: Iterable[str] | None = None) -> dict[str, Estimate]:
        """The weighted mean of each, by default of all."""
        return {system: self.r(system) for system in systems or self.predictions}

    def in_domain(self, system: str, domain: str) -> Estimate:
        rows = self.domains[domain]
        why = why_undefined(self.gold[rows], self.predictions[system][rows])
        found = self._bootstrap.interval(system, domain=domain)
        return replace(found, cause=f"in {domain}, {why}") if why else found

    def difference(self, first: str, second: str, comparisons: int = 1) -> Estimate:
        """Of the weighted means, paired, and corrected for the number of comparisons."""
        found = self._bootstrap.difference(first, second, comparisons=comparisons)
        return replace(found, cause=self.r(first).cause or self.r(second).cause)

    def left_out(self) -> list[str]:
        """The domains whose ratings do not vary, which no mean includes."""
        return [domain for domain, rows in self.domains.items() if is_constant(self.gold[rows])]

    def _why(self, system: str) -> str:
        if why := why_undefined(self.gold, self.predictions[system]):
            return why
        left_out = self.left_out()
        usable = [domain for domain in self.domains if domain not in left_out]
        found = (self.in_domain(system, domain) for domain in usable or left_out)
        return next((r.why for r in found if r.value is None), "")


def parts_of(pairs: DataFrame) -> dict[str, DataFrame]:
    """All the pairs, then each part. Pairs of the part "other", or of none, count only in all."""
    names = sorted(pairs["part"].dropna().unique()) if "part" in pairs else []
    return {ALL: pairs} | {
        str(name): pairs[pairs["part"] == name] for name in names if name not in ("other", "", ALL)
    }


def resample(pairs: DataFrame, predictions: Mapping, params: Mapping, metric: Method) -> Bootstrap:
    """By domain, with families whole."""
    drawing = {"seed": params["seed"], "families": families_of(pairs), **params["statistics"]}
    return Bootstrap(pairs["gold"], predictions, pairs["domain"], method=metric, **drawing)


def measure_effects(
    pairs: DataFrame, predictions: DataFrame, params: Mapping, metric: Method = "pearson"
) -> dict[str, DataFrame]:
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
    tables = {}
    for name, (keys, figures) in _TABLES.items():
        table = DataFrame(rows[name], columns=["split", "part", *keys, *figures])
        tables[name] = table.astype(dict.fromkeys(figures, float))
    return tables


def _tests(bootstrap: Bootstrap, names: list[str]) -> Iterator[tuple]:
    """The main effects, the effects of labels and the pairs of composers are corrected apart."""
    for name in names:
        r = bootstrap.interval(name)
        yield "arms", *name.split("/"), r.value, r.low, r.high

    composers = list(dict.fromkeys(name.split("/")[0] for name in names))
    families: list[dict] = [
        {("effects", c, k): [f"{c}/{arm}" for arm in kind[k]] for c in composers for k in kind}
        for kind in (CONTRASTS, LABEL_CONTRASTS)
    ]
    two = combinations(composers, 2)
    families.append({("composers", *both): [f"{c}/phrases" for c in both] for both in two})
    for wanted in families:
        tests = {key: arms for key, arms in wanted.items() if set(arms) <= set(names)}
        for key, arms in tests.items():
            d = bootstrap.difference(arms[0], arms[1], comparisons=len(tests))
            yield *key, d.value, d.low, d.high, d.p, len(tests)


def seed_figures(pairs: DataFrame, ratings: DataFrame, metric: Method) -> DataFrame:
    """How trained composers fare by themselves: columns composer, arm, seed, split and r."""
    rated = ratings.merge(pairs[["pair", "split", "domain", "gold"]], on="pair")
    figures = [
        (*key, summarise(rows["gold"], rows["rating"], rows["domain"], metric).weighted_mean)
        for key, rows in rated.groupby([*SEED_KEYS, "split"], sort=False)
    ]
    return DataFrame(figures, columns=[*SEED_KEYS, "split", "r"])
