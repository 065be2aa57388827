"""spaCy's en_core_web_lg, the default parser and vectors. Pinned by its unpacked files."""

import json
from importlib import metadata
from pathlib import Path

from azmat.files import write_text
from azmat.resources.cache import cached
from azmat.resources.download import archive_at
from azmat.resources.pinning import copy_pinned, edition, read_pins, unzipped
from azmat.resources.sources import (
    Source,
    SourceFailed,
    conda_package,
    fill_from_first,
    mirror_folder,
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
    return cached(NAME, spacy_model_edition(), _build)


def _build(folder: Path) -> None:
    pins = read_pins(ASSETS[0])
    mirror, url = mirror_folder() / "spacy", f"{RELEASES}/{RELEASE}/{WHEEL}"

    def from_mirror(folder: Path) -> None:
        if (mirror / WHEEL).is_file():
            _unpack(mirror / WHEEL, folder)
        else:
            copy_pinned(mirror / RELEASE, folder, pins)

    def from_installed(folder: Path) -> None:
        try:
            installed = metadata.distribution(NAME).locate_file(f"{NAME}/{RELEASE}")
        except metadata.PackageNotFoundError:
            raise SourceFailed("not there") from None
        copy_pinned(Path(str(installed)), folder, pins)

    def from_conda(folder: Path) -> None:
        with conda_package(f"spacy-model-{NAME}={VERSION}", folder) as prefix:
            copy_pinned(next(prefix.rglob(f"{NAME}/{RELEASE}"), prefix), folder, pins)

    sources: list[Source] = [
        (str(mirror), from_mirror),
        ("this Python environment", from_installed),
        archive_at(url, _unpack),
        ("conda-forge", from_conda),
    ]
    by_hand = f"save {url} in {mirror}, or put micromamba on PATH"
    fill_from_first(sources, folder, f"spaCy's {RELEASE} (400 MB)", by_hand)
    write_text(folder / "meta.json", json.dumps(_META, indent=2) + "\n")


def _unpack(wheel: Path, folder: Path) -> None:
    with unzipped(wheel) as root:
        copy_pinned(root / NAME / RELEASE, folder, read_pins(ASSETS[0]))
