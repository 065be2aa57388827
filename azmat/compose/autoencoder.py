"""U: the unfolding recursive autoencoder. A phrase is tanh(W·[left; right] + b).

In training, every phrase is decoded, along its own subtree, down to all the words under it. The
loss is the summed squared distance between those reconstructions and the words' vectors.
Adam lowers it, on any number of sentences, until the held-out loss stalls.
"""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from azmat.compose.composer import Forest, all_words, groups
from azmat.errors import AzmatError
from azmat.stats.correlation import numbered
from azmat.text import batches
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.store import WordVectors

# Sentences in memory, and shuffled together, at a time. The rest wait on disk.
WINDOW = 20_000
MAX_HELD_OUT = 5000
# Reconstructed words per pass. A long sentence has many: up to half the square of its length.
_PASS = 4000
# The first principal component's standard deviation, which leaves tanh room on both sides.
_SPREAD = 0.5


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
        leaves = self._projection.leaves(self.vectors, all_words(sentences))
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


def loss_and_gradient(weights: Weights, forest: Forest, leaves: np.ndarray) -> tuple:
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


class _Window(NamedTuple):
    forest: Forest
    rows: np.ndarray  # each leaf's row in the table
    table: np.ndarray  # the reduced vectors of the window's distinct words
    sizes: np.ndarray  # each tree's reconstructed words

    @classmethod
    def of(cls, sentences: list[Sentence], vectors: WordVectors, pca: Projection) -> "_Window":
        forest = Forest.of([sentence.phrase for sentence in sentences])
        rows, words = np.zeros(len(forest), dtype=int), all_words(sentences)
        rows[forest.leaves] = numbered(words)
        table = pca.leaves(vectors, list(dict.fromkeys(words))).astype(np.float32)
        return cls(forest, rows, table, reconstructions(forest))

    def passes(self, trees: np.ndarray) -> Iterator[tuple[Forest, np.ndarray]]:
        """Those trees and their leaves, in parts of bounded size."""
        for part in groups(self.sizes[trees].cumsum() // _PASS):
            forest, nodes = self.forest.take(trees[part])
            yield forest, self.table[self.rows[nodes[forest.leaves]]]


class _Adam:
    """Updates the weights in place. Decay is an L2 penalty on the two matrices."""

    def __init__(self, weights: Weights, learning_rate: float, weight_decay: float) -> None:
        self.weights, self.rate, self.decay = weights, learning_rate, weight_decay
        self.moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights]
        self.steps = 0

    def step(self, gradient: Iterable[np.ndarray]) -> None:
        self.steps += 1
        for array, slope, (mean, square) in zip(self.weights, gradient, self.moments, strict=True):
            if array.ndim == 2:
                slope = slope + self.decay * array
            mean += 0.1 * (slope - mean)
            square += 0.001 * (np.square(slope) - square)
            spread = np.sqrt(square / (1 - 0.999**self.steps)) + 1e-8
            array -= self.rate / (1 - 0.9**self.steps) * mean / spread


