"""How far scores agree with ratings as a second rater's would, and with yes/no labels."""

from collections.abc import Callable, Sequence
from math import isfinite
from typing import Any

import numpy as np
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold

from azmat.stats.bootstrap import FEWEST_PAIRS, draw_counts
from azmat.stats.correlation import is_constant

FOLDS = 5
# Kappa's table has a row for each point of the scale.
MOST_POINTS = 1000


def _kappa(x: np.ndarray, y: np.ndarray) -> float:
    """Cohen's, with quadratic weights, on values rounded to whole points."""
    points = np.rint([x, y]) - np.rint([x, y]).min()
    if not 0 < points.max() <= MOST_POINTS:
        return np.nan
    scale = np.arange(int(points.max()) + 1)  # also the points that nobody gave
    return metrics.cohen_kappa_score(*points.astype(int), labels=scale, weights="quadratic")


def _pearson(x: np.ndarray, y: np.ndarray) -> float:
    return np.nan if is_constant(x) or is_constant(y) else stats.pearsonr(x, y).statistic


def _is_near(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.abs(x - y) <= 1 + 1e-9


MEASURES: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {
    "pearson": _pearson,
    "mean_error": metrics.mean_absolute_error,
    "bias": lambda x, y: np.mean(x - y),
    "within_one": lambda x, y: np.mean(_is_near(x, y)),
    "weighted_kappa": _kappa,
}


def agreement(
    judges: Sequence[tuple[np.ndarray, np.ndarray]], resamples: int, seed: int, confidence: float
) -> dict[str, Any]:
    """Each of MEASURES and its interval, as the mean over some pairs of judges of the same items.

    NaN marks an item that a judge left out. A pair of judges weighs as many items as they share.
    """
    shared = [(x, y, ~np.isnan(x + y)) for x, y in judges]
    shared = [(x, y, both) for x, y, both in shared if both.any()]
    figures: dict[str, Any] = {key: None for it in MEASURES for key in (it, f"{it}_interval")}
    if not shared:
        return figures
    sizes = np.array([both.sum() for _, _, both in shared])
    terms = np.stack([_terms(*it) for it in shared], axis=2).reshape(len(shared[0][0]), -1)
    sums = np.vstack(
        [counts @ terms for [counts] in draw_counts([np.arange(len(terms))], resamples, seed)]
    )
    resampled = _from_sums(sums[1:].reshape(resamples, -1, len(shared)).swapaxes(0, 1))
    tail = (1 - confidence) / 2
    for name, measure in MEASURES.items():
        values = np.array([measure(x[both], y[both]) for x, y, both in shared])
        if isfinite(value := float(_mean(values, sizes))):
            figures[name] = value
            spread = _mean(resampled[name], sizes * np.isfinite(values))
            spread = spread[np.isfinite(spread)]
            if sizes.max() >= FEWEST_PAIRS and 2 * len(spread) > resamples:
                figures[f"{name}_interval"] = np.quantile(spread, [tail, 1 - tail]).tolist()
    return figures


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    defined = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.where(defined, values, 0) @ weights / (defined @ weights)


def _terms(x: np.ndarray, y: np.ndarray, both: np.ndarray) -> np.ndarray:
    """What to sum over a resample. The libraries' own functions would take seconds for them all."""
    columns = [both, np.abs(x - y), x - y, _is_near(x, y)]
    for pair in (np.array([x, y]), np.rint([x, y])):
        u, v = pair - pair[:, both].mean()
        columns += [u, v, u * u, v * v, u * v]
    return np.where(both, columns, 0).T


def _from_sums(sums: np.ndarray) -> dict[str, np.ndarray]:
    with np.errstate(invalid="ignore", divide="ignore"):
        error, bias, near, x, y, xx, yy, xy, u, v, uu, vv, uv = sums[1:] / sums[0]
        return {
            "pearson": ((xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y))).clip(-1, 1),
            "mean_error": error,
            "bias": bias,
            "within_one": near,
            "weighted_kappa": 2 * (uv - u * v) / (uu + vv - 2 * u * v),
        }


def classification(
    scores: np.ndarray, labels: np.ndarray, resamples: int, seed: int, confidence: float
) -> dict[str, Any]:
    """AUC, the threshold for yes, and how such a threshold does on pairs that did not choose it."""
    yes, no = scores[labels], scores[~labels]
    figures: dict[str, Any] = {
        "auc": float(metrics.roc_auc_score(labels, scores)),
        "auc_interval": None,
        "threshold": _threshold(scores, labels),
        "cross_validated": None,
    }
    folds = min(FOLDS, len(yes), len(no))
    if folds < 2:
        return figures
    if len(scores) >= FEWEST_PAIRS:
        drawn = stats.bootstrap(
            (yes, no),
            _auc,
            n_resamples=resamples,
            batch=max(1, 1_000_000 // len(scores)),
            confidence_level=confidence,
            method="percentile",
            rng=seed,
        )
        figures["auc_interval"] = list(map(float, drawn.confidence_interval))
    said = held_out_labels(scores, labels, seed) == 1
    figures["cross_validated"] = {
        "folds": folds,
        "accuracy": float(metrics.accuracy_score(labels, said)),
        "balanced_accuracy": float(metrics.balanced_accuracy_score(labels, said)),
        "f1": float(metrics.f1_score(labels, said)),
        "kappa": float(metrics.cohen_kappa_score(labels, said)),
    }
    return figures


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
    false, true, cuts = (
        it[1:] for it in metrics.roc_curve(labels, scores, drop_intermediate=False)
    )
    best = int(np.argmax(true - false))
    return float(cuts[best : best + 2].mean())
