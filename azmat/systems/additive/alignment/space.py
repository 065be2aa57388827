"""Word vectors, centred and half whitened, so that no one direction dominates their cosines."""

from dataclasses import dataclass

import numpy as np
from wordfreq import top_n_list

from azmat.english.frequency import frequency
from azmat.vectors.source import WordVectors

COMMON_WORDS = 20_000


@dataclass(frozen=True)
class Space:
    mean: np.ndarray
    axes: np.ndarray  # one row per principal axis, the strongest first

    def project(self, rows: np.ndarray) -> np.ndarray:
        """A typical word comes out with a length of about 1.

        In float64, so that a row, once rounded to float32, does not depend on the other rows.
        """
        return (rows - self.mean).astype(float) @ self.axes.T.astype(float)


def fit_space(vectors: WordVectors) -> Space:
    """From common English words, so it depends on no training pair."""
    words = top_n_list("en", COMMON_WORDS)
    rows, known = vectors.lookup(words)
    if known.sum() <= 2 * vectors.dimensions:  # too few to estimate a covariance
        length = np.linalg.norm(rows[known], axis=1).mean() if known.any() else 1
        axes = np.eye(vectors.dimensions) / (length or 1)
        return Space(np.zeros(vectors.dimensions, np.float32), axes.astype(np.float32))
    weights = np.sqrt([frequency(word) for word in words])[known]
    rows = rows[known].astype(float)
    covariance = np.atleast_2d(np.cov(rows.T, aweights=weights))
    variances, directions = (part[..., ::-1] for part in np.linalg.eigh(covariance))
    spreads = np.sqrt(variances.clip(1e-6 * variances[0] + 1e-30))
    axes = directions.T / np.sqrt(spreads * spreads.sum())[:, None]
    mean = np.average(rows, axis=0, weights=weights)
    return Space(mean.astype(np.float32), np.ascontiguousarray(axes, dtype=np.float32))
