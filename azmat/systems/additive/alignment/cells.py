"""For many pairs at once, the tables of the first sentence's words by the second's."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from azmat.systems.additive.sides import Sides, ranges


def cosines(vectors: np.ndarray, sides: Sides, order: np.ndarray) -> np.ndarray:
    """For each cell of the sentences that ``order`` pairs, from their words' unit vectors.

    One product for the whole block is hardly quicker, and its last digits would depend on the
    other pairs. They decide ties between alignments.
    """
    rows = [vectors[words] for words in sides.slices()]
    columns = [it.T for it in rows]
    pairs = order.reshape(-1, 2).tolist()
    return np.concatenate([rows[a] @ columns[b] for a, b in pairs], axis=None)


class Cells:
    """The tables lie end to end, row by row. Cell c is for words ``first[c]`` and ``second[c]``."""

    def __init__(self, sides: Sides) -> None:
        self.sides = sides
        self._rows = np.flatnonzero(sides.of_word % 2 == 0)
        opposite = sides.of_word[self._rows] + 1
        self._widths = sides.lengths[opposite]
        self._starts = self._widths.cumsum() - self._widths
        self.first = self._rows.repeat(self._widths)
        self.second = ranges(sides.bounds[opposite], self._widths)
        # Two words' offsets add up to their cell.
        self._offset = np.arange(len(sides.of_word))
        self._offset[self._rows] = self._starts - sides.bounds[opposite]

    def at(self, words: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The cells of words and others from the opposite sentence, whichever comes first."""
        return self._offset[words] + self._offset[others]

    def down(self, values: np.ndarray) -> np.ndarray:
        """``values[self.first]``, but quicker."""
        return values[self._rows].repeat(self._widths)

    def look_up(self, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """``table[rows[first], rows[second]]``."""
        return table.take(self.down(rows * len(table)) + rows.take(self.second))

    def beside(self, values: np.ndarray, words: np.ndarray) -> np.ndarray:
        """``values`` at the cell of ``words[first]`` and ``words[second]``; 0 if either is -1."""
        beyond = len(values) + len(words)
        offset = np.where(words < 0, beyond, self._offset[words])
        padded = np.append(values, values.dtype.type(0))
        return padded.take(self.down(offset) + offset.take(self.second), mode="clip")

    def largest(self, values: np.ndarray) -> np.ndarray:
        """For each word, the largest value in its row or column."""
        found = np.full(len(self._offset), -np.inf, values.dtype)
        np.maximum.at(found, self.second, values)
        found[self._rows] = np.maximum.reduceat(values, self._starts)
        return found

    def best(self, values: np.ndarray) -> np.ndarray:
        """For each word, the first word of the other sentence with which it has its largest."""
        largest, found = self.largest(values), np.full(len(self._offset), len(self._offset))
        for words, others, top in (
            (self.first, self.second, self.down(largest)),
            (self.second, self.first, largest.take(self.second)),
        ):
            cells = np.flatnonzero(values == top)
            np.minimum.at(found, words[cells], others[cells])
        return found

    def assign(self, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The words and their partners, one to one, at the least cost to each pair."""
        heights, widths = self.sides.lengths[::2], self.sides.lengths[1::2]
        costs, ends = costs.astype(float, copy=False), (heights * widths).cumsum().tolist()
        found = [
            linear_sum_assignment(costs[start:end].reshape(-1, width))
            for start, end, width in zip([0, *ends], ends, widths.tolist(), strict=False)
        ]
        i, j = map(np.concatenate, zip(*found, strict=True))
        starts = self.sides.bounds[:-1].reshape(-1, 2).repeat(np.minimum(heights, widths), axis=0)
        return i + starts[:, 0], j + starts[:, 1]
