"""Align two sentences' phrases one to one. A phrase's vector is the sum of its words' vectors.

A phrase is a word with all that depends on it, or the whole sentence. These are the GCG tree's
maximal projections, read straight from the dependencies, which takes far less than building it.
"""

import numpy as np
from scipy.sparse import csr_array

from azmat.systems.additive.block import Block, Words
from azmat.systems.additive.segments import Cells, Segments, both, pair_min, ranges, unit


class Phrases:
    """Phrase k runs from word ``first[k]`` to word ``last[k]``."""

    def __init__(self, words: Words | Block, vectors: np.ndarray) -> None:
        first, last = _extents(words.head)
        bounds = words.segments.bounds
        subtrees = (first * len(words) + last)[last > first]
        spans = np.append(subtrees, bounds[:-1] * len(words) + bounds[1:] - 1)
        self.first, self.last = np.divmod(np.unique(spans), len(words))
        self.segments = Segments(np.bincount(words.segments.of_word[self.first]))
        sizes = self.last - self.first + 1
        starts = np.concatenate([[0], sizes.cumsum()])
        members = ranges(self.first, sizes)
        inside = csr_array((np.ones(len(members), np.float32), members, starts))
        self.vectors = unit(inside @ vectors)
        self.weights = inside @ words.information / sizes

    def links(self, order: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For the sentences that ``order`` pairs: phrases, their partners, and their cosines."""
        segments, source = self.segments.arranged(order)
        cells = Cells(segments)
        found = self.segments.cosines(self.vectors, order)
        i, j = cells.assign(-found)
        return source[i], source[j], found[cells.at(i, j)]

    def similarity(self, order: np.ndarray) -> np.ndarray:
        """Per pair, the weighted mean cosine of a phrase with its partner, or 0 if it has none."""
        i, j, found = self.links(order)
        links = Segments(pair_min(self.segments.lengths[order]))
        linked = links.total(found * (self.weights[i] + self.weights[j]))
        return linked / both(self.segments.total(self.weights)[order])


def _extents(heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last word under each word. Each round reaches twice as far up the trees."""
    first, last, above = np.arange(len(heads)), np.arange(len(heads)), heads
    for _ in range(len(heads).bit_length()):
        np.minimum.at(first, above, first.copy())
        np.maximum.at(last, above, last.copy())
        above = above[above]
    return first, last
