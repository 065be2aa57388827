"""Atomic writes, versioned JSON, and the checksums by which files and resources are known."""

import hashlib
import json
import os
import platform
import re
import secrets
import shutil
import time
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.limits import parse_json

# The version of every plain artifact. Model files and vector stores have their own.
ARTIFACT_FORMAT = 1
PACKAGE = Path(__file__).resolve().parent
# A wheel carries the checkout's workflow files inside the package.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
PARTIAL = ".azmat-partial"
_HOST = hashlib.sha256(ascii(platform.node()).encode()).hexdigest()[:6]
_WRITER = re.compile(rf"\.{_HOST}-(\d{{1,9}})-\w+{PARTIAL}$")
# Another machine's processes cannot be seen, so its partial file must lie untouched this long.
_ABANDONED_SECONDS = 24 * 3600
Digest = Callable[[Path], str]
# File times can be this coarse, so a file changed more recently could change again unseen.
SETTLED_SECONDS = 2

STAMP = "azmat-resource.json"


def remove(path: Path) -> None:
    """Delete a file, link or folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def partial_beside(path: Path) -> Path:
    """A free name, which says what machine and process write there."""
    name = os.fsencode(path.name)[:100].decode(errors="ignore")
    return path.with_name(f".{name}.{_HOST}-{os.getpid()}-{secrets.token_hex(4)}{PARTIAL}")


def writer_lives(partial: Path) -> bool | None:
    """None for a partial file of another machine."""
    from psutil import pid_exists

    return pid_exists(int(writer[1])) if (writer := _WRITER.search(partial.name)) else None


def clear_abandoned(folder: Path) -> None:
    """Remove the partial files that killed processes left in a folder."""
    for partial in list(folder.glob(f".*{PARTIAL}")):
        with suppress(OSError):  # It is another user's, or has just been finished.
            if (lives := writer_lives(partial)) is None:
                lives = partial.lstat().st_mtime > time.time() - _ABANDONED_SECONDS
            if not lives:
                remove(partial)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a free path beside ``path``; the file or folder made there replaces it on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned(path.parent)
    partial = partial_beside(path)
    try:
        yield partial
        if partial.is_dir() and not partial.is_symlink():
            remove(path)
        os.replace(partial, path)
    finally:
        remove(partial)


def at_home(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's fails on ~draft.csv)


def output_path(path: str | os.PathLike[str]) -> Path:
    """A file that the user wants written. A rename would replace even a write-protected one."""
    path = at_home(path)
    # The system lets root write anything, so the permissions are read as well.
    if path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise AzmatError(f"{path}: is write-protected. Allow writing to it, or name another file.")
    return path


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Mapping[str, Any], version: int = ARTIFACT_FORMAT) -> None:
    """Write an object with a ``format`` key added. NaN is refused: use None."""
    text = json.dumps({"format": version, **content}, indent=2, ensure_ascii=False, allow_nan=False)
    write_text(path, text + "\n")


def read_json(path: Path, version: int = ARTIFACT_FORMAT) -> dict[str, Any]:
    """Read what :func:`write_json` wrote, without its ``format`` key."""
    try:
        content = parse_json(path.read_bytes())
    except ValueError as error:
        raise AzmatError(f"{path}: damaged JSON ({error})") from None
    if not isinstance(content, dict):
        raise AzmatError(f"{path}: not a file that AZMAT wrote")
    check_format(path, content.pop("format", None), version)
    return content


def check_format(path: Path, found: object, version: int) -> None:
    if not isinstance(found, int):
        raise AzmatError(f"{path}: has no format version, so AZMAT did not write it")
    if found > version:
        cause = f"has format {found}, and this release reads up to {version}"
        raise AzmatError(f"{path}: {cause}. Upgrade AZMAT.")


def files_under(path: Path) -> list[Path]:
    """``path`` itself, or every file below it, in a fixed order."""
    if not path.is_dir():
        return [path]
    files = (f for f in path.rglob("*") if f.is_file() and "__pycache__" not in f.parts)
    # Windows compares paths without case, which would change a folder's checksum.
    return sorted(files, key=lambda file: file.parts)


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()


def remembered_digest(memos: Path, path: Path, algorithm: str = "sha256") -> str:
    """Gigabytes are hashed once, and again only if the file system shows a change."""
    status = path.stat()
    # ctime cannot be set back, so it catches an edit that keeps the size and mtime.
    state = (algorithm, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    memo = memos / hashlib.sha256(ascii((str(path.resolve()), state)).encode()).hexdigest()
    if memo.is_file() and (remembered := memo.read_text()):
        return remembered
    settled = status.st_ctime < time.time() - SETTLED_SECONDS
    digest = file_digest(path, algorithm)
    if settled:
        write_text(memo, digest)
    return digest


def sha256(path: Path, digest: Digest = file_digest, skip: str = "^$") -> str:
    """The checksum of a file, or of a folder's paths and contents. ``skip`` matches paths."""
    if not path.is_dir():
        return digest(path)
    names = (file.relative_to(path).as_posix() for file in files_under(path))
    kept = (name for name in names if not re.search(skip, name))
    listing = "".join(f"{digest(path / name)}  {name}\n" for name in kept)
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()


@dataclass(frozen=True)
class Identity:
    """Two resources with one checksum are the same, wherever each came from."""

    name: str
    sha256: str

    def __str__(self) -> str:
        return f"{self.name} ({self.sha256[:12]})"


def stamp(folder: Path, name: str) -> Identity:
    """Record a finished folder's name and checksum inside it."""
    (folder / STAMP).unlink(missing_ok=True)
    identity = Identity(name, sha256(folder))
    write_json(folder / STAMP, asdict(identity))
    return identity


def identify(folder: Path) -> Identity:
    if not (folder / STAMP).is_file():
        raise AzmatError(f"{folder}: not a resource that AZMAT prepared (it has no {STAMP})")
    return Identity(**read_json(folder / STAMP))


def package_data(module_file: str, name: str) -> dict[str, Any]:
    """A TOML file that lies beside a module."""
    return tomllib.loads((Path(module_file).parent / name).read_text(encoding="utf-8"))
