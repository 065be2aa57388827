"""The parsers. Each is a module here, with ``fetch(name=None)`` and ``load(folder)``.

They are imported by name, so that a plan holds only the parser in use.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from azmat.errors import AzmatError

if TYPE_CHECKING:
    from azmat.trees.sentence import Parser


class Backend(NamedTuple):
    title: str
    marker: str  # a file that its models' folder has
    models: str  # how the names of the models that it fetches begin
    has_phrase_trees: bool = False  # or else they are projected from its dependencies
    extra: str = ""  # the extra that installs the library of that name


BACKENDS = {
    "spacy": Backend("spaCy", "config.cfg", "en_core_web_lg"),
    "stanza": Backend("Stanza", "resources.json", "stanza-en-", True, "stanza"),
    "corenlp": Backend("CoreNLP", "stanford-corenlp-4.5.10.jar", "stanford-corenlp-", True),
}


def backend_module(backend: str) -> ModuleType:
    return import_module(f"{__name__}.{backend}")


def open_parser(folder: Path) -> "Parser":
    backend, folder = locate_parser(Path(folder))
    return backend_module(backend).load(folder)


def locate_parser(path: Path) -> tuple[str, Path]:
    """The back end, and the folder that it opens."""
    # An installed package keeps its model one level down.
    for depth in ("", "*/"):
        for name, backend in BACKENDS.items():
            models = [file.parent for file in sorted(path.glob(depth + backend.marker))]
            if len(models) > 1:
                cause = f"holds several {backend.title} models"
                raise AzmatError(f"{path}: {cause}; name one, such as {models[0]}")
            if models:
                return name, models[0]
    markers = ", ".join(f"{known.title}'s has {known.marker}" for known in BACKENDS.values())
    raise AzmatError(f"{path}: not a parser's folder. {markers}.")
