"""A sentence encoder by name: the pinned default, or a repository on Hugging Face."""

import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import remembered_digest, sha256
from azmat.identity import STAMP, Identity, identify, stamp
from azmat.resources.cache import cache_folder, cached, copy_files, say
from azmat.resources.encoder_export import MODEL, copy_encoder, gather
from azmat.resources.hub import HubRepository
from azmat.resources.pinning import Pin, check_pins, copy_pinned, edition, read_pins
from azmat.resources.sources import SourceFailed, fill_from_first, mirror_folder
from azmat.vectors.recipe import RECIPE

ASSETS = ("pins/all-MiniLM-L6-v2.tsv",)

DEFAULT = "all-MiniLM-L6-v2"
REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
# Changes whenever the same export would be prepared differently.
PREPARATION = 2

_ON_THE_HUB = re.compile(r"\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*)?", re.ASCII)


def fetch_encoder(name: str = DEFAULT) -> Path:
    """The default, or ``owner/name[@revision]``, whose identity names the commit first fetched."""
    name = DEFAULT if name == REPOSITORY else name
    mirror = _mirrored(name)
    if name == DEFAULT:
        pins = read_pins(ASSETS[0])
        repository, version = REPOSITORY, edition(pins)
        from_mirror = partial(copy_pinned, mirror, pins=pins)
        from_hub = partial(_download_default, pins)
    elif _ON_THE_HUB.fullmatch(name):
        repository, version = name, str(PREPARATION)
        from_mirror, from_hub = partial(copy_encoder, mirror), partial(_download_export, name)
    else:
        raise AzmatError(
            f"unknown encoder {name!r}: use {DEFAULT}, a Hugging Face repository as owner/name "
            "or owner/name@revision, or a folder with model.onnx and tokenizer.json"
        )
    sources = [(str(mirror), from_mirror), (f"{repository} on Hugging Face", from_hub)]
    what = f"the encoder {repository}"
    by_hand = f"put model.onnx, tokenizer.json and config.json of {repository} in {mirror}"
    return cached(name, version, lambda folder: fill_from_first(sources, folder, what, by_hand))


def local_copies(name: str) -> Iterator[Path]:
    """Every revision of the named repository that can be had without a network."""
    if _ON_THE_HUB.fullmatch(name):
        repository = name.partition("@")[0]
        stamps = cache_folder().glob(f"{repository.replace('/', '--')}[-@]*/{STAMP}")
        yield from sorted(it.parent for it in stamps)
        if (_mirrored(repository) / "tokenizer.json").is_file():
            yield fetch_encoder(repository)


def without_recipe(folder: Path, wanted: Identity) -> Path | None:
    """The same export as the first release prepared it, if that is what a model was trained on."""
    digest = partial(remembered_digest, cache_folder() / "checksums")
    skip = rf"^({STAMP}|{RECIPE})$|(^|/)\."
    if not (folder / RECIPE).is_file() or sha256(folder, digest, skip) != wanted.sha256:
        return None

    def build(copy: Path) -> None:
        copy_files(folder, copy)
        (copy / RECIPE).unlink()
        stamp(copy, identify(folder).name)

    return cached("encoder-without-recipe", wanted.sha256, build)


def _mirrored(name: str) -> Path:
    return mirror_folder() / "encoders" / name


def _download_default(pins: list[Pin], folder: Path) -> None:
    hub = HubRepository(REPOSITORY, REVISION)
    for pin in pins:
        if file := hub.file(f"onnx/{MODEL}" if pin.path == MODEL else pin.path):
            shutil.copyfile(file, folder / pin.path)
            try:
                check_pins(folder, [pin])
            except SourceFailed as failure:
                raise SourceFailed(f"{failure}; delete {file.resolve()} to try again") from None
    check_pins(folder, pins)


def _download_export(name: str, folder: Path) -> None:
    repository, _, revision = name.partition("@")
    hub = HubRepository(repository, revision or "main")
    gather(hub.file, folder)
    say(f"  pinned as {stamp(folder, f'{repository}@{hub.revision}').name}")
