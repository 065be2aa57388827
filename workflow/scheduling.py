"""Hand the steps to Snakemake, within what the machine has."""

import gc
import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import psutil
from steps import STATE, Step, read_steps, write_params

from azmat.errors import AzmatError
from azmat.files import remove, write_text
from azmat.process import stop_on_signals, usable_cores
from azmat.workspace.running import (
    RWLOCK,
    check_cache,
    claim_workspace,
    dvcs_among,
    other_dvcs,
    unfinished_files,
)

STEPS = STATE / "steps.json"
MEMORY_MB = 12000

_held: list[object] = []


def is_folder(output: str) -> bool:
    return not Path(output).suffix


def schedule(workflow: Any, config: dict[str, Any]) -> list[Step]:
    # Jobs must find this environment's azmat, whether or not it is activated.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    if not workflow.is_main_process:
        return [Step(**fields) for fields in json.loads(STEPS.read_bytes())]
    with _plain_errors(), _without_garbage_collection():
        stop_jobs_on_signals()
        _held.append(claim_workspace())
        preset = _preset(config)
        if alone := not other_dvcs():
            for leftover in (RWLOCK, *unfinished_files()):
                remove(leftover)
        # A lock that no running DVC holds may never be freed.
        steps = read_steps(preset, wait=not alone)
        if not any(step.stale for step in steps):
            check_cache()
        for step in steps:
            # Snakemake fails a job that has an input from the future.
            _backdate(step.outputs, time.time())
            if step.stale:
                _write_trigger(step)
    return steps


def start(config: dict[str, Any]) -> None:
    stop_jobs_on_signals()
    with _plain_errors():
        write_params(_preset(config))


def stop_jobs_on_signals() -> None:
    """Snakemake itself would wait for its jobs after SIGTERM, and desert them on SIGHUP."""
    if threading.current_thread() is threading.main_thread():
        stop_on_signals(lambda: threading.Thread(target=_stop_jobs, daemon=True).start())


def _stop_jobs() -> None:
    """Until Snakemake, which waits for them, exits: a job may be just about to start."""
    told: set[psutil.Process] = set()
    while True:
        for job in set(dvcs_among(psutil.Process().children(recursive=True))) - told:
            told.add(job)
            with suppress(psutil.NoSuchProcess):
                job.terminate()
        time.sleep(0.2)


def hand_to_jobs(workflow: Any, steps: list[Step]) -> None:
    """A cluster job reads the workflow again, but is not told what the user forced."""
    settled = [replace(step, forced=step.is_forced(workflow)) for step in steps]
    write_text(STEPS, json.dumps([asdict(step) for step in settled]))


def verify() -> None:
    """Restoring from the cache runs no stage, so nothing else has checked what came out of it."""
    with _plain_errors():
        check_cache()


def limit_to_machine(workflow: Any) -> list[str]:
    """`--cores 8` may promise more than there is, and BLAS on shared cores is many times slower.

    Returns the limits that were set here, as opposed to by the user.
    """
    limits = {"real_cores": usable_cores(), "mem_mb": MEMORY_MB}
    given = workflow.resource_settings.resources.keys()
    unset = [name for name in limits if name not in given]
    for name in unset:
        workflow.register_resource(name, limits[name])
    return unset


def fit_to_executor(workflow: Any, limits: list[str]) -> None:
    """Which executor runs the jobs is known only once the run starts."""
    if workflow.non_local_exec:
        for name in limits:
            workflow.register_resource(name, sys.maxsize)
    else:
        # It spares a cluster's queue. But each finished job leaves it another timer that selects
        # jobs every second, until Snakemake takes a core for itself.
        workflow.scheduler.job_rate_limiter = None


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        os._exit(1)
    except (AzmatError, OSError) as error:
        print(f"azmat: error: {error}", file=sys.stderr, flush=True)
        # Snakemake would wrap any exception in a traceback of its own.
        os._exit(1)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Importing DVC and parsing YAML make many objects, and sweeping them slows every no-op."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _preset(config: dict[str, Any]) -> str | None:
    if others := sorted(config.keys() - {"preset"}):
        raise AzmatError(f"--config takes only `preset`. Set {', '.join(others)} in params.yaml.")
    return str(config["preset"] or "none") if "preset" in config else None


def _write_trigger(step: Step) -> None:
    """An input with new content, newer than the outputs even if a clock was wrong."""
    write_text(Path(step.trigger), f"{time.time_ns()}\n")
    _backdate(step.outputs, Path(step.trigger).stat().st_mtime - 2)


def _backdate(outputs: list[str], latest: float) -> None:
    for output in map(Path, outputs):
        for path in (output, output / ".snakemake_timestamp"):
            if path.exists() and path.lstat().st_mtime > latest:
                os.utime(path, (latest, latest), follow_symlinks=False)
