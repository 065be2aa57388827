"""Fit an additive system to cached features, refitting all that is learned inside each fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from azmat.features.tables import Features
from azmat.models.additive_curves import fit_curves
from azmat.models.additive_formula import Formula
from azmat.models.additive_ratings import SCALE, Ratings, domain_weights
from azmat.models.additive_words import Evidence, fit_word_model
from azmat.stats.correlation import pearson, summarise

# With smaller domains than this, penalties are compared on all pairs pooled.
SMALLEST_DOMAIN = 20


@dataclass(frozen=True)
class Fit:
    formula: Formula
    penalty: float
    held_out: np.ndarray  # with that penalty
    tuning: list[float | None]  # each penalty's held-out correlation


def fit_additive(
    features: Features,
    gold: ArrayLike,
    domains: Sequence[str],
    folds: np.ndarray,
    penalties: Sequence[float],
    bounds: tuple[float, float],
    groups: Sequence[str] | None = None,
) -> Fit:
    """``groups``, by default the domains, are sets of pairs that may have their own mean rating."""
    trainer = _Trainer(features, np.asarray(gold, dtype=float), domains, groups or domains, bounds)
    held_out = np.empty((len(penalties), len(features)))
    for fold in np.unique(folds):
        held = folds == fold
        unseen = features.select(held)
        held_out[:, held] = [formula.scores(unseen) for formula in trainer.fit(~held, penalties)]
    tuning = [_correlation(trainer.gold, predictions, domains) for predictions in held_out]
    # Ties, and correlations that are undefined throughout, go to the stronger penalty.
    best = max(range(len(penalties)), key=lambda i: (tuning[i] or -1, penalties[i]))
    [formula] = trainer.fit(np.ones(len(features), bool), [penalties[best]])
    return Fit(formula, penalties[best], held_out[best], tuning)


class _Trainer:
    def __init__(
        self,
        features: Features,
        gold: np.ndarray,
        domains: Sequence[str],
        groups: Sequence[str],
        bounds: tuple[float, float],
    ) -> None:
        self.features, self.gold, self.bounds = features, gold, bounds
        self.evidence = Evidence(features)
        self.weights, self.groups = domain_weights(_numbered(domains)), _numbered(groups)

    def fit(self, used: np.ndarray, penalties: Sequence[float]) -> list[Formula]:
        bottom, top = self.bounds
        ratings = self._ratings(used, bottom, top)
        difference = ratings.centre(self.features.pairs["word alignment: nearest"].astype(float))
        if difference @ ratings.centre(ratings.values) > 0:  # The ratings are distances.
            bottom, top = top, bottom
            ratings = self._ratings(used, bottom, top)
        words = fit_word_model(self.evidence, ratings)
        measures = self.features.pairs | words.measures(self.evidence)
        return [Formula(words, it, bottom, top) for it in fit_curves(measures, ratings, penalties)]

    def _ratings(self, used: np.ndarray, bottom: float, top: float) -> Ratings:
        values = SCALE * (self.gold - bottom) / ((top - bottom) or 1)
        return Ratings(values, self.weights * used, self.groups)


def _correlation(gold: np.ndarray, predictions: np.ndarray, domains: Sequence[str]) -> float | None:
    summary = summarise(gold, predictions, domains)
    if min(summary.sizes.values()) < SMALLEST_DOMAIN or summary.weighted_mean is None:
        return pearson(gold, predictions)
    return summary.weighted_mean


def _numbered(names: Sequence[str]) -> np.ndarray:
    return np.unique(np.array(names, dtype=str), return_inverse=True)[1]
