"""Which chunks go together, and how: a small network that people's alignments have trained."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from azmat.artifacts import read_arrays
from azmat.english.clauses import AGENT, PATIENT
from azmat.systems.account import MATCHED
from azmat.tasks.explain.words import Grid, Words, among

ASSETS = ("aligner.npz",)
SHIPPED = Path(__file__).with_name(ASSETS[0])
FORMAT = 3  # Raise it when a feature changes, and run scripts/train_aligner.py.
# The network's classes, after a first that means no link: a relation, and a similarity out of 5.
KINDS = (
    ("same", 5),
    *((relation, score) for relation in ("a-more-specific", "b-more-specific") for score in (3, 4)),
    *((relation, score) for relation in ("similar", "related") for score in (2, 3, 4)),
    ("opposite", 4),
)
MIRRORED = [0, 1, 4, 5, 2, 3, *range(6, len(KINDS) + 1)]
LEAST_PROBABILITY = 0.4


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


class Network(NamedTuple):
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def probabilities(self, chunks: Chunks) -> np.ndarray:
        """For each cell, of no link and of each of KINDS. They are the same both ways."""
        states = np.maximum(chunks.features() @ self.hidden + self.hidden_bias, 0)
        one_way = softmax(states @ self.output + self.output_bias, axis=1)
        return (one_way + one_way[chunks.grid.mirror][:, MIRRORED]) / 2


@cache
def shipped_network() -> Network:
    return Network(**read_arrays(SHIPPED, FORMAT))


def link_chunks(chunks: Chunks, network: Network) -> tuple[Chunks, np.ndarray, np.ndarray]:
    """The final chunks, each one's partner or -1, and its link's probability of each of KINDS."""
    probabilities = network.probabilities(chunks)
    of_word, partner = _merged(chunks, _partners(chunks, 1 - probabilities[:, 0]))
    if len(partner) < len(chunks):
        chunks = Chunks(chunks.words, of_word)
        probabilities = network.probabilities(chunks)
    linked, by_chunk = np.flatnonzero(partner >= 0), np.zeros((len(partner), len(KINDS)))
    by_chunk[linked] = probabilities[chunks.grid.at(linked, partner[linked]), 1:]
    return chunks, partner, by_chunk


def _partners(chunks: Chunks, probabilities: np.ndarray) -> np.ndarray:
    """Each chunk's partner in the best one-to-one alignment, or -1."""
    grid, words = chunks.grid, chunks.words
    # The training pairs seldom show chunks that moved, and never texts of several sentences.
    has_content = (chunks.total(words.is_content) > 0)[grid.row]
    moved = has_content & (np.minimum(chunks.copied, chunks.copied[grid.mirror]) > 0.8)
    gains = (probabilities + 0.4 * moved) * np.where(_in_nearest_sentence(chunks), 1, 0.35)
    # A lone "and" or "because" has no counterpart but another such word.
    is_lone = chunks.total(words.is_word & ~among(words.upos, ("CCONJ", "SCONJ"))) == 0
    gains *= is_lone[grid.row] == is_lone[grid.column]
    # Words that the account sets against each other are shown together.
    at_odds = (words.conflicts != "") & (words.partner != words.all)
    gains[grid.at(chunks.of_word[at_odds], chunks.of_word[words.partner[at_odds]])] += 1
    gains, partner = (gains - LEAST_PROBABILITY).clip(0), np.full(len(chunks), -1)
    for side in range(0, len(grid.counts), 2):
        block = grid.block(gains, side)
        x, y = linear_sum_assignment(block, maximize=True)
        kept = block[x, y] > 0
        x, y = x[kept] + grid.first[side], y[kept] + grid.first[side + 1]
        partner[x], partner[y] = y, x
    return partner


def _in_nearest_sentence(chunks: Chunks) -> np.ndarray:
    """Per cell, whether its chunks are in sentences that go together, in texts of several."""
    grid, sentence = chunks.grid, chunks.words.sentence[chunks.starts]
    theirs = sentence[grid.column]
    # A segment is one chunk against one sentence of the other text.
    segments = np.flatnonzero(np.diff(theirs, prepend=-1) | np.diff(grid.row, prepend=-1))
    row, count = grid.row[segments], sentence[-1] + 1
    found = np.maximum.reduceat(chunks.similar, segments) * chunks.weight[row]
    keys, which = np.unique(sentence[row] * count + theirs[segments], return_inverse=True)
    likeness, best = np.bincount(which, found), np.zeros(count)
    np.maximum.at(best, keys // count, likeness)
    is_nearest = np.isin(sentence[grid.row] * count + theirs, keys[likeness == best[keys // count]])
    # The text with fewer sentences chooses.
    sentences = np.bincount(chunks.side[np.unique(sentence, return_index=True)[1]])[chunks.side]
    chosen = is_nearest & (sentences[grid.row] <= sentences[grid.column])
    return chosen | chosen[grid.mirror]


def _merged(chunks: Chunks, partner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's chunk and each chunk's partner, once chunks that were cut unalike are joined."""
    # A chunk with no partner joins its neighbour if the neighbour's partner has its words.
    grid, side, words = chunks.grid, chunks.side, chunks.words
    sentence = words.sentence[chunks.starts]
    joins_previous = np.zeros(len(side), bool)
    has_content = chunks.total(words.is_content) > 0
    for step in (-1, 1):
        alone = np.flatnonzero((partner < 0) & has_content)
        neighbour = (alone + step) % len(side)
        usable = (sentence[neighbour] == sentence[alone]) & (partner[neighbour] >= 0)
        alone, neighbour = alone[usable], neighbour[usable]
        theirs = partner[neighbour]
        is_held = chunks.copied[grid.at(alone, theirs)] > 0.45
        is_held &= chunks.copied[grid.at(theirs, neighbour)] < 0.9
        joins_previous[np.maximum(alone, neighbour)[is_held]] = True
        has_content[alone[is_held]] = False  # so that it joins only one
    number = (~joins_previous).cumsum() - 1
    linked, renumbered = np.flatnonzero(partner >= 0), np.full(number[-1] + 1, -1)
    renumbered[number[linked]] = number[partner[linked]]
    return number[chunks.of_word], renumbered
