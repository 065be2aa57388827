"""Stanza's English models, through its own downloader and checked by its own checksums."""

import json
import shutil
from functools import partial
from importlib import metadata
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import remove, write_text
from azmat.resources.cache import cache_folder, cached
from azmat.resources.download import download
from azmat.resources.sources import Source, SourceFailed, fill_from_first, mirror_folder

PREFIX = "stanza-en-"
PROCESSORS = "tokenize,mwt,pos,lemma,depparse,constituency"
_INDEX = "resources.json"


def fetch_stanza_models(name: str | None = None) -> Path:
    """A model folder for the installed Stanza. ``name``, if given, must be that folder's."""
    try:
        version = metadata.version("stanza")
    except metadata.PackageNotFoundError:
        raise AzmatError(
            "the Stanza back end needs AZMAT's `stanza` extra: in its checkout, "
            "run `pip install '.[stanza]'`"
        ) from None
    # Stanza publishes one set of models for each minor version.
    installed = PREFIX + ".".join(version.split(".")[:2])
    if name not in (None, installed):
        raise AzmatError(f"the parser {name} needs that version of Stanza, and {version} is here")
    return cached(installed, version, _build)


def _build(folder: Path) -> None:
    mirror = mirror_folder() / "stanza"
    from_mirror: Source = str(mirror), partial(_copy_models, mirror)
    sources = [from_mirror, ("Stanza's downloader", _download)]
    by_hand = (
        f"run stanza.download('en', model_dir=DIR, processors='{PROCESSORS}') with this version "
        f"of Stanza on a machine with a network, and copy DIR to {mirror}"
    )
    fill_from_first(sources, folder, "Stanza's English models", by_hand)


def _download(folder: Path) -> None:
    import stanza
    from stanza.resources import common

    version = common.DEFAULT_RESOURCES_VERSION
    # Kept between runs: Stanza skips the files that it has finished.
    staging = cache_folder() / "downloads" / f"stanza-{version}"
    # Stanza would fetch its index with no time limit and no retry.
    index = download(f"{common.DEFAULT_RESOURCES_URL}/resources_{version}.json", resume=False)
    staging.mkdir(exist_ok=True)
    index.replace(staging / _INDEX)
    try:
        stanza.download("en", str(staging), processors=PROCESSORS, download_json=False)
    except Exception as error:  # From requests, huggingface_hub or Stanza; no common base.
        raise SourceFailed(f"{type(error).__name__}: {error}") from None
    _copy_models(staging, folder)
    remove(staging)


def _copy_models(source: Path, folder: Path) -> None:
    """Copy what the processors need, and check each file against Stanza's index."""
    from stanza.resources import common

    if not (source / _INDEX).is_file():
        raise SourceFailed("not there")
    try:
        # Only English: an edit of another language's entry must not make this a new resource.
        index = {"en": json.loads((source / _INDEX).read_bytes())["en"]}
        _, _, package, processors = common.process_pipeline_parameters(
            "en", str(source), "default", PROCESSORS
        )
        wanted = common.maintain_processor_list(index, "en", package, processors, True)
        models = common.flatten_processor_list(common.add_dependencies(index, "en", wanted))
        entries = {f"en/{kind}/{model}.pt": index["en"][kind][model] for kind, model in models}
    except (ValueError, KeyError, TypeError) as error:
        raise SourceFailed(f"{_INDEX} does not list the English models ({error!r})") from None
    for path, entry in entries.items():
        if not (source / path).is_file():
            raise SourceFailed(f"{path} is missing")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / path, folder / path)
        if common.get_md5(folder / path) not in (entry.get("md5"), entry.get("alternate_md5")):
            raise SourceFailed(f"{path} does not have the checksum that {_INDEX} gives")
    write_text(folder / _INDEX, json.dumps(index, indent=1, sort_keys=True) + "\n")
