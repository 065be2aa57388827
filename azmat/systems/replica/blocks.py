"""From two trees of any size to one vector: cosines grouped by depth, repeated and sorted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from azmat.systems.replica.cosines import NodeCosines

# By how many of a block's two nodes are phrases.
KINDS = ("leaf", "cross", "comp")


def kind_of(x: int, y: int) -> str:
    return KINDS[(x > 0) + (y > 0)]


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
        return replace(self, depth_pairs=tuple(it for it in self.depth_pairs if keep(*it)))

    def of_kind(self, kind: str) -> "Blocks":
        return self.where(lambda x, y: kind_of(x, y) == kind)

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
            loads = np.cumsum([pair.values.size for pair in pairs]) // 50_000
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
        # A cell is one block of one pair. An empty cell gets one value, which then fills it.
        slots = np.tile(self.slots, len(pairs))
        blocks = np.concatenate([self.assign(pair) for pair in pairs], axis=None)
        firsts = np.arange(len(pairs)) * len(self.slots)
        cells = (blocks + np.repeat(firsts, [pair.values.size for pair in pairs]))[blocks >= 0]
        values = np.concatenate([pair.values for pair in pairs], axis=None)[blocks >= 0]
        counts = np.bincount(cells, minlength=len(slots))
        cells = np.append(cells, np.flatnonzero(counts == 0))
        values = np.append(values, np.full(len(cells) - len(values), self.empty, np.float16))
        counts = np.maximum(counts, 1)

        by_cell = np.argsort(cells, kind="stable")
        cells, values = cells[by_cell], values[by_cell]
        rank = np.arange(len(cells)) - (counts.cumsum() - counts)[cells]
        # Repeating a cell's values until it is full gives the first few one more turn.
        turns, spare = np.divmod(slots, counts)
        repeats = turns[cells] + (rank < spare[cells])

        largest_first = np.argsort(4.0 * cells - values.clip(-1.5, 1.5), kind="stable")
        values, repeats = values[largest_first], repeats[largest_first]
        over = np.flatnonzero((counts > slots)[cells])
        repeats[over] = self._kept(rank[over], counts[cells[over]], slots[cells[over]])
        return np.repeat(values, repeats).reshape(len(pairs), -1)

    def _kept(self, rank: np.ndarray, count: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Whether an overfull block keeps its value of this rank, 0 being the largest."""
        if self.overfull == "largest":
            return rank < slots
        # Slot i takes rank ⌊i (count - 1) / (slots - 1)⌋. This is the only one that could match.
        slot = -(-rank * (slots - 1) // (count - 1))
        return slot * (count - 1) // np.maximum(slots - 1, 1) == rank
