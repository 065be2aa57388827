"""Open the parser in a folder, whichever library it is for."""

from pathlib import Path

from azmat.errors import AzmatError
from azmat.trees.sentence import Parser


def open_parser(folder: Path) -> Parser:
    folder = Path(folder)
    if (folder / "config.cfg").is_file():
        from azmat.trees.parsers.spacy import SpacyParser

        return SpacyParser(folder)
    if (folder / "resources.json").is_file():
        from azmat.trees.parsers.stanza import StanzaParser

        return StanzaParser(folder)
    raise AzmatError(
        f"{folder}: not a parser's folder. A spaCy model has config.cfg, and Stanza's models "
        "have resources.json."
    )
