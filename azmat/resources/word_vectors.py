"""Word vectors by name, or from a user's file, as a store."""

from pathlib import Path

from azmat.errors import AzmatError, nearest
from azmat.files import sha256
from azmat.resources import spacy_model
from azmat.resources.cache import cached
from azmat.resources.download import archive_at
from azmat.resources.sources import SourceFailed, fill_from_first, mirror_folder
from azmat.resources.vector_import.importing import import_vectors
from azmat.resources.vector_import.store_writer import export_spacy_table
from azmat.vectors.store import STORE_FORMAT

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
        return cached(name, f"store{STORE_FORMAT}-{GLOVE_SHA256}", _build_glove)
    raise AzmatError(
        f"unknown vectors {name!r}; did you mean {nearest(name, NAMES)}? "
        f"The names are {' and '.join(NAMES)}; any other vectors come as a file."
    )


def _build_glove(folder: Path) -> None:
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
    fill_from_first(sources, folder, f"{GLOVE} (1.9 GB)", f"save {stanford} as {mirrored}")
