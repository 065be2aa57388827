"""Fit an additive system to features, refitting all that is learned inside each fold."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from azmat.stats.correlation import summarise
from azmat.systems.additive.features import Columns, Features, concatenate, joined, selected
from azmat.systems.additive.formula import Formula, fit_curves
from azmat.systems.additive.ratings import SCALE, Ratings, domain_weights
from azmat.systems.additive.word_model import WordModel, WordTable, fit_word_model

# The word model learns from at most this many pairs, so that only their words are held in memory.
WORD_MODEL_PAIRS = 15_000
# With smaller domains than this, penalties are compared on all pairs pooled.
SMALLEST_DOMAIN = 20

Chunks = Callable[[], Iterable[Features]]


@dataclass(frozen=True)
class Fit:
    formula: Formula
    penalty: float
    held_out: np.ndarray  # with that penalty
    tuning: list[float | None]  # each penalty's held-out correlation


def fit_additive(
    chunks: Chunks,
    gold: ArrayLike,
    domains: Sequence[str],
    folds: np.ndarray,
    penalties: Sequence[float],
    bounds: tuple[float, float],
    groups: Sequence[str] | None = None,
) -> Fit:
    """``groups``, by default the domains, are sets of pairs that may have their own mean rating."""
    gold = np.asarray(gold, dtype=float)
    weights, members = domain_weights(_numbered(domains)), _numbered(groups or domains)
    fixed = joined([chunk.pairs for chunk in chunks()])
    # One round per fold, and a last one that holds nothing out.
    used = [weights * (folds != fold) for fold in np.unique(folds)] + [weights]
    rounds = [_scaled(Ratings(gold, it, members), fixed, bounds) for it in used]
    models = _word_models(chunks, [ratings for _, ratings in rounds])
    learned = [[m.measures(evidence) for m in models] for evidence in map(WordTable, chunks())]
    held_out = np.empty((len(penalties), len(gold)))
    for at, (ends, ratings) in enumerate(rounds):
        measures = fixed | joined([chunk[at] for chunk in learned])
        curves = fit_curves(measures, ratings, penalties)
        formulas = [Formula(models[at], it, *ends) for it in curves]
        held_out[:, ~ratings.used] = [it.scores(measures)[~ratings.used] for it in formulas]
    tuning = [_correlation(gold, predictions, domains) for predictions in held_out]
    # Ties, and correlations that are undefined throughout, go to the stronger penalty.
    best = max(range(len(penalties)), key=lambda i: (tuning[i] or -1, penalties[i]))
    return Fit(formulas[best], penalties[best], held_out[best], tuning)


def _scaled(
    given: Ratings, measures: Columns, bounds: tuple[float, float]
) -> tuple[tuple[float, float], Ratings]:
    """The ratings of unrelated and of identical sentences, and all rescaled to run from 0 to 5."""
    difference = given.centre(measures["word alignment: nearest"].astype(float))
    deviation = given.centre(given.values)
    is_distance = difference @ deviation > 1e-9 * np.linalg.norm(deviation)
    bottom, top = bounds[::-1] if is_distance else bounds
    values = SCALE * (given.values - bottom) / (top - bottom or 1)
    return (bottom, top), Ratings(values, given.weights, given.groups)


def _word_models(chunks: Chunks, rounds: Sequence[Ratings]) -> list[WordModel]:
    chosen = np.random.default_rng(0).permutation(len(rounds[0].values)) < WORD_MODEL_PAIRS
    evidence = WordTable(concatenate(list(selected(chunks(), chosen))))
    samples = (Ratings(it.values[chosen], it.weights[chosen], it.groups[chosen]) for it in rounds)
    return [fit_word_model(evidence, ratings) for ratings in samples]


def _correlation(gold: np.ndarray, predictions: np.ndarray, domains: Sequence[str]) -> float | None:
    summary = summarise(gold, predictions, domains)
    if min(summary.sizes.values()) < SMALLEST_DOMAIN or summary.weighted_mean is None:
        return summary.pooled
    return summary.weighted_mean


def _numbered(names: Sequence[str]) -> np.ndarray:
    return np.unique(np.array(names, dtype=str), return_inverse=True)[1]
