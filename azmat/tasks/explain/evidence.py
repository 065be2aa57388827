"""What the account says of every two chunks, one from each sentence."""

import numpy as np

from azmat.english.clauses import AGENT, PATIENT
from azmat.systems.account import MATCHED
from azmat.tasks.explain.words import Grid, Words, among


class Chunks:
    """With the grid whose cells are a chunk (the row) against one of the other sentence."""

    def __init__(self, words: Words, of_word: np.ndarray) -> None:
        self.words, self.of_word = words, of_word
        self.starts = np.flatnonzero(np.diff(of_word, prepend=-1))
        self.side = words.side[self.starts]
        self.grid = Grid(np.bincount(self.side))
        self.weight = self.total(words.weight)
        # The last content word that nothing in the chunk governs, or else the nearest to that.
        outside = (of_word[words.governor] != of_word) | (words.governor == words.all)
        rank = (4 * words.is_word + 2 * words.is_content + outside) * len(words) + words.all
        self.head = np.maximum.reduceat(rank, self.starts) % len(words)

        # A segment is one word against one chunk of the other sentence.
        i, j = words.grid.row, words.grid.column
        segments = np.flatnonzero(self.starts[of_word[j]] == j)
        self._word = i[segments]
        self._cell = self.grid.at(of_word[self._word], of_word[j[segments]])
        self._similarity = np.maximum.reduceat(words.similarity, segments)
        self._has_partner = of_word[words.partner[self._word]] == of_word[j[segments]]
        # Per cell, the shares of the row's chunk that the column's resembles, and has.
        self.similar = self._share(self._similarity)
        self.copied = self._share(self._similarity == 1)

    def __len__(self) -> int:
        return len(self.starts)

    def total(self, by_word: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_word, self.starts, dtype=float)

    def lacking(self, wanted: np.ndarray) -> np.ndarray:
        """Per cell, how many of these words the row's chunk has and the column's lacks."""
        return np.bincount(self._cell, wanted[self._word] & (self._similarity < 1))

    def features(self) -> np.ndarray:
        """A row per cell: what holds both ways, what holds of its row, and then of its column."""
        grid = self.grid
        strength = (self.similar + self.similar[grid.mirror]) / 2
        own = np.column_stack([*self._directed(strength), self._traits()[grid.row]])
        return np.column_stack([*self._mutual(strength), own, own[grid.mirror]]).astype(np.float32)

    def _share(self, by_segment: np.ndarray) -> np.ndarray:
        weighted = by_segment * self.words.weight[self._word]
        return np.bincount(self._cell, weighted) / self.weight[self.grid.row]

    def _mutual(self, strength: np.ndarray) -> list[np.ndarray]:
        words, grid, side = self.words, self.grid, self.side
        x, y = grid.row, grid.column
        heads = words.grid.at(self.head[x], self.head[y])
        role, place = np.array(words.roles)[self.head], np.arange(len(self)) - grid.first[side]
        middle = (place + 0.5) / grid.counts[side]
        is_first, is_last = place == 0, place == grid.counts[side] - 1
        governor = self.of_word[words.governor[self.head]]
        is_governed = governor != np.arange(len(self))
        above, has_governors = grid.at(governor[x], governor[y]), is_governed[x] & is_governed[y]
        dependents = np.zeros(len(x))
        np.maximum.at(dependents, above, strength * has_governors)
        before = strength[grid.at(x - ~is_first[x], y - ~is_first[y])]
        after = strength[grid.at(x + ~is_last[x], y + ~is_last[y])]
        best = np.bincount(side, grid.row_maxima(self.similar) * self.weight)
        overall = best / np.bincount(side, self.weight)
        opening, has_article = words.form[self.starts], among(words.tags, ("DT",))[self.starts]
        return [
            2 * strength,
            2 * words.similarity[heads],
            words.same[heads],
            (opening[x] == opening[y]) & ~has_article[x],
            (role[x] == role[y]) & (role[x] != ""),
            2 * np.abs(middle[x] - middle[y]),
            2 * strength[above] * has_governors,
            2 * dependents,
            2 * before * ~(is_first[x] | is_first[y]),
            2 * after * ~(is_last[x] | is_last[y]),
            is_first[x] & is_first[y],
            is_last[x] & is_last[y],
            2 * (overall[side[x]] + overall[side[y]]) - 2,
        ]

    def _directed(self, strength: np.ndarray) -> list[np.ndarray]:
        words, grid, word = self.words, self.grid, self._word
        anywhere, content = words.grid.row_maxima(words.similarity)[word], words.is_content[word]
        # A word's match is to the credit of the chunk that has its nearest word.
        match = words.match[word] * (self._similarity == anywhere)
        worst, best = np.ones((len(strength), 2)), np.zeros((len(strength), 2))
        both = np.column_stack([self._similarity, match])[content]
        np.minimum.at(worst, self._cell[content], both)
        np.maximum.at(best, self._cell[content], both)
        top = grid.row_maxima(strength)[grid.row]
        is_top = strength == top
        tied = np.bincount(grid.row, is_top)[grid.row] > 1
        rival = np.where(is_top & ~tied, grid.row_maxima(strength * ~is_top)[grid.row], top)
        # A rival that has a better partner of its own is no rival.
        free = strength * (is_top[grid.mirror])
        kinds = ("NUM",), ("PROPN",), ("ADJ", "ADV"), ("NOUN",), ("ADP",)
        return [
            2 * self.similar,
            2 * self.copied,
            2 * worst,
            2 * best,
            2 * self._share(match),
            2 * self._share(self._has_partner),
            2 * self._share(anywhere - self._similarity),
            3 * (strength - rival),
            is_top,
            3 * (grid.row_maxima(free)[grid.row] - strength).clip(0),
            np.log1p(self.lacking(words.is_content)),
            self.lacking(words.is_content) == 0,
            np.log1p(np.bincount(self._cell, content & (match < MATCHED))),
            *(self.lacking(among(words.upos, kind)) > 0 for kind in kinds),
        ]

    def _traits(self) -> np.ndarray:
        words, head = self.words, self.head
        kinds = ("VERB",), ("AUX",), ("NOUN",), ("PROPN",), ("PRON",), ("ADJ", "ADV"), ("NUM",)
        columns = [
            *(among(words.upos, kind)[head] for kind in kinds),
            among(words.upos, ("ADP",))[self.starts],
            *(among(words.roles, (role,))[head] for role in (AGENT, PATIENT)),
            words.governor[head] == head,
            words.is_content[head],
            np.log1p(self.total(words.is_content)),
            np.log(self.grid.counts.clip(max=10))[self.side] - 1.5,
        ]
        return np.column_stack(columns)
