"""Word vectors on disk, written a batch at a time. Opening a store maps it, and reads none."""

import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from azmat.errors import AzmatError
from azmat.files import Identity, identify, read_json, write_json

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

STORE_FORMAT = 1
DESCRIPTION = "store.json"
# Text repeats its words, so recent answers are kept; this many bound the memory that takes.
_REMEMBERED = 200_000
# Words in UTF-8, and a row for each.
Batch = tuple[list[bytes], np.ndarray]


class WordVectors(Protocol):
    """What a composer needs of word vectors, wherever they come from."""

    @property
    def dimensions(self) -> int: ...

    def lookup(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]: ...


class VectorStore:
    """``len`` counts words. Several words may share a row of ``matrix``, as spaCy's do."""

    def __init__(self, folder: Path) -> None:
        if not (folder / DESCRIPTION).is_file():
            raise AzmatError(f"{folder}: not a vector store (it has no {DESCRIPTION})")
        read_json(folder / DESCRIPTION, STORE_FORMAT)
        self.folder = folder
        self.matrix = self._map("matrix")
        # Word i is text[offsets[i]:offsets[i + 1]], in UTF-8, and has row word_rows[i].
        # As plain arrays, since indexing a numpy.memmap is several times slower.
        self._text = np.asarray(self._map("text")).data
        self._offsets = np.asarray(self._map("offsets"))
        self._word_rows = np.asarray(self._map("word_rows"))
        # The words' CRC-32s in ascending order, and the word that each belongs to.
        self._hashes = np.asarray(self._map("hashes"))
        self._hashed_words = np.asarray(self._map("hashed_words"))
        self._remembered_row = lru_cache(_REMEMBERED)(self._row)

    def __len__(self) -> int:
        return len(self._word_rows)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        # A copy, or a worker process, maps the same files rather than receiving the matrix.
        return VectorStore, (self.folder,)

    @property
    def dimensions(self) -> int:
        return self.matrix.shape[1]

    @property
    def identity(self) -> Identity:
        return identify(self.folder)

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Each word's row: that of its exact form, else of its lower case, else -1."""
        return np.fromiter(map(self._remembered_row, words), np.int64)

    def lookup(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """A float32 row for each word, zero if it is unknown, and the mask of known words."""
        rows = self.rows(words)
        known = rows >= 0
        vectors = np.asarray(self.matrix)[rows]
        vectors[~known] = 0
        return vectors, known

    def words(self) -> list[str]:
        text = bytes(self._text)
        return [text[start:end].decode() for start, end in pairwise(self._offsets.tolist())]

    def keyed_vectors(self) -> "KeyedVectors":
        """The store as gensim's type, over the same read-only matrix."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.dimensions)
        keyed.vectors = self.matrix
        keyed.key_to_index = dict(zip(self.words(), self._word_rows.tolist(), strict=True))
        # Every word can be looked up; a shared row is listed once, under its plainest word.
        ranked = sorted(keyed.key_to_index, key=lambda word: (word.islower(), -len(word)))
        plainest = {keyed.key_to_index[word]: word for word in ranked}
        keyed.index_to_key = [plainest[row] for row in range(len(self.matrix))]
        keyed.next_index = len(self.matrix)
        return keyed

    def _row(self, word: str) -> int:
        forms = [word, word.lower()]
        if not word.isascii():  # Sentences have composed accents; a vectors file may not.
            forms = [f for form in forms for f in (form, unicodedata.normalize("NFD", form))]
        for form in dict.fromkeys(forms):
            spelling = form.encode(errors="surrogatepass")
            code = np.uint32(zlib.crc32(spelling))
            at = int(self._hashes.searchsorted(code))
            while at < len(self._hashes) and self._hashes[at] == code:
                i = self._hashed_words[at]
                if self._text[self._offsets[i] : self._offsets[i + 1]] == spelling:
                    return int(self._word_rows[i])
                at += 1
        return -1

    def _map(self, name: str) -> np.ndarray:
        path = self.folder / f"{name}.npy"
        try:
            return np.load(path, mmap_mode="r", allow_pickle=False)
        except (ValueError, EOFError, FileNotFoundError) as error:
            advice = f"Delete {self.folder} to have it made again."
            raise AzmatError(f"{path}: damaged ({error}). {advice}") from None


def open_store(folder: Path | str) -> VectorStore:
    return VectorStore(Path(folder))


def coverage(store: VectorStore, words: Iterable[str], commonest: int = 20) -> dict[str, Any]:
    """The shares of tokens and of types that have a vector; None if there are no words."""
    counts = Counter(words)
    rows = store.rows(counts)
    unknown = [item for item, row in zip(counts.items(), rows, strict=True) if row < 0]
    unknown.sort(key=lambda item: (-item[1], item[0]))
    tokens, types = counts.total(), len(counts)
    return {
        "tokens": tokens,
        "types": types,
        "token_coverage": 1 - sum(count for _, count in unknown) / tokens if tokens else None,
        "type_coverage": 1 - len(unknown) / types if types else None,
        "commonest_unknown": [[word, count] for word, count in unknown[:commonest]],
    }


def write_store(folder: Path, batches: Iterable[Batch]) -> int:
    """Returns how many repeated words were dropped: the first vector counts, as in gensim."""
    folder.mkdir(parents=True, exist_ok=True)
    words: dict[bytes, None] = {}
    repeats = dimensions = 0
    with (folder / "matrix.npy").open("wb") as matrix:
        matrix.write(_header("<f4", (0, 0)))
        for batch_words, vectors in batches:
            new = []
            for i, word in enumerate(batch_words):
                if word not in words:
                    words[word] = None
                    new.append(i)
            repeats += len(batch_words) - len(new)
            dimensions = vectors.shape[1]
            kept = vectors if len(new) == len(vectors) else vectors[new]
            matrix.write(np.ascontiguousarray(kept, dtype="<f4").data)
        matrix.seek(0)
        matrix.write(_header("<f4", (len(words), dimensions)))
    write_index(folder, words, np.arange(len(words)))
    return repeats


def write_index(folder: Path, words: Collection[bytes], rows: np.ndarray) -> None:
    """Complete a store whose matrix.npy is written, given its distinct words and their rows."""
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    hashes = np.fromiter(map(zlib.crc32, words), np.uint32, len(words))
    order = np.argsort(hashes, kind="stable")
    text = bytearray()
    for word in words:  # bytes.join would take 80 bytes of scratch for each word.
        text += word
    arrays = {
        "text": np.frombuffer(text, np.uint8),
        "offsets": np.concatenate([[0], lengths.cumsum()]).astype("<i8"),
        "word_rows": rows.astype("<i4"),
        "hashes": hashes[order].astype("<u4"),
        "hashed_words": order.astype("<i4"),
    }
    for name, array in arrays.items():
        (folder / f"{name}.npy").write_bytes(_header(array.dtype.str, array.shape) + array.data)
    vectors, dimensions = np.load(folder / "matrix.npy", mmap_mode="r").shape
    description = {"words": len(words), "vectors": vectors, "dimensions": dimensions}
    write_json(folder / DESCRIPTION, description, STORE_FORMAT)


def _header(dtype: str, shape: tuple[int, ...]) -> bytes:
    """An .npy header of 128 bytes whatever the shape, so that it can be filled in last."""
    # Written here also because models record the store's checksum: it must not vary with NumPy.
    fields = f"{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}, }}"
    return b"\x93NUMPY\x01\x00\x76\x00" + fields.ljust(117).encode() + b"\n"
