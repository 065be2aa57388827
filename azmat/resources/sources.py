"""Where a resource can come from: the mirror, a package client that the user has, or HTTP."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from posixpath import basename
from typing import Any

import requests
from urllib3.exceptions import HTTPError, InvalidHeader, ProtocolError
from urllib3.util import Retry

from azmat.errors import AzmatError, tell
from azmat.files import remove, sha256
from azmat.progress import progress_bar
from azmat.resources.cache import Prepare, cache_folder, cached
from azmat.resources.pinning import Pin, SourceFailed
from azmat.version import __version__

# What to call a place, and a function that fills an empty folder from it.
Source = tuple[str, Callable[[Path], None]]
CONDA_CLIENTS = ("micromamba", "mamba", "conda")
TIMEOUT_SECONDS = 3600
# Seconds to wait after each attempt in a row that got no further; then the source has failed.
PAUSES = (1.0, 2.0, 4.0, 8.0)
MAX_ATTEMPTS = 50
# A server that asks for a longer wait than this is passed over.
LONGEST_PAUSE = 300
PATIENCE = 10, 120  # seconds to connect, and to read
_BUSY = {408, 425, 429, 500, 502, 503, 504}
_WEB_PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)


def mirror_folder() -> Path:
    """``AZMAT_MIRROR``, or else ``../shared/mirror`` beside the workspace or the checkout."""
    if chosen := os.environ.get("AZMAT_MIRROR"):
        return Path(chosen).expanduser().absolute()
    checkout = Path(__file__).resolve().parents[2]
    usual = [place.parent / "shared" / "mirror" for place in (Path.cwd(), checkout)]
    return next((folder for folder in usual if folder.is_dir()), usual[0])


class Unavailable(AzmatError):
    """A resource is in no mirror and cannot be downloaded."""


def fetch_first(name: str, edition: str, sources: list[Source], what: str, by_hand: str) -> Path:
    """The cached resource, from the first source that works; or else why each one failed."""

    def build(folder: Path) -> None:
        tell(f"fetching {what}, once, into {folder.parent}")
        failures = ""
        for place, fill in sources:
            try:
                fill(folder)
                return tell(f"  {place}: done")
            except SourceFailed as failure:
                failures += f"  {place}: {failure}\n"
                tell(f"  {place}: {failure}")
                remove(folder)
                folder.mkdir()
        advice = f"To supply it by hand, {by_hand}. AZMAT_MIRROR names another mirror folder."
        raise Unavailable(f"could not get {what}.\n{failures}{advice}")

    return cached(name, edition, build)


def mirrored(archive: Path, unpack: Prepare, unpacked: Path, copy: Prepare) -> Source:
    """The mirror may hold the archive, or else its files."""
    path, prepare = (archive, unpack) if archive.is_file() else (unpacked, copy)
    return str(archive.parent), partial(prepare, path)


def from_conda(package: str, inside: str, copy: Prepare) -> Source:
    """A folder of one conda-forge package, which is fetched without its dependencies."""

    def fill(folder: Path) -> None:
        if not (client := next(filter(shutil.which, CONDA_CLIENTS), None)):
            raise SourceFailed(f"no conda client is on PATH ({', '.join(CONDA_CLIENTS)})")
        with scratch_for(client, package, folder) as scratch:
            # With its default channels, Miniconda would stop to ask about their terms.
            command = [client, "create", "-y", "-p", str(scratch / "prefix"), "--no-deps"]
            command += ["--override-channels", "-c", "conda-forge", package]
            if client == "micromamba":
                run_in(scratch, *command)
            else:  # conda will unpack a Python package, but not install it without Python.
                run_in(scratch, *command, "--download-only", CONDA_PKGS_DIRS=f"{scratch}/packages")
            copy(next(scratch.rglob(inside), scratch), folder)

    return "conda-forge", fill


@contextmanager
def scratch_for(client: str, package: str, inside: Path) -> Iterator[Path]:
    if not shutil.which(client):
        raise SourceFailed(f"{client} is not on PATH")
    tell(f"  asking {client} for {package}")
    with tempfile.TemporaryDirectory(dir=inside) as scratch:
        yield Path(scratch)


def run_in(folder: Path, *command: str, **environment: str) -> None:
    quietly: dict[str, Any] = {"stdin": subprocess.DEVNULL, "capture_output": True}
    where: dict[str, Any] = {"cwd": folder, "env": os.environ | environment}
    try:
        subprocess.run(command, check=True, timeout=TIMEOUT_SECONDS, **where, **quietly)
    except subprocess.CalledProcessError as error:
        said = (error.stderr.strip() or error.stdout.strip()).decode(errors="replace").splitlines()
        raise SourceFailed(f"{command[0]} failed: {' '.join(map(str.strip, said[-2:]))}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SourceFailed(f"{command[0]} failed: {error}") from None


class _Interrupted(Exception):
    """A failure that another attempt may get past, after at least ``pause`` seconds."""

    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


def download(url: str, checksum: str | None = None, resume: bool = True) -> Path:
    """Fetch into the cache's ``downloads`` folder. The caller moves or deletes the file.

    What an earlier run left is continued, from any source if there is a ``checksum``. Turn
    ``resume`` off where the file behind an address may have changed since.
    """
    key = checksum or hashlib.sha256(url.encode()).hexdigest()
    part = cache_folder() / "downloads" / f"{key[:16]}-{basename(url)}"
    part.parent.mkdir(parents=True, exist_ok=True)
    if not resume:
        part.unlink(missing_ok=True)
    inherited = _size(part) > 0
    if inherited and checksum and sha256(part) == checksum:
        return part
    _transfer(url, part)
    if checksum and (found := sha256(part)) != checksum:
        part.unlink()
        if inherited:  # The fault may lie in the part that an earlier run left.
            return download(url, checksum)
        wrong = f"has the wrong checksum (SHA-256 {found}, expected {checksum})"
        raise SourceFailed(f"{basename(url)} {wrong}")
    return part


def archive_at(url: str, unpack: Prepare, pin: str | None = None) -> Source:
    """The source that downloads an archive and has ``unpack`` fill the folder from it."""

    def fill(folder: Path) -> None:
        archive = download(url, pin)
        try:
            unpack(archive, folder)
        except SourceFailed:
            archive.unlink()
            raise
        archive.unlink()  # Only now: a full disk while unpacking must not cost the download.

    return url, fill


def download_pinned(url_of: Callable[[str], str], folder: Path, pins: Sequence[Pin]) -> None:
    # Smallest first, so that a source with another version is found out cheaply. Nothing is
    # moved until all are here, so an interrupted run keeps the files that it finished.
    parts = {p.path: download(url_of(p.path), p.sha256) for p in sorted(pins, key=lambda p: p.size)}
    for path, part in parts.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(part, folder / path)
    for part in parts.values():
        part.unlink(missing_ok=True)


def _transfer(url: str, part: Path) -> None:
    furthest, stalls = _size(part), 0
    for attempt in range(1, MAX_ATTEMPTS + 1):
        try:
            return _continue(url, part, answered_before=attempt > 1)
        except _Interrupted as cause:
            if _size(part) > furthest:
                furthest, stalls = _size(part), 0
            if stalls == len(PAUSES) or attempt == MAX_ATTEMPTS:
                raise SourceFailed(f"{cause}; gave up after {attempt} attempts") from None
            if (pause := max(PAUSES[stalls], cause.pause)) > LONGEST_PAUSE:
                raise SourceFailed(f"{cause}; it asks for a wait of {pause:.0f} s") from None
            tell(f"  {basename(url)}: {cause}; trying again in {pause:.0f} s")
            time.sleep(pause)
            stalls += 1


def _continue(url: str, part: Path, answered_before: bool) -> None:
    have = _size(part)
    # Ranges count the bytes as sent, so they must not be compressed on the way.
    headers = {"Accept-Encoding": "identity", "User-Agent": f"azmat/{__version__}"}
    if have:
        headers["Range"] = f"bytes={have}-"
    try:
        response = requests.get(url, headers=headers, stream=True, timeout=PATIENCE)
    except requests.RequestException as error:
        hung_up = bool(error.args) and isinstance(error.args[0], ProtocolError)
        if answered_before or hung_up or isinstance(error, requests.ReadTimeout):
            raise _Interrupted("the server did not answer") from None
        # With no network at all, waiting would only delay the next source.
        *_, cause = re.split(r": |\] ", str(error).rstrip("\"')"))
        raise SourceFailed(f"cannot be reached ({cause})") from None
    with response:
        status, sent = response.status_code, response.headers.get("Content-Range", "")
        if status == 416 and sent == f"bytes */{have}":
            return
        if status == 416 or (status == 206 and not sent.startswith(f"bytes {have}-")):
            part.unlink(missing_ok=True)
            raise _Interrupted("the server cannot continue from where the download stopped")
        if status in _BUSY:
            with suppress(InvalidHeader):
                raise _Interrupted(f"HTTP {status}", Retry().get_retry_after(response.raw) or 0)
            raise _Interrupted(f"HTTP {status}")
        if status not in (200, 206):
            raise SourceFailed(f"HTTP {status} for {basename(url)}")
        # A server that ignores the range sends the whole file.
        _receive(response, part, basename(url), start=have if status == 206 else 0)
        whole = sent.rpartition("/")[2]
        if status == 206 and whole.isdigit() and _size(part) < int(whole):
            raise _Interrupted("the server sent only a part")


def _receive(response: requests.Response, part: Path, label: str, start: int) -> None:
    length = response.headers.get("Content-Length", "")
    total = start + int(length) if length.isdigit() else None
    try:
        chunk = response.raw.read(512, decode_content=True)
        # Looked at before anything is written: a sign-in page must not cost the part we have.
        if start == 0 and _WEB_PAGE.match(chunk):
            raise SourceFailed(f"sent a web page in place of {label} (a proxy or a sign-in page?)")
        bar = progress_bar(None, label, total, unit="B", done=start)
        with bar, part.open("ab" if start else "wb") as file:
            while chunk:
                bar.update(file.write(chunk))
                chunk = response.raw.read(1 << 16, decode_content=True)
    except HTTPError:
        raise _Interrupted("the connection was cut") from None


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
