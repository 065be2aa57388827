"""The user cache: each resource is built there once, under a lock, and appears whole."""

import os
import shutil
import sys
from collections.abc import Callable
from glob import escape
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from azmat.errors import AzmatError
from azmat.files import PARTIAL, atomic, remove
from azmat.identity import STAMP, identify, stamp


class DamagedResource(AzmatError):
    """A stamped folder no longer holds the bytes that it was stamped with."""


def cache_folder() -> Path:
    chosen = os.environ.get("AZMAT_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("azmat")


def say(message: str) -> None:
    print(f"azmat: {message}", file=sys.stderr, flush=True)


def cached(name: str, edition: str, build: Callable[[Path], None]) -> Path:
    """The resource's folder. If it is not there yet, ``build`` fills an empty one.

    ``edition`` changes whenever the content would, so releases can share one cache.
    """
    folder = cache_folder() / f"{name.replace('/', '--')}-{edition[:16]}"
    if (folder / STAMP).is_file():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_name(f".{folder.name}.lock"))
    try:
        lock.acquire(timeout=1)
    except Timeout:
        say(f"waiting for another process that is preparing {name}")
        lock.acquire()
    try:
        if not (folder / STAMP).is_file():
            for left_by_a_kill in folder.parent.glob(f".{escape(folder.name[:100])}.*{PARTIAL}"):
                remove(left_by_a_kill)
            with atomic(folder) as partial:
                partial.mkdir()
                build(partial)
                stamp(partial, name)
    finally:
        lock.release()
    return folder


def copy_files(source: Path, target: Path) -> None:
    """Copy a folder's contents as real, writable files, leaving out hidden ones such as .git."""
    target.mkdir(parents=True, exist_ok=True)
    for entry in sorted(source.iterdir()):
        if entry.name.startswith(".") or entry.name == "__pycache__":
            continue
        if entry.is_dir():
            copy_files(entry, target / entry.name)
        else:
            shutil.copyfile(entry, target / entry.name)


def copy_intact(source: Path, target: Path) -> None:
    """Copy a stamped folder, and check the copy against the stamp."""
    try:
        expected = identify(source)
    except (AzmatError, TypeError):
        raise DamagedResource(f"{source}: its {STAMP} is damaged") from None
    copy_files(source, target)
    if stamp(target, expected.name) != expected:
        raise DamagedResource(f"{source}: has changed since AZMAT prepared it as {expected}")


def install(fetch: Callable[[], Path], target: Path) -> None:
    """Copy a cached resource into a workspace. One that was damaged in the cache is refetched."""
    source = fetch()
    with atomic(target) as partial:
        try:
            copy_intact(source, partial)
        except DamagedResource as error:
            say(f"{error}; fetching it again")
            (source / STAMP).unlink(missing_ok=True)
            remove(partial)
            copy_intact(fetch(), partial)
