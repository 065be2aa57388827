"""The protocol of composition functions, and the simplest, whose leaves most others start from."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Protocol

import numpy as np

from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.store import WordVectors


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


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A zero row stays zero, and so has cosine 0 with everything."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float))
    return vectors / np.where(lengths > 0, lengths, 1).astype(vectors.dtype)[:, None]


class HeadWord:
    """G: a phrase has the vector of its head word, so "red ball" is "ball"."""

    tree_kind: TreeKind = "gcg"

    def __init__(self, vectors: WordVectors, seed: int) -> None:
        self.vectors = vectors
        self.seed = seed

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        return [
            self.leaves(sentence.words)[list(tree.content_heads)]
            for sentence, tree in zip(sentences, trees, strict=True)
        ]

    def leaves(self, words: Sequence[str]) -> np.ndarray:
        leaves, known = self.vectors.lookup(words)
        for position in np.flatnonzero(~known).tolist():
            leaves[position] = self._unknown(words[position])
        return leaves

    def _unknown(self, word: str) -> np.ndarray:
        """Uniform in [0, 1). The word seeds it, so it is the same in any sentence and any run."""
        digest = sha256(f"{self.seed} {word.lower()}".encode(errors="replace")).digest()
        generator = np.random.default_rng(int.from_bytes(digest))
        return generator.random(self.vectors.dimensions, dtype=np.float32)