def train_autoencoder(
    sentences: Iterable[Sentence], vectors: WordVectors, settings: Mapping[str, Any], seed: int
) -> tuple[Autoencoder, pd.DataFrame]:
    """The model of the best epoch, and each epoch's squared error per reconstructed word.

    ``sentences`` is read twice. If none is held out, the training loss decides when to stop.
    """
    projection = principal_components(sentences, vectors, settings["dimensions"])
    generator = np.random.default_rng(seed)
    weights = initial_weights(projection.components.shape[1], generator)
    adam = _Adam(weights, settings["learning_rate"], settings["weight_decay"])
    held: list[Sentence] = []
    with TemporaryDirectory(prefix="azmat-autoencoder-") as spool:
        paths: Any = []
        for batch in batches(_hold_out(sentences, settings["held_out"], seed, held), WINDOW):
            paths.append(Path(spool) / f"{len(paths)}")
            paths[-1].write_bytes(pickle.dumps(_Window.of(batch, vectors, projection)))
        if not paths:
            raise AzmatError("The autoencoder needs a training sentence of two words or more.")
        held_out = _Window.of(held, vectors, projection) if held else None

        curve = []
        best, best_loss, best_epoch = weights, np.inf, 0
        for epoch in range(1, settings["max_epochs"] + 1):
            windows = (pickle.loads(path.read_bytes()) for path in generator.permutation(paths))
            train = _epoch(adam, windows, settings["batch_size"], generator)
            watched = train
            if held_out:
                parts = held_out.passes(np.arange(len(held)))
                watched = sum(loss(weights, *part) for part in parts) / held_out.sizes.sum()
            curve.append((epoch, train, watched if held_out else np.nan))
            if watched < best_loss:
                best = Weights(*(array.copy() for array in weights))
                best_loss, best_epoch = watched, epoch
            elif epoch - best_epoch >= settings["patience"]:
                break
    if not best_epoch:
        raise AzmatError("The autoencoder's loss is not finite: lower autoencoder.learning_rate.")
    table = pd.DataFrame(curve, columns=["epoch", "train", "held_out"])
    return Autoencoder(projection, best), table


def principal_components(sentences: Iterable, vectors: WordVectors, dimensions: int) -> Projection:
    """PCA of the known tokens' vectors, with at most as many components as they have."""
    size = vectors.dimensions
    count, total, products = 0, np.zeros(size), np.zeros((size, size))
    for batch in batches(sentences, 2000):
        rows, known = vectors.lookup(all_words(batch))
        rows = rows.astype(np.float64)
        count += int(known.sum())
        total += rows.sum(axis=0)
        products += rows.T @ rows
    mean = total / max(count, 1)
    variances, axes = np.linalg.eigh(products / max(count, 1) - np.outer(mean, mean))
    if variances[-1] <= 1e-12 * (mean @ mean):
        cause = "word vectors know fewer than two words of the training sentences."
        advice = "Check vectors.U, and their coverage with `azmat vectors`."
        raise AzmatError(f"The autoencoder's {cause} {advice}")
    axes = axes[:, ::-1][:, :dimensions]
    # An eigenvector's sign is arbitrary, so fix it.
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return Projection(mean, np.ascontiguousarray(axes * signs * _SPREAD / np.sqrt(variances[-1])))


def initial_weights(size: int, generator: Generator) -> Weights:
    """Glorot's uniform initialisation."""
    limit = np.sqrt(6 / (3 * size))
    encoder = generator.uniform(-limit, limit, (2 * size, size))
    decoder = generator.uniform(-limit, limit, (size, 2 * size))
    arrays = encoder, np.zeros(size), decoder, np.zeros(2 * size)
    return Weights(*(array.astype(np.float32) for array in arrays))


def _hold_out(sentences: Iterable, share: float, seed: int, held: list) -> Iterator[Sentence]:
    """Yield the sentences to train on and add the others to ``held``. The text decides which."""
    training = False
    for sentence in sentences:
        if len(sentence.words) < 2:
            continue
        digest = sha256(f"{seed} {sentence.text}".encode(errors="replace")).digest()
        if training and len(held) < MAX_HELD_OUT and int.from_bytes(digest[:4]) < share * 2**32:
            held.append(sentence)
        else:
            training = True
            yield sentence


def _epoch(adam: _Adam, windows: Iterable[_Window], batch_size: int, generator: Generator) -> float:
    total, words = 0.0, 0
    for window in windows:
        order = generator.permutation(len(window.sizes))
        for start in range(0, len(order), batch_size):
            trees = order[start : start + batch_size]
            gradient = [np.zeros_like(array) for array in adam.weights]
            for part in window.passes(trees):
                error, slopes = loss_and_gradient(adam.weights, *part)
                total += error
                for summed, slope in zip(gradient, slopes, strict=True):
                    summed += slope
            size = int(window.sizes[trees].sum())
            adam.step(slope / size for slope in gradient)
            words += size
    return total / words
