"""One run at a time per workspace, by a lock that the system frees when its holder dies."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from azmat.errors import AzmatError

_LOCK = Path(".dvc/tmp/azmat.lock")


def claim_workspace() -> BaseFileLock:
    """The lock, held until this process ends or lets go of it."""
    lock = FileLock(_LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise AzmatError("Snakemake is already running in this workspace; wait for it.") from None
    return lock
