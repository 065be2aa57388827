"""Recognise a user's own parser models."""

from pathlib import Path

from azmat.errors import AzmatError
from azmat.resources.cache import copy_files


def locate_parser(path: Path) -> tuple[str, Path]:
    """The back end, and the folder that it opens."""
    if (path / "resources.json").is_file():
        return "stanza", path
    # An installed spaCy package keeps the model one level down.
    for folder in (path, *sorted(config.parent for config in path.glob("*/config.cfg"))):
        if (folder / "config.cfg").is_file() and (folder / "meta.json").is_file():
            if folder != path and len(list(path.glob("*/config.cfg"))) > 1:
                raise AzmatError(f"{path}: holds several spaCy models; name one, such as {folder}")
            return "spacy", folder
    raise AzmatError(
        f"{path}: not a parser's folder. A spaCy model has config.cfg and meta.json; "
        "Stanza's models have resources.json."
    )


def copy_parser(path: Path, folder: Path) -> None:
    copy_files(locate_parser(path)[1], folder)
