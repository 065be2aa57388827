"""Score only the candidates that could be among a query's best.

Each query's nearest few are scored first. A ridge regression then learns, from those scores, how
this model's score follows the cheap measures, and how far it strays. Whatever could still reach the
query's top is scored next, and so on, until nothing could.
"""

from collections.abc import Callable

import numpy as np

# A candidate is scored if its estimate, plus this many standard errors, would reach the top.
MARGIN = 3.5
FIRST_ROUND = 16
# With few queries the first round is longer, so that the regression has this many pairs.
LEAST_PAIRS = 2000
PENALTY = 3.0
# A query's own error is mixed with that of all queries, which counts as this many pairs.
POOLED_PAIRS = 10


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
    """Each cell's score, and each query's standard error. Each query has its own intercept."""
    known = np.isfinite(scores)
    query, counts = known.nonzero()[0], known.sum(axis=1, keepdims=True).clip(1)
    table = np.column_stack([measures[known], scores[known]])
    means = np.zeros((len(scores), table.shape[1]))
    np.add.at(means, query, table)
    means /= counts
    x, y = np.hsplit(table - means[query], [-1])
    ridge = PENALTY * np.diag((x**2).sum(axis=0) / max(len(x), 1) + 1e-9)
    slopes = np.linalg.solve(x.T @ x + ridge, x.T @ y[:, 0])
    intercepts = means[:, -1] - means[:, :-1] @ slopes
    estimates = measures @ slopes.astype(np.float32) + intercepts[:, None]
    squares = np.nansum((scores - estimates) ** 2, axis=1, keepdims=True)
    pooled = POOLED_PAIRS * squares.sum() / counts.sum()
    return estimates, np.sqrt((squares + pooled) / (counts + POOLED_PAIRS))
