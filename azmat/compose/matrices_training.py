"""Learning the associative matrices: M_label = Σ head ⊗ dependent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from azmat.batches import batches
from azmat.compose.dependency_contexts import train_embeddings
from azmat.compose.matrices import Matrices
from azmat.trees.relations import phrase_labels
from azmat.trees.sentence import Sentence
from azmat.vectors.source import WordVectors

_BATCH = 2000


def train_matrices(
    sentences: Iterable[Sentence], vectors: WordVectors, settings: Mapping[str, Any], seed: int
) -> Matrices:
    """``sentences`` may be read several times, and is never held in memory."""
    embeddings = None
    if settings["embeddings"] == "svd":
        vectors = embeddings = train_embeddings(sentences, settings["svd_dimensions"], seed)
    size = vectors.dimensions
    mean = _mean_vector(sentences, vectors) if settings["centre"] else np.zeros(size)

    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((size, size)))
    counts: Counter[str] = Counter()
    for batch in batches(sentences, _BATCH):
        for label, (head_words, dependent_words) in _triples(batch, settings["labels"]).items():
            heads, head_known = vectors.lookup(head_words)
            dependents, dependent_known = vectors.lookup(dependent_words)
            known = head_known & dependent_known
            if known.any():
                sums[label] += (heads[known] - mean).T @ (dependents[known] - mean)
                counts[label] += int(known.sum())

    labels = sorted(sums)
    scales = np.array([np.abs(sums[label]).max() or 1.0 for label in labels])
    entries = np.empty((len(labels), size, size), dtype=np.float16)
    for index, label in enumerate(labels):
        entries[index] = sums[label] / scales[index]
    triples = np.array([counts[label] for label in labels], dtype=int)
    return Matrices(np.array(labels, dtype=str), triples, entries, scales, mean, embeddings)


def _triples(sentences: list[Sentence], label_set: Any) -> dict[str, tuple[list[str], list[str]]]:
    """By label, the head word and the dependent word of every phrase."""
    triples: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for sentence in sentences:
        tree, words = sentence.gcg, sentence.words
        for node, label in enumerate(phrase_labels(sentence, tree, label_set), tree.n_leaves):
            head, dependent = tree.head_and_dependent(node)
            triples[label][0].append(words[tree.content_heads[head]])
            triples[label][1].append(words[tree.content_heads[dependent]])
    return triples


def _mean_vector(sentences: Iterable[Sentence], vectors: WordVectors) -> np.ndarray:
    """The mean over known tokens, so that frequent words count as often as they are summed."""
    total, count = np.zeros(vectors.dimensions), 0
    for batch in batches(sentences, _BATCH):
        rows, known = vectors.lookup([word for sentence in batch for word in sentence.words])
        total += rows.sum(axis=0, dtype=np.float64)
        count += int(known.sum())
    return total / max(count, 1)
