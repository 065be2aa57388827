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
from azmat.systems.additive.features import Columns, Features, concatenate, joined, selected
from azmat.systems.additive.formula import FEW_PAIRS, Curves, Formula, fit_curves
from azmat.systems.additive.ratings import SCALE, Ratings, domain_weights
from azmat.systems.additive.word_model import WordModel, WordTable, fit_word_model

# The word and conflict models learn from at most this many pairs, whose words are held in memory.
MOST_PAIRS = 25_000
# With smaller domains than this, penalties are compared on all pairs pooled.
SMALLEST_DOMAIN = 20
# What a pair that is there to teach structure counts for, against any other: rated, or labelled.
STRUCTURE_WEIGHT, LABEL_WEIGHT = 0.5, 0.05
TURNS = 2

Chunks = Callable[[], Iterable[Features]]


@dataclass(frozen=True)
class Fit:
    formula: Formula
    penalty: float
    held_out: np.ndarray  # with that penalty
    tuning: list[float | None]  # each penalty's held-out correlation


class Start(NamedTuple):
    """What a fit shrinks towards: a whole model, only its conflicts, or nothing learned."""

    words: WordModel | None = None
    curves: Curves | None = None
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
    fixed = joined([chunk.pairs for chunk in chunks()])
    # One round per fold, and a last one that holds nothing out.
    outside = [folds == fold for fold in np.unique(folds)] + [np.zeros(len(pairs), bool)]
    rounds = [_Round.of(pairs, ~held, fixed, bounds) for held in outside]
    models = _word_level_models(chunks, rounds, float(np.median(penalties)), start)
    tables = ((WordTable(chunk), SignTable(chunk)) for chunk in chunks())
    learned = [[(w.measures(words), c.kept(signs)) for w, c in models] for words, signs in tables]
    held_out = np.empty((len(penalties), len(pairs)))
    for at, (it, held) in enumerate(zip(rounds, outside, strict=True)):
        measures = fixed | joined([chunk[at][0] for chunk in learned])
        kept = np.concatenate([chunk[at][1] for chunk in learned])
        curves = fit_curves(measures, it.before(kept), penalties, start.curves)
        scores = np.array([each.scores(measures) * kept for each in curves]).clip(0, SCALE)
        held_out[:, held] = it.bottom + (it.top - it.bottom) * scores[:, held] / SCALE
    rated = (pairs["purpose"] == "ratings").to_numpy()
    tuning = [_correlation(pairs[rated], predictions[rated]) for predictions in held_out]
    # Ties, and correlations that are undefined throughout, go to the stronger penalty.
    best = max(range(len(penalties)), key=lambda i: (tuning[i] or -1, penalties[i]))
    words, conflicts = models[-1]
    formula = Formula(words, curves[best], conflicts, it.bottom, it.top)
    return Fit(formula, penalties[best], held_out[best], tuning)


class _Round(NamedTuple):
    """What one fit learns from, with ratings rescaled from ``bottom`` and ``top`` to 0 and 5."""

    bottom: float
    top: float
    ratings: Ratings
    labels: Ratings  # paraphrase or not: these teach only the conflict model
    is_structure: np.ndarray

    @classmethod
    def of(
        cls, pairs: pd.DataFrame, used: np.ndarray, measures: Columns, bounds: tuple[float, float]
    ) -> "_Round":
        gold, groups = pairs["gold"].to_numpy(float), pd.factorize(pairs["dataset"])[0]
        is_structure = (pairs["purpose"] == "structure").to_numpy()
        is_label = (
            is_structure & (pd.Series(gold).groupby(groups).transform("nunique") <= 2).to_numpy()
        )
        weights = np.zeros(len(gold))
        weights[~is_structure] = domain_weights(pd.factorize(pairs["domain"][~is_structure])[0])
        bottom, top = _ends(measures, Ratings(gold, weights * used, groups), bounds)
        values = SCALE * (gold - bottom) / (top - bottom or 1)
        weights[is_structure & ~is_label] = STRUCTURE_WEIGHT
        ratings, labels = (
            Ratings(values, it * used, groups) for it in (weights, LABEL_WEIGHT * is_label)
        )
        return cls(bottom, top, ratings, labels, is_structure)

    def select(self, chosen: np.ndarray) -> "_Round":
        ratings, labels = self.ratings.select(chosen), self.labels.select(chosen)
        return _Round(self.bottom, self.top, ratings, labels, self.is_structure[chosen])

    def before(self, kept: np.ndarray | None) -> Ratings:
        """Ratings to which a score before conflicts can be fitted by plain least squares.

        Until the conflicts are known, the pairs that are there to teach them are left out.
        """
        values, weights, groups = self.ratings.values, self.ratings.weights, self.ratings.groups
        if kept is None:
            return Ratings(values, weights * ~self.is_structure, groups)
        return Ratings(values / kept, weights * kept**2, groups)


def _word_level_models(
    chunks: Chunks, rounds: Sequence[_Round], penalty: float, start: Start
) -> list[tuple[WordModel, ConflictModel]]:
    chosen = np.random.default_rng(0).permutation(len(rounds[0].is_structure)) < MOST_PAIRS
    features = concatenate(list(selected(chunks(), chosen)))
    rated = rounds[-1].ratings.used[chosen]
    all_words, rated_words = WordTable(features), WordTable(features.select(rated))
    signs, models = SignTable(features), []
    for it in (it.select(chosen) for it in rounds):
        conflicts = inherited = start.conflicts
        if start.words and start.curves and inherited:
            # New raters may use less of the scale, for conflicts as for all else.
            before = start.curves.scores(features.pairs | start.words.measures(all_words))
            x, y = map(it.ratings.centre, (before * inherited.kept(signs), it.ratings.values))
            conflicts = inherited = inherited.times(
                np.clip((x @ y + FEW_PAIRS) / (x @ x + FEW_PAIRS), 0, 1)
            )
        for _ in range(TURNS):
            target = it.before(conflicts.kept(signs) if conflicts else None)
            words = fit_word_model(rated_words, target.select(rated), start.words)
            measures = features.pairs | words.measures(all_words)
            scores = fit_curves(measures, target, [penalty], start.curves)[0].scores(measures)
            conflicts = fit_conflict_model(signs, scores, it.ratings, it.labels, inherited)
        assert conflicts
        models.append((words, conflicts))
    return models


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
