"""Which source files and libraries a module's behaviour depends on, read off its imports."""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.files import files_under, sha256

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
_parse, _distributions = cache(ast.parse), cache(metadata.packages_distributions)


class Sources:
    """Reads each file once, so a new look at the source needs a new object."""

    def __init__(self) -> None:
        self._module = cache(_read_module)

    def describe(self, *roots: str) -> dict[str, Any]:
        """Checksums and versions of all that some modules import, inside functions too."""
        source: dict[str, str] = {}
        libraries: set[str] = set()
        waiting = list(seen := set(filter(None, roots)))
        while waiting:
            imports, files, own = self._module(waiting.pop())
            waiting += set(imports) - seen
            seen.update(imports)
            source |= files
            libraries.update(own)
        versions = {name: version(name) for name in sorted(libraries)}
        return {"roots": list(roots), "libraries": versions, "source": dict(sorted(source.items()))}


@cache
def version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"


def _read_module(name: str) -> tuple[list[str], dict[str, str], Iterable[str]]:
    """Its imports; its checksum, and those of its ``ASSETS``; and any ``LIBRARIES`` it names."""
    top, *parts = name.split(".")
    if top != "azmat":
        return [], {}, SHAPING.get(top, ())
    # An upgrade can leave a folder of bytecode where a package has become a module.
    package = PACKAGE.joinpath(*parts, "__init__.py")
    path = package if package.is_file() else package.parent.with_suffix(".py")
    if not parts or not path.is_file():
        return [], {}, ()
    try:
        tree = _parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise AzmatError(f"{error.filename}, line {error.lineno}: {error.msg}") from None
    imports, declared = _declarations(tree)
    assets = (file for asset in declared["ASSETS"] for file in files_under(path.parent / asset))
    files = {file.relative_to(PACKAGE).as_posix(): sha256(file) for file in (path, *assets)}
    return imports, files, declared["LIBRARIES"]


def plugin_libraries(path: Path) -> dict[str, str]:
    """The version of every library that a user's file imports."""
    try:
        imports, _ = _declarations(_parse(path.read_bytes(), str(path)))
    except (SyntaxError, ValueError):  # The job that runs it says what is wrong.
        return {}
    tops = {name.partition(".")[0] for name in imports} - {"azmat", *sys.stdlib_module_names}
    found = (SHAPING.get(top) or _distributions().get(top, ()) for top in tops)
    return {name: version(name) for name in sorted(set().union(*found))}


def _declarations(tree: ast.AST) -> tuple[list[str], dict[str, list[str]]]:
    imports: list[str] = []
    declared: dict[str, list[str]] = {"ASSETS": [], "LIBRARIES": []}
    for node in _statements(tree):
        match node:
            case ast.Import(names=names):
                imports += [alias.name for alias in names]
            case ast.ImportFrom(module=str(parent), names=names):
                imports += [parent, *(f"{parent}.{alias.name}" for alias in names)]
            case ast.Assign(targets=[ast.Name(id=key)], value=value) if key in declared:
                declared[key] += ast.literal_eval(value)
    return imports, declared


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like ``ast.walk`` without expressions, which hold no imports and most of the nodes."""
    match node:
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return
    yield node
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield from _statements(child)
