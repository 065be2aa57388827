"""One JSON file per job, naming all that shapes its result apart from other artifacts.

A job depends on its plan, not on params.yaml or the source. So it reruns exactly when its own
parameters, code, libraries or input files change, wherever the package is installed.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import read_json, remembered_digest, remove, sha256, write_json
from azmat.tables.partner import gold_partner
from azmat.workspace.integrity import DIGESTS
from azmat.workspace.params import lookup
from azmat.workspace.planning.recipes import parser_module, recipes
from azmat.workspace.planning.sources import PACKAGE, closure

PLANS = layout.PLANS
Plan = dict[str, Any]


def plan_path(*command: str) -> Path:
    return PLANS / f"{'-'.join(command)}.json"


def make_plans(params: dict[str, Any]) -> dict[Path, Plan]:
    plans, described = {}, cache(describe_code)
    # The code behind each store. Like systems and data sets, it is imported by name.
    stored = {
        role: [f"azmat.experiment.stored.{role}"]
        for role in ("parser", "encoder", "entailer", "grams")
    }
    stored["parser"].append(parser_module(params))
    editions = {role: _checksum(described(*roots)) for role, roots in stored.items()}
    for name, recipe in recipes(params).items():
        roles = [role for role in stored if role in recipe.roles]
        roots = [f"azmat.experiment.stages.{recipe.command[0]}", recipe.module, *recipe.imports]
        plans[plan_path(name)] = {
            "params": _subset(params, recipe.params),
            "files": {name: describe_file(path) for name, path in recipe.files.items()},
            "code": described(*roots, *(root for role in roles for root in stored[role])),
            "editions": {role: editions[role] for role in roles},
            "declared": recipe.declared,
            "threads": recipe.threads,
        }
    # The report's signature names the libraries of every stage.
    plans[plan_path("write_report")]["signature"] = libraries_in(plans)
    return plans


def libraries_in(plans: dict[Path, Plan]) -> dict[str, str]:
    versions = (plan["code"]["libraries"].items() for plan in plans.values())
    return dict(sorted(set().union(*versions)))


def describe_code(*roots: str) -> dict[str, Any]:
    try:
        files, libraries = closure(filter(None, roots))
    except SyntaxError as error:
        raise AzmatError(f"{error.filename}, line {error.lineno}: {error.msg}") from None
    source = {path.relative_to(PACKAGE).as_posix(): sha256(path) for path in files}
    return {"roots": list(roots), "libraries": libraries, "source": source}


def describe_file(path: str) -> dict[str, Any]:
    parts = filter(None, [Path(path), gold_partner(Path(path))])
    digest = partial(remembered_digest, DIGESTS)
    return {"path": path, "sha256": [sha256(part, digest) for part in parts]}


def changed_since(path: Path, plan: Plan) -> list[str]:
    """What is no longer as this plan, read from ``path``, describes it."""
    planned, found = plan["code"], describe_code(*plan["code"]["roots"])
    changed = [] if read_json(path) == plan else [str(path)]
    for part in ("source", "libraries"):
        changed += sorted({name for name, _ in planned[part].items() ^ found[part].items()})
    return changed + [f["path"] for f in plan["files"].values() if describe_file(f["path"]) != f]


def outdated_plans(plans: dict[Path, Plan]) -> set[str]:
    """The jobs whose plans on disk are missing, left over, or not these."""
    written = {}
    for path in PLANS.glob("*.json"):
        with suppress(AzmatError):
            written[path] = read_json(path)
    return {path.stem for path in written | plans if written.get(path) != plans.get(path)}


def write_plans(plans: dict[Path, Plan]) -> None:
    for path, plan in plans.items():
        write_json(path, plan)
    keep_only(PLANS, [path.name for path in plans])


def drop_unplanned_parts() -> None:
    """Clear what a fan-out left behind when it shrank; the next stage reads the whole folder."""
    fan_outs = {
        layout.TREES: "parse",
        layout.CORPUS: "parse",
        layout.SETS: "parse",
        layout.ENCODED: "encode",
        layout.ENCODED_SHARDS: "encode",
        layout.TEST_FEATURES: "encode",
        layout.POOLED: "pool",
        layout.PLUGINS: "fit_plugin",
        layout.CHECKPOINTS: "fit_plugin",
        layout.PREDICTIONS: "predict",
    }
    for folder, stage in fan_outs.items():
        for part in folder.glob("[!.]*"):
            if not plan_path(stage, part.stem).exists():
                remove(part)
    for part in layout.POOLED.glob("*/*.parquet"):
        if not plan_path("pool", part.parent.name, part.stem).exists():
            remove(part)


def keep_only(folder: Path, names: Iterable[str]) -> None:
    for path in set(folder.glob("*")) - {folder / name for name in names}:
        remove(path)


def _checksum(code: dict[str, Any]) -> str:
    return hashlib.sha256(repr(code).encode()).hexdigest()[:12]


def _subset(params: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    subset: dict[str, Any] = {}
    for key in keys:
        section, _, name = key.rpartition(".")
        (subset.setdefault(section, {}) if section else subset)[name] = lookup(params, key)
    return subset
