"""Align two sentences' phrases one to one. A phrase's vector is the sum of its words' vectors.

A phrase is a word with all that depends on it, or the whole sentence. These are the GCG tree's
maximal projections, read straight from the dependencies, which takes far less than building it.
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.sides import Sides, both, unit


class Phrases:
    """Phrase k runs from word ``first[k]`` to word ``last[k]``."""

    def __init__(self, words: Words, vectors: np.ndarray) -> None:
        first, last = _extents(words.head)
        bounds = words.sides.bounds
        spans = np.concatenate(
            [(first * len(words) + last)[last > first], bounds[:-1] * len(words) + bounds[1:] - 1]
        )
        self.first, self.last = np.divmod(np.unique(spans), len(words))
        self.sides = Sides(np.bincount(words.sides.of_word[self.first]))
        sizes = self.last - self.first + 1
        starts = np.concatenate([[0], sizes.cumsum()])
        members = np.arange(starts[-1]) + np.repeat(self.first - starts[:-1], sizes)
        inside = csr_array((np.ones(len(members), np.float32), members, starts))
        self.vectors = unit(inside @ vectors)
        self.weights = inside @ words.information / sizes

    def links(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Per pair: the phrases of the first sentence, their partners, and their cosines."""
        for a, b in self.sides.pairs():
            cosines = self.vectors[a] @ self.vectors[b].T
            i, j = linear_sum_assignment(cosines, maximize=True)
            yield a.start + i, b.start + j, cosines[i, j]

    def similarity(self) -> np.ndarray:
        """Per pair, the weighted mean cosine of a phrase with its partner, or 0 if it has none."""
        i, j, cosines = map(np.concatenate, zip(*self.links(), strict=True))
        linked = np.zeros(len(self.weights))
        linked[i] = linked[j] = cosines
        return both(self.sides.total(linked * self.weights)) / both(self.sides.total(self.weights))


def _extents(heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last word under each word. Each round reaches twice as far up the trees."""
    first, last, above = np.arange(len(heads)), np.arange(len(heads)), heads
    for _ in range(len(heads).bit_length()):
        np.minimum.at(first, above, first.copy())
        np.maximum.at(last, above, last.copy())
        above = above[above]
    return first, last
