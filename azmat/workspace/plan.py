"""One JSON file per job, naming all that shapes its result apart from other artifacts.

A job depends on its plan, not on params.yaml or the source. So it reruns exactly when its own
parameters, code, libraries or input files change, wherever the package is installed.
"""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import PACKAGE, files_under, package_data, read_json, remove, sha256, write_json
from azmat.tables.delimited import gold_partner
from azmat.workspace.running import remembered

Plan = dict[str, Any]

SHAPING = package_data(__file__, "libraries.toml")
_parse, _distributions = cache(ast.parse), cache(metadata.packages_distributions)


def plan_path(*command: str) -> Path:
    return layout.PLANS / f"{'-'.join(command)}.json"


def libraries_in(plans: dict[Path, Plan]) -> dict[str, str]:
    versions = (plan["code"]["libraries"].items() for plan in plans.values())
    return dict(sorted(set().union(*versions)))


def describe_file(path: str) -> dict[str, Any]:
    parts = filter(None, [Path(path), gold_partner(Path(path))])
    return {"path": path, "sha256": [sha256(part, remembered) for part in parts]}


def outdated_plans(plans: dict[Path, Plan]) -> set[str]:
    """The jobs whose plans on disk are missing, left over, or not these."""
    written = {}
    for path in layout.PLANS.glob("*.json"):
        with suppress(AzmatError):
            written[path] = read_json(path)
    return {path.stem for path in written | plans if written.get(path) != plans.get(path)}


def write_plans(plans: dict[Path, Plan]) -> None:
    for path, plan in plans.items():
        write_json(path, plan)
    keep_only(layout.PLANS, [path.name for path in plans])


def drop_unplanned_parts() -> None:
    """Clear what a fan-out left behind when it shrank; the next stage reads the whole folder."""
    fan_outs = {
        "parse": (layout.TREES, layout.CORPUS, layout.SETS),
        "encode": (layout.ENCODED, layout.ENCODED_SHARDS, layout.TEST_FEATURES),
        "pool": (layout.POOLED,),
        "fit_plugin": (layout.PLUGINS, layout.CHECKPOINTS),
        "predict": (layout.PREDICTIONS,),
    }
    for stage, folders in fan_outs.items():
        for part in (part for folder in folders for part in folder.glob("[!.]*")):
            if not plan_path(stage, part.stem).exists():
                remove(part)
    for part in layout.POOLED.glob("*/*.parquet"):
        if not plan_path("pool", part.parent.name, part.stem).exists():
            remove(part)


def keep_only(folder: Path, names: Iterable[str]) -> None:
    for path in set(folder.glob("*")) - {folder / name for name in names}:
        remove(path)


class Sources:
    """What modules depend on, read off their imports. A new look needs a new object."""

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
    named = (Path(os.path.normpath(path.parent / asset)) for asset in declared["ASSETS"])
    assets = (file for asset in named for file in files_under(asset))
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
