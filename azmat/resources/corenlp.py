"""Stanford CoreNLP's jar, with the two files of its models that parsing needs."""

import zipfile
from functools import partial
from pathlib import Path

from azmat.errors import AzmatError
from azmat.resources.pinning import (
    SourceFailed,
    check_pins,
    copy_pinned,
    edition,
    read_pins,
    unzipped,
)
from azmat.resources.sources import (
    archive_at,
    fetch_first,
    maven_jar,
    mirror_folder,
    mirrored,
)

ASSETS = ("pins/corenlp-4.5.10.tsv",)

VERSION = "4.5.10"
NAME = f"stanford-corenlp-{VERSION}"
MODELS = f"{NAME}-models.jar"
ARTIFACT = f"edu.stanford.nlp:stanford-corenlp:{VERSION}"
DOWNLOAD = f"https://nlp.stanford.edu/software/{NAME}.zip"


def fetch_corenlp() -> Path:
    pins, mirror = read_pins(ASSETS[0]), mirror_folder() / "corenlp"
    copy = _copy_from_jars if (mirror / MODELS).is_file() else partial(copy_pinned, pins=pins)
    sources = [
        mirrored(mirror / f"{NAME}.zip", _unpack, mirror, copy),
        ("Maven", _from_maven),
        archive_at(DOWNLOAD, _unpack),
    ]
    what = f"CoreNLP {VERSION} (500 MB, of which 26 are kept)"
    by_hand = f"save {DOWNLOAD} in {mirror}, or put mvn on PATH"
    return fetch_first(NAME, edition(pins), sources, what, by_hand)


def checked_jar(folder: Path) -> str:
    """The jar's name. It is run, so a folder that came with a model may not bring another."""
    jar = read_pins(ASSETS[0])[0]
    try:
        check_pins(folder, [jar])
    except SourceFailed as failure:
        raise AzmatError(f"{folder}: {failure}") from None
    return jar.path


def _from_maven(folder: Path) -> None:
    jar, *models = read_pins(ASSETS[0])
    with maven_jar(ARTIFACT, folder) as fetched:
        copy_pinned(fetched, folder, [jar])
    with maven_jar(f"{ARTIFACT}:jar:models", folder) as fetched, unzipped(fetched / MODELS) as root:
        copy_pinned(root, folder, models)


def _unpack(archive: Path, folder: Path) -> None:
    with unzipped(archive) as root:
        _copy_from_jars(root / NAME, folder)


def _copy_from_jars(source: Path | zipfile.Path, folder: Path) -> None:
    jar, *models = read_pins(ASSETS[0])
    copy_pinned(source, folder, [jar])
    with unzipped(source / MODELS) as root:
        copy_pinned(root, folder, models)
