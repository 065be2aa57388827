"""The protocol of composition functions, and the forests of trees that they compose at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Protocol

import numpy as np

from azmat.trees.sentence import Sentence, TreeKind, phrase_labels
from azmat.trees.tree import Tree


class Composer(Protocol):
    @property
    def tree_kind(self) -> TreeKind:
        """Which of a sentence's two trees this composer was made for."""

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        """For each sentence, a float32 array with one row per node of its tree.

        Trees come apart from sentences so that a control can pass random ones.
        """


def all_words(sentences: Iterable[Sentence]) -> list[str]:
    return [word for sentence in sentences for word in sentence.words]


def all_labels(sentences: Sequence[Sentence], trees: Sequence[Tree], label_set: str) -> list[str]:
    both = zip(sentences, trees, strict=True)
    return [label for sentence, tree in both for label in phrase_labels(sentence, tree, label_set)]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A zero row stays zero, and so has cosine 0 with everything."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float))
    return vectors / np.where(lengths > 0, lengths, 1).astype(vectors.dtype)[:, None]


@dataclass(frozen=True)
class Forest:
    """The nodes of several trees, numbered one tree after another."""

    children: np.ndarray  # (nodes, 2), meaningless at a leaf
    depths: np.ndarray
    offsets: np.ndarray  # each tree's first node, then the number of nodes

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> "Forest":
        sizes = np.array([len(tree) for tree in trees], dtype=int)
        offsets = np.concatenate([[0], sizes.cumsum()])
        depths = np.concatenate([np.empty(0, dtype=int), *(tree.depths for tree in trees)])
        children = np.zeros((len(depths), 2), dtype=int)
        numbers = chain.from_iterable(chain.from_iterable(tree.children for tree in trees))
        children[depths > 0] = np.fromiter(numbers, int).reshape(-1, 2)
        return cls(children + np.repeat(offsets[:-1], sizes)[:, None], depths, offsets)

    @classmethod
    def by_heads(cls, trees: Sequence[Tree]) -> "Forest":
        """With each phrase's head as its first child, and its dependent as the second."""
        forest = cls.of(trees)
        heads = np.fromiter(chain.from_iterable(tree.content_heads for tree in trees), int)
        head_is_right = heads != heads[forest.children[:, 0]]
        forest.children[head_is_right] = forest.children[head_is_right, ::-1]
        return forest

    def __len__(self) -> int:
        return len(self.depths)

    @cached_property
    def leaves(self) -> np.ndarray:
        """The leaves, in the order of the sentences' words."""
        return np.flatnonzero(self.depths == 0)

    @cached_property
    def phrases(self) -> np.ndarray:
        return np.flatnonzero(self.depths > 0)

    @cached_property
    def levels(self) -> list[np.ndarray]:
        """The phrases of depth 1, 2 and so on: each level needs only those before it."""
        return groups(self.depths)[1:]

    def take(self, trees: np.ndarray) -> tuple["Forest", np.ndarray]:
        """A forest of some of the trees, and the numbers that its nodes have here."""
        sizes = self.offsets[trees + 1] - self.offsets[trees]
        offsets = np.concatenate([[0], sizes.cumsum()])
        shift = np.repeat(self.offsets[trees] - offsets[:-1], sizes)
        nodes = np.arange(offsets[-1]) + shift
        return Forest(self.children[nodes] - shift[:, None], self.depths[nodes], offsets), nodes

    def split(self, vectors: np.ndarray) -> list[np.ndarray]:
        """One float32 array per tree, from one row per node."""
        single = vectors.astype(np.float32, copy=False)
        return [single[a:b] for a, b in zip(self.offsets[:-1], self.offsets[1:], strict=True)]


def groups(keys: np.ndarray) -> list[np.ndarray]:
    """The positions that hold each distinct key, smallest key first."""
    if not len(keys):
        return []
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
