"""The conflict model: how much of a pair's score its moved and contrary words leave standing.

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

from azmat.systems.additive.features import Columns, Features
from azmat.systems.additive.ratings import Ratings

SIGN, SCALE = "sign.", "scale."
# How firmly signs and scales are held at 0 when they are learned afresh, or else at their start.
FRESH, INHERITED = (3.0, 3.0), (3000.0, 300.0)
ITERATIONS = 80


class SignTable:
    """The columns of signs and of scales as two matrices, for the words that have any sign."""

    def __init__(self, features: Features) -> None:
        columns, self.size = features.words, len(features)
        halves = [sorted(n for n in columns if n.startswith(half)) for half in (SIGN, SCALE)]
        self.sign_names, self.names = halves[0], halves[0] + halves[1]
        self.words = np.flatnonzero(sum(columns[name] for name in self.sign_names))
        self.pairs = features.sides.of_word[self.words] // 2
        self.signs, self.scales = (
            np.column_stack([columns[name][self.words] for name in half]).astype(float)
            for half in halves
        )

    def by_pair(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.pairs, values, self.size)


@dataclass(frozen=True)
class ConflictModel:
    coefficients: Mapping[str, float]

    def by_word(self, table: SignTable) -> Columns:
        """Each kind of conflict, the part of a sign's name before the colon, for table.words."""
        u, v = np.split(
            np.array([self.coefficients[n] for n in table.names]), [len(table.sign_names)]
        )
        scale = np.exp(np.einsum("ij,j", table.scales, v))
        kinds: Columns = {}
        for name, weight, sign in zip(table.sign_names, u, table.signs.T, strict=True):
            kind = name.removeprefix(SIGN).partition(":")[0]
            kinds[kind] = kinds.get(kind, 0) + weight * sign * scale
        return kinds

    def shares(self, table: SignTable) -> Columns:
        """Per pair, the share of its score that each kind of conflict takes."""
        kinds = {kind: table.by_pair(it) for kind, it in self.by_word(table).items()}
        whole = 1 + sum(kinds.values())
        return {kind: it / whole for kind, it in kinds.items()}

    def times(self, factor: float) -> "ConflictModel":
        items = self.coefficients.items()
        return ConflictModel({n: it * factor if n.startswith(SIGN) else it for n, it in items})

    def kept(self, table: SignTable) -> np.ndarray:
        return 1 - np.sum(list(self.shares(table).values()), axis=0)


def fit_conflict_model(
    table: SignTable,
    scores: np.ndarray,
    ratings: Ratings,
    labels: Ratings,
    start: ConflictModel | None,
) -> ConflictModel:
    """Least squares on ratings and a logistic loss on labels. ``scores`` ignore conflicts.

    A group of raters may be more lenient than another, which shifts ``scores`` for its pairs.
    """
    count, size, groups = len(table.sign_names), len(table.names), ratings.groups
    centre = np.array([start.coefficients[name] if start else 0 for name in table.names])
    firmness = np.repeat(INHERITED if start else FRESH, [count, size - count])
    label_weights, is_paraphrase = labels.weights, labels.values > 0
    unit = np.repeat([0.02, 0.2, 0.5], [count, size - count, 2])  # so that all steps are alike

    def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
        weights, (slope, middle) = np.split(steps * unit, [size])
        scale = np.exp((table.scales @ weights[count:]).clip(max=10))
        conflict = table.signs @ weights[:count] * scale
        kept = 1 / (1 + table.by_pair(conflict))
        weighted = ratings.weights * kept
        leniency = np.bincount(groups, weighted * (ratings.values - scores * kept))
        shifted = scores + (leniency / (np.bincount(groups, weighted * kept) + 1e-9))[groups]
        error = shifted * kept - ratings.values
        logit = slope * (scores * kept - middle)
        surprise = label_weights * (expit(logit) - is_paraphrase)
        by_kept = 2 * ratings.weights * error * shifted + surprise * slope * scores
        by_word = (-by_kept * kept**2)[table.pairs]
        pull = firmness * (weights - centre)
        by_weights = np.append(by_word * scale @ table.signs, by_word * conflict @ table.scales)
        by_link = surprise @ (scores * kept - middle), -slope * surprise.sum()
        value = ratings.weights @ error**2 + pull @ (weights - centre)
        value += label_weights @ (np.logaddexp(0, logit) - is_paraphrase * logit)
        return value, np.append(by_weights + 2 * pull, by_link) * unit

    bounds = [(0, None)] * count + [(None, None)] * (size - count) + [(1, 6), (None, None)]
    first, options = np.append(centre, [2, 3.5]) / unit, {"maxiter": ITERATIONS}
    found = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return ConflictModel(dict(zip(table.names, (found * unit)[:size].tolist(), strict=True)))
