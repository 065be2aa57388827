"""Step 5, the conflict model: what share of a pair's score its moved and contrary words leave.

    conflict(word) = (u · signs) · exp(v · scales),   u ≥ 0
    kept           = 1 / (1 + Σ conflict),            over both sentences' words

A sign says that the word changed its role, say, or is denied. The scales say how far to trust
that, and how much it matters. A word with no sign costs nothing, and no sign raises a score.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from azmat.systems.additive.features import Columns, Features, Ratings
from azmat.systems.additive.lexicon import PRIORS

SIGN, SCALE = "sign.", "scale."
_CONTRARIES = ("negation", "opposites", "contrary")
# The ridge on signs and on scales: towards 0 when they are learned afresh, or else to their start.
FRESH, INHERITED = (3.0, 3.0), (3000.0, 300.0)
# Misparses give false signs in proportion to the pairs, and would wear a start down. So but for
# negations and opposites, each rating adds this share to its ridge.
PER_RATING = 0.02
# The loss's rough second derivative by a sign's weight and a scale's; and by the slope and the
# threshold that turn a score into the odds of a label. They only set the optimiser's step sizes.
CURVATURE, LINK_CURVATURE = (2500, 25), (4, 4)
ITERATIONS = 80


class SignTable:
    """The columns of signs and of scales as two matrices, for the words that have any sign."""

    def __init__(self, features: Features) -> None:
        columns, self.size = features.words, len(features)
        halves = [sorted(n for n in columns if n.startswith(half)) for half in (SIGN, SCALE)]
        self.sign_names, self.names = halves[0], halves[0] + halves[1]
        self.words = np.flatnonzero(sum(columns[name] for name in self.sign_names))
        self.pairs = features.segments.of_word[self.words] // 2
        tables = (np.column_stack([columns[name][self.words] for name in half]) for half in halves)
        self.signs, self.scales = (table.astype(float) for table in tables)

    def by_pair(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.pairs, values, self.size)


@dataclass(frozen=True)
class ConflictModel:
    coefficients: Mapping[str, float]

    def by_word(self, table: SignTable) -> Columns:
        """Each kind of conflict, the part of a sign's name before the colon, for table.words."""
        coefficients = np.array([self.coefficients[name] for name in table.names])
        u, v = np.split(coefficients, [len(table.sign_names)])
        scale = np.exp(np.einsum("ij,j", table.scales, v))
        kinds: Columns = {}
        for name, weight, sign in zip(table.sign_names, u, table.signs.T, strict=True):
            kind = name.removeprefix(SIGN).partition(":")[0]
            kinds[kind] = kinds.get(kind, 0) + weight * sign * scale
        return kinds

    def shares(self, table: SignTable) -> Columns:
        """Per pair, the share of its score that each kind of conflict takes."""
        kinds = {kind: table.by_pair(sizes) for kind, sizes in self.by_word(table).items()}
        whole = 1 + sum(kinds.values())
        return {kind: size / whole for kind, size in kinds.items()}

    def kept(self, table: SignTable) -> np.ndarray:
        return 1 - np.sum(list(self.shares(table).values()), axis=0)

    def times(self, factor: float) -> "ConflictModel":
        items = self.coefficients.items()
        return ConflictModel({n: u * factor if n.startswith(SIGN) else u for n, u in items})


def fit_conflict_model(
    table: SignTable,
    scores: np.ndarray,
    ratings: Ratings,
    labels: Ratings,
    start: ConflictModel | None,
) -> ConflictModel:
    """Least squares on ratings and a logistic loss on labels. ``scores`` ignore conflicts."""
    sizes = signs, scales = table.signs.shape[1], table.scales.shape[1]
    known = start.coefficients if start else PRIORS["conflicts"]
    prior = np.array([known.get(name, 0.0) for name in table.names])
    is_contrary = [any(kind in name for kind in _CONTRARIES) for name in table.names]
    growth = np.where(is_contrary, 1, 1 + PER_RATING * ratings.used.sum())
    held = np.repeat(INHERITED, sizes) * growth
    ridge = np.where([name in known for name in table.names], held, np.repeat(FRESH, sizes))
    groups, is_paraphrase = ratings.groups, labels.values > 0
    # L-BFGS is quickest where a step of one size suits every parameter.
    unit = np.append(ridge + np.repeat(CURVATURE, sizes), LINK_CURVATURE) ** -0.5

    def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
        u, v, (slope, threshold) = np.split(steps * unit, [signs, signs + scales])
        scale = np.exp((table.scales @ v).clip(max=10))
        conflict = table.signs @ u * scale
        kept = 1 / (1 + table.by_pair(conflict))
        # A group of raters may be more lenient than another, which shifts its pairs' scores.
        excess = np.bincount(groups, ratings.weights * kept * (ratings.values - scores * kept))
        leniency = excess / (np.bincount(groups, ratings.weights * kept**2) + 1e-9)
        shifted = scores + leniency[groups]
        error, margin = shifted * kept - ratings.values, scores * kept - threshold
        logit, deviation = slope * margin, np.append(u, v) - prior
        log_loss = np.logaddexp(0, logit) - is_paraphrase * logit
        value = ratings.weights @ error**2 + labels.weights @ log_loss + ridge @ deviation**2

        by_logit = labels.weights * (expit(logit) - is_paraphrase)
        by_kept = 2 * ratings.weights * error * shifted + by_logit * slope * scores
        by_conflict = (-by_kept * kept**2)[table.pairs]
        by_u, by_v = by_conflict * scale @ table.signs, by_conflict * conflict @ table.scales
        by_link = by_logit @ margin, -slope * by_logit.sum()
        return value, np.append(np.append(by_u, by_v) + 2 * ridge * deviation, by_link) * unit

    bounds = [(0, None)] * signs + [(None, None)] * scales + [(1, 6), (None, None)]
    first, options = np.append(prior, [2, 3.5]) / unit, {"maxiter": ITERATIONS}
    found = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return ConflictModel(dict(zip(table.names, (found * unit)[:-2].tolist(), strict=True)))
