"""U: the unfolding recursive autoencoder. A phrase is tanh(W·[left; right] + b).

In training, every phrase is decoded, along its own subtree, down to all the words under it. The
loss is the summed squared distance between those reconstructions and the words' vectors.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from azmat.compose.composer import all_words
from azmat.compose.forest import Forest
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.store import WordVectors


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
        words = all_words(sentences)
        leaves = self._projection.leaves(self.vectors, words)
        return forest.split(encode(self._weights, forest, leaves))


class _Step(NamedTuple):
    """One application of the decoder, to every unfolding that has not yet reached its words."""

    parents: np.ndarray
    children: np.ndarray  # two rows for each parent, left then right
    words: np.ndarray  # the rows of children that stand for words
    phrases: np.ndarray  # the others, which are the next step's parents
    errors: np.ndarray  # reconstruction minus word vector


def reconstructions(forest: Forest) -> np.ndarray:
    """For each tree, how many words its phrases unfold to."""
    under = np.ones(len(forest), dtype=int)
    for level in forest.levels:
        under[level] = under[forest.children[level]].sum(axis=1)
    under[forest.leaves] = 0
    return np.add.reduceat(under, forest.offsets[:-1])


def loss(weights: Weights, forest: Forest, leaves: np.ndarray) -> float:
    return _squared_error(_unfold(weights, forest, encode(weights, forest, leaves)))


def loss_and_gradient(
    weights: Weights, forest: Forest, leaves: np.ndarray
) -> tuple[float, Weights]:
    nodes = encode(weights, forest, leaves)
    steps = _unfold(weights, forest, nodes)
    encoder, encoder_bias, decoder, decoder_bias = (np.zeros_like(array) for array in weights)
    size = nodes.shape[1]

    # Up the decoder, from the reconstructed words to the phrases that were unfolded.
    from_below = np.empty((0, size), dtype=nodes.dtype)
    for step in reversed(steps):
        delta = np.empty_like(step.children)
        delta[step.words] = 2 * step.errors
        delta[step.phrases] = from_below
        delta *= 1 - np.square(step.children)
        delta = delta.reshape(-1, 2 * size)
        decoder += step.parents.T @ delta
        decoder_bias += delta.sum(axis=0)
        from_below = delta @ weights.decoder.T

    # Down the encoder. A node has one parent, so no index repeats within a level.
    at_nodes = np.zeros_like(nodes)
    at_nodes[forest.phrases] = from_below
    for level in reversed(forest.levels):
        children = forest.children[level]
        delta = at_nodes[level] * (1 - np.square(nodes[level]))
        encoder += nodes[children].reshape(len(level), -1).T @ delta
        encoder_bias += delta.sum(axis=0)
        at_nodes[children] += (delta @ weights.encoder.T).reshape(-1, 2, size)
    return _squared_error(steps), Weights(encoder, encoder_bias, decoder, decoder_bias)


def _unfold(weights: Weights, forest: Forest, nodes: np.ndarray) -> list[_Step]:
    steps = []
    frontier = forest.phrases
    parents = nodes[frontier]
    while len(frontier):
        children = parents @ weights.decoder
        children += weights.decoder_bias
        children = np.tanh(children, out=children).reshape(2 * len(parents), -1)
        below = forest.children[frontier].ravel()
        is_word = forest.depths[below] == 0
        words, phrases = np.flatnonzero(is_word), np.flatnonzero(~is_word)
        errors = children[words]
        errors -= nodes[below[words]]
        steps.append(_Step(parents, children, words, phrases, errors))
        frontier, parents = below[phrases], children[phrases]
    return steps


def _squared_error(steps: list[_Step]) -> float:
    return sum(float(np.einsum("ij,ij->", step.errors, step.errors)) for step in steps)
