"""The user cache: each resource is built there once, under a lock, and appears whole."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from glob import escape
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from azmat import files
from azmat.errors import AzmatError, tell
from azmat.files import STAMP, atomic, file_digest, sha256, stamp
from azmat.resources.pinning import SourceFailed

# Fills an empty folder (second) from a file or folder (first).
Prepare = Callable[[Path, Path], None]
# With its role, the name of a user's own resource: a renamed file is still the same one.
OWN = "own-"


def cache_folder() -> Path:
    chosen = os.environ.get("AZMAT_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("azmat")


def cached(name: str, edition: str, build: Callable[[Path], None]) -> Path:
    """The resource's folder. If it is not there, or is damaged, ``build`` fills an empty one.

    ``edition`` changes whenever the content would, so releases can share one cache.
    ``build`` may stamp the folder itself, with a fuller name.
    """
    folder = cache_folder() / f"{name.replace('/', '--')}-{edition[:16]}"
    if (folder / STAMP).is_file() and not damage(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.with_name(f".{folder.name}.lock"))
    try:
        held = lock.acquire(timeout=1)
    except Timeout:
        tell(f"waiting for another process that is preparing {name}")
        held = lock.acquire()
    with held:
        if (folder / STAMP).is_file():
            if not (cause := damage(folder)):
                return folder
            tell(f"{cause}; preparing it again")
        for left_by_a_kill in folder.parent.glob(f".{escape(folder.name[:100])}.*{files.PARTIAL}"):
            files.remove(left_by_a_kill)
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


def known_digest(file: Path) -> str:
    """Its SHA-256, read again only if the file system shows a change."""
    for folder in (cache_folder(), user_cache_path("azmat")):
        with suppress(OSError):  # A lab's cache may be read-only.
            return files.remembered_digest(folder / "checksums", file)
    return file_digest(file)


def damage(folder: Path, digest: files.Digest = known_digest) -> str:
    """Why a stamped folder is not what its stamp says, or "" if it is."""
    try:
        expected = files.identify(folder)
    except (AzmatError, TypeError):
        return f"{folder}: its {STAMP} is damaged"
    # Hidden files, such as .DS_Store, are no part of it: copy_files leaves them out.
    if sha256(folder, digest, skip=rf"^{STAMP}$|(^|/)\.") != expected.sha256:
        return f"{folder}: has changed since AZMAT prepared it as {expected}"
    return ""


def install(fetch: Callable[[], Path], target: Path) -> None:
    """Copy a cached resource into a workspace. A lab may share the copy, so all of it is read."""
    folder = fetch()
    if cause := damage(folder, file_digest):
        tell(f"{cause}; preparing it again")
        (folder / STAMP).unlink()
    with atomic(target) as partial:
        copy_files(fetch(), partial)


def install_own(role: str, path: Path, prepare: Prepare, target: Path) -> None:
    """Put the user's resource in a workspace, without a second copy in the user cache."""
    with atomic(target) as folder:
        if _is_stamped(path):
            copy_files(path, folder)
        else:
            folder.mkdir()
            _prepare(role, path, prepare, folder)
            stamp(folder, OWN + role)


def cache_own(role: str, path: Path, prepare: Prepare, version: int = 1) -> Path:
    """The same folder in the user cache, found again by the content that it was made from."""
    if not path.exists():
        raise AzmatError(f"{path}: no such file or folder")
    if not (path.is_file() or path.is_dir()):
        raise AzmatError(f"{path}: is not a regular file; save it first")
    if _is_stamped(path):
        return path
    edition = f"{version}-{sha256(path, known_digest)}"
    return cached(OWN + role, edition, partial(_prepare, role, path, prepare))


def _is_stamped(path: Path) -> bool:
    if (stamped := (path / STAMP).is_file()) and (cause := damage(path)):
        raise AzmatError(cause)
    return stamped


def _prepare(role: str, path: Path, prepare: Prepare, folder: Path) -> None:
    try:
        prepare(path, folder)
    except SourceFailed as failure:
        raise AzmatError(f"{path}: cannot be used as the {role}: {failure}") from None
