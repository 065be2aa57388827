"""A user's own file or folder as a stamped resource."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import atomic, remembered_digest, sha256
from azmat.identity import STAMP, stamp
from azmat.resources.cache import cache_folder, cached, check_intact, copy_files
from azmat.resources.sources import SourceFailed

# Fills an empty folder (second) from what the user gave (first).
Prepare = Callable[[Path, Path], object]


def own_name(role: str) -> str:
    """Not the file's name: a renamed or moved file is still the same resource."""
    return f"own-{role}"


def install_own(role: str, path: Path, prepare: Prepare, target: Path) -> None:
    """Put the user's resource in a workspace, without a second copy in the user cache."""
    with atomic(target) as folder:
        if (path / STAMP).is_file():
            check_intact(path)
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
    digest = partial(remembered_digest, cache_folder() / "checksums")
    if (path / STAMP).is_file():
        check_intact(path, digest)
        return path
    edition = f"{version}-{sha256(path, digest)}"
    return cached(own_name(role), edition, partial(_prepare, role, path, prepare))


def _prepare(role: str, path: Path, prepare: Prepare, folder: Path) -> None:
    try:
        prepare(path, folder)
    except SourceFailed as failure:
        raise AzmatError(f"{path}: cannot be used as the {role}: {failure}") from None
