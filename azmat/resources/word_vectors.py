"""Word vectors by name, and spaCy's en_core_web_lg, which has the default ones and the parser."""

import json
import shutil
import zipfile
from importlib import metadata
from pathlib import Path

import numpy as np

from azmat.errors import AzmatError, nearest
from azmat.files import sha256
from azmat.resources.cache import cached
from azmat.resources.pinning import SourceFailed, copy_pinned, edition, read_pins, unzipped
from azmat.resources.sources import archive_at, fetch_first, from_conda, mirror_folder, mirrored
from azmat.resources.vector_files import import_vectors
from azmat.vectors.store import STORE_FORMAT, write_index

# Each packaging may rewrite meta.json, so it is not pinned. Ours has what spacy.load needs.
ASSETS = "pins/en_core_web_lg.tsv", "pins/en_core_web_lg.json"

PINS = read_pins(ASSETS[0])
NAME, VERSION = "en_core_web_lg", "3.8.0"
RELEASE = f"{NAME}-{VERSION}"
WHEEL = f"{RELEASE}-py3-none-any.whl"
RELEASES = "https://github.com/explosion/spacy-models/releases/download"


GLOVE = "glove.42B.300d"
GLOVE_SHA256 = "03d5d7fa28e58762ace4b85fb71fe86a345ef0b5ff39f5390c14869da0fc1970"
STANFORD = "https://nlp.stanford.edu/data"
NAMES = (NAME, GLOVE)


def fetch_spacy_model() -> Path:
    """A folder that ``spacy.load`` opens."""
    mirror, url = mirror_folder() / "spacy", f"{RELEASES}/{RELEASE}/{WHEEL}"
    sources = [
        mirrored(mirror / WHEEL, _unpack, mirror / RELEASE, _copy),
        ("this Python environment", _from_installed),
        archive_at(url, _unpack),
        from_conda(f"spacy-model-{NAME}={VERSION}", f"{NAME}/{RELEASE}", _copy),
    ]
    by_hand = f"save {url} in {mirror}, or put micromamba on PATH"
    return fetch_first(NAME, edition(PINS), sources, f"spaCy's {RELEASE} (400 MB)", by_hand)


def _from_installed(folder: Path) -> None:
    try:
        installed = metadata.distribution(NAME).locate_file(f"{NAME}/{RELEASE}")
    except metadata.PackageNotFoundError:
        raise SourceFailed("not there") from None
    _copy(Path(str(installed)), folder)


def _unpack(wheel: Path, folder: Path) -> None:
    with unzipped(wheel) as root:
        _copy(root / NAME / RELEASE, folder)


def _copy(source: Path | zipfile.Path, folder: Path) -> None:
    copy_pinned(source, folder, PINS)
    shutil.copyfile(Path(__file__).parent / ASSETS[1], folder / "meta.json")


def fetch_vectors(name: str) -> Path:
    """A folder that :func:`azmat.vectors.store.open_store` opens."""
    if name == NAME:
        version = f"store{STORE_FORMAT}-{edition(PINS)}"
        return cached(name, version, lambda folder: export_spacy_table(fetch_spacy_model(), folder))
    if name == GLOVE:
        return _fetch_glove()
    advice = f"The names are {' and '.join(NAMES)}; any other vectors come as a file."
    raise AzmatError(f"unknown vectors {name!r}; did you mean {nearest(name, NAMES)}? {advice}")


def _fetch_glove() -> Path:
    # Not stanfordnlp/glove on Hugging Face: that is a later build, with <unk> added.
    url, copy = f"{STANFORD}/{GLOVE}.zip", mirror_folder() / f"glove/{GLOVE}.zip"

    def from_mirror(folder: Path) -> None:
        if not copy.is_file():
            raise SourceFailed("not there")
        if sha256(copy) != GLOVE_SHA256:
            raise SourceFailed(f"has the wrong checksum (expected SHA-256 {GLOVE_SHA256})")
        import_vectors(copy, folder)

    sources = [(str(copy), from_mirror), archive_at(url, import_vectors, GLOVE_SHA256)]
    version = f"store{STORE_FORMAT}-{GLOVE_SHA256}"
    return fetch_first(GLOVE, version, sources, f"{GLOVE} (1.9 GB)", f"save {url} as {copy}")


def export_spacy_table(model: Path, folder: Path) -> None:
    """Words that share a row there share it here."""
    import srsly
    from spacy.strings import get_string_id
    from spacy.symbols import IDS

    vocabulary = model / "vocab"
    row_of_key = srsly.read_msgpack(vocabulary / "key2row")
    # Words that are also spaCy's symbols, such as "number" and "agent", are not in strings.json.
    strings = {*json.loads((vocabulary / "strings.json").read_bytes()), *IDS}
    keys = {word.encode(): get_string_id(word) for word in strings}
    entries = sorted((row_of_key[key], word) for word, key in keys.items() if key in row_of_key)
    shutil.copyfile(vocabulary / "vectors", folder / "matrix.npy")
    write_index(folder, [word for _, word in entries], np.array([row for row, _ in entries]))
