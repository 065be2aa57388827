"""Ridge regression tuned by holding out one domain at a time, as the studies use it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from azmat.stats.correlation import is_constant, pearson
from azmat.stats.folds import domain_folds, unknown_folds
from azmat.stats.ridge import Bounds, Ridge, RidgeFolds

RATING_SCALE = (0.0, 5.0)


class HeldOutDomains:
    """The folds and the criterion for some training pairs (columns a, b, domain and gold).

    Predictions are clipped to ``scale``: on a feature that hardly varies in training, one odd
    sentence can otherwise score -40, and sink a correlation by itself.
    """

    def __init__(
        self,
        pairs: pd.DataFrame,
        penalties: Sequence[float],
        seed: int,
        scale: Bounds = RATING_SCALE,
    ) -> None:
        self.gold = pairs["gold"].to_numpy(dtype=float)
        self.folds = unknown_folds(pairs, seed)
        self.penalties, self.scale = penalties, scale
        # One domain's years can differ widely in mean rating, so each is centred by itself.
        self.datasets = domain_folds(pairs["dataset" if "dataset" in pairs else "domain"])
        self.domains = domain_folds(pairs["domain"])

    def run(self, features: np.ndarray) -> tuple[np.ndarray, float, Ridge]:
        """Held-out predictions, and the penalty and model chosen with all the pairs.

        The predictions are nested: a domain has no say in the penalty that predicts it.
        """
        ridge = RidgeFolds(features, self.gold, self.folds, self.datasets, self.scale)
        penalty, _ = ridge.tune(self.penalties, self._weighted_mean)
        return ridge.nested(self.penalties, self._weighted_mean), penalty, ridge.fit(penalty)

    def _weighted_mean(self, rows: np.ndarray, predictions: np.ndarray) -> float | None:
        gold, domains = self.gold[rows], self.domains[rows]
        total, pairs = 0.0, 0
        for domain in np.unique(domains):
            at = np.flatnonzero(domains == domain)
            if is_constant(gold[at]):
                continue
            if (r := pearson(gold[at], predictions[at])) is None:
                return None
            total, pairs = total + r * len(at), pairs + len(at)
        return total / pairs if pairs else None
