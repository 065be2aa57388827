"""The protocol of composition functions, and what they all do with words and vectors."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from azmat.trees.sentence import Sentence, TreeKind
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


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A zero row stays zero, and so has cosine 0 with everything."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float))
    return vectors / np.where(lengths > 0, lengths, 1).astype(vectors.dtype)[:, None]
