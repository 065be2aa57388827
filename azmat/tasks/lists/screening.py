"""Cheap measures of a query against every candidate, from their words alone."""

import gc
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from azmat.batches import batches
from azmat.tasks.lists.vocabulary import SAME, Vocabulary

# Queries are taken in groups, to bound the table of their words by candidates, and the measures.
TABLE_BYTES = 200_000_000
MOST_PAIRS = 1_000_000
MEASURES = 14  # and one for each trait of words


class Screened(NamedTuple):
    candidates: np.ndarray  # queries by their nearest candidates, the nearest first
    measures: np.ndarray  # the same, by measures


class Screen:
    def __init__(
        self, queries: Sequence[str], candidates: Sequence[str], vectors: Path, wordnet: Path | None
    ) -> None:
        self._words = words = Vocabulary([*queries, *candidates], vectors, wordnet)
        gc.collect()  # The vectors and WordNet, half a gigabyte, are held only by their own caches.
        self._queries, self._candidates = words.bags[: len(queries)], words.bags[len(queries) :]
        self._totals = self._candidates @ words.weights
        sums = words.bags @ (words.directions * words.weights[:, None])
        sums /= np.sqrt(np.einsum("ij,ij->i", sums, sums)).clip(1e-9)[:, None]
        self._sums = sums[: len(queries)], sums[len(queries) :]

    def groups(self, count: int) -> Iterator[list[int]]:
        """Of queries, for which ``count`` nearest candidates each will be asked."""
        words = np.diff(self._queries.indptr)
        shares = np.maximum(words * max(self._candidates.shape) / TABLE_BYTES, count / MOST_PAIRS)
        return batches(range(len(words)), 1, shares.item)

    def nearest(self, group: Sequence[int], count: int) -> Screened:
        """By the harmonic mean of how much of each sentence has a like word in the other."""
        bags, weights = self._queries[group], self._words.weights
        words, places = np.unique(bags.indices, return_inverse=True)
        alike = np.concatenate([self._words.likeness(np.array(it)) for it in batches(words, 64)])
        best = best_matches(alike, self._candidates)
        chosen = np.empty((len(group), count), np.int32)
        measures = np.empty((len(group), count, MEASURES + self._words.traits.shape[1]), np.float32)
        for at, own in enumerate(np.split(places, bags.indptr[1:-1])):
            # How well each word of the query is matched by each candidate, and any word by it.
            matched, matching = best[own], alike[own].max(axis=0) / np.float32(SAME)
            weight = weights[words[own]]
            covered = np.einsum("i,ij", weight / (SAME * weight.sum()), matched)
            overlap = _harmonic(covered, self._candidates @ (weights * matching) / self._totals)
            top = np.argpartition(-overlap, count - 1)[:count]
            chosen[at] = top = top[np.lexsort((top, -overlap[top]))]
            measures[at] = self._measures(
                group[at], words[own], top, matched.take(top, 1), matching
            ).T
        return Screened(chosen, measures)

    def _measures(
        self,
        query: int,
        words: np.ndarray,
        top: np.ndarray,
        matched: np.ndarray,
        matching: np.ndarray,
    ) -> np.ndarray:
        """By candidate. None depends on which sentence comes first."""
        weights, traits, bags = self._words.weights, self._words.traits, self._candidates[top]
        own, totals = weights[words], self._totals[top]
        # Higher powers tell close matches from loose ones.
        ours, theirs = _powers(matched / np.float32(SAME)), _powers(matching)
        rows = [self._sums[1][top] @ self._sums[0][query]]
        for first, second in zip(ours, theirs, strict=True):
            a, b = own @ first / own.sum(), bags @ (weights * second) / totals
            rows += [_harmonic(a, b), np.minimum(a, b), np.maximum(a, b)]
        missed, missing = (1 - ours[1]) * own[:, None], (1 - theirs[1]) * weights
        for a, b in ((own.sum(), totals), (missed.sum(axis=0), bags @ missing)):
            rows += [np.log1p(np.minimum(a, b)), np.log1p(np.maximum(a, b))]
        # A model forgives some kinds of unmatched word more than others.
        bags.data = missing[bags.indices]
        return np.vstack([*rows, traits[words].T @ missed / own.sum() + (bags @ traits).T / totals])


def best_matches(alike: np.ndarray, bags: csr_array) -> np.ndarray:
    """For each row of ``alike`` and each bag, the highest entry among the bag's words."""
    by_word, lengths = np.ascontiguousarray(alike.T), np.diff(bags.indptr)
    best = np.empty((bags.shape[0], len(alike)), alike.dtype)
    # Bags of one length make a block, whose maximum is far quicker than a `reduceat`.
    for length in np.unique(lengths):
        members = np.flatnonzero(lengths == length)
        for block in np.array_split(members, len(members) * length // 1000 + 1):
            best[block] = by_word[bags.indices[bags.indptr[block, None] + np.arange(length)]].max(
                axis=1
            )
    return np.ascontiguousarray(best.T)


def _harmonic(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return 2 * a * b / (a + b + 1e-9)


def _powers(x: np.ndarray) -> list[np.ndarray]:
    square = x * x
    return [x, square, square * square * square]
