"""Intervals and paired tests for correlations, resampling pairs within each domain.

A resample is a row of counts, so the moments of every system in every resample come from one
matrix product. All systems see the same resamples, which is what pairs the comparisons.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import erfc, sqrt
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from azmat.stats.correlation import Method, centred, domain_rows, is_constant

Statistic = Literal["weighted_mean", "mean", "pooled"]
# A bootstrap of fewer pairs or families shows far too little spread, so users see no interval.
FEWEST_PAIRS = 10
_COUNTS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Estimate:
    """A correlation or a difference of two, with its interval or the reason why it has none."""

    value: float | None
    low: float | None = None
    high: float | None = None
    p: float | None = None  # two-sided; like the limits, corrected for the number of comparisons
    cause: str = ""  # why there is no value, where that is known

    @classmethod
    def of(cls, *figures: Any) -> "Estimate":
        """From a table's cells, of which any may be NaN."""
        value, low, high = (None if np.isnan(figure) else float(figure) for figure in figures)
        return cls(value, low, high)

    @property
    def limits(self) -> list[float] | None:
        return None if self.low is None or self.high is None else [self.low, self.high]

    @property
    def why(self) -> str:
        if self.value is None:
            return self.cause or "too few rated pairs, or constant ratings or scores"
        return "" if self.limits else "too few pairs for an interval"

    def side(self, of: float = 0.0) -> str:
        """Where the whole interval lies; "around" if it holds the number."""
        if self.low is None or self.high is None:
            return "unknown"
        return "above" if self.low > of else "below" if self.high < of else "around"


class Bootstrap:
    """Resample once, then ask for any system's interval or any two systems' difference.

    Pairs whose gold is NaN are left out. Without domains, the three statistics are the same.
    With ``families``, a domain's pairs of one family are drawn together.
    """

    def __init__(
        self,
        gold: ArrayLike,
        predictions: Mapping[str, ArrayLike],
        domains: Iterable[str] | None = None,
        resamples: int = 2000,
        seed: int = 0,
        confidence: float = 0.95,
        method: Method = "pearson",
        families: ArrayLike | None = None,
    ) -> None:
        self.confidence = confidence
        self._systems = {name: column for column, name in enumerate(predictions)}
        table = np.column_stack([np.asarray(v, dtype=float) for v in (gold, *predictions.values())])
        rated = ~np.isnan(table[:, 0])
        labels = np.array([""] * len(table) if domains is None else list(domains), dtype=object)
        self.domains = rows = domain_rows(labels[rated])
        family = (np.arange(len(table)) if families is None else np.asarray(families))[rated]
        units = [np.unique(family[at], return_inverse=True)[1] for at in rows.values()]
        self.units = sum(int(unit.max()) + 1 for unit in units)  # how many a resample draws
        table = table[rated]
        sizes = [len(at) * (not is_constant(table[at, 0])) for at in rows.values()]
        self._weights = np.array(sizes)
        # Axes: the sample itself and then the resamples; the domains and then all pairs; systems.
        self._r = np.full((resamples + 1, 1, len(predictions)), np.nan)
        if rows:
            strata = [table[at] for at in rows.values()]
            correlate = {"pearson": _pearson, "spearman": _spearman}[method]
            self._r = np.concatenate(list(correlate(strata, draw_counts(units, resamples, seed))))

    def replicates(
        self, system: str, statistic: Statistic = "weighted_mean", domain: str | None = None
    ) -> np.ndarray:
        """The statistic on the sample itself, then on each resample; NaN where undefined."""
        r = self._r[:, :, self._systems[system]]
        if domain is not None:
            return r[:, list(self.domains).index(domain)]
        if statistic == "pooled":
            return r[:, -1]
        usable = np.flatnonzero(self._weights)
        if not len(usable):
            return np.full(len(r), np.nan)
        weights = {"weighted_mean": self._weights[usable], "mean": None}[statistic]
        return np.average(r[:, usable], axis=1, weights=weights)

    def interval(
        self, system: str, statistic: Statistic = "weighted_mean", domain: str | None = None
    ) -> Estimate:
        """The percentile interval of one domain's correlation, or else of the statistic."""
        value, spread = self._split(self.replicates(system, statistic, domain), domain)
        tail = (1 - self.confidence) / 2
        limits = np.quantile(spread, [tail, 1 - tail]).tolist() if len(spread) else []
        return Estimate(value, *limits)

    def _split(self, r: np.ndarray, domain: str | None = None) -> tuple[float | None, np.ndarray]:
        """The sample's value, and the resamples' if there are enough to show its spread."""
        pairs = self.units if domain is None else len(self.domains[domain])
        defined = r[1:][~np.isnan(r[1:] + r[0])]
        is_enough = pairs >= FEWEST_PAIRS and len(defined) > len(r) / 2
        return None if np.isnan(r[0]) else float(r[0]), defined if is_enough else defined[:0]

    def difference(
        self, first: str, second: str, statistic: Statistic = "weighted_mean", comparisons: int = 1
    ) -> Estimate:
        """First minus second, with Bonferroni's correction."""
        # The limits come from the bootstrap standard error: percentiles as far out as corrected
        # ones lie would rest on two or three resamples.
        ours, theirs = (self.replicates(system, statistic) for system in (first, second))
        value, spread = self._split(ours - theirs)
        if value is None or not len(spread):
            return Estimate(value)
        if (error := float(spread.std(ddof=1))) < 1e-9:
            # Either the systems are the same, or there are too few pairs to show any spread.
            return Estimate(0.0, 0.0, 0.0, 1.0) if abs(value) < 1e-9 else Estimate(value)
        margin = error * NormalDist().inv_cdf(1 - (1 - self.confidence) / (2 * comparisons))
        p = min(1.0, comparisons * erfc(abs(value) / error / sqrt(2)))
        return Estimate(value, max(value - margin, -2.0), min(value + margin, 2.0), p)


