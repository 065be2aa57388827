"""Step 3, the word model: how well each word is matched, and how much it matters.

    match(word)  = sigmoid(g · evidence of a match)
    weight(word) = exp(h · evidence of importance)
    coverage     = Σ weight · match / Σ weight,   over a sentence's words

g and h are fitted so that the harmonic mean of a pair's two coverages follows its rating.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import expit

from azmat.systems.additive.features import Columns, Features, Ratings
from azmat.systems.additive.lexicon import PRIORS
from azmat.systems.additive.segments import both, pair_max, pair_min

KNOTS = PRIORS["knots"]
# The ridge towards the coefficients that are set by hand.
PRIOR_STRENGTH = 5.0
# The same, for the coefficients of a model that is being adapted.
ADAPTED_STRENGTH = 80.0
# Gauss-Newton steps, as shares of the full step.
STEPS = (0.6, 0.9, 0.9, 0.9)


class WordTable:
    """The word columns in two halves: the evidence of a match, and of importance."""

    def __init__(self, features: Features) -> None:
        self.segments = features.segments
        columns = {"match.bias": np.ones(len(self.segments.of_word), np.float32)}
        for name, values in features.words.items():
            if name in KNOTS:
                for low, high in pairwise(KNOTS[name]):
                    columns[f"{name}>{low}"] = ((values - low) / (high - low)).clip(0, 1)
            elif name.startswith(("match.", "weight.")):
                columns[name] = values
        halves = [sorted(n for n in columns if n.startswith(half)) for half in ("match", "weight")]
        self.names = halves[0] + halves[1]
        self._halves = [[columns[name] for name in half] for half in halves]

    @cached_property
    def matrices(self) -> list[np.ndarray]:
        """One row per word."""
        return list(map(np.column_stack, self._halves))

    def judge(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's match and weight."""
        g, h = np.split(coefficients.astype(np.float32), [len(self._halves[0])])
        # Not BLAS, whose last digits depend on a word's place in the batch.
        match = sum(map(np.multiply, self._halves[0], g))
        weight = sum(map(np.multiply, self._halves[1], h))
        return expit(match), np.exp(np.clip(weight, -20, 20))


@dataclass(frozen=True)
class WordModel:
    coefficients: Mapping[str, float]

    def judge(self, table: WordTable) -> tuple[np.ndarray, np.ndarray]:
        return table.judge(np.array([self.coefficients[name] for name in table.names]))

    def measures(self, table: WordTable) -> Columns:
        """Per pair, named like those of ``evidence.measure_pairs``."""
        segments, (match, weight) = table.segments, self.judge(table)
        missed = segments.total(weight * (1 - match))
        share, amount = missed / segments.total(weight), np.log1p(missed)
        measures = {
            "unmatched share: both": 1 - segments.f_score(match, weight),
            "unmatched share: lesser": pair_min(share),
            "unmatched share: greater": pair_max(share),
            "unmatched amount: lesser": pair_min(amount),
            "unmatched amount: greater": pair_max(amount),
            "length: matched": np.log1p(both(segments.total(weight * match))),
        }
        if "match.topic" in self.coefficients:  # a model of the first release
            heaviest = segments.largest(weight * (1 - match)).astype(float)
            measures["heaviest unmatched word: lesser"] = pair_min(heaviest)
            measures["heaviest unmatched word: greater"] = pair_max(heaviest)
        return measures


def fit_word_model(table: WordTable, ratings: Ratings, adapted: WordModel | None) -> WordModel:
    """Penalised least squares of rating = slope · F + each group's own mean."""
    known = adapted.coefficients if adapted else PRIORS["words"]
    start = np.array([known.get(name, 0.0) for name in table.names])
    strength = ADAPTED_STRENGTH if adapted else PRIOR_STRENGTH
    coefficients, target = start.copy(), ratings.centre(ratings.values)
    ridge = np.append(np.full(len(start), strength), 1e-6)
    for step in STEPS:
        f, gradient = f_and_gradient(table, coefficients)
        f = ratings.centre(f)
        slope = max(f @ target, 0) / (f @ f + 1e-6)
        jacobian = np.column_stack([slope * ratings.centre(gradient), f])
        descent = jacobian.T @ (target - slope * f) - ridge * np.append(coefficients - start, 0)
        hessian = jacobian.T @ jacobian + np.diag(ridge)
        coefficients += step * np.linalg.solve(hessian, descent)[:-1]
    return WordModel(dict(zip(table.names, coefficients.tolist(), strict=True)))


def f_and_gradient(table: WordTable, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's F, the harmonic mean of its coverages, and its derivative by each coefficient."""
    segments = table.segments
    match, weight = table.judge(coefficients)
    coverage = segments.mean(match, weight).clip(1e-9)
    a, b = coverage[::2], coverage[1::2]
    by_coverage = (2 * np.column_stack([b, a]) ** 2 / (a + b)[:, None] ** 2).ravel()
    by_match = weight * segments.own(by_coverage / segments.total(weight))
    by_g = segments.weighted_sums(by_match * match * (1 - match), table.matrices[0], per=2)
    by_weight = by_match * (match - segments.own(coverage))
    by_h = segments.weighted_sums(by_weight, table.matrices[1], per=2)
    return 2 * a * b / (a + b), np.column_stack([by_g, by_h])
