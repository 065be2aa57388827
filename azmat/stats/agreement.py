"""How far scores agree with ratings as a second rater's would, and with yes/no labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse, stats
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold

from azmat.stats.bootstrap import FEWEST_PAIRS, draw_counts
from azmat.text import batches

FOLDS = 5
MEASURES = ("pearson", "mean_error", "bias", "within_one", "weighted_kappa")
# Time goes by pairs of judges times resamples, so with very many judges there are fewer resamples.
_MOST_FIGURES, _FEWEST_RESAMPLES = 2_000_000, 200
_TERMS_AT_ONCE = 100_000


def agreement(
    judges: Sequence[tuple[np.ndarray, np.ndarray]], resamples: int, seed: int, confidence: float
) -> dict[str, Any]:
    """Each of MEASURES and its interval, as the mean over some pairs of judges of the same items.

    NaN marks an item that a judge left out. A pair of judges weighs as many items as they share.
    """
    resamples = min(resamples, max(_FEWEST_RESAMPLES, _MOST_FIGURES // len(judges)))
    # Axes: the measures; the sample itself and then the resamples.
    totals, weights = np.zeros((2, len(MEASURES), resamples + 1))
    items, most_shared = np.arange(len(judges[0][0])), 0
    shared = ((x, y, both) for x, y in judges if len(both := np.flatnonzero(~np.isnan(x + y))))
    for batch in batches(shared, _TERMS_AT_ONCE, lambda pair: len(pair[2]) + resamples):
        sizes = np.array([len(both) for _, _, both in batch])
        terms, most_shared = _terms(batch, sizes, len(items)), max(most_shared, sizes.max())
        sums = np.hstack([terms @ counts.T for [counts] in draw_counts([items], resamples, seed)])
        values = _measures(sums.reshape(-1, len(batch), resamples + 1))
        counted = np.isfinite(values) & np.isfinite(values[..., :1])
        totals += sizes @ np.where(counted, values, 0)
        weights += sizes @ counted
    figures, tail = {}, (1 - confidence) / 2
    for name, total, weight in zip(MEASURES, totals, weights, strict=True):
        means = total[weight > 0] / weight[weight > 0]
        has_interval = most_shared >= FEWEST_PAIRS and 2 * len(means[1:]) > resamples
        figures[name] = float(means[0]) if len(means) else None
        limits = np.quantile(means[1:], [tail, 1 - tail]).tolist() if has_interval else None
        figures[f"{name}_interval"] = limits
    return figures


def _terms(batch: Sequence[Sequence[np.ndarray]], sizes: np.ndarray, items: int) -> Any:
    """What a resample sums: a row for each term and pair of judges, and a column for each item."""
    rated = np.hstack([(x[both], y[both]) for x, y, both in batch])
    error = rated[0] - rated[1]
    terms = [np.ones(len(error)), np.abs(error), error, np.abs(error) <= 1 + 1e-9]
    # Kappa is on whole points. Halves go up, so that it does not depend on where a scale starts.
    for x, y in (rated - rated[0, 0], np.floor(rated + 0.5 + 1e-9) - round(rated[0, 0])):
        terms += [x, y, x * x, y * y, x * y]
    columns = np.tile(np.concatenate([both for _, _, both in batch]), len(terms))
    starts = np.r_[0, np.tile(sizes, len(terms)).cumsum()]
    return sparse.csr_array((np.concatenate(terms), columns, starts), (len(starts) - 1, items))


def _measures(sums: np.ndarray) -> np.ndarray:
    """From the sums of the terms. Kappa is Cohen's, with quadratic weights."""
    with np.errstate(invalid="ignore", divide="ignore"):
        error, bias, near, x, y, xx, yy, xy, u, v, uu, vv, uv = sums[1:] / sums[0]
        varies = (xx - x * x > 1e-10 * xx) & (yy - y * y > 1e-10 * yy)
        r = np.where(varies, (xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y)), np.nan)
        kappa = 2 * (uv - u * v) / (uu + vv - 2 * u * v)
    return np.array([r.clip(-1, 1), error, bias, near, kappa])


def classification(
    scores: np.ndarray, labels: np.ndarray, resamples: int, seed: int, confidence: float
) -> dict[str, Any]:
    """AUC, the threshold for yes, and how such a threshold does on pairs that did not choose it."""
    yes, no = scores[labels], scores[~labels]
    folds, interval, held_out = min(FOLDS, len(yes), len(no)), None, None
    if folds > 1 and len(scores) >= FEWEST_PAIRS:
        drawing = {"n_resamples": resamples, "batch": max(1, 1_000_000 // len(scores)), "rng": seed}
        limits = {"confidence_level": confidence, "method": "percentile"}
        drawn = stats.bootstrap((yes, no), _auc, **drawing, **limits)
        interval = list(map(float, drawn.confidence_interval))
    if folds > 1:
        said = held_out_labels(scores, labels, seed) == 1
        held_out = dict[str, float](folds=folds)
        for name in ("accuracy", "balanced_accuracy", "f1"):
            held_out[name] = float(getattr(metrics, f"{name}_score")(labels, said))
        held_out["kappa"] = float(metrics.cohen_kappa_score(labels, said))
    return {
        "auc": float(metrics.roc_auc_score(labels, scores)),
        "auc_interval": interval,
        "threshold": _threshold(scores, labels),
        "cross_validated": held_out,
    }


def held_out_labels(scores: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """1 or 0 for each score, by the threshold of the other folds; NaN where there is no label."""
    said, rows = np.full(len(scores), np.nan), np.flatnonzero(~np.isnan(labels))
    scores, labels = scores[rows], labels[rows] == 1
    folds = min(FOLDS, int(labels.sum()), int((~labels).sum()))
    if folds > 1:
        splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
        for inside, outside in splitter.split(rows, labels):
            said[rows[outside]] = scores[outside] >= _threshold(scores[inside], labels[inside])
    return said


def _auc(yes: np.ndarray, no: np.ndarray, axis: int) -> np.ndarray:
    wins = stats.mannwhitneyu(yes, no, axis=axis, method="asymptotic").statistic
    return wins / (yes.shape[axis] * no.shape[axis])


def _threshold(scores: np.ndarray, labels: np.ndarray) -> float:
    """Youden's, which has the best balanced accuracy, halfway down to the next score."""
    false, true, cuts = metrics.roc_curve(labels, scores, drop_intermediate=False)
    best = 1 + int(np.argmax(true[1:] - false[1:]))
    return float(cuts[best : best + 2].mean())
