"""One JSON file per job, naming all that shapes its result apart from other artifacts.

A job depends on its plan, not on params.yaml or the source. So it reruns exactly when its own
parameters, code, libraries or input files change, wherever the package is installed.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import read_json, remembered_digest, remove, sha256, write_json
from azmat.tables.delimited import gold_partner
from azmat.workspace.integrity import DIGESTS

Plan = dict[str, Any]


def plan_path(*command: str) -> Path:
    return layout.PLANS / f"{'-'.join(command)}.json"


def libraries_in(plans: dict[Path, Plan]) -> dict[str, str]:
    versions = (plan["code"]["libraries"].items() for plan in plans.values())
    return dict(sorted(set().union(*versions)))


def describe_file(path: str) -> dict[str, Any]:
    parts = filter(None, [Path(path), gold_partner(Path(path))])
    digest = partial(remembered_digest, DIGESTS)
    return {"path": path, "sha256": [sha256(part, digest) for part in parts]}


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
