"""Checksums of large files, remembered for as long as the file system shows no change."""

import hashlib
from contextlib import suppress
from pathlib import Path

from azmat.files import files_under, write_text

MEMO = Path(".dvc/tmp/azmat-digests")


def file_digest(path: Path, algorithm: str) -> str:
    status = path.stat()
    # ctime cannot be set back, so it catches an edit that keeps the size and mtime.
    state = (algorithm, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    memo = MEMO / hashlib.sha256(repr((str(path.resolve()), state)).encode()).hexdigest()
    with suppress(FileNotFoundError):
        if remembered := memo.read_text():
            return remembered
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, algorithm).hexdigest()
    write_text(memo, digest)
    return digest


def content_digest(path: Path) -> str:
    """One checksum for a file, or for all that a folder holds."""
    listing = [
        (f.relative_to(path).as_posix(), file_digest(f, "sha256")) for f in files_under(path)
    ]
    return hashlib.sha256(repr(listing).encode()).hexdigest()
