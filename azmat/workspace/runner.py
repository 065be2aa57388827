"""Run one job from its plan, and refuse a result that the plan does not describe."""

import os
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

from azmat.errors import AzmatError
from azmat.experiment.stages.layout import Job
from azmat.files import PACKAGE, files_under, read_json, sha256, write_text
from azmat.process import THREAD_VARIABLES, usable_cores
from azmat.workspace import sharing, watch
from azmat.workspace.plan import Plan, describe_file, drop_unplanned_parts, plan_path, version
from azmat.workspace.running import check_cache

_TIMINGS, SUMMARY = Path("logs/timings"), Path("logs/summary.tsv")


def run_job(stage: str, *items: str) -> None:
    path = plan_path(stage, *items)
    if not path.exists():
        raise AzmatError(f"no job {path.stem!r} is planned in this release. Run `azmat init .`")
    plan = read_json(path)
    before = _change_times(plan)
    _refuse(_changed(plan))
    check_cache()
    if sharing.hold_is_planned():
        sharing.check_cache_is_private()
    drop_unplanned_parts()  # `dvc pull` can bring new plans without running `configure`.
    watch.watch_installation(plan["code"]["libraries"])

    granted = int(os.environ.get("AZMAT_THREADS") or usable_cores())
    threads = max(1, min(plan["threads"], usable_cores(), granted))
    # BLAS reads these when it loads, which is in the import below.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))
    files = {name: Path(file["path"]) for name, file in plan["files"].items()}
    libraries = plan.get("signature", plan["code"]["libraries"])
    start, (code, declaring, *_) = time.monotonic(), plan["code"]["roots"]
    told = plan["params"], items, files, libraries, threads, declaring and import_module(declaring)
    vars(import_module(code))[f"run_{stage}"](Job(*told, plan["declared"], plan["editions"]))
    _log_time(path.stem, time.monotonic() - start)
    # An edit that was undone before the end may still have been read.
    touched = {str(file) for file, _ in before.items() ^ _change_times(plan).items()}
    _refuse(sorted(touched) or _changed(plan) + [str(path)] * (read_json(path) != plan))


def _changed(plan: Plan) -> list[str]:
    """What is no longer as the plan describes it. A new import would show as a changed file."""
    source, libraries = plan["code"]["source"], plan["code"]["libraries"]
    found = {name: sha256(PACKAGE / name) for name in source if (PACKAGE / name).exists()}
    return [
        *(name for name in source if found.get(name) != source[name]),
        *(name for name in libraries if version(name) != libraries[name]),
        *(file["path"] for file in plan["files"].values() if describe_file(file["path"]) != file),
    ]


def _change_times(plan: Plan) -> dict[Path, int]:
    paths = [PACKAGE / name for name in plan["code"]["source"]]
    paths += [path for file in plan["files"].values() for path in files_under(Path(file["path"]))]
    return {path: path.stat().st_mtime_ns for path in paths if path.exists()}


def _refuse(changed: list[str]) -> None:
    if changed:
        watch.mark_outdated()
        cause = f"{', '.join(changed)} changed after this run was planned"
        raise AzmatError(f"{cause}, so this result is not kept. Run the same command again.")


def _log_time(job: str, seconds: float) -> None:
    """Time and memory differ between runs, so they stay out of the cached artifacts."""
    usage = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cpu = sum(part.ru_utime + part.ru_stime for part in usage)
    peak = max(part.ru_maxrss for part in usage) / (2**20 if sys.platform == "darwin" else 2**10)
    write_text(_TIMINGS / f"{job}.tsv", f"{job}\t{seconds:.1f}\t{cpu:.1f}\t{peak:.0f}\n")
    rows = "".join(path.read_text() for path in sorted(_TIMINGS.glob("*.tsv")))
    write_text(SUMMARY, f"job\tseconds\tcpu_seconds\tpeak_mib\n{rows}")
