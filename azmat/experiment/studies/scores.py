"""Some systems' correlations on one set of pairs, all from the same resamples."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from azmat.experiment.studies.effects import resample
from azmat.stats.bootstrap import FEWEST_PAIRS, Interval, Statistic
from azmat.stats.correlation import Method, domain_rows, is_constant, why_undefined

STATISTICS: dict[Statistic, str] = {
    "mean": "Mean",
    "weighted_mean": "Weighted mean",
    "pooled": "Pooled",
}
Side = Literal["above", "below", "around", "unknown"]


@dataclass(frozen=True)
class Estimate:
    """A correlation or a difference of two, with its interval or the reason why it has none."""

    value: float | None
    low: float | None = None
    high: float | None = None
    why: str = ""  # why the value, or else the interval, is missing

    @classmethod
    def of(cls, value: Any, low: Any, high: Any, why: str = "") -> "Estimate":
        """From numbers of which any may be None or NaN."""
        if pd.isna(value):
            return cls(None, why=why or "too few rated pairs, or constant ratings or scores")
        if pd.isna(low) or pd.isna(high):
            return cls(float(value), why=why or "too few pairs for an interval")
        return cls(float(value), float(low), float(high))

    def side(self, of: float = 0.0) -> Side:
        """Where the whole interval lies; "around" if it holds the number."""
        if self.low is None or self.high is None:
            return "unknown"
        return "above" if self.low > of else "below" if self.high < of else "around"


class Scores:
    """The correlation of each system in a predictions table, on the rated ones among ``pairs``."""

    def __init__(
        self,
        pairs: pd.DataFrame,
        predictions: pd.DataFrame,
        params: Mapping[str, Any],
        metric: Method = "pearson",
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
            return Estimate(None, why=f"{system} has no such predictions")
        found = self._bootstrap.interval(system, statistic)
        why = "" if found.value is not None else self._why(system)
        return _estimate(found, self._bootstrap.units, why)

    def of(self, systems: Iterable[str] | None = None) -> dict[str, Estimate]:
        """The weighted mean of each, by default of all."""
        return {system: self.r(system) for system in systems or self.predictions}

    def in_domain(self, system: str, domain: str) -> Estimate:
        rows = self.domains[domain]
        why = why_undefined(self.gold[rows], self.predictions[system][rows])
        found = self._bootstrap.interval(system, domain=domain)
        return _estimate(found, len(rows), f"in {domain}, {why}" if why else "")

    def difference(self, first: str, second: str, comparisons: int = 1) -> Estimate:
        """Of the weighted means, paired, and corrected for the number of comparisons."""
        found = self._bootstrap.difference(first, second, comparisons=comparisons)
        why = "" if found.value is not None else self._why(first) or self._why(second)
        return _estimate(found, self._bootstrap.units, why)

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


def _estimate(found: Interval, pairs: int, why: str) -> Estimate:
    if pairs < FEWEST_PAIRS:
        return Estimate.of(found.value, None, None, why)
    return Estimate.of(found.value, found.low, found.high, why)
