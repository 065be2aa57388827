"""Fit an additive system to features, refitting all that is learned inside each fold.

A score is what the curves leave, times the share that conflicts keep. The two factors are fitted
in turn, each with the other held still.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from azmat.stats.correlation import summarise
from azmat.systems.additive.conflict_model import ConflictModel, SignTable, fit_conflict_model
from azmat.systems.additive.features import Columns, Features, concatenate, selected
from azmat.systems.additive.formula import Formula, fit_curves
from azmat.systems.additive.ratings import SCALE, Ratings, domain_weights
from azmat.systems.additive.word_model import WordTable, fit_word_model

# A fit learns from at most this many pairs, so that only their words are held in memory.
MOST_PAIRS = 25_000
# With smaller domains than this, penalties are compared on all pairs pooled.
SMALLEST_DOMAIN = 20
# What a rated pair that is there to teach structure counts for, against any other.
STRUCTURE_WEIGHT = 0.5
TURNS = 2

Chunks = Callable[[], Iterable[Features]]


@dataclass(frozen=True)
class Fit:
    formula: Formula
    penalty: float
    held_out: np.ndarray  # with that penalty
    tuning: list[float | None]  # each penalty's held-out correlation


class Start(NamedTuple):
    """What a fit shrinks towards: a whole model, only its conflicts, or neither."""

    formula: Formula | None = None
    conflicts: ConflictModel | None = None


def fit_additive(
    chunks: Chunks,
    pairs: pd.DataFrame,
    folds: np.ndarray,
    penalties: Sequence[float],
    bounds: tuple[float, float],
    start: Start,
) -> Fit:
    """``pairs`` has gold, domain, purpose, and dataset: pairs that may have their own mean."""
    chosen = np.random.default_rng(0).permutation(len(pairs)) < MOST_PAIRS
    sample = _Sample(concatenate(list(selected(chunks(), chosen))), pairs[chosen])
    held_out = np.empty((len(penalties), len(pairs)))
    for fold in np.unique(folds):
        formulas = sample.fit((folds != fold)[chosen], penalties, bounds, start)
        unseen = [
            [it.predict(chunk) for it in formulas] for chunk in selected(chunks(), folds == fold)
        ]
        held_out[:, folds == fold] = np.concatenate(unseen, axis=1)
    rated = (pairs["purpose"] == "ratings").to_numpy()
    tuning = [_correlation(pairs[rated], predictions[rated]) for predictions in held_out]
    # Ties, and correlations that are undefined throughout, go to the stronger penalty.
    best = max(range(len(penalties)), key=lambda i: (tuning[i] or -1, penalties[i]))
    formulas = sample.fit(np.ones(chosen.sum(), bool), penalties, bounds, start)
    return Fit(formulas[best], penalties[best], held_out[best], tuning)


class _Sample:
    def __init__(self, features: Features, pairs: pd.DataFrame) -> None:
        self.gold, self.groups = pairs["gold"].to_numpy(float), pd.factorize(pairs["dataset"])[0]
        self.is_structure = (pairs["purpose"] == "structure").to_numpy()
        kinds = pairs.groupby("dataset")["gold"].transform("nunique").to_numpy()
        self.is_label = self.is_structure & (kinds <= 2)
        self.weights = np.where(self.is_label, 1, STRUCTURE_WEIGHT)
        self.weights[~self.is_structure] = domain_weights(
            pd.factorize(pairs["domain"][~self.is_structure])[0]
        )
        self.measures, self.signs = features.pairs, SignTable(features)
        self.words = WordTable(features)
        self.rated_words = WordTable(features.select(~self.is_label))

    def fit(
        self,
        used: np.ndarray,
        penalties: Sequence[float],
        bounds: tuple[float, float],
        start: Start,
    ) -> list[Formula]:
        """One formula for each penalty."""
        weights, rated = self.weights * used, ~self.is_label
        plain = Ratings(self.gold, weights * ~self.is_structure, self.groups)
        bottom, top = _ends(self.measures, plain, bounds)
        values = SCALE * (self.gold - bottom) / (top - bottom or 1)
        ratings, labels = (Ratings(values, weights * it, self.groups) for it in (rated, ~rated))
        old = start.formula
        conflicts, middling = start.conflicts, [float(np.median(penalties))]
        for turn in range(TURNS + 1):
            kept, taught = np.ones(len(values)), plain.weights
            if conflicts:
                kept, taught = conflicts.kept(self.signs), ratings.weights
            # Least squares of score · kept on the ratings, as least squares of the score itself.
            target = Ratings(values / kept, taught * kept**2, self.groups)
            words = fit_word_model(self.rated_words, target.select(rated), old and old.words)
            measures = self.measures | words.measures(self.words)
            curves = fit_curves(
                measures, target, penalties if turn == TURNS else middling, old and old.curves
            )
            if turn < TURNS:
                scores = curves[0].scores(measures)
                conflicts = fit_conflict_model(self.signs, scores, ratings, labels, start.conflicts)
        return [Formula(words, it, conflicts, bottom, top) for it in curves]


def _ends(measures: Columns, ratings: Ratings, bounds: tuple[float, float]) -> tuple[float, float]:
    """The ratings of unrelated and of identical sentences: reversed, if ratings are distances."""
    difference = ratings.centre(measures["word alignment: nearest"].astype(float))
    deviation = ratings.centre(ratings.values)
    is_distance = difference @ deviation > 1e-9 * np.linalg.norm(deviation)
    return (bounds[1], bounds[0]) if is_distance else bounds


def _correlation(pairs: pd.DataFrame, predictions: np.ndarray) -> float | None:
    summary = summarise(pairs["gold"].to_numpy(float), predictions, pairs["domain"].tolist())
    if min(summary.sizes.values()) < SMALLEST_DOMAIN or summary.weighted_mean is None:
        return summary.pooled
    return summary.weighted_mean
