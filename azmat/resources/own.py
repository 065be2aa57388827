"""A user's own file or folder as a stamped resource."""

from collections.abc import Callable
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import atomic, sha256
from azmat.resources.cache import cached, copy_intact
from azmat.resources.identity import STAMP, stamp
from azmat.resources.sources import SourceFailed

# Fills an empty folder (second) from what the user gave (first).
Prepare = Callable[[Path, Path], object]


def own_name(role: str) -> str:
    """Not the file's name: a renamed or moved file is still the same resource."""
    return f"own-{role}"


def install_own(role: str, path: Path, prepare: Prepare, target: Path) -> None:
    """Put the user's resource in a workspace, without a second copy in the user cache."""
    with atomic(target) as partial:
        if (path / STAMP).is_file():
            copy_intact(path, partial)
        else:
            partial.mkdir()
            _prepare(role, path, prepare, partial)
            stamp(partial, own_name(role))


def cache_own(role: str, path: Path, prepare: Prepare, version: int = 1) -> Path:
    """The same folder in the user cache, found again by the content that it was made from."""
    if (path / STAMP).is_file():
        return path
    if not path.exists():
        raise AzmatError(f"{path}: no such file or folder")
    edition = f"{version}-{sha256(path)}"
    return cached(own_name(role), edition, lambda folder: _prepare(role, path, prepare, folder))


def _prepare(role: str, path: Path, prepare: Prepare, folder: Path) -> None:
    try:
        prepare(path, folder)
    except SourceFailed as failure:
        raise AzmatError(f"{path}: cannot be used as the {role}: {failure}") from None
