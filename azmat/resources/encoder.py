"""A sentence encoder as an ONNX export: model.onnx, tokenizer.json and config.json."""

import re
import shutil
from functools import partial
from pathlib import Path

from azmat.errors import AzmatError
from azmat.resources.cache import cached
from azmat.resources.download import NotFound, download, download_pinned, hugging_face
from azmat.resources.pinning import copy_pinned, edition, read_pins
from azmat.resources.sources import SourceFailed, fill_from_first, mirror_folder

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
    name = DEFAULT if name == REPOSITORY else name
    mirror = mirror_folder() / "encoders" / name
    if name == DEFAULT:
        pins = read_pins(ASSETS[0])
        repository, version = REPOSITORY, edition(pins)
        from_mirror = partial(copy_pinned, mirror, pins=pins)
        from_hub = partial(download_pinned, _url, pins=pins)
    elif _OWNER_AND_NAME.fullmatch(name):
        repository, version = name, "main"
        from_mirror, from_hub = partial(copy_encoder, mirror), partial(_download_export, name)
    else:
        raise AzmatError(
            f"unknown encoder {name!r}: use {DEFAULT}, a Hugging Face repository as owner/name, "
            "or a folder with model.onnx and tokenizer.json"
        )
    sources = [(str(mirror), from_mirror), (f"{repository} on Hugging Face", from_hub)]
    what = f"the encoder {repository}"
    by_hand = f"put model.onnx, tokenizer.json and config.json of {repository} in {mirror}"
    return cached(name, version, lambda folder: fill_from_first(sources, folder, what, by_hand))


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


def _url(file: str) -> str:
    return hugging_face(REPOSITORY, REVISION, _PLACES[file][0])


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
