"""The unfolding loss, and its gradient by backpropagation through structure.

Every phrase is decoded, along its own subtree, down to all the words under it. The loss is the
summed squared distance between those reconstructions and the words' vectors.
"""

from typing import NamedTuple

import numpy as np

from azmat.compose.autoencoder import Weights, encode
from azmat.compose.forest import Forest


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
