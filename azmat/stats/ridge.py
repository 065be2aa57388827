"""Ridge regression on standardised features, for many folds and penalties at the cost of one fit.

It minimises mean squared error + penalty * |standardised weights|², so a penalty means the same
for any number of pairs (scikit-learn's alpha is penalty * n).
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

# Given some rows' positions and their held-out predictions, how good they are; None if undefined.
Criterion = Callable[[np.ndarray, np.ndarray], float | None]
Bounds = tuple[float, float]
UNBOUNDED = (-np.inf, np.inf)
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Ridge:
    weights: np.ndarray  # in the features' own units
    feature_means: np.ndarray
    target_mean: float
    bounds: Bounds

    @property
    def intercept(self) -> float:
        return float(self.target_mean - self.feature_means @ self.weights)

    def predict(self, features: ArrayLike) -> np.ndarray:
        return (np.asarray(features) @ self.weights + self.intercept).clip(*self.bounds)


class RidgeFolds:
    """Each fold's sufficient statistics, from one pass over the rows.

    With ``groups``, such as data sets, the weights are fitted to deviations from each group's
    own means, so that differences in mean rating between groups teach nothing. Every prediction,
    those that choose a penalty included, is clipped to ``bounds``.
    """

    def __init__(
        self,
        features: ArrayLike,
        target: ArrayLike,
        folds: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        bounds: Bounds = UNBOUNDED,
    ) -> None:
        self.features, self.bounds = np.asarray(features), bounds
        self.target = np.asarray(target, dtype=float)
        self.folds = _codes(folds, len(self.target))
        self.n_folds = int(self.folds.max()) + 1
        group = _codes(groups, len(self.target))
        # The target rides along as the last column. Sums about the overall mean do not cancel.
        self._origin = np.append(self.features.mean(axis=0, dtype=float), self.target.mean())
        if not np.isfinite(self._origin).all():
            raise ValueError("ridge regression was given NaN or infinity")
        width = len(self._origin)
        self._counts = np.zeros((self.n_folds, group.max() + 1))
        self._sums = np.zeros((*self._counts.shape, width))
        self._products = np.zeros((self.n_folds, width, width))
        for fold in range(self.n_folds):
            rows = np.flatnonzero(self.folds == fold)
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                at = rows[start : start + _ROWS_AT_ONCE]
                block = np.column_stack([self.features[at], self.target[at]]) - self._origin
                self._products[fold] += block.T @ block
                for member in np.unique(group[at]):
                    self._counts[fold, member] += (group[at] == member).sum()
                    self._sums[fold, member] += block[group[at] == member].sum(axis=0)

    def fit(self, penalty: float) -> Ridge:
        return self.path([penalty])[0]

    def path(self, penalties: Sequence[float], without: Collection[int] = ()) -> list[Ridge]:
        """One model per penalty, fitted to all folds but those named."""
        kept = [fold for fold in range(self.n_folds) if fold not in without]
        if not kept:
            raise ValueError("no fold is left to train on")
        counts, sums = self._counts[kept].sum(axis=0), self._sums[kept].sum(axis=0)
        n = counts.sum()
        products, mean = self._products[kept].sum(axis=0) / n, sums.sum(axis=0) / n
        within = products - (sums.T / np.maximum(counts, 1)) @ sums / n
        variance = np.diag(products) - mean**2
        # A feature that is constant in these folds, up to rounding, gets weight 0.
        varies = variance > 1e-11 * np.diag(products) + 1e-24 * self._origin**2
        scale = (varies / np.sqrt(np.where(varies, variance, 1)))[:-1]
        values, axes = np.linalg.eigh(within[:-1, :-1] * np.outer(scale, scale))
        projected = axes.T @ (within[:-1, -1] * scale) * (values > 1e-12)
        values = np.maximum(values, 1e-12)
        means = self._origin + mean
        path = (scale * (axes @ (projected / (values + penalty))) for penalty in penalties)
        return [Ridge(weights, means[:-1], float(means[-1]), self.bounds) for weights in path]

    def out_of_fold(self, penalties: Sequence[float]) -> np.ndarray:
        """Held-out predictions, shape (rows, penalties)."""
        predictions = np.empty((len(self.target), len(penalties)))
        for fold in range(self.n_folds):
            self._predict(fold, self.path(penalties, {fold}), predictions)
        return predictions

    def tune(self, penalties: Sequence[float], criterion: Criterion) -> float:
        """The penalty whose held-out predictions are best."""
        return _best(penalties, criterion, np.arange(len(self.target)), self.out_of_fold(penalties))

    def nested(self, penalties: Sequence[float], criterion: Criterion) -> np.ndarray:
        """Held-out predictions in which each fold's penalty, too, is chosen without that fold."""
        # Two folds leave nothing to choose with, so they take the middle penalty.
        if self.n_folds < 3:
            return self.out_of_fold([sorted(penalties)[len(penalties) // 2]])[:, 0]
        inner = np.empty((len(self.target), len(penalties)))
        predictions = np.empty((len(self.target), 1))
        path_without = cache(lambda both: self.path(penalties, both))
        for outer in range(self.n_folds):
            for fold in (fold for fold in range(self.n_folds) if fold != outer):
                self._predict(fold, path_without(frozenset((outer, fold))), inner)
            rows = np.flatnonzero(self.folds != outer)
            best = _best(penalties, criterion, rows, inner[rows])
            self._predict(outer, self.path([best], {outer}), predictions)
        return predictions[:, 0]

    def _predict(self, fold: int, models: list[Ridge], out: np.ndarray) -> None:
        rows = self.folds == fold
        weights = np.column_stack([model.weights for model in models])
        intercepts = [model.intercept for model in models]
        out[rows] = (self.features[rows] @ weights + intercepts).clip(*self.bounds)


def _codes(labels: ArrayLike | None, rows: int) -> np.ndarray:
    if labels is None:
        return np.zeros(rows, dtype=int)
    return np.unique(np.asarray(labels), return_inverse=True)[1]


def _best(penalties: Sequence, criterion: Criterion, rows: np.ndarray, found: np.ndarray) -> float:
    """Ties, and criteria that are undefined throughout, go to the stronger penalty."""
    scores = [criterion(rows, column) for column in found.T]
    defined = [-np.inf if score is None else score for score in scores]
    return max(zip(defined, penalties, strict=True))[1]
