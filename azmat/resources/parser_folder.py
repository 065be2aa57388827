"""Recognise a user's own parser models."""

from pathlib import Path

from azmat.errors import AzmatError


def locate_parser(path: Path) -> tuple[str, Path]:
    """The back end, and the folder that it opens."""
    if (path / "resources.json").is_file():
        return "stanza", path
    # An installed spaCy package keeps the model one level down.
    configs = list(path.glob("config.cfg")) or sorted(path.glob("*/config.cfg"))
    models = [config.parent for config in configs if config.with_name("meta.json").is_file()]
    if len(models) > 1:
        raise AzmatError(f"{path}: holds several spaCy models; name one, such as {models[0]}")
    if not models:
        raise AzmatError(
            f"{path}: not a parser's folder. A spaCy model has config.cfg and meta.json; "
            "Stanza's models have resources.json."
        )
    return "spacy", models[0]
