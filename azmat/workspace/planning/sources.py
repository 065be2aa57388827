"""Which source files and libraries a module's behaviour depends on, read off its imports."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from azmat.files import files_under

PACKAGE = Path(__file__).resolve().parents[2]

# By import name, the distributions whose version can change a result. Those that only move bytes,
# such as requests and pyarrow, are left out, so that upgrading them costs no recomputation.
SHAPING = {
    "chardet": ("chardet",),
    "dateutil": ("python-dateutil",),
    "ftfy": ("ftfy",),
    "jinja2": ("jinja2",),
    "matplotlib": ("matplotlib",),
    "nltk": ("nltk",),
    "numpy": ("numpy",),
    "onnxruntime": ("onnxruntime",),
    "openpyxl": ("openpyxl",),
    "pandas": ("pandas",),
    "rapidfuzz": ("rapidfuzz",),
    "safetensors": ("safetensors",),
    "scipy": ("scipy",),
    "sklearn": ("scikit-learn",),
    "spacy": ("spacy", "thinc"),
    "text_to_num": ("text2num",),
    "tokenizers": ("tokenizers",),
    "whisper_normalizer": ("whisper-normalizer",),
    "wordfreq": ("wordfreq",),
}


def closure(roots: Iterable[str]) -> tuple[list[Path], dict[str, str]]:
    """The files, and the libraries' versions, that some modules import, inside functions too."""
    files: set[Path] = set()
    libraries: set[str] = set()
    seen: set[str] = set()
    waiting = list(roots)
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in seen:
            continue
        seen.add(name)
        if top != "azmat":
            libraries.update(SHAPING.get(top, ()))
        elif (path := _path_of(name)).is_file():
            imports, assets, own = _scan(path.read_bytes(), path)
            libraries.update(own)
            waiting.extend(imports)
            files.update([path], *(files_under(path.parent / asset) for asset in assets))
    return sorted(files), {name: _version(name) for name in sorted(libraries)}


@cache
def _path_of(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() and path != PACKAGE else path.with_suffix(".py")


@cache
def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"


@cache
def _scan(source: bytes, path: Path) -> tuple[list[str], list[str], list[str]]:
    """A file's imports, its package data (``ASSETS``), and more that shapes it (``LIBRARIES``)."""
    imports: list[str] = []
    declared: dict[str, list[str]] = {"ASSETS": [], "LIBRARIES": []}
    for node in _statements(ast.parse(source, str(path))):
        match node:
            case ast.Import(names=names):
                imports += [alias.name for alias in names]
            case ast.ImportFrom(module=str(parent), names=names):
                imports += [parent, *(f"{parent}.{alias.name}" for alias in names)]
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name in declared:
                declared[name] += ast.literal_eval(value)
    return imports, declared["ASSETS"], declared["LIBRARIES"]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like ``ast.walk`` without expressions, which hold no imports and most of the nodes."""
    match node:
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return
    yield node
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield from _statements(child)
