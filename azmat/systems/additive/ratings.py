"""Ratings as the additive systems learn from them: from 0 to 5, weighted, and centred by group."""

import numpy as np
from scipy.sparse import csr_array

SCALE = 5.0
# A group's mean rating is as much evidence as this many pairs: data sets differ in their raters.
BETWEEN_GROUPS = 2.0
# Domains weigh as the root of their size, except that those much below this size weigh per pair.
SMALL_DOMAIN = 100


def domain_weights(domains: np.ndarray) -> np.ndarray:
    weights = (np.bincount(domains)[domains] + SMALL_DOMAIN) ** -0.5
    return weights / weights.mean()


class Ratings:
    """A held-out pair has weight 0, and so takes no part in any mean or fit."""

    def __init__(self, values: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> None:
        self.values, self.weights, self.groups = values, weights, groups
        self.used = weights > 0
        totals = np.bincount(groups, weights).clip(1e-12)
        self._means = csr_array((weights / totals[groups], (groups, np.arange(len(groups)))))
        sizes = np.bincount(groups, self.used)
        self._removed = 1 - np.sqrt(BETWEEN_GROUPS / (BETWEEN_GROUPS + sizes))

    def select(self, chosen: np.ndarray) -> "Ratings":
        return Ratings(self.values[chosen], self.weights[chosen], self.groups[chosen])

    def only(self, used: np.ndarray) -> "Ratings":
        return Ratings(self.values, self.weights * used, self.groups)

    def mean(self, columns: np.ndarray) -> np.ndarray:
        return self.weights @ columns / (self.weights.sum() or 1)

    def centre(self, columns: np.ndarray) -> np.ndarray:
        """Columns on which plain least squares is the weighted fit with random group intercepts."""
        columns = columns - self.mean(columns)
        offsets = ((self._means @ columns).T * self._removed).T
        return ((columns - offsets[self.groups]).T * np.sqrt(self.weights)).T
