"""Every resource that a model can name, by role: parser, vectors, wordnet, encoder, entailer."""

from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import Identity, identify
from azmat.resources import word_vectors, wordnet
from azmat.resources.cache import OWN, Prepare, cache_own, copy_files
from azmat.resources.hub_models import EIGHT_BITS, ENCODERS, ENTAILERS, as_trained, fetch_encoder
from azmat.resources.vector_files import import_vectors
from azmat.resources.word_vectors import fetch_vectors
from azmat.trees.parsers import BACKENDS, backend_module, locate_parser
from azmat.vectors.store import STORE_FORMAT, open_store

ON_THE_HUB = {"encoder": ENCODERS, "entailer": ENTAILERS}
DEFAULTS = {"parser": word_vectors.NAME, "vectors": word_vectors.NAME, "wordnet": wordnet.NAME}
DEFAULTS |= {"encoder": EIGHT_BITS, "entailer": ENTAILERS.default}


def fetch(role: str, name: str) -> Path:
    """The cached folder for an ``Identity.name``, downloaded if need be."""
    if name == OWN + role:
        cause = f"this needs the {role} that its maker supplied, which cannot be downloaded"
        raise AzmatError(f"{cause}; give the path of that file or folder")
    by_name = {"vectors": fetch_vectors, "encoder": fetch_encoder, "entailer": ENTAILERS.fetch}
    if role in by_name:
        return by_name[role](name)
    if role == "wordnet" and name == wordnet.NAME:
        return wordnet.fetch_wordnet()
    if role == "parser" and name in BACKENDS:
        return backend_module(name).fetch()
    for backend, declared in BACKENDS.items():
        if role == "parser" and name.startswith(declared.models):
            return backend_module(backend).fetch(name)
    raise AzmatError(f"this release of AZMAT knows no {role} called {name!r}")


def matching(folder: Path, wanted: Identity) -> Path | None:
    """The folder, or the form of it that a model was trained with; None if it is another."""
    if identify(folder).sha256 == wanted.sha256:
        return folder
    return as_trained(folder, wanted)


def adopt(role: str, path: Path) -> Path:
    """A stamped folder for a user's own resource, with the Identity that the pipeline gives it."""
    return cache_own(role, *preparation(role, path))


def preparation(role: str, path: Path) -> tuple[Path, Prepare, int]:
    """What to prepare a user's own resource from, how, and the version of that way."""
    if role == "vectors":
        if path.is_dir():
            open_store(path)  # Refuses any other folder, before its content is read.
        return path, import_vectors, STORE_FORMAT
    if role == "parser":
        return locate_parser(path)[1], copy_files, 1
    if role not in ON_THE_HUB:
        raise AzmatError(f"{path}: the {role} cannot be replaced by a file of your own")
    return path, ON_THE_HUB[role].copy, ON_THE_HUB[role].preparation
