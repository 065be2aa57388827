"""A sentence encoder as an ONNX export: model.onnx, tokenizer.json and config.json."""

import re
import shutil
from pathlib import Path

from azmat.errors import AzmatError
from azmat.resources.cache import cached
from azmat.resources.download import NotFound, download, download_pinned
from azmat.resources.pinning import copy_pinned, edition, read_pins
from azmat.resources.sources import (
    Source,
    SourceFailed,
    fill_from_first,
    hugging_face,
    mirror_folder,
)

ASSETS = ("pins/all-MiniLM-L6-v2.tsv",)

DEFAULT = "all-MiniLM-L6-v2"
REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"

# Where exports keep each file, the usual place first.
_PLACES = {
    "config.json": ("config.json",),
    "tokenizer.json": ("tokenizer.json",),
    "model.onnx": ("onnx/model.onnx", "model.onnx"),
}
_OPTIONAL = {"config.json"}
_OWNER_AND_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def fetch_encoder(name: str = DEFAULT) -> Path:
    """The default encoder, which is pinned, or the main branch of a repository ``owner/name``."""
    if name in (DEFAULT, REPOSITORY):
        return _fetch_default()
    if not _OWNER_AND_NAME.fullmatch(name):
        raise AzmatError(
            f"unknown encoder {name!r}: use {DEFAULT}, a Hugging Face repository as owner/name, "
            "or a folder with model.onnx and tokenizer.json"
        )
    mirror = mirror_folder() / "encoders" / name
    sources: list[Source] = [
        (str(mirror), lambda folder: copy_encoder(mirror, folder)),
        (f"{name} on Hugging Face", lambda folder: _download_export(name, folder)),
    ]
    return cached(name, "main", lambda folder: _fill(sources, folder, name, mirror))


def copy_encoder(source: Path, folder: Path) -> None:
    """Take the files that matter from an export, whether flat or laid out as its repository."""
    if not source.is_dir():
        raise SourceFailed("no such folder")
    for file, places in _PLACES.items():
        found = [source / place for place in places if (source / place).is_file()]
        if found:
            shutil.copyfile(found[0], folder / file)
        elif file not in _OPTIONAL:
            raise SourceFailed(f"has no {file}")


def _fetch_default() -> Path:
    pins = read_pins(ASSETS[0])
    mirror = mirror_folder() / "encoders" / DEFAULT

    def url_of(file: str) -> str:
        return hugging_face(REPOSITORY, REVISION, _PLACES[file][0])

    sources: list[Source] = [
        (str(mirror), lambda folder: copy_pinned(mirror, folder, pins)),
        (f"{REPOSITORY} on Hugging Face", lambda folder: download_pinned(url_of, folder, pins)),
    ]
    return cached(DEFAULT, edition(pins), lambda folder: _fill(sources, folder, REPOSITORY, mirror))


def _fill(sources: list[Source], folder: Path, repository: str, mirror: Path) -> None:
    by_hand = f"put model.onnx, tokenizer.json and config.json of {repository} in {mirror}"
    fill_from_first(sources, folder, f"the encoder {repository}", by_hand)


def _download_export(repository: str, folder: Path) -> None:
    for file, places in _PLACES.items():
        for place in places:
            try:
                part = download(hugging_face(repository, "main", place), resume=False)
            except NotFound:
                continue
            shutil.move(part, folder / file)
            break
        else:
            if file not in _OPTIONAL:
                raise SourceFailed(f"has no {' or '.join(places)}; an ONNX export is needed")
