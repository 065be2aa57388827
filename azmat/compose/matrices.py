"""A: associative matrices. M_label = Σ head ⊗ dependent, and a phrase is (M · dependent) ⊙ head.

In place of word vectors it may learn embeddings, by a truncated SVD of the PPMI of words and
their dependency contexts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from azmat.compose.composer import Forest, all_labels, all_words, groups
from azmat.errors import AzmatError
from azmat.text import batches
from azmat.trees.sentence import Sentence, TreeKind, phrase_labels
from azmat.trees.tree import Tree
from azmat.vectors.store import WordVectors

# These bound memory, whatever the size of the corpus. The rarest entries give way.
MAX_WORDS = 50_000
MAX_CONTEXTS = 100_000
MAX_CELLS = 20_000_000

Context = tuple[str, bool, str]  # the label, whether the other word is the head, the other word
# Without normalisation, lengths still stop here: a tree ten deep would overflow float32.
_LONGEST = 1e15
_BATCH, _COUNTED = 2000, 5000  # sentences at a time


class Embeddings:
    """Vectors of lower-cased words."""

    def __init__(self, words: Sequence[str], table: np.ndarray) -> None:
        self._rows = {word: row for row, word in enumerate(words)}
        self._table = table.astype(np.float16)

    @property
    def dimensions(self) -> int:
        return self._table.shape[1]

    def lookup(self, words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        rows = np.array([self._rows.get(word.lower(), -1) for word in words], dtype=int)
        vectors = self._table[rows].astype(np.float32)
        vectors[rows < 0] = 0
        return vectors, rows >= 0

    def arrays(self) -> dict[str, np.ndarray]:
        # One text and its cuts: an array of strings would pad every word to the longest.
        return {
            "vocabulary": np.frombuffer("".join(self._rows).encode(), dtype=np.uint8),
            "word_ends": np.cumsum([len(word) for word in self._rows]),
            "embeddings": self._table,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Embeddings":
        text, ends = arrays["vocabulary"].tobytes().decode(), arrays["word_ends"].tolist()
        words = [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        return cls(words, arrays["embeddings"])


def train_embeddings(sentences: Iterable[Sentence], dimensions: int, seed: int) -> Embeddings:
    """Rows of U·√Σ at unit length. A small corpus may give fewer dimensions than asked for."""
    from sklearn.utils.extmath import randomized_svd

    words, contexts = _vocabularies(sentences)
    ppmi = positive_pmi(_count(sentences, words, contexts))
    seen = np.flatnonzero(ppmi.sum(axis=1))
    if not len(seen):
        raise AzmatError(
            "matrices.embeddings is svd, but the training sentences have too few dependencies "
            "to learn from. Add text under data.corpus, or set matrices.embeddings to words."
        )
    rank = min(dimensions, len(seen), len(contexts))
    left, values, _ = randomized_svd(ppmi[seen], rank, n_iter=5, random_state=seed % 2**32)
    table = left * np.sqrt(values)
    lengths = np.linalg.norm(table, axis=1)
    # A word whose contexts all lie outside the kept components has only rounding noise.
    kept = lengths > 1e-6 * lengths.max()
    names = list(words)
    return Embeddings([names[row] for row in seen[kept]], table[kept] / lengths[kept, None])


def positive_pmi(counts: csr_array) -> csr_array:
    cells = counts.tocoo()
    expected = counts.sum(axis=1)[cells.row] * counts.sum(axis=0)[cells.col] / max(counts.sum(), 1)
    cells.data = np.log(cells.data / expected).clip(min=0)
    return cells.tocsr()


def _occurrences(sentences: Iterable[Sentence]) -> Iterator[tuple[str, Context]]:
    """Each arc twice: as the dependent sees it, and as the head does."""
    for sentence in sentences:
        parse = sentence.dependencies
        words = [word.lower() for word in parse.words]
        for word, head, label in zip(words, parse.heads, parse.labels, strict=True):
            if head >= 0:
                yield word, (label, True, words[head])
                yield words[head], (label, False, word)


def _vocabularies(sentences: Iterable[Sentence]) -> list[dict[Any, int]]:
    words: Counter[str] = Counter()
    contexts: Counter[Context] = Counter()
    for batch in batches(sentences, _COUNTED):
        occurrences = list(_occurrences(batch))
        words = _tally(words, [word for word, _ in occurrences], MAX_WORDS)
        contexts = _tally(contexts, [context for _, context in occurrences], MAX_CONTEXTS)
    kept = words.most_common(MAX_WORDS), contexts.most_common(MAX_CONTEXTS)
    return [{key: index for index, (key, _) in enumerate(counts)} for counts in kept]


def _tally(counts: Counter, keys: list, limit: int) -> Counter:
    counts.update(keys)
    return Counter(dict(counts.most_common(4 * limit))) if len(counts) > 8 * limit else counts


def _count(sentences: Iterable[Sentence], words: dict, contexts: dict) -> csr_array:
    counts = csr_array((len(words), len(contexts)))
    for batch in batches(sentences, _COUNTED):
        cells = [(words.get(word, -1), contexts.get(key, -1)) for word, key in _occurrences(batch)]
        rows, columns = np.array([cell for cell in cells if -1 not in cell], int).reshape(-1, 2).T
        counts = counts + csr_array((np.ones(len(rows)), (rows, columns)), shape=counts.shape)
        if counts.nnz > MAX_CELLS:
            counts.data[np.argsort(counts.data, kind="stable")[: counts.nnz - MAX_CELLS // 2]] = 0
            counts.eliminate_zeros()
    return counts


class Matrices(NamedTuple):
    """What training learns. Matrix i is ``scales[i] * entries[i]``, which halves its size."""

    labels: np.ndarray
    triples: np.ndarray  # how many were summed for each label
    entries: np.ndarray  # float16, (labels, head dimension, dependent dimension)
    scales: np.ndarray
    mean: np.ndarray  # subtracted from each known word's vector; zero without centring
    embeddings: Embeddings | None  # used in place of the word vectors

    def arrays(self) -> dict[str, np.ndarray]:
        own = {name: value for name, value in self._asdict().items() if name != "embeddings"}
        return own if self.embeddings is None else own | self.embeddings.arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Matrices":
        own = {name: arrays[name] for name in ("labels", "triples", "entries", "scales", "mean")}
        embeddings = Embeddings.from_arrays(arrays) if "vocabulary" in arrays else None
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
        forest = Forest.by_heads(trees)
        labels = np.zeros(len(forest), dtype=int)
        named = all_labels(sentences, trees, self._label_set)
        labels[forest.phrases] = [self._index.get(label, -1) for label in named]
        words, known = self.vectors.lookup(all_words(sentences))
        nodes = np.empty((len(forest), self.vectors.dimensions))
        nodes[forest.leaves] = np.where(known[:, None], words - self._mean, 1.0)
        for level in forest.levels:
            for same_label in groups(labels[level]):
                phrases = level[same_label]
                matrix = self._matrices[labels[phrases[0]]]
                head, dependent = nodes[forest.children[phrases].T]
                # M_amod · red is "red things"; that times "ball", pointwise, is "red ball".
                composed = head if matrix is None else (dependent @ matrix.T) * head
                nodes[phrases] = self._rescale(composed)
        return forest.split(nodes)

    def _rescale(self, rows: np.ndarray) -> np.ndarray:
        lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
        return rows * (lengths.clip(*self._lengths) / np.where(lengths > 0, lengths, 1))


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
        rows, known = vectors.lookup(all_words(batch))
        total += rows.sum(axis=0, dtype=np.float64)
        count += int(known.sum())
    return total / max(count, 1)
