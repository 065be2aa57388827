"""Step 4, the curves, and the formula that makes named contributions of steps 3 to 5.

A curve is piecewise linear, starts at 0 and never falls, so more difference never scores higher.
Conflicts then take their shares of what the curves leave.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from azmat.systems.additive.conflict_model import ConflictModel, SignTable
from azmat.systems.additive.features import DIFFERENT, SCALE, Columns, Features, Ratings
from azmat.systems.additive.lexicon import PRIORS
from azmat.systems.additive.word_model import WordModel, WordTable

_QUANTILES = np.linspace(0, 1, 5)
# These are not differences, so their curves may go either way.
UNSIGNED = frozenset(("length: total", "length: matched"))
# Added to the ridge penalty as FEW_PAIRS / n, so that no penalty is too weak for a small set.
FEW_PAIRS = 20
# The same, for the curves of a model that is being adapted.
ADAPTED_PAIRS = 200
# Parts of features' names as stored models may have them, and as they are now.
_RENAMED = {
    "ousts": "displaces",
    "encoder.stress": "encoder.norm",
    "encoder.echo": "encoder.first.central",
}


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

    def scores(self, measures: Mapping[str, np.ndarray]) -> np.ndarray:
        """From 0 to 5, before conflicts."""
        return (SCALE - np.sum(list(self.deductions(measures).values()), axis=0)).clip(0)


@dataclass(frozen=True)
class Formula:
    words: WordModel
    curves: Curves
    conflicts: ConflictModel | None  # The first release had curves for these too.
    # The ratings of unrelated and of identical sentences, on the raters' own scale.
    bottom: float
    top: float

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Formula":
        # A model gives no weight to a feature that is newer than itself.
        words = WordModel({"weight.excused": 0.0} | _renamed(**settings["words"]))
        curves = Curves(**settings["curves"])
        conflicts = None
        if settings["features"] > 1:
            newer = dict.fromkeys(PRIORS["conflicts"], 0.0)
            conflicts = ConflictModel(newer | _renamed(**settings["conflicts"]))
        return cls(words, curves, conflicts, settings["bottom"], settings["top"])

    @property
    def bounds(self) -> tuple[float, float]:
        return min(self.bottom, self.top), max(self.bottom, self.top)

    def contributions(self, features: Features) -> Columns:
        """What each part adds to the top score."""
        parts = self.curves.deductions(features.pairs | self.words.measures(WordTable(features)))
        if self.conflicts:
            left = np.maximum(SCALE - sum(parts.values()), 0)
            shares = self.conflicts.shares(SignTable(features))
            parts |= {kind: left * share for kind, share in shares.items()}
        step = (self.top - self.bottom) / SCALE
        # Subtracted from 0.0, since a negated zero prints as -0.
        return {name: 0.0 - step * part for name, part in parts.items()}

    def predict(self, features: Features) -> np.ndarray:
        return np.clip(self.top + sum(self.contributions(features).values()), *self.bounds)


def _renamed(coefficients: Mapping[str, float]) -> dict[str, float]:
    for old, new in _RENAMED.items():
        coefficients = {name.replace(old, new): value for name, value in coefficients.items()}
    return dict(coefficients)


def fit_curves(
    measures: Columns, ratings: Ratings, penalties: Sequence[float], adapted: Curves | None = None
) -> list[Curves]:
    """For each penalty, non-negative ridge regression on the slopes between knots."""
    knots = {}
    for name in sorted(measures.keys() - {DIFFERENT}):  # Each segment has as many pairs.
        quantiles = np.quantile(measures[name][ratings.used].astype(float), _QUANTILES)
        knots[name] = np.unique(quantiles.round(5)).tolist()
    if adapted:
        knots = {name: list(adapted.points[name][0]) for name in knots}
    segments = [(name, *ends) for name in knots for ends in pairwise(knots[name])]
    rises = [measures[name].clip(low, high) - low for name, low, high in segments]
    basis = np.reshape(rises, (len(segments), len(ratings.values))).T
    names = np.array([name for name, _, _ in segments])
    deducted, centred = SCALE - ratings.values, ratings.centre(basis)
    gram, moments = centred.T @ centred, centred.T @ ratings.centre(deducted)

    variances = {n: max(float(measures[n][ratings.used].var()), 0.003) for n in knots}
    spread = np.array([variances[name] / (len(knots[name]) - 1) for name in names])
    prior_pairs, prior = FEW_PAIRS, np.zeros(len(names))
    if adapted:
        slopes = np.concatenate([np.diff(adapted.points[n][1]) / np.diff(knots[n]) for n in knots])
        # New raters may use more or less of the scale.
        stretch = (slopes @ moments + FEW_PAIRS) / (slopes @ gram @ slopes + FEW_PAIRS)
        prior_pairs, prior = ADAPTED_PAIRS, slopes * max(stretch, 0)
    unsigned = np.array([name in UNSIGNED for name in names], bool)

    fits = []
    for penalty in penalties:
        ridge = (penalty * ratings.weights.sum() + prior_pairs) * spread
        slopes = _least_squares(gram + np.diag(ridge), moments + ridge * prior, unsigned)
        points, constant = {}, float(ratings.mean(deducted - basis @ slopes))
        for name, its_knots in knots.items():
            own = names == name
            heights = np.append(0, np.cumsum(slopes[own] * np.diff(its_knots)))
            # With no natural zero, a curve is shown relative to the average pair.
            average = float(ratings.mean(basis[:, own] @ slopes[own])) if name in UNSIGNED else 0
            points[name], constant = (its_knots, (heights - average).tolist()), constant + average
        fits.append(Curves(constant, points))
    return fits


def _least_squares(gram: np.ndarray, moments: np.ndarray, unsigned: np.ndarray) -> np.ndarray:
    """Minimise x'Gx - 2m'x, with x >= 0 except where unsigned."""
    if not len(gram):  # All pairs are alike.
        return moments
    root = cholesky(gram)
    target = solve_triangular(root, moments, trans="T")
    both_ways = np.column_stack([root, -root[:, unsigned]])
    solution = nnls(both_ways, target, maxiter=100 * both_ways.shape[1])[0]
    slopes = solution[: len(gram)]
    slopes[unsigned] -= solution[len(gram) :]
    return slopes