def draw_counts(units: list[np.ndarray], resamples: int, seed: int) -> Iterator[list[np.ndarray]]:
    """Per domain, how often each pair is drawn: once each, then batches of resamples."""
    yield [np.ones((1, len(unit))) for unit in units]
    random = np.random.default_rng(seed)
    step = max(1, _COUNTS_AT_ONCE // sum(map(len, units)))
    for done in range(0, resamples, step):
        batch = min(step, resamples - done)
        counts = []
        for unit in units:
            size = unit.max() + 1
            drawn = random.integers(size, size=(batch, size)) + size * np.arange(batch)[:, None]
            flat = np.bincount(drawn.ravel(), minlength=batch * size)
            counts.append(flat.reshape(batch, size).take(unit, axis=1).astype(float))
        yield counts


def _pearson(strata: list[np.ndarray], draws: Iterable[list[np.ndarray]]) -> Iterator[np.ndarray]:
    """Each stratum has the gold in column 0 and a column per system."""
    within = [_terms(stratum) for stratum in strata]
    sizes = [len(stratum) for stratum in strata]
    overall = np.split(_terms(np.concatenate(strata)), np.cumsum(sizes)[:-1])
    for counts in draws:
        totals = [c.sum(axis=1, keepdims=True) for c in counts]
        moments = [c @ terms / n for c, terms, n in zip(counts, within, totals, strict=True)]
        moments.append(sum(c @ terms for c, terms in zip(counts, overall, strict=True)))
        moments[-1] /= sum(totals)
        mean, square, product = np.split(np.stack(moments, axis=1), 3, axis=2)
        variance = square - mean**2
        variance[variance <= 1e-10 * square] = np.nan
        r = (product - mean * mean[..., :1]) / np.sqrt(variance * variance[..., :1])
        yield r[..., 1:].clip(-1, 1)


def _terms(table: np.ndarray) -> np.ndarray:
    """Each column, its square and its product with the gold."""
    table = np.column_stack([centred(_usable(column)) for column in table.T])
    return np.hstack([table, table**2, table * table[:, :1]])


def _usable(values: np.ndarray) -> np.ndarray:
    """Zeros in place of values that have no correlation."""
    varies = np.isfinite(values).all() and not is_constant(values)
    return values if varies else np.zeros(len(values))


def _spearman(strata: list[np.ndarray], draws: Iterable[list[np.ndarray]]) -> Iterator[np.ndarray]:
    rankers = [[_Ranker(column) for column in t.T] for t in [*strata, np.concatenate(strata)]]
    for counts in draws:
        parts = zip(rankers, [*counts, np.hstack(counts)], strict=True)
        if len(strata) == 1:
            yield np.stack([_rank_correlations(*next(parts))] * 2, axis=1)
        else:
            yield np.stack([_rank_correlations(*part) for part in parts], axis=1)


class _Ranker:
    """Ranks within a resample are running totals of its counts, so one sort serves them all."""

    def __init__(self, values: np.ndarray) -> None:
        values = _usable(values)
        self.order = np.argsort(values, kind="stable")
        _, self.level, ties = np.unique(values, return_inverse=True, return_counts=True)
        self.starts = ties.cumsum() - ties

    def centred_ranks(self, counts: np.ndarray) -> np.ndarray:
        ties = np.add.reduceat(counts.take(self.order, axis=1), self.starts, axis=1)
        running = ties.cumsum(axis=1)
        return (running - (ties + running[:, -1:]) / 2).take(self.level, axis=1)


def _rank_correlations(rankers: list[_Ranker], counts: np.ndarray) -> np.ndarray:
    gold = rankers[0].centred_ranks(counts)
    gold_square = np.einsum("ij,ij,ij->i", counts, gold, gold)
    columns = []
    for ranker in rankers[1:]:
        ranks = ranker.centred_ranks(counts)
        scale = np.sqrt(gold_square * np.einsum("ij,ij,ij->i", counts, ranks, ranks))
        scale[scale == 0] = np.nan
        columns.append(np.einsum("ij,ij,ij->i", counts, gold, ranks) / scale)
    return np.column_stack(columns).clip(-1, 1)
