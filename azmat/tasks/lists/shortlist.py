"""Score only the candidates that could be among a query's best.

Each query's nearest few are scored first. A ridge regression then learns, from those scores, how
this model's score follows the cheap measures, and how far it strays. Whatever could still reach the
query's top is scored next, and so on, until nothing could.
"""

from collections.abc import Callable

import numpy as np

# A candidate is scored if its estimate, plus this many mean errors, would reach the top.
# On real sentences 4.5 finds about 98% of the top five, and 0.5 more scores a third more pairs.
MARGIN = 5.5
FIRST_ROUND = 16
# With few queries the first round is longer, so that the regression has this many pairs.
LEAST_PAIRS = 2000
PENALTY = 3.0
# No estimate is taken to have less than this share of the usual error.
LEAST_ERROR = 0.4


def score_promising(
    measures: np.ndarray, top: int, score: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """Queries by candidates, NaN where unscored. ``score`` takes the places of some such cells."""
    height, width, _ = measures.shape
    scores, tried = np.full((height, width), np.nan), np.zeros((height, width), bool)
    wanted = tried.copy()
    wanted[:, : max(FIRST_ROUND, 2 * top, LEAST_PAIRS // height)] = True
    while wanted.any():
        scores[wanted] = score(*wanted.nonzero())
        tried |= wanted
        if tried.all():
            break
        estimates, errors = _estimate(measures, scores)
        to_beat = -np.partition(-np.nan_to_num(scores, nan=-np.inf), top - 1)[:, top - 1, None]
        wanted = ~tried & (estimates + MARGIN * errors > to_beat)
        # A round at most doubles a query's pairs, since the score to beat may rise.
        for query in np.flatnonzero(wanted.sum(axis=1) > tried.sum(axis=1)):
            hopeful = np.flatnonzero(wanted[query])
            ranked = hopeful[np.argsort(-estimates[query, hopeful], kind="stable")]
            wanted[query, ranked[tried[query].sum() :]] = False
    return scores


def _estimate(measures: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's score, and that estimate's mean error, which is larger for short, vague texts."""
    estimates = _regress(measures, scores)
    errors = np.abs(scores - estimates)
    usual = np.nansum(errors) / max(np.isfinite(errors).sum(), 1)
    return estimates, np.maximum(_regress(measures, errors), LEAST_ERROR * usual)


def _regress(measures: np.ndarray, values: np.ndarray) -> np.ndarray:
    """From the cells that have a value to all cells. Each query has its own intercept."""
    known = np.isfinite(values)
    query, table = known.nonzero()[0], np.column_stack([measures[known], values[known]])
    means = np.zeros((len(values), table.shape[1]))
    np.add.at(means, query, table)
    means /= known.sum(axis=1, keepdims=True).clip(1)
    x, y = np.hsplit(table - means[query], [-1])
    ridge = PENALTY * np.diag((x**2).sum(axis=0) / max(len(x), 1) + 1e-9)
    slopes = np.linalg.solve(x.T @ x + ridge, x.T @ y[:, 0])
    intercepts = means[:, -1] - means[:, :-1] @ slopes
    return measures @ slopes.astype(np.float32) + intercepts[:, None]
