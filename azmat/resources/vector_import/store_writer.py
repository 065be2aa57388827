"""Write the files of a vector store: a batch at a time, or from a spaCy model's table."""

import json
import shutil
import zlib
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from azmat.files import write_json
from azmat.vectors.store import DESCRIPTION, STORE_FORMAT

# Words in UTF-8, and a row for each.
Batch = tuple[list[bytes], np.ndarray]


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
    """An .npy header of 128 bytes whatever the shape, so that it can be filled in last.

    Written here also because models record the store's checksum: it must not vary with NumPy.
    """
    fields = f"{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}, }}"
    return b"\x93NUMPY\x01\x00\x76\x00" + fields.ljust(117).encode() + b"\n"


def export_spacy_table(model: Path, folder: Path) -> None:
    """Words that share a row there share it here."""
    import srsly
    from spacy.strings import get_string_id
    from spacy.symbols import IDS

    vocabulary = model / "vocab"
    row_of_key = srsly.read_msgpack(vocabulary / "key2row")
    # Words that are also spaCy's symbols, such as "number" and "agent", are not in strings.json.
    strings = {*json.loads((vocabulary / "strings.json").read_bytes()), *IDS}
    entries = sorted(
        (row_of_key[key], word.encode())
        for word in strings
        if (key := get_string_id(word)) in row_of_key
    )
    shutil.copyfile(vocabulary / "vectors", folder / "matrix.npy")
    write_index(folder, [word for _, word in entries], np.array([row for row, _ in entries]))
