"""A dependency tree as a parser gives it, and the binary tree that every later step works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

Scheme = Literal["clearnlp", "ud"]


@dataclass(frozen=True)
class Dependencies:
    """One dependency tree over at least one word. Every tuple has one entry per word."""

    words: tuple[str, ...]
    lemmas: tuple[str, ...]
    upos: tuple[str, ...]
    tags: tuple[str, ...]  # Penn Treebank tags
    heads: tuple[int, ...]  # -1 at the single root
    labels: tuple[str, ...]
    scheme: Scheme


def join_roots(
    heads: Sequence[int], labels: Sequence[str], upos: Sequence[str]
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Make one tree of a forest: the first root that is a word governs the others."""
    if heads.count(-1) == 1:
        return tuple(heads), tuple(labels)
    heads, labels = list(heads), list(labels)
    roots = [word for word, head in enumerate(heads) if head < 0]
    top = next((root for root in roots if upos[root] != "PUNCT"), roots[0])
    for root in roots:
        if root != top:
            heads[root] = top
            labels[root] = "punct" if upos[root] == "PUNCT" else "parataxis"
    return tuple(heads), tuple(labels)


def dependents_of(heads: Sequence[int]) -> list[list[int]]:
    """Each word's dependents, left to right. An extra last entry, at -1, holds the root."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads):
        dependents[head].append(word)
    return dependents


def top_down(dependents: Sequence[Sequence[int]]) -> list[int]:
    """The words that the root reaches, every head before its dependents."""
    order = list(dependents[-1])
    for word in order:
        order += dependents[word]
    return order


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

    @property
    def covers(self) -> np.ndarray:
        """Nodes by words: whether the word is under the node."""
        position = np.arange(self.n_leaves)
        return (self.spans[:, :1] <= position) & (position < self.spans[:, 1:])

    def head_and_dependent(self, node: int) -> tuple[int, int]:
        """A phrase's two children, first the one that holds its content head."""
        left, right = self.children[node - self.n_leaves]
        if self.content_heads[node] == self.content_heads[left]:
            return left, right
        return right, left
