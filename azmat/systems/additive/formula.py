"""From features to named contributions: each measure takes its own amount off the top score.

A curve is piecewise linear, starts at 0 and never falls, so more difference never scores higher.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from azmat.systems.additive.features import Columns, Features
from azmat.systems.additive.ratings import SCALE, Ratings
from azmat.systems.additive.static_features import DIFFERENT
from azmat.systems.additive.word_model import WordModel, WordTable

SEGMENTS = 4
# These are not differences, so their curves may go either way.
UNSIGNED = frozenset(("length: total", "length: matched"))
# Rated pairs seldom differ in just one of these, so each starts at a deduction, out of 5, that
# counts for as much as PRIOR_PAIRS pairs which do.
EXPECTED = {"role swap": 1.5, "negation": 1.2, "antonyms": 0.6}
PRIOR_PAIRS = 30
# Added to the ridge penalty as FEW_PAIRS / n, so that no penalty is too weak for a small set.
FEW_PAIRS = 20


@dataclass(frozen=True)
class Curves:
    constant: float  # taken off any pair that is not identical; of either sign
    points: Mapping[str, Sequence[Sequence[float]]]  # per measure: knots, and deductions there

    def deductions(self, measures: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Out of 5, per contribution: the part of a measure's name before the colon."""
        different = measures[DIFFERENT].astype(float)
        parts = {"calibration": self.constant * different}
        for name, (knots, heights) in self.points.items():
            part = name.partition(":")[0]
            parts[part] = parts.get(part, 0) + np.interp(measures[name], knots, heights) * different
        return parts


@dataclass(frozen=True)
class Formula:
    words: WordModel
    curves: Curves
    # The ratings of unrelated and of identical sentences, on the raters' own scale.
    bottom: float
    top: float

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Formula":
        words, curves = WordModel(**settings["words"]), Curves(**settings["curves"])
        return cls(words, curves, settings["bottom"], settings["top"])

    def settings(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def bounds(self) -> tuple[float, float]:
        return min(self.bottom, self.top), max(self.bottom, self.top)

    def measures(self, features: Features) -> Columns:
        return features.pairs | self.words.measures(WordTable(features))

    def contributions(self, measures: Columns) -> Columns:
        """What each part adds to the top score."""
        step = (self.top - self.bottom) / SCALE
        # Subtracted from 0.0, since a negated zero prints as -0.
        return {name: 0.0 - step * it for name, it in self.curves.deductions(measures).items()}

    def scores(self, measures: Columns) -> np.ndarray:
        parts = list(self.contributions(measures).values())
        return (self.top + np.sum(parts, axis=0)).clip(*self.bounds)

    def predict(self, features: Features) -> np.ndarray:
        return self.scores(self.measures(features))


def fit_curves(
    measures: Mapping[str, np.ndarray], ratings: Ratings, penalties: Sequence[float]
) -> list[Curves]:
    """For each penalty, non-negative ridge regression on the slopes between knots."""
    knots = {n: _knots(n, v[ratings.used]) for n, v in sorted(measures.items()) if n != DIFFERENT}
    segments = [(name, *ends) for name in knots for ends in pairwise(knots[name])]
    basis = np.array([measures[name].clip(low, high) - low for name, low, high in segments]).T
    names = np.array([name for name, _, _ in segments])
    deducted, centred = SCALE - ratings.values, ratings.centre(basis)
    gram, moments = centred.T @ centred, centred.T @ ratings.centre(deducted)

    variances = {n: max(float(measures[n][ratings.used].var()), 0.003) for n in knots}
    ridge = np.array([variances[name] / (len(knots[name]) - 1) for name in names])
    firmness = np.array([PRIOR_PAIRS * (name in EXPECTED) for name in names])
    expected = np.array([EXPECTED.get(name, 0) for name in names])
    unsigned = np.array([name in UNSIGNED for name in names])

    fits = []
    for penalty in penalties:
        pull = (penalty * ratings.weights.sum() + FEW_PAIRS) * ridge + firmness
        slopes = _least_squares(gram + np.diag(pull), moments + pull * expected, unsigned)
        points, constant = {}, float(ratings.mean(deducted - basis @ slopes))
        for name, its_knots in knots.items():
            own = names == name
            heights = np.append(0, np.cumsum(slopes[own] * np.diff(its_knots)))
            # With no natural zero, a curve is shown relative to the average pair.
            average = float(ratings.mean(basis[:, own] @ slopes[own])) if name in UNSIGNED else 0
            points[name], constant = (its_knots, (heights - average).tolist()), constant + average
        fits.append(Curves(constant, points))
    return fits


def _knots(name: str, values: np.ndarray) -> list[float]:
    """Quantiles, so that each segment has as many pairs to learn from."""
    if name in EXPECTED:
        return [0.0, 1.0]
    quantiles = np.quantile(values.astype(float), np.linspace(0, 1, SEGMENTS + 1))
    return np.unique(quantiles.round(5)).tolist()


def _least_squares(gram: np.ndarray, moments: np.ndarray, unsigned: np.ndarray) -> np.ndarray:
    """Minimise x'Gx - 2m'x, with x >= 0 except where unsigned."""
    root = cholesky(gram)
    target = solve_triangular(root, moments, trans="T")
    both_ways = np.column_stack([root, -root[:, unsigned]])
    solution = nnls(both_ways, target, maxiter=100 * both_ways.shape[1])[0]
    slopes = solution[: len(gram)]
    slopes[unsigned] -= solution[len(gram) :]
    return slopes
