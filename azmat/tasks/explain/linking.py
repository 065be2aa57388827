"""Which chunks go together, and how: a small network that people's alignments have trained."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from azmat.artifacts import read_arrays
from azmat.tasks.explain.evidence import Chunks
from azmat.tasks.explain.words import among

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
    """Each word's chunk and each chunk's partner, once chunks that were cut unalike are joined.

    A chunk with no partner joins its neighbour if the neighbour's partner has its words.
    """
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
