"""From two trees of any size to one vector: cosines grouped by depth, repeated and sorted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from azmat.compose.composer import Composer, unit_rows
from azmat.trees.sentence import ParsedPair

# By how many of a block's two nodes are phrases.
KINDS = ("leaf", "cross", "comp")


class NodeCosines(NamedTuple):
    depths_a: np.ndarray
    depths_b: np.ndarray
    # Nodes of a by nodes of b. Always float16, as stored, so scoring sees what training saw.
    values: np.ndarray


def node_cosines(composer: Composer, pairs: Sequence[ParsedPair]) -> list[NodeCosines]:
    """A node whose vector is zero has cosine 0 with everything."""
    sentences = list({sentence.text: sentence for pair in pairs for sentence in pair}.values())
    trees = [sentence.tree(composer.tree_kind) for sentence in sentences]
    composed = zip(sentences, trees, composer.compose(sentences, trees), strict=True)
    depths, units = {}, {}
    for sentence, tree, nodes in composed:
        depths[sentence.text] = tree.depths.astype(np.int16)
        units[sentence.text] = unit_rows(nodes.astype(np.float64))
    texts = [(a.text, b.text) for a, b in pairs]
    return [
        NodeCosines(depths[a], depths[b], (units[a] @ units[b].T).astype("f2")) for a, b in texts
    ]


@dataclass(frozen=True)
class Blocks:
    """Some blocks, by their depths (x, y) in the two sentences, and the rules that fill them."""

    depth_pairs: tuple[tuple[int, int], ...]
    words: int
    max_depth: int
    rounding: str
    deep_nodes: str
    empty: float
    overfull: str

    @classmethod
    def every(cls, settings: Mapping[str, Any]) -> "Blocks":
        """All the blocks that the ``blocks`` parameters describe."""
        depths = range(settings["max_depth"] + 1)
        return cls(tuple(product(depths, depths)), **settings)

    def where(self, keep: Callable[[int, int], bool]) -> "Blocks":
        return replace(self, depth_pairs=tuple(xy for xy in self.depth_pairs if keep(*xy)))

    def of_kind(self, kind: str) -> "Blocks":
        return self.where(lambda x, y: KINDS[(x > 0) + (y > 0)] == kind)

    def side(self, depth: int) -> int:
        """words / 2^depth: the nodes at that depth in a balanced tree."""
        whole, rest = divmod(self.words, 2**depth)
        return max(1, whole + (self.rounding == "up" and rest > 0))

    @cached_property
    def slots(self) -> np.ndarray:
        return np.array([self.side(x) * self.side(y) for x, y in self.depth_pairs], dtype=int)

    @property
    def width(self) -> int:
        return int(self.slots.sum())

    def assign(self, pair: NodeCosines) -> np.ndarray:
        """Each cosine's block, or -1 if it has none."""
        last = self.max_depth + (self.deep_nodes == "drop")
        return self._numbers[np.minimum(pair.depths_a, last)][:, np.minimum(pair.depths_b, last)]

    def expand(self, pairs: Sequence[NodeCosines]) -> np.ndarray:
        """One float16 row per pair: the blocks end to end, each sorted largest first."""
        rows = np.empty((len(pairs), self.width), dtype=np.float16)
        if self.depth_pairs:
            # Together, short pairs cost less; long ones go apart, to bound memory.
            loads = np.cumsum([pair.values.size + self.width for pair in pairs]) // 500_000
            starts = np.flatnonzero(np.diff(loads, prepend=-1)).tolist()
            for start, end in zip(starts, [*starts[1:], len(pairs)], strict=False):
                rows[start:end] = self._expand(pairs[start:end])
        return rows

    @cached_property
    def _numbers(self) -> np.ndarray:
        numbers = np.full((self.max_depth + 2, self.max_depth + 2), -1, dtype=np.int32)
        for number, depths in enumerate(self.depth_pairs):
            numbers[depths] = number
        return numbers

    def _expand(self, pairs: Sequence[NodeCosines]) -> np.ndarray:
        cosines = np.concatenate([pair.values for pair in pairs], axis=None, dtype=np.float32)
        blocks = np.concatenate([self.assign(pair) for pair in pairs], axis=None)
        owners = np.repeat(np.arange(len(pairs)), [pair.values.size for pair in pairs])
        filled = []
        for block, slots in enumerate(self.slots):
            inside = np.flatnonzero(blocks == block)
            counts = np.bincount(owners[inside], minlength=len(pairs))
            filled.append(self._fill(cosines[inside], counts, slots))
        return np.hstack(filled)

    def _fill(self, cosines: np.ndarray, counts: np.ndarray, slots: int) -> np.ndarray:
        """One block, a row for each pair. ``cosines`` holds each pair's ``counts`` in turn."""
        starts = counts.cumsum() - counts
        rows = np.full((len(counts), slots), self.empty, dtype=np.float16)
        # The paper's rule: repeat the cosines until the block is full, then sort.
        some = counts > 0
        cycle = np.arange(slots, dtype=np.int32) % counts[some, None].astype(np.int32)
        repeated = cosines.take(starts[some, None] + cycle)
        rows[some] = np.sort(repeated)[:, ::-1]
        for pair in np.flatnonzero(counts > slots):
            rows[pair] = self._thin(cosines[starts[pair] :][: counts[pair]], slots)
        return rows

    def _thin(self, cosines: np.ndarray, slots: int) -> np.ndarray:
        """What an overfull block keeps: its largest cosines, or evenly spaced ranks."""
        ranks = np.arange(slots)
        if self.overfull != "largest":
            ranks = ranks * (len(cosines) - 1) // max(slots - 1, 1)
        return np.sort(cosines)[::-1][ranks]
