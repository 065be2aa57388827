"""One JSON file per job, naming all that shapes its result apart from other artifacts.

A job depends on its plan, not on params.yaml or the source. So it reruns exactly when its own
parameters, code, libraries or input files change, wherever the package is installed.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import read_json, remove, sha256, write_json
from azmat.tables.partner import gold_partner
from azmat.workspace.digests import content_digest
from azmat.workspace.params import lookup
from azmat.workspace.planning.recipes import RECIPES, items_of
from azmat.workspace.planning.sources import PACKAGE, closure
from azmat.workspace.references import FILE_KEYS, names_at

PLANS = layout.DATA / "plans"
Plan = dict[str, Any]

# The code of the parser that is not in use cannot shape a result.
_UNUSED = {
    "spacy": ["stanza", "azmat.trees.parsers.stanza"],
    "stanza": [],
}


def plan_path(stage: str, item: str = "") -> Path:
    return PLANS / (f"{stage}-{item}.json" if item else f"{stage}.json")


def make_plans(params: dict[str, Any]) -> dict[Path, Plan]:
    plans = {}
    for stage, recipe in RECIPES.items():
        module = f"azmat.experiment.stages.{recipe.module or stage}"
        code = describe_code(module, _UNUSED[params["parser"]["backend"]])
        for item in items_of(stage, params):
            files = _files_opened(stage, item, params)
            plans[plan_path(stage, item)] = {
                "params": _subset(params, recipe.params),
                "files": {name: describe_file(path) for name, path in files.items()},
                "code": code,
            }
    # The report's signature names the libraries of every stage.
    plans[plan_path("write_report")]["signature"] = libraries_in(plans)
    return plans


def libraries_in(plans: dict[Path, Plan]) -> dict[str, str]:
    return dict(sorted({it for plan in plans.values() for it in plan["code"]["libraries"].items()}))


def describe_code(module: str, unused: list[str]) -> dict[str, Any]:
    try:
        found = closure(module, unused)
    except SyntaxError as error:
        raise AzmatError(f"{error.filename}, line {error.lineno}: {error.msg}") from None
    source = {path.relative_to(PACKAGE).as_posix(): sha256(path) for path in found.files}
    return {"module": module, "unused": unused, "libraries": found.libraries, "source": source}


def describe_file(path: str) -> dict[str, Any]:
    parts = filter(None, [Path(path), gold_partner(Path(path))])
    return {"path": path, "sha256": [content_digest(part) for part in parts]}


def plans_are_current(plans: dict[Path, Plan]) -> bool:
    try:
        return {path: read_json(path) for path in PLANS.glob("*.json")} == plans
    except AzmatError:
        return False


def write_plans(plans: dict[Path, Plan]) -> None:
    for path, plan in plans.items():
        write_json(path, plan)
    keep_only(PLANS, [path.name for path in plans])


def drop_unplanned_parts() -> None:
    """Clear what a fan-out left behind when it shrank; the next stage reads the whole folder."""
    fan_outs = {
        layout.TREES: "parse",
        layout.CORPUS: "parse",
        layout.PLUGIN_FEATURES: "features_plugin",
    }
    for folder, stage in fan_outs.items():
        for part in folder.glob("*.parquet"):
            if not plan_path(stage, part.stem).exists():
                remove(part)


def keep_only(folder: Path, names: Iterable[str]) -> None:
    for path in set(folder.glob("*")) - {folder / name for name in names}:
        remove(path)


def _subset(params: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    subset: dict[str, Any] = {}
    for key in keys:
        section, _, name = key.rpartition(".")
        (subset.setdefault(section, {}) if section else subset)[name] = lookup(params, key)
    return subset


def _files_opened(stage: str, item: str, params: dict[str, Any]) -> dict[str, str]:
    if stage == "features_plugin":
        return {item: params["composers"][item]}
    recipe = RECIPES[stage]
    keys = [key for key in FILE_KEYS if {key, key.partition(".")[0]} & set(recipe.params)]
    names = [name for key in keys for name in names_at(params, key)] if recipe.opens_files else []
    return {name: params["files"][name] for name in names if name in params["files"]}
