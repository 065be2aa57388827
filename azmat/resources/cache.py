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
from azmat.files import PARTIAL, Digest, atomic, file_digest, remove, sha256
from azmat.identity import STAMP, identify, stamp


def cache_folder() -> Path:
    chosen = os.environ.get("AZMAT_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("azmat")


def say(message: str) -> None:
    print(f"azmat: {message}", file=sys.stderr, flush=True)


def cached(name: str, edition: str, build: Callable[[Path], None]) -> Path:
    """The resource's folder. If it is not there yet, ``build`` fills an empty one.

    ``edition`` changes whenever the content would, so releases can share one cache.
    ``build`` may stamp the folder itself, with a fuller name.
    """
    folder = cache_folder() / f"{name.replace('/', '--')}-{edition[:16]}"
    if (folder / STAMP).is_file():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_name(f".{folder.name}.lock"))
    try:
        held = lock.acquire(timeout=1)
    except Timeout:
        say(f"waiting for another process that is preparing {name}")
        held = lock.acquire()
    with held:
        if not (folder / STAMP).is_file():
            for left_by_a_kill in folder.parent.glob(f".{escape(folder.name[:100])}.*{PARTIAL}"):
                remove(left_by_a_kill)
            with atomic(folder) as partial:
                partial.mkdir()
                build(partial)
                if not (partial / STAMP).is_file():
                    stamp(partial, name)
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


def check_intact(folder: Path, digest: Digest = file_digest) -> None:
    """Refuse a stamped folder that no longer holds the bytes that it was stamped with."""
    try:
        expected = identify(folder)
    except (AzmatError, TypeError):
        raise AzmatError(f"{folder}: its {STAMP} is damaged") from None
    # Hidden files, such as .DS_Store, are no part of it: copy_files leaves them out.
    if sha256(folder, digest, skip=rf"^{STAMP}$|(^|/)\.") != expected.sha256:
        raise AzmatError(f"{folder}: has changed since AZMAT prepared it as {expected}")


def intact(fetch: Callable[[], Path]) -> Path:
    """A cached resource, fetched again if damaged: that must not pass into what is made of it."""
    folder = fetch()
    try:
        check_intact(folder)
    except AzmatError as damage:
        say(f"{damage}; fetching it again")
        (folder / STAMP).unlink(missing_ok=True)
    return fetch()


def install(fetch: Callable[[], Path], target: Path) -> None:
    """Copy a cached resource into a workspace."""
    with atomic(target) as partial:
        copy_files(intact(fetch), partial)
