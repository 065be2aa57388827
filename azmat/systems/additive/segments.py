"""Array operations over many pairs at once, whose sentences lie end to end in one array."""

from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array


class Segments:
    """Sentences as runs of an array, each of a word or more. Sentences 2k and 2k + 1 are pair k."""

    def __init__(self, lengths: np.ndarray) -> None:
        self.lengths = lengths
        self.bounds = np.concatenate([[0], lengths.cumsum()])
        self.of_word = np.repeat(np.arange(len(lengths)), lengths)

    def arranged(self, order: np.ndarray) -> tuple["Segments", np.ndarray]:
        """The sentences in ``order``, which may repeat them, and where each word came from."""
        return Segments(self.lengths[order]), ranges(self.bounds[order], self.lengths[order])

    def slices(self) -> Iterator[slice]:
        return starmap(slice, pairwise(self.bounds.tolist()))

    def pairs(self) -> Iterator[tuple[slice, slice]]:
        slices = self.slices()
        return zip(slices, slices, strict=True)

    def own(self, by_sentence: np.ndarray) -> np.ndarray:
        """For each word, its sentence's value."""
        return by_sentence.repeat(self.lengths, axis=0)

    def other(self, by_sentence: np.ndarray) -> np.ndarray:
        """For each word, the value of the other sentence of its pair."""
        return self.own(swapped(by_sentence))

    def word_pairs(self, mask: np.ndarray, across: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Every two masked words of a sentence, in both orders; or one from each of a pair's."""
        words = np.flatnonzero(mask)
        first, sentence = words, self.of_word[words]
        counts = np.bincount(sentence, minlength=len(self.lengths))
        if across:
            first, sentence = words[sentence % 2 == 0], sentence[sentence % 2 == 0] + 1
        starts, sizes = (counts.cumsum() - counts)[sentence], counts[sentence]
        return first.repeat(sizes), words[ranges(starts, sizes)]

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.bounds[:-1], dtype=float)

    def largest(self, values: np.ndarray) -> np.ndarray:
        """Of a mask: whether the sentence has any such word."""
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

    def cosines(self, vectors: np.ndarray, order: np.ndarray) -> np.ndarray:
        """For each cell of the sentences that ``order`` pairs, from their words' unit vectors."""
        # A product for each pair, since the last digits of one large product would depend on the
        # other pairs, and they decide ties between alignments.
        rows = [vectors[words] for words in self.slices()]
        columns = [matrix.T for matrix in rows]
        pairs = order.reshape(-1, 2).tolist()
        return np.concatenate([rows[a] @ columns[b] for a, b in pairs], axis=None)


class Cells:
    """Each pair's table of its first sentence's words by its second's, end to end, row by row.

    Cell c is for the words ``first[c]`` and ``second[c]``.
    """

    def __init__(self, segments: Segments) -> None:
        self.segments = segments
        self._rows = np.flatnonzero(segments.of_word % 2 == 0)
        opposite = segments.of_word[self._rows] + 1
        self._widths = segments.lengths[opposite]
        self._starts = self._widths.cumsum() - self._widths
        self.first = self._rows.repeat(self._widths)
        self.second = ranges(segments.bounds[opposite], self._widths)
        # Two words' offsets add up to their cell.
        self._offset = np.arange(len(segments.of_word))
        self._offset[self._rows] = self._starts - segments.bounds[opposite]

    def at(self, words: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The cells of words and others from the opposite sentence, whichever comes first."""
        return self._offset[words] + self._offset[others]

    def along_rows(self, values: np.ndarray) -> np.ndarray:
        """For each cell, the value of its row's word: ``values[self.first]``, but quicker."""
        return values[self._rows].repeat(self._widths)

    def via(self, values: np.ndarray, words: np.ndarray) -> np.ndarray:
        """For each cell, the value where its two words' ``words`` meet; 0 if either is -1."""
        past_the_end = len(values) + len(words)
        offset = np.where(words < 0, past_the_end, self._offset[words])
        padded = np.append(values, values.dtype.type(0))
        return padded.take(self.along_rows(offset) + offset.take(self.second), mode="clip")

    def largest(self, values: np.ndarray) -> np.ndarray:
        """For each word, the largest value in its row or column."""
        found = np.full(len(self._offset), -np.inf, values.dtype)
        np.maximum.at(found, self.second, values)
        found[self._rows] = np.maximum.reduceat(values, self._starts)
        return found

    def best(self, values: np.ndarray) -> np.ndarray:
        """For each word, the first word of the other sentence with which it has its largest."""
        largest, found = self.largest(values), np.full(len(self._offset), len(self._offset))
        in_row = np.flatnonzero(values == self.along_rows(largest))
        in_column = np.flatnonzero(values == largest.take(self.second))
        np.minimum.at(found, self.first[in_row], self.second[in_row])
        np.minimum.at(found, self.second[in_column], self.first[in_column])
        return found

    def assign(self, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The words and their partners, one to one, at the least cost to each pair."""
        heights, widths = self.segments.lengths.reshape(-1, 2).T
        costs, bounds = costs.astype(float, copy=False), [0, *(heights * widths).cumsum().tolist()]
        tables = zip(pairwise(bounds), widths.tolist(), strict=True)
        links = [linear_sum_assignment(costs[a:b].reshape(-1, width)) for (a, b), width in tables]
        rows, columns = map(np.concatenate, zip(*links, strict=True))
        starts = self.segments.bounds[:-1].reshape(-1, 2).repeat(np.minimum(heights, widths), 0)
        return rows + starts[:, 0], columns + starts[:, 1]


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """``np.arange(start, start + length)`` for each, end to end."""
    found = np.repeat(starts + lengths - lengths.cumsum(), lengths)
    found += np.arange(len(found))
    return found


def swapped(by_sentence: np.ndarray) -> np.ndarray:
    return by_sentence.reshape(-1, 2)[:, ::-1].ravel()


def both(by_sentence: np.ndarray) -> np.ndarray:
    """Per pair, the sum of its two sentences' values."""
    return by_sentence[::2] + by_sentence[1::2]


def pair_min(by_sentence: np.ndarray) -> np.ndarray:
    return np.minimum(by_sentence[::2], by_sentence[1::2])


def pair_max(by_sentence: np.ndarray) -> np.ndarray:
    return np.maximum(by_sentence[::2], by_sentence[1::2])


def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b)


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.sqrt(dots(rows, rows)), 1e-12)[:, None]
