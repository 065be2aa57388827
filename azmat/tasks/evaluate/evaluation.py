"""Compare systems' scores with people's ratings: what ``azmat evaluate --json`` prints."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from azmat.stats.agreement import agreement, classification, held_out_labels
from azmat.stats.bootstrap import FEWEST_PAIRS, Bootstrap, Interval, Statistic
from azmat.stats.correlation import Method, domain_rows, why_undefined
from azmat.systems.baselines import BASELINES
from azmat.text import TextPair

CONFIDENCE = 0.95
RESAMPLES = 2000
SEED = 2015
_RESAMPLING = RESAMPLES, SEED, CONFIDENCE
METHODS: tuple[Method, ...] = ("pearson", "spearman")
MEANS: tuple[Statistic, ...] = ("mean", "weighted_mean")

Figures = dict[str, Any]


def rated_figures(
    texts: Sequence[TextPair],
    gold: np.ndarray,
    systems: Mapping[str, np.ndarray],
    domains: Sequence[str],
    seen: np.ndarray | None = None,
    raters: Mapping[str, np.ndarray] | None = None,
) -> Figures:
    """The first system's figures, then the others', the baselines' and the paired tests.

    A pair counts if it has a rating and a score from every system; a missing one is NaN.
    ``seen`` marks the pairs that a model was trained on. ``raters`` are several people's ratings.
    """
    rated = ~np.isnan(gold)
    used = rated & ~np.isnan(np.array(list(systems.values()))).any(axis=0)
    baselines = {
        name if name not in systems else f"{name} (baseline)": np.array([rule(*p) for p in texts])
        for name, rule in BASELINES.items()
    }
    labels = np.array(domains, dtype=object)
    # The mean of several people's labels lies from 0 to 1.
    are_labels = _are_labels(np.array(list((raters or {}).values()))) and np.nanmax(gold) <= 1

    def sample(rows: np.ndarray) -> _Sample:
        scores = {name: values[rows] for name, values in {**systems, **baselines}.items()}
        return _Sample(gold[rows], scores, labels[rows])

    def figures(rows: np.ndarray) -> Figures:
        found = sample(rows)
        first, *others = systems
        rivals = [*others, *baselines]
        return {
            "pairs": int(rows.sum()),
            "system": first,
            **found.figures(first),
            **found.as_rater(first, are_labels),
            "others": {
                name: found.figures(name) | found.as_rater(name, are_labels) for name in others
            },
            "raters": raters and _among_raters(raters, systems, rows),
            "baselines": {name: found.figures(name) for name in baselines},
            # Other systems are one family of comparisons, and the baselines another.
            "comparisons": [
                found.compare(first, name, len(others if name in others else baselines))
                for name in rivals
            ],
        }

    overlap = None
    if seen is not None:
        count = int((seen & used).sum())
        overlap = {"pairs": count, "without": figures(used & ~seen) if count else None}
    return {
        **figures(used),
        "unrated": int((~rated).sum()),
        "unscored": int((rated & ~used).sum()),
        "seen_in_training": overlap,
        "confidence": CONFIDENCE,
        "resamples": RESAMPLES,
    }


def _among_raters(
    raters: Mapping[str, np.ndarray], systems: Mapping[str, np.ndarray], rows: np.ndarray
) -> Figures:
    """One rater against another, and a system against one rater, on the pairs that two rated."""
    rows = rows & (np.isfinite(list(raters.values())).sum(axis=0) > 1)
    columns = [ratings[rows] for ratings in raters.values()]
    between = agreement(list(combinations(columns, 2)), *_RESAMPLING)
    are_labels = _are_labels(np.array(columns))

    def as_a_rater(scores: np.ndarray, rater: np.ndarray) -> np.ndarray:
        return held_out_labels(scores, rater, SEED) if are_labels else scores

    return {
        "names": list(raters),
        "pairs": int(rows.sum()),
        # Neither of two raters is the standard, so there is no bias.
        "between": between | {"bias": None, "bias_interval": None},
        "systems": {
            name: agreement([(as_a_rater(scores[rows], it), it) for it in columns], *_RESAMPLING)
            for name, scores in systems.items()
        },
    }


def _are_labels(ratings: np.ndarray) -> bool:
    return np.array_equal(np.unique(ratings[~np.isnan(ratings)]), [0, 1])


class _Sample:
    def __init__(self, gold: np.ndarray, scores: dict[str, np.ndarray], labels: np.ndarray) -> None:
        self.gold, self.scores = gold, scores
        self.domains = domain_rows(labels)
        self.smallest = min(map(len, self.domains.values()), default=0)
        self.within = self.pooled = self._bootstraps(labels)
        if self.smallest < FEWEST_PAIRS and len(self.domains) > 1:
            # Tiny strata would pin their pairs in place, and narrow the pooled interval.
            self.pooled = self._bootstraps(None)

    def _bootstraps(self, labels: np.ndarray | None) -> dict[Method, Bootstrap]:
        return {
            method: Bootstrap(self.gold, self.scores, labels, RESAMPLES, SEED, CONFIDENCE, method)
            for method in METHODS
        }

    def figures(self, system: str) -> Figures:
        scores = self.scores[system]
        pooled = {method: self.pooled[method].interval(system, "pooled") for method in METHODS}
        figures = _figures(pooled, len(scores), why_undefined(self.gold, scores))
        domains = {}
        for domain, rows in self.domains.items():
            found = {m: self.within[m].interval(system, domain=domain) for m in METHODS}
            reason = why_undefined(self.gold[rows], scores[rows])
            domains[domain] = {"pairs": len(rows), **_figures(found, len(rows), reason)}
        for mean in MEANS:
            found = {method: self.within[method].interval(system, mean) for method in METHODS}
            reason = "a domain's correlation is undefined" if domains else figures["undefined"]
            figures[mean] = _figures(found, self.smallest, reason)
        return {**figures, "domains": domains}

    def as_rater(self, system: str, are_labels: bool) -> Figures:
        """Its agreement with ratings, or with yes/no labels: of several, with their majority."""
        scores, gold = self.scores[system], self.gold
        if _are_labels(gold) or (are_labels and gold.min(initial=1) < 0.5 < gold.max(initial=0)):
            scores, yes = scores[gold != 0.5], gold[gold != 0.5] > 0.5
            return {"agreement": None, "labels": classification(scores, yes, *_RESAMPLING)}
        found = agreement([(scores, gold)], *_RESAMPLING)
        found = {name: it for name, it in found.items() if not name.startswith("pearson")}
        return {
            "agreement": found | {"scales_differ": _scales_differ(scores, gold)},
            "labels": None,
        }

    def compare(self, first: str, second: str, comparisons: int) -> Figures:
        """The paired test of the difference in pooled Pearson r."""
        test = self.pooled["pearson"].difference(first, second, "pooled", comparisons=comparisons)
        limits = _limits(test, len(self.gold))
        return {
            "first": first,
            "second": second,
            "difference": test.value,
            "interval": limits,
            "p": test.p if limits else None,
            "corrected_for": comparisons,
        }


def _scales_differ(scores: np.ndarray, gold: np.ndarray) -> bool:
    """Whether one reaches well beyond the other, as 0-5 does beyond 0-1, or 1-7 beyond 0-5."""
    if len(gold) < FEWEST_PAIRS:
        return False
    low, high = sorted((np.abs(scores).max(), np.abs(gold).max()))
    return bool(high > 1.35 * low)


def _figures(found: Mapping[Method, Interval], pairs: int, reason: str | None) -> Figures:
    return {
        **{method: interval.value for method, interval in found.items()},
        **{f"{method}_interval": _limits(interval, pairs) for method, interval in found.items()},
        "undefined": reason if found["pearson"].value is None else None,
    }


def _limits(interval: Interval, pairs: int) -> list[float | None] | None:
    return None if interval.low is None or pairs < FEWEST_PAIRS else [interval.low, interval.high]
