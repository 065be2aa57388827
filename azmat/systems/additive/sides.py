"""Sums over the sentences of many pairs whose words lie end to end in one array."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array


class Sides:
    """Sentences 2k and 2k + 1 make pair k. Each has at least one word."""

    def __init__(self, lengths: np.ndarray) -> None:
        self.lengths = lengths
        self.bounds = np.concatenate([[0], lengths.cumsum()])
        self.of_word = np.repeat(np.arange(len(lengths)), lengths)

    def pairs(self) -> Iterator[tuple[slice, slice]]:
        bounds = self.bounds.tolist()
        for at in range(0, len(self.lengths), 2):
            yield slice(bounds[at], bounds[at + 1]), slice(bounds[at + 1], bounds[at + 2])

    def couples(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every ordered pair of the words under a mask that are in one sentence."""
        words = np.flatnonzero(members)
        side = self.of_word[words]
        first, counts = np.searchsorted(side, side), np.bincount(side)[side]
        others = np.arange(counts.sum()) + np.repeat(first + counts - counts.cumsum(), counts)
        return words.repeat(counts), words[others]

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.bounds[:-1], dtype=float)

    def largest(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.bounds[:-1])

    def mean(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.total(values * weights) / self.total(weights)

    def f_score(self, matches: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Per pair, the harmonic mean of the shares of its two sentences that are matched."""
        a, b = self.mean(matches, weights).clip(1e-3).reshape(-1, 2).T
        return 2 * a * b / (a + b)

    def weighted_sums(self, weights: np.ndarray, rows: np.ndarray, per: int = 1) -> np.ndarray:
        """The weighted sum of the words' rows in each sentence or, with ``per=2``, each pair."""
        layout = (weights.astype(rows.dtype), np.arange(len(rows)), self.bounds[::per])
        return csr_array(layout) @ rows


def both(by_side: np.ndarray) -> np.ndarray:
    return by_side[::2] + by_side[1::2]


def lesser(by_side: np.ndarray) -> np.ndarray:
    return np.minimum(by_side[::2], by_side[1::2])


def greater(by_side: np.ndarray) -> np.ndarray:
    return np.maximum(by_side[::2], by_side[1::2])


def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b)


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.sqrt(dots(rows, rows)), 1e-12)[:, None]
