"""A user's own file or folder as a stamped resource."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import atomic, sha256
from azmat.identity import STAMP, stamp
from azmat.resources.cache import cached, copy_files, damage, known_digest
from azmat.resources.sources import SourceFailed

# Fills an empty folder (second) from what the user gave (first).
Prepare = Callable[[Path, Path], object]


def own_name(role: str) -> str:
    """Not the file's name: a renamed or moved file is still the same resource."""
    return f"own-{role}"


def install_own(role: str, path: Path, prepare: Prepare, target: Path) -> None:
    """Put the user's resource in a workspace, without a second copy in the user cache."""
    with atomic(target) as folder:
        if _is_stamped(path):
            copy_files(path, folder)
        else:
            folder.mkdir()
            _prepare(role, path, prepare, folder)
            stamp(folder, own_name(role))


def cache_own(role: str, path: Path, prepare: Prepare, version: int = 1) -> Path:
    """The same folder in the user cache, found again by the content that it was made from."""
    if not path.exists():
        raise AzmatError(f"{path}: no such file or folder")
    if not (path.is_file() or path.is_dir()):
        raise AzmatError(f"{path}: is not a regular file; save it first")
    if _is_stamped(path):
        return path
    edition = f"{version}-{sha256(path, known_digest)}"
    return cached(own_name(role), edition, partial(_prepare, role, path, prepare))


def _is_stamped(path: Path) -> bool:
    if (stamped := (path / STAMP).is_file()) and (cause := damage(path)):
        raise AzmatError(cause)
    return stamped


def _prepare(role: str, path: Path, prepare: Prepare, folder: Path) -> None:
    try:
        prepare(path, folder)
    except SourceFailed as failure:
        raise AzmatError(f"{path}: cannot be used as the {role}: {failure}") from None
