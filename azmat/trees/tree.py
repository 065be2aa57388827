"""The binary tree that every later step works on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Tree:
    """A binary tree over n words, as flat tuples, so that nothing need recurse.

    Nodes 0 to n-1 are the words in order. Phrases follow, children before parents, so the root
    is the last node. ``children``, ``operations`` and ``relations`` have one entry per phrase;
    the other fields have one per node.
    """

    children: tuple[tuple[int, int], ...]
    categories: tuple[str, ...]
    # Word positions. In "the ball" the formal head is "the" and the content head is "ball".
    formal_heads: tuple[int, ...]
    content_heads: tuple[int, ...]
    # How the child without the formal head joins, and from which side: A(rgument), M(odifier),
    # C(onjunct) or N(on-local), then a (from the left) or b (from the right), as in "Aa".
    operations: tuple[str, ...]
    # The dependency label that links the two children's content heads.
    relations: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.categories)

    @property
    def n_leaves(self) -> int:
        return len(self.children) + 1

    @cached_property
    def depths(self) -> np.ndarray:
        """0 for a leaf; for a phrase, one more than its deeper child."""
        depths = [0] * self.n_leaves
        for left, right in self.children:
            depths.append(max(depths[left], depths[right]) + 1)
        return np.array(depths)

    @cached_property
    def spans(self) -> np.ndarray:
        """Each node's first word and the word after its last, shape (nodes, 2)."""
        spans = [(word, word + 1) for word in range(self.n_leaves)]
        for left, right in self.children:
            spans.append((spans[left][0], spans[right][1]))
        return np.array(spans)

    def head_and_dependent(self, node: int) -> tuple[int, int]:
        """A phrase's two children, first the one that holds its content head."""
        left, right = self.children[node - self.n_leaves]
        if self.content_heads[node] == self.content_heads[left]:
            return left, right
        return right, left
