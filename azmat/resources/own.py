"""A user's own file or folder as a stamped resource."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import atomic, files_under, sha256, write_text
from azmat.identity import STAMP, identify, stamp
from azmat.resources.cache import cache_folder, cached, copy_intact
from azmat.resources.sources import SourceFailed

# Fills an empty folder (second) from what the user gave (first).
Prepare = Callable[[Path, Path], object]

# File times can be this coarse, so a file changed more recently could change again unseen.
SETTLED_SECONDS = 2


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
    if not (path.is_file() or path.is_dir()):
        cause = (
            "is not a regular file; save it first" if path.exists() else "no such file or folder"
        )
        raise AzmatError(f"{path}: {cause}")
    checksum = _content_checksum(path)
    if not (path / STAMP).is_file():
        edition = f"{version}-{checksum}"
        return cached(own_name(role), edition, lambda folder: _prepare(role, path, prepare, folder))
    if (identity := identify(path)).sha256 != checksum:
        raise AzmatError(f"{path}: has changed since AZMAT prepared it as {identity}")
    return path


def _prepare(role: str, path: Path, prepare: Prepare, folder: Path) -> None:
    try:
        prepare(path, folder)
    except SourceFailed as failure:
        raise AzmatError(f"{path}: cannot be used as the {role}: {failure}") from None


def _content_checksum(path: Path) -> str:
    """What a stamp would record. Gigabytes are hashed once, and again only if they are touched."""
    states = {file: file.stat() for file in files_under(path) if file != path / STAMP}
    # Unlike the modification time, the change time cannot be put back by a copying tool.
    state = [
        (str(file.absolute()), s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns)
        for file, s in states.items()
    ]
    note = cache_folder() / "checksums" / hashlib.sha256(ascii(state).encode()).hexdigest()
    if note.is_file():
        return note.read_text(encoding="ascii")
    settled = all(s.st_ctime < time.time() - SETTLED_SECONDS for s in states.values())
    if path.is_dir():
        listing = (f"{sha256(file)}  {file.relative_to(path).as_posix()}\n" for file in states)
        checksum = hashlib.sha256("".join(listing).encode()).hexdigest()
    else:
        checksum = sha256(path)
    if settled:
        write_text(note, checksum)
    return checksum
