"""Stanza's English models, through its own downloader and checked by its own checksums."""

import json
import shutil
from functools import partial
from importlib import metadata
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import remove, write_text
from azmat.resources.cache import Prepare, cache_folder
from azmat.resources.pinning import SourceFailed
from azmat.resources.sources import Source, download, fetch_first, mirror_folder

PREFIX = "stanza-en-"
PROCESSORS = "tokenize,mwt,pos,lemma,depparse,constituency"
_SUFFIX = "-default"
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
    release = PREFIX + ".".join(version.split(".")[:2])
    if name not in (None, release + _SUFFIX, release):
        raise AzmatError(f"the parser {name} needs that version of Stanza, and {version} is here")
    # Models from AZMAT's first release name a folder with all of Stanza's English index.
    copy = partial(_copy_models, whole_index=name == release)
    mirror = mirror_folder() / "stanza"
    sources: list[Source] = [
        (str(mirror), partial(copy, mirror)),
        ("Stanza's downloader", partial(_download, copy)),
    ]
    by_hand = (
        f"run stanza.download('en', model_dir=DIR, processors='{PROCESSORS}') with this version "
        f"of Stanza on a machine with a network, and copy DIR to {mirror}"
    )
    name = name or release + _SUFFIX
    return fetch_first(name, version, sources, "Stanza's English models", by_hand)


def _trim_index(folder: Path) -> None:
    """Keep only what describes the folder's models, so that the same weights are one resource."""
    from stanza.resources.common import get_md5

    english = json.loads((folder / _INDEX).read_bytes())["en"]
    kept: dict[str, dict[str, object]] = {}
    for file in folder.glob("en/*/*.pt"):
        kind, model = file.parent.name, file.stem
        needs = english[kind][model].get("dependencies", [])
        kept.setdefault(kind, {})[model] = {"md5": get_md5(file), "dependencies": needs}
    defaults = english["packages"]["default"]
    kept["packages"] = {"default": {kind: defaults[kind] for kind in defaults.keys() & kept.keys()}}
    _write_index(folder, {"en": kept})


def _write_index(folder: Path, index: object) -> None:
    write_text(folder / _INDEX, json.dumps(index, indent=1, sort_keys=True) + "\n")


def _download(copy: Prepare, folder: Path) -> None:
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
    copy(staging, folder)
    remove(staging)


def _copy_models(source: Path, folder: Path, whole_index: bool) -> None:
    """Copy what the processors need, and check each file against Stanza's index."""
    from stanza.resources import common

    if not (source / _INDEX).is_file():
        raise SourceFailed("not there")
    try:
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
    _write_index(folder, index)
    if not whole_index:
        _trim_index(folder)
