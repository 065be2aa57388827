"""The files that make up a resource, each with its size and checksum."""

import hashlib
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from azmat.errors import AzmatError
from azmat.files import sha256


class SourceFailed(AzmatError):
    """One place does not have the resource; the next may."""


class Pin(NamedTuple):
    path: str
    size: int
    sha256: str


def read_pins(asset: str | Path) -> list[Pin]:
    """A table under ``pins/``: path, bytes and SHA-256, after a header."""
    lines = (Path(__file__).parent / asset).read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines[1:])
    return [Pin(path, int(size), checksum) for path, size, checksum in rows]


def edition(pins: Sequence[Pin]) -> str:
    return hashlib.sha256("".join(f"{p.sha256} {p.path}\n" for p in pins).encode()).hexdigest()


def check_pins(folder: Path, pins: Sequence[Pin]) -> None:
    for pin in pins:
        file = folder / pin.path
        if not file.is_file():
            raise SourceFailed(f"{pin.path} is missing")
        if file.stat().st_size != pin.size or sha256(file) != pin.sha256:
            raise SourceFailed(f"{pin.path} has the wrong checksum (expected SHA-256 {pin.sha256})")


def copy_pinned(source: Path | zipfile.Path, folder: Path, pins: Sequence[Pin]) -> None:
    """Copy the pinned files, and no others, and check the copies."""
    if not source.is_dir():
        raise SourceFailed("not there")
    for pin in pins:
        if (source / pin.path).is_file():
            (folder / pin.path).parent.mkdir(parents=True, exist_ok=True)
            with (source / pin.path).open("rb") as file, (folder / pin.path).open("wb") as copy:
                shutil.copyfileobj(file, copy)
    check_pins(folder, pins)


@contextmanager
def unzipped(archive: Path | zipfile.Path) -> Iterator[zipfile.Path]:
    if not archive.is_file():
        raise SourceFailed(f"{archive.name} is missing")
    try:
        with archive.open("rb") as file, zipfile.ZipFile(file) as members:
            yield zipfile.Path(members)
    except (EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise SourceFailed(f"{archive.name} is damaged ({error})") from None
