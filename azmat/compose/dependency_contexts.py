"""Word embeddings from a truncated SVD of the PPMI of words and their dependency contexts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from azmat.batches import batches
from azmat.errors import AzmatError
from azmat.trees.sentence import Sentence

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# These bound memory, whatever the size of the corpus. The rarest entries give way.
MAX_WORDS = 50_000
MAX_CONTEXTS = 100_000
MAX_CELLS = 20_000_000
_BATCH = 5000

Context = tuple[str, bool, str]  # the label, whether the other word is the head, the other word
Key = TypeVar("Key", str, Context)


class ContextEmbeddings:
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
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "ContextEmbeddings":
        text, ends = arrays["vocabulary"].tobytes().decode(), arrays["word_ends"].tolist()
        words = [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        return cls(words, arrays["embeddings"])


def train_embeddings(
    sentences: Iterable[Sentence], dimensions: int, seed: int
) -> ContextEmbeddings:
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
    return ContextEmbeddings([names[row] for row in seen[kept]], table[kept] / lengths[kept, None])


def positive_pmi(counts: "csr_array") -> "csr_array":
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


def _vocabularies(sentences: Iterable[Sentence]) -> tuple[dict[str, int], dict[Context, int]]:
    words: Counter[str] = Counter()
    contexts: Counter[Context] = Counter()
    for batch in batches(sentences, _BATCH):
        occurrences = list(_occurrences(batch))
        words = _tally(words, [word for word, _ in occurrences], MAX_WORDS)
        contexts = _tally(contexts, [context for _, context in occurrences], MAX_CONTEXTS)
    return _commonest(words, MAX_WORDS), _commonest(contexts, MAX_CONTEXTS)


def _tally(counts: Counter[Key], keys: list[Key], limit: int) -> Counter[Key]:
    counts.update(keys)
    return Counter(dict(counts.most_common(4 * limit))) if len(counts) > 8 * limit else counts


def _commonest(counts: Counter[Key], limit: int) -> dict[Key, int]:
    return {key: index for index, (key, _) in enumerate(counts.most_common(limit))}


def _count(
    sentences: Iterable[Sentence], words: dict[str, int], contexts: dict[Context, int]
) -> "csr_array":
    from scipy.sparse import csr_array

    counts = csr_array((len(words), len(contexts)))
    for batch in batches(sentences, _BATCH):
        cells = [
            (words[word], contexts[context])
            for word, context in _occurrences(batch)
            if word in words and context in contexts
        ]
        rows, columns = np.array(cells, dtype=np.int32).reshape(-1, 2).T
        counts = counts + csr_array((np.ones(len(rows)), (rows, columns)), shape=counts.shape)
        if counts.nnz > MAX_CELLS:
            counts.data[np.argsort(counts.data, kind="stable")[: counts.nnz - MAX_CELLS // 2]] = 0
            counts.eliminate_zeros()
    return counts
