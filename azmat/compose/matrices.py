"""A: associative matrices. A phrase is (M_label · dependent) ⊙ head."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from azmat.compose.dependency_contexts import ContextEmbeddings
from azmat.compose.forest import Forest, groups
from azmat.trees.relations import phrase_labels
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.source import WordVectors

# Without normalisation, lengths still stop here: a tree ten deep would overflow float32.
_LONGEST = 1e15


def compose_phrases(matrix: np.ndarray, heads: np.ndarray, dependents: np.ndarray) -> np.ndarray:
    """M_amod · red is "red things"; that times "ball", pointwise, is "red ball". One per row."""
    return (dependents @ matrix.T) * heads


@dataclass(frozen=True)
class Matrices:
    """What training learns. Matrix i is ``scales[i] * entries[i]``, which halves its size."""

    labels: np.ndarray
    triples: np.ndarray  # how many were summed for each label
    entries: np.ndarray  # float16, (labels, head dimension, dependent dimension)
    scales: np.ndarray
    mean: np.ndarray  # subtracted from each known word's vector; zero without centring
    embeddings: ContextEmbeddings | None  # used in place of the word vectors

    def arrays(self) -> dict[str, np.ndarray]:
        own = {name: value for name, value in vars(self).items() if name != "embeddings"}
        return own if self.embeddings is None else own | self.embeddings.arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Matrices":
        own = {name: arrays[name] for name in ("labels", "triples", "entries", "scales", "mean")}
        embeddings = ContextEmbeddings.from_arrays(arrays) if "vocabulary" in arrays else None
        return cls(**own, embeddings=embeddings)

    def matrix(self, index: int) -> np.ndarray:
        return self.scales[index] * self.entries[index].astype(np.float64)


class AssociativeMatrices:
    """Works in float64, so that a sentence's vectors do not depend on the rest of its batch."""

    tree_kind: TreeKind = "gcg"

    def __init__(self, model: Matrices, vectors: WordVectors, settings: Mapping[str, Any]) -> None:
        self.vectors = vectors if model.embeddings is None else model.embeddings
        self._mean = model.mean
        self._label_set = settings["labels"]
        self._lengths = (1.0, 1.0) if settings["normalise"] else (1 / _LONGEST, _LONGEST)
        self._index = {label: index for index, label in enumerate(model.labels.tolist())}
        matrices = [model.matrix(index) for index in self._index.values()]
        pooled = settings["unseen_labels"] == "pooled" and matrices
        # The last place serves unseen labels. None keeps the head's vector.
        self._matrices = [*matrices, sum(matrices[1:], matrices[0]) if pooled else None]

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        forest = Forest.of(trees)
        labels, heads, dependents = self._links(sentences, trees, forest)
        words, known = self.vectors.lookup([word for it in sentences for word in it.words])
        nodes = np.empty((len(forest), self.vectors.dimensions))
        nodes[forest.leaves] = np.where(known[:, None], words - self._mean, 1.0)
        for level in forest.levels:
            for same_label in groups(labels[level]):
                phrases = level[same_label]
                matrix = self._matrices[labels[phrases[0]]]
                head, dependent = nodes[heads[phrases]], nodes[dependents[phrases]]
                composed = head if matrix is None else compose_phrases(matrix, head, dependent)
                nodes[phrases] = self._rescale(composed)
        return forest.split(nodes)

    def _rescale(self, rows: np.ndarray) -> np.ndarray:
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        return rows * (lengths.clip(*self._lengths) / np.where(lengths > 0, lengths, 1))

    def _links(
        self, sentences: Sequence[Sentence], trees: Sequence[Tree], forest: Forest
    ) -> np.ndarray:
        """Three rows: each node's matrix, its head child and its dependent child."""
        links = []
        for sentence, tree, offset in zip(sentences, trees, forest.offsets.tolist(), strict=False):
            labels = phrase_labels(sentence, tree, self._label_set)
            for node, label in enumerate(labels, tree.n_leaves):
                head, dependent = tree.head_and_dependent(node)
                links.append((self._index.get(label, -1), offset + head, offset + dependent))
        table = np.zeros((len(forest), 3), dtype=int)
        table[forest.phrases] = np.reshape(links, (-1, 3))
        return table.T
