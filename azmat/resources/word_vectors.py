"""Word vectors by name, or from a user's file, as a store."""

import json
import shutil
from pathlib import Path

import numpy as np

from azmat.errors import AzmatError, nearest
from azmat.files import sha256
from azmat.resources import spacy_model
from azmat.resources.cache import cached
from azmat.resources.pinning import SourceFailed
from azmat.resources.sources import archive_at, fetch_first, mirror_folder
from azmat.resources.vector_files import import_vectors
from azmat.vectors.store import STORE_FORMAT, write_index

GLOVE = "glove.42B.300d"
GLOVE_SHA256 = "03d5d7fa28e58762ace4b85fb71fe86a345ef0b5ff39f5390c14869da0fc1970"
STANFORD = "https://nlp.stanford.edu/data"
NAMES = (spacy_model.NAME, GLOVE)


def fetch_vectors(name: str) -> Path:
    """A folder that :func:`azmat.vectors.store.open_store` opens."""
    if name == spacy_model.NAME:
        edition = f"store{STORE_FORMAT}-{spacy_model.spacy_model_edition()}"
        model = spacy_model.fetch_spacy_model
        return cached(name, edition, lambda folder: export_spacy_table(model(), folder))
    if name == GLOVE:
        return _fetch_glove()
    raise AzmatError(
        f"unknown vectors {name!r}; did you mean {nearest(name, NAMES)}? "
        f"The names are {' and '.join(NAMES)}; any other vectors come as a file."
    )


def _fetch_glove() -> Path:
    archive = f"{GLOVE}.zip"
    mirrored = mirror_folder() / "glove" / archive
    # Not stanfordnlp/glove on Hugging Face: that is a later build, with <unk> added.
    stanford = f"{STANFORD}/{archive}"

    def from_mirror(folder: Path) -> None:
        if not mirrored.is_file():
            raise SourceFailed("not there")
        if sha256(mirrored) != GLOVE_SHA256:
            raise SourceFailed(f"has the wrong checksum (expected SHA-256 {GLOVE_SHA256})")
        import_vectors(mirrored, folder)

    sources = [(str(mirrored), from_mirror), archive_at(stanford, import_vectors, GLOVE_SHA256)]
    edition, by_hand = f"store{STORE_FORMAT}-{GLOVE_SHA256}", f"save {stanford} as {mirrored}"
    return fetch_first(GLOVE, edition, sources, f"{GLOVE} (1.9 GB)", by_hand)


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
