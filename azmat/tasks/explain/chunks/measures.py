"""What the aligner measures of every two chunks, one from each sentence."""

import numpy as np
from scipy.sparse import csr_array

from azmat.english.clauses import AGENT, PATIENT
from azmat.tasks.explain.chunks.lexicon import NAMING, RELATIONS
from azmat.tasks.explain.chunks.tokens import Grid, TokenPairs, Tokens, among, numbered

_LEAST_RESEMBLANCE = 0.3


class Cells:
    """Chunks, and the grid whose cells are a chunk (the row) against one of the other sentence."""

    def __init__(self, tokens: Tokens, pairs: TokenPairs, chunk: np.ndarray) -> None:
        self.tokens, self.pairs, self.chunk = tokens, pairs, chunk
        self.starts = np.flatnonzero(np.diff(chunk, prepend=-1))
        self.ends = np.append(self.starts[1:], len(chunk))
        self.side = tokens.side[self.starts]
        self.grid = Grid(np.bincount(self.side))
        self.weight = self.total(tokens.weight)
        # The last content word that nothing in the chunk governs, or else the nearest to that.
        outside = (chunk[tokens.governor] != chunk) | (tokens.governor == tokens.all)
        rank = (4 * tokens.is_word + 2 * tokens.is_content + outside) * len(tokens) + tokens.all
        self.head = np.maximum.reduceat(rank, self.starts) % len(tokens)
        self.governor = chunk[tokens.governor[self.head]]
        self.roles = [tokens.roles[head] for head in self.head.tolist()]

        # A segment is one token against one chunk of the other sentence.
        i, j = pairs.grid.row, pairs.grid.column
        self._segments = np.flatnonzero(self.starts[chunk[j]] == j)
        self._token = i[self._segments]
        self._cell = self.grid.at(chunk[self._token], chunk[j[self._segments]])
        self._match = np.maximum.reduceat(pairs.similarity, self._segments)
        self._copied = np.maximum.reduceat(pairs.same, self._segments)
        # Per cell, the shares of the row's chunk that the column's resembles, and has.
        self.matched, self.copied = self._share(self._match), self._share(self._copied)
        self.relations = np.zeros((len(self.matched), len(RELATIONS)))
        asked = self.grid.at(chunk[i[pairs.asked]], chunk[j[pairs.asked]])
        np.maximum.at(self.relations, asked, pairs.relations)

    def total(self, by_token: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_token, self.starts, dtype=float)

    def members(self, chunk: int) -> range:
        return range(self.starts[chunk], self.ends[chunk])

    def spans(self) -> list[tuple[int, int]]:
        """From each chunk's first word to its last, in characters of the text as given."""
        word = np.flatnonzero(self.tokens.is_word)
        first = np.flatnonzero(np.diff(self.chunk[word], prepend=-1))
        starts, ends = self.tokens.spans[word].T
        return list(
            zip(starts[first].tolist(), np.maximum.reduceat(ends, first).tolist(), strict=True)
        )

    def are_copies(self, partner: np.ndarray) -> np.ndarray:
        """Whether each chunk's partner has the very same words, in order."""
        word = np.flatnonzero(self.tokens.is_word)
        chunk, form, sizes = (
            self.chunk[word],
            self.tokens.form[word],
            self.total(self.tokens.is_word).astype(int),
        )
        first = sizes.cumsum() - sizes
        opposite = (np.arange(len(word)) + (first[partner] - first)[chunk]) % len(word)
        differing = np.bincount(chunk, form != form[opposite])
        return (partner >= 0) & (sizes == sizes[partner]) & (differing == 0)

    def lacking(self, wanted: np.ndarray) -> np.ndarray:
        """Per cell, how many of these tokens the row's chunk has and the column's lacks."""
        return np.bincount(self._cell, wanted[self._token] & ~self._copied)

    def unresembled(self, partner: np.ndarray) -> np.ndarray:
        """Whether a chunk's partner has nothing like its main noun."""
        tokens, token = self.tokens, self._token
        nouns = among(tokens.upos, ("NOUN", "PROPN"))[token] & (self._match < _LEAST_RESEMBLANCE)
        chunk = self.chunk[token]
        is_head = (self.head[chunk] == token) & (self.grid.column[self._cell] == partner[chunk])
        return np.bincount(chunk, nouns & is_head) > 0

    def unnamed(self, partner: np.ndarray) -> np.ndarray:
        """Whether a chunk has no partner, or one that names something else: a dog for a cat."""
        cell = self.grid.at(np.arange(len(partner)), partner) * (partner >= 0)
        other_name = self.lacking(self.tokens.is_letter) > 0
        is_named = (self.copied > 0.3) | (self.copied[self.grid.mirror] > 0.3)
        is_named |= self.relations[:, NAMING].any(axis=1)
        return (partner < 0) | (~is_named | (other_name & other_name[self.grid.mirror]))[cell]

    def _share(self, by_segment: np.ndarray) -> np.ndarray:
        weighted = by_segment * self.tokens.weight[self._token]
        return np.bincount(self._cell, weighted) / self.weight[self.grid.row]

    def features(self) -> np.ndarray:
        """A row per cell: what holds both ways, what holds of its row, and then of its column."""
        grid = self.grid
        strength = (self.matched + self.matched[grid.mirror]) / 2
        mutual = np.column_stack(self._mutual(strength)).astype(np.float32)
        own = np.column_stack([*self._directed(strength), self._traits()[grid.row]])
        own = own.astype(np.float32)
        return np.hstack([mutual, own, own[grid.mirror]])

    def _mutual(self, strength: np.ndarray) -> list[np.ndarray]:
        tokens, grid, side = self.tokens, self.grid, self.side
        x, y = grid.row, grid.column
        sums = (
            csr_array((tokens.weight.astype(np.float32), (self.chunk, tokens.all))) @ tokens.vectors
        )
        heads = self.pairs.grid.at(self.head[x], self.head[y])
        role, place = numbered(["", *self.roles])[1:], np.arange(len(side)) - grid.first[side]
        middle = (place + 0.5) / grid.counts[side]
        is_first, is_last = place == 0, place == grid.counts[side] - 1
        is_root = self.governor == np.arange(len(side))
        governors = strength[grid.at(self.governor[x], self.governor[y])]
        has_governors = ~is_root[x] & ~is_root[y]
        dependents = np.zeros(len(x))
        np.maximum.at(
            dependents, grid.at(self.governor[x], self.governor[y]), strength * has_governors
        )
        before = strength[grid.at(x - ~is_first[x], y - ~is_first[y])]
        after = strength[grid.at(x + ~is_last[x], y + ~is_last[y])]
        best = np.bincount(side, grid.row_maxima(self.matched) * self.weight)
        overall = best / np.bincount(side, self.weight)
        first_words = tokens.form[self.starts]
        return [
            2 * strength,
            2 * grid.cosines(sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)),
            2 * self.pairs.similarity[heads],
            self.pairs.same[heads],
            (first_words[x] == first_words[y]) & (tokens.weight[self.starts] > 0.1)[x],
            (role[x] == role[y]) & (role[x] > 0),
            2 * np.abs(middle[x] - middle[y]),
            2 * governors * has_governors,
            2 * dependents,
            2 * before * ~(is_first[x] | is_first[y]),
            2 * after * ~(is_last[x] | is_last[y]),
            is_first[x] & is_first[y],
            is_last[x] & is_last[y],
            2 * (overall[side[x]] + overall[side[y]]) - 2,
        ]

    def _directed(self, strength: np.ndarray) -> list[np.ndarray]:
        tokens, grid, token = self.tokens, self.grid, self._token
        anywhere = self.pairs.grid.row_maxima(self.pairs.similarity)[token]
        content = tokens.is_content[token]
        worst, best = np.ones(len(strength)), np.zeros(len(strength))
        np.minimum.at(worst, self._cell[content], self._match[content])
        np.maximum.at(best, self._cell[content], self._match[content])
        top = grid.row_maxima(strength)[grid.row]
        is_top = strength == top
        tied = np.bincount(grid.row, is_top)[grid.row] > 1
        rival = np.where(is_top & ~tied, grid.row_maxima(strength * ~is_top)[grid.row], top)
        # A rival that has a better partner of its own is no rival.
        free = strength * (is_top[grid.mirror])
        return [
            2 * self.matched,
            2 * self.copied,
            2 * worst,
            2 * best,
            2 * self._share(anywhere - self._match),
            3 * (strength - rival),
            is_top,
            3 * (grid.row_maxima(free)[grid.row] - strength).clip(0),
            np.log1p(self.lacking(tokens.is_content)),
            self.lacking(tokens.is_content) == 0,
            np.log1p(np.bincount(self._cell, content & (self._match < 0.55))),
            self.lacking(tokens.is_quantity) > 0,
            self.lacking(among(tokens.upos, ("PROPN",))) > 0,
            self.lacking(among(tokens.upos, ("ADJ", "ADV"))) > 0,
            self.lacking(among(tokens.upos, ("NOUN",))) > 0,
            self.lacking(among(tokens.upos, ("ADP",))) > 0,
            self.relations,
        ]

    def _traits(self) -> np.ndarray:
        tokens, head = self.tokens, self.head
        kinds = (("VERB",), ("AUX",), ("NOUN",), ("PROPN",), ("PRON",), ("ADJ", "ADV"), ("NUM",))
        upos = [tokens.upos[at] for at in head.tolist()]
        columns = [
            *(among(upos, kind) for kind in kinds),
            among(tokens.upos, ("ADP",))[self.starts],
            among(self.roles, (AGENT,)),
            among(self.roles, (PATIENT,)),
            tokens.governor[head] == head,
            tokens.is_content[head],
            np.log1p(self.total(tokens.is_content)),
            tokens.weight[head],
            np.log(self.grid.counts.clip(max=10))[self.side] - 1.5,
        ]
        return np.column_stack(columns)
