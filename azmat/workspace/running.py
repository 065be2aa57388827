"""DVC in a workspace: calling it, its cache, the runs at work, and what killed ones left.

DVC trusts any read-only file in its cache, so damage there must be looked for.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from filelock import BaseFileLock, FileLock, Timeout

from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import PARTIAL, remembered_digest, writer_lives
from azmat.process import CALLER, lineage

DVC = (sys.executable, "-m", "azmat.workspace.steady_dvc")
# Which process reads or writes which artifact. DVC takes any process with that number for it.
RWLOCK = Path(".dvc/tmp/rwlock")
_LOCK = Path(".dvc/tmp/azmat.lock")
# DVC's own are named by 16 random bytes.
_UNFINISHED = re.compile(rf"({PARTIAL}|\.[\w-]{{22}}\.tmp)$")
# Links are not followed, so not a shared cache, where a lab-mate may be writing.
_WRITTEN = (layout.DATA, "logs", "workflow", ".dvc")

LOCK = Path("dvc.lock")
OWN_CACHE = Path(".dvc/cache")
remembered = partial(remembered_digest, Path(".dvc/tmp/azmat-digests"))
# Read by pattern, not as YAML, since another job may be rewriting the file.
_ENTRY = re.compile(r"- path: (\S+)\s+hash: md5\s+md5: ([0-9a-f]{32}(?:\.dir)?)\s")


def dvc(*arguments: str) -> str:
    """Run DVC quietly, and return its warnings."""
    pipes: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    environment = os.environ | {CALLER: str(os.getpid())}
    with subprocess.Popen([*DVC, *arguments], env=environment, **pipes) as process:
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


def dvc_cache() -> Path:
    return Path(_cache_settings().get("dir") or OWN_CACHE)


def shared_cache() -> Path | None:
    # A queued experiment runs elsewhere, and names its workspace's own cache.
    folder = dvc_cache()
    return folder if _cache_settings().get("shared") and not folder.match(str(OWN_CACHE)) else None


def _cache_settings() -> dict[str, str]:
    from dvc.config import Config

    return Config(".dvc")["cache"]


def cached_objects(artifacts: list[tuple[Path, str]]) -> Iterator[tuple[Path, Path]]:
    """For artifacts with their MD5s, each file's path and its copy in the cache, if it has one."""
    objects = dvc_cache() / "files" / "md5"
    while artifacts:
        artifact, md5 = artifacts.pop()
        if (cached := objects / md5[:2] / md5[2:]).exists():
            yield artifact, cached
            if md5.endswith(".dir") and _is_whole(cached):
                members = json.loads(cached.read_bytes())
                artifacts += [(artifact / member["relpath"], member["md5"]) for member in members]


def damaged_objects() -> list[tuple[Path, Path]]:
    """Each artifact in dvc.lock whose cached copy is not what its name says, and that copy."""
    entries = _ENTRY.findall(LOCK.read_text(errors="replace")) if LOCK.exists() else []
    found = cached_objects([(Path(path), md5) for path, md5 in dict.fromkeys(entries)])
    return [(artifact, cached) for artifact, cached in found if not _is_whole(cached)]


def _is_whole(cached: Path) -> bool:
    return remembered(cached, "md5") == cached.parent.name + cached.stem


def check_cache() -> None:
    if damaged := sorted({str(artifact) for artifact, _ in damaged_objects()}):
        raise AzmatError(f"the cached copy of {', '.join(damaged)} is damaged. Run `azmat repair`.")
