"""Sums over the sentences of many pairs whose words lie end to end in one array."""

from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np
from scipy.sparse import csr_array


class Sides:
    """Sentences 2k and 2k + 1 make pair k. Each has at least one word."""

    def __init__(self, lengths: np.ndarray) -> None:
        self.lengths = lengths
        self.bounds = np.concatenate([[0], lengths.cumsum()])
        self.of_word = np.repeat(np.arange(len(lengths)), lengths)

    def arranged(self, order: np.ndarray) -> tuple["Sides", np.ndarray]:
        """The sentences in ``order``, which may repeat them, and where each word came from."""
        return Sides(self.lengths[order]), ranges(self.bounds[order], self.lengths[order])

    def slices(self) -> Iterator[slice]:
        return starmap(slice, pairwise(self.bounds.tolist()))

    def pairs(self) -> Iterator[tuple[slice, slice]]:
        slices = self.slices()
        return zip(slices, slices, strict=True)

    def couples(self, members: np.ndarray, across: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Every ordered pair of the words under a mask that are in one sentence.

        Or, ``across``, of which one is in a pair's first sentence and the other in its second.
        """
        words = np.flatnonzero(members)
        side = self.of_word[words]
        counts = np.bincount(side, minlength=len(self.lengths))
        own, other = (words[side % 2 == 0], side[side % 2 == 0] + 1) if across else (words, side)
        sizes = counts[other]
        return own.repeat(sizes), words[ranges(counts.cumsum()[other] - sizes, sizes)]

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

    def weighted_sums(
        self, weights: np.ndarray, rows: np.ndarray, source: np.ndarray | None = None, per: int = 1
    ) -> np.ndarray:
        """The weighted sum of the words' rows in each sentence or, with ``per=2``, each pair.

        ``source`` names each word's row, if the rows are not one to a word.
        """
        columns, bounds = np.arange(len(rows)) if source is None else source, self.bounds[::per]
        layout = (weights.astype(rows.dtype), columns, bounds)
        return csr_array(layout, shape=(len(bounds) - 1, len(rows))) @ rows


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """``np.arange(start, start + length)`` for each, end to end."""
    found = np.repeat(starts + lengths - lengths.cumsum(), lengths)
    found += np.arange(len(found))
    return found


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
