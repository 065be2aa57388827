"""Call DVC, find the runs that are at work in a workspace, and what killed ones left."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import BaseFileLock, FileLock, Timeout

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import PARTIAL, writer_lives
from azmat.stopping import CALLER, lineage

DVC = (sys.executable, "-m", "azmat.workspace.steady_dvc")
# Which process reads or writes which artifact. DVC takes any process with that number for it.
RWLOCK = Path(".dvc/tmp/rwlock")
_LOCK = Path(".dvc/tmp/azmat.lock")
# DVC's own are named by 16 random bytes.
_UNFINISHED = re.compile(rf"({PARTIAL}|\.[\w-]{{22}}\.tmp)$")
# Links are not followed, so not a shared cache, where a lab-mate may be writing.
_WRITTEN = (layout.DATA, "logs", "workflow", ".dvc")


def dvc(*arguments: str) -> str:
    """Run DVC quietly, and return its warnings."""
    with subprocess.Popen(
        [*DVC, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {CALLER: str(os.getpid())},
    ) as process:
        try:
            _, warnings = process.communicate()
        finally:
            process.terminate()  # `subprocess.run` would kill it, with its locks held.
    if process.returncode:
        raise AzmatError(f"`dvc {' '.join(arguments)}` failed: {warnings.strip()}")
    return warnings


def dvcs_among(processes: Iterable[psutil.Process]) -> list[psutil.Process]:
    """Those that are a DVC at work in this workspace."""
    found = []
    for process in processes:
        with suppress(psutil.Error):
            names = [Path(word).name.lower() for word in process.cmdline()[:3]]
            is_dvc = {"dvc", DVC[-1]} & set(names) and names[0].startswith(("python", "dvc"))
            if is_dvc and Path(process.cwd()).is_relative_to(Path.cwd()):
                found.append(process)
    return found


def other_dvcs() -> list[psutil.Process]:
    """The DVCs of this machine that work here, but for one that started this process."""
    return dvcs_among(set(psutil.process_iter()) - set(lineage()))


def claim_workspace() -> BaseFileLock:
    """One run at a time, by a lock that the system frees when its holder dies."""
    lock = FileLock(_LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise AzmatError("Snakemake is already running in this workspace; wait for it.") from None
    return lock


def unfinished_files() -> Iterator[Path]:
    """Only for callers who know that no stage is running."""
    yield from list(Path().glob(f".dvc.lock.*{PARTIAL}"))
    for top in _WRITTEN:
        for folder, folders, files in os.walk(top):
            found = (Path(folder, name) for name in filter(_UNFINISHED.search, folders + files))
            # Another command, such as `azmat train`, may be writing here.
            yield from (path for path in found if not writer_lives(path))


def held_hardlink_locks() -> list[Path]:
    """Under `core.hardlink_lock`, a lock and its claim are dated a year ahead, when they expire."""
    tomorrow = time.time() + 24 * 3600
    locks = (*RWLOCK.parent.glob("*lock"), *RWLOCK.parent.glob("exps/*lock"))
    return sorted(lock for lock in locks if lock.stat().st_mtime > tomorrow)
