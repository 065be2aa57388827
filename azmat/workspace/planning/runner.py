"""Run one job from its plan, and refuse a result that the plan does not describe."""

import os
from importlib import import_module
from pathlib import Path

from azmat.errors import AzmatError
from azmat.experiment.stages.job import Job
from azmat.files import files_under, read_json
from azmat.workspace import privacy, watch
from azmat.workspace.integrity import check_cache
from azmat.workspace.planning.plan import Plan, changed_since, drop_unplanned_parts, plan_path
from azmat.workspace.planning.sources import PACKAGE
from azmat.workspace.planning.timings import timed

_THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"),
)


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def run_job(stage: str, *items: str) -> None:
    path = plan_path(stage, *items)
    if not path.exists():
        raise AzmatError(f"no job {path.stem!r} is planned in this release. Run `azmat init .`")
    plan = read_json(path)
    before = _change_times(plan)
    _refuse(changed_since(path, plan))
    check_cache()
    if privacy.hold_is_planned():
        privacy.check_cache_is_private()
    drop_unplanned_parts()  # `dvc pull` can bring new plans without running `configure`.
    watch.watch_installation(plan["code"]["libraries"])

    granted = int(os.environ.get("AZMAT_THREADS") or usable_cores())
    threads = max(1, min(plan["threads"], usable_cores(), granted))
    # BLAS reads these when it loads, which is in the import below.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    files = {name: Path(file["path"]) for name, file in plan["files"].items()}
    libraries = plan.get("signature", plan["code"]["libraries"])
    with timed(path.stem):
        code, declaring, *_ = plan["code"]["roots"]
        module = import_module(declaring) if declaring else None
        told = plan["params"], items, files, libraries, threads, module
        import_module(code).run(Job(*told, plan["declared"], plan["editions"]))
    _refuse(changed_since(path, plan))
    # An edit that was undone before the end may still have been read.
    after = _change_times(plan)
    _refuse([str(file) for file in before if before[file] != after.get(file)])


def _change_times(plan: Plan) -> dict[Path, int]:
    paths = [PACKAGE / name for name in plan["code"]["source"]]
    paths += [f for file in plan["files"].values() for f in files_under(Path(file["path"]))]
    return {path: path.stat().st_mtime_ns for path in paths if path.exists()}


def _refuse(changed: list[str]) -> None:
    if changed:
        watch.mark_outdated()
        raise AzmatError(
            f"{', '.join(changed)} changed after this run was planned, so this stage's result "
            "is not kept. Run the same command again."
        )
