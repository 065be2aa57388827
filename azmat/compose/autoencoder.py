"""U: the unfolding recursive autoencoder's encoder. A phrase is tanh(W·[left; right] + b)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from azmat.compose.forest import Forest
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.source import WordVectors


class Weights(NamedTuple):
    encoder: np.ndarray  # (2d, d)
    encoder_bias: np.ndarray
    decoder: np.ndarray  # (d, 2d)
    decoder_bias: np.ndarray


class Projection(NamedTuple):
    """The word vectors' principal components, scaled to lie within the range of tanh."""

    mean: np.ndarray
    components: np.ndarray  # (the vectors' dimensions, d)

    def leaves(self, vectors: WordVectors, words: Sequence[str]) -> np.ndarray:
        """An unknown word gets the mean vector, which is zero here."""
        rows, known = vectors.lookup(words)
        return ((rows - self.mean) @ self.components) * known[:, None]


class Autoencoder(NamedTuple):
    projection: Projection
    weights: Weights

    def arrays(self) -> dict[str, np.ndarray]:
        return self.projection._asdict() | self.weights._asdict()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Autoencoder":
        projection = Projection(*(arrays[name] for name in Projection._fields))
        return cls(projection, Weights(*(arrays[name] for name in Weights._fields)))


def encode(weights: Weights, forest: Forest, leaves: np.ndarray) -> np.ndarray:
    """Every node's vector, a level of all the trees at a time."""
    nodes = np.empty((len(forest), leaves.shape[1]), dtype=leaves.dtype)
    nodes[forest.leaves] = leaves
    for level in forest.levels:
        left_right = nodes[forest.children[level]].reshape(len(level), -1)
        nodes[level] = np.tanh(left_right @ weights.encoder + weights.encoder_bias)
    return nodes


class RecursiveEncoder:
    """Works in float64, so that a sentence's vectors do not depend on the rest of its batch."""

    tree_kind: TreeKind = "phrase"

    def __init__(self, model: Autoencoder, vectors: WordVectors) -> None:
        self.vectors = vectors
        self._projection = model.projection
        self._weights = Weights(*(array.astype(np.float64) for array in model.weights))

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        forest = Forest.of(trees)
        words = [word for sentence in sentences for word in sentence.words]
        leaves = self._projection.leaves(self.vectors, words)
        return forest.split(encode(self._weights, forest, leaves))
