"""spaCy's en_core_web_lg, the default parser and vectors. Pinned by its unpacked files."""

import json
import zipfile
from importlib import metadata
from pathlib import Path

from azmat.files import write_text
from azmat.resources.pinning import SourceFailed, copy_pinned, edition, read_pins, unzipped
from azmat.resources.sources import (
    archive_at,
    conda_package,
    fetch_first,
    mirror_folder,
    mirrored,
)

ASSETS = ("pins/en_core_web_lg.tsv",)

NAME, VERSION = "en_core_web_lg", "3.8.0"
RELEASE = f"{NAME}-{VERSION}"
WHEEL = f"{RELEASE}-py3-none-any.whl"
RELEASES = "https://github.com/explosion/spacy-models/releases/download"

# Each packaging may rewrite meta.json and README.md, so neither is pinned or copied. This is
# what spacy.load needs of the first.
_META = {
    "lang": "en",
    "name": "core_web_lg",
    "version": VERSION,
    "author": "Explosion",
    "license": "MIT",
    "spacy_version": ">=3.8.0,<3.9.0",
    "vectors": {"name": "en_vectors"},
}


def spacy_model_edition() -> str:
    return edition(read_pins(ASSETS[0]))


def fetch_spacy_model() -> Path:
    """A folder that ``spacy.load`` opens."""
    mirror, url = mirror_folder() / "spacy", f"{RELEASES}/{RELEASE}/{WHEEL}"
    sources = [
        mirrored(mirror / WHEEL, _unpack, mirror / RELEASE, _copy),
        ("this Python environment", _from_installed),
        archive_at(url, _unpack),
        ("conda-forge", _from_conda),
    ]
    by_hand = f"save {url} in {mirror}, or put micromamba on PATH"
    return fetch_first(NAME, spacy_model_edition(), sources, f"spaCy's {RELEASE} (400 MB)", by_hand)


def _from_installed(folder: Path) -> None:
    try:
        installed = metadata.distribution(NAME).locate_file(f"{NAME}/{RELEASE}")
    except metadata.PackageNotFoundError:
        raise SourceFailed("not there") from None
    _copy(Path(str(installed)), folder)


def _from_conda(folder: Path) -> None:
    with conda_package(f"spacy-model-{NAME}={VERSION}", folder) as prefix:
        _copy(next(prefix.rglob(f"{NAME}/{RELEASE}"), prefix), folder)


def _unpack(wheel: Path, folder: Path) -> None:
    with unzipped(wheel) as root:
        _copy(root / NAME / RELEASE, folder)


def _copy(source: Path | zipfile.Path, folder: Path) -> None:
    copy_pinned(source, folder, read_pins(ASSETS[0]))
    write_text(folder / "meta.json", json.dumps(_META, indent=2) + "\n")
