"""Which chunks go together, and how they are related."""

from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from azmat.artifacts import read_arrays, write_arrays
from azmat.tasks.explain.chunks.measures import Cells
from azmat.tasks.explain.chunks.network import Network
from azmat.tasks.explain.chunks.tokens import among

ASSETS = ("aligner.npz",)
SHIPPED = Path(__file__).with_name(ASSETS[0])
FORMAT = 2  # Raise it when a feature changes, and train again.
# The network's classes, after a first that means no link.
KINDS = (
    ("same", 5),
    *((relation, score) for relation in ("a-more-specific", "b-more-specific") for score in (3, 4)),
    *((relation, score) for relation in ("similar", "related") for score in (2, 3, 4)),
    ("opposite", 4),
)
MIRRORED = [0, 1, 4, 5, 2, 3, *range(6, len(KINDS) + 1)]
LEAST_CHANCE = 0.4
_CREDIT = np.array([[(r == s) * (1 - abs(x - y) / 5) for s, y in KINDS] for r, x in KINDS])


def read_aligner(path: Path = SHIPPED) -> Network:
    return Network(**read_arrays(path, FORMAT))


def write_aligner(path: Path, network: Network) -> None:
    write_arrays(path, network._asdict(), FORMAT, compress=True)


def link_chunks(cells: Cells, network: Network) -> tuple[Cells, np.ndarray, np.ndarray]:
    """The final chunks, each one's partner or -1, and its link's chance of each of KINDS."""
    chances = _chances(cells, network)
    gains = (1 - chances[:, 0] + _bonuses(cells)) * np.where(_in_nearest_sentence(cells), 1, 0.35)
    # A lone "and" or "because" has no counterpart but another such word.
    tokens = cells.tokens
    is_lone = cells.total(tokens.is_word & ~among(tokens.upos, ("CCONJ", "SCONJ"))) == 0
    gains *= is_lone[cells.grid.row] == is_lone[cells.grid.column]
    chunk, partner = _merged(cells, _partners(cells, gains))
    if len(partner) < len(cells.side):
        cells = Cells(cells.tokens, cells.pairs, chunk)
        chances = _chances(cells, network)
    linked, by_chunk = np.flatnonzero(partner >= 0), np.zeros((len(partner), len(KINDS)))
    by_chunk[linked] = chances[cells.grid.at(linked, partner[linked]), 1:]
    return cells, partner, by_chunk


def best_kinds(chances: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """For each row, the allowed one of KINDS that is expected to agree best with people."""
    return np.where(allowed, chances @ _CREDIT, -1).argmax(axis=1)


def _chances(cells: Cells, network: Network) -> np.ndarray:
    """For each cell, the chance of no link and of each of KINDS. It is the same both ways."""
    chances = network.probabilities(cells.features())
    return (chances + chances[cells.grid.mirror][:, MIRRORED]) / 2


def _bonuses(cells: Cells) -> np.ndarray:
    """Links that the training pairs seldom show: quotations, words that moved, and opposites."""
    grid, tokens = cells.grid, cells.tokens
    has_content = (cells.total(tokens.is_content) > 0)[grid.row]
    moved = has_content & (np.minimum(cells.copied, cells.copied[grid.mirror]) > 0.8)
    heads = cells.pairs.grid.at(cells.head[grid.row], cells.head[grid.column])
    bonuses = 0.4 * moved + 0.25 * cells.pairs.antonyms[heads]
    quoted = np.flatnonzero(tokens.twin >= 0)
    bonuses[grid.at(cells.chunk[quoted], cells.chunk[tokens.twin[quoted]])] = 10
    return bonuses


def _in_nearest_sentence(cells: Cells) -> np.ndarray:
    """Per cell, whether its chunks are in sentences that go together, in texts of several."""
    grid, sentence = cells.grid, cells.tokens.sentence[cells.starts]
    theirs = sentence[grid.column]
    # A segment is one chunk against one sentence of the other text.
    segments = np.flatnonzero(np.diff(theirs, prepend=-1) | np.diff(grid.row, prepend=-1))
    row, count = grid.row[segments], sentence[-1] + 1
    found = np.maximum.reduceat(cells.matched, segments) * cells.weight[row]
    keys, which = np.unique(sentence[row] * count + theirs[segments], return_inverse=True)
    likeness, best = np.bincount(which, found), np.zeros(count)
    np.maximum.at(best, keys // count, likeness)
    is_nearest = np.isin(sentence[grid.row] * count + theirs, keys[likeness == best[keys // count]])
    # The text with fewer sentences chooses.
    sentences = np.bincount(cells.side[np.unique(sentence, return_index=True)[1]])[cells.side]
    chosen = is_nearest & (sentences[grid.row] <= sentences[grid.column])
    return chosen | chosen[grid.mirror]


def _partners(cells: Cells, gains: np.ndarray) -> np.ndarray:
    """Each chunk's partner in the best one-to-one alignment, or -1."""
    grid, partner = cells.grid, np.full(len(cells.side), -1)
    gains = (gains - LEAST_CHANCE).clip(0)
    for side in range(0, len(grid.counts), 2):
        x, y = linear_sum_assignment(grid.block(gains, side), maximize=True)
        partner[x + grid.first[side]] = y + grid.first[side + 1]
    x = np.flatnonzero(partner >= 0)
    partner[x[gains[grid.at(x, partner[x])] == 0]] = -1
    x = np.flatnonzero(partner >= 0)
    partner[partner[x]] = x
    return partner


def _merged(cells: Cells, partner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each token's chunk and each chunk's partner, once chunks that were cut unalike are joined.

    A chunk with no partner joins its neighbour if the neighbour's partner has its words.
    """
    grid, side, tokens = cells.grid, cells.side, cells.tokens
    joins_previous = np.zeros(len(side), bool)
    has_content = cells.total(tokens.is_content) > 0
    for step in (-1, 1):
        alone = np.flatnonzero((partner < 0) & has_content)
        neighbour = (alone + step) % len(side)
        usable = (side[neighbour] == side[alone]) & (partner[neighbour] >= 0)
        alone, neighbour = alone[usable], neighbour[usable]
        theirs = partner[neighbour]
        is_held = cells.copied[grid.at(alone, theirs)] > 0.45
        is_held &= cells.copied[grid.at(theirs, neighbour)] < 0.9
        joins_previous[np.maximum(alone, neighbour)[is_held]] = True
        has_content[alone[is_held]] = False  # so that it joins only one
    number = (~joins_previous).cumsum() - 1
    linked, renumbered = np.flatnonzero(partner >= 0), np.full(number[-1] + 1, -1)
    renumbered[number[linked]] = number[partner[linked]]
    return number[cells.chunk], renumbered
