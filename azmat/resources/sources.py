"""Where a resource can come from: the mirror, or a package client that the user already has."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import remove
from azmat.resources.cache import say

# What to call a place, and a function that fills an empty folder from it.
Source = tuple[str, Callable[[Path], None]]
CONDA_CLIENTS = ("micromamba", "mamba", "conda")
TIMEOUT_SECONDS = 3600


class SourceFailed(AzmatError):
    """One place does not have the resource; the next may."""


def mirror_folder() -> Path:
    """``AZMAT_MIRROR``, or else ``../shared/mirror`` beside the workspace or the checkout."""
    if chosen := os.environ.get("AZMAT_MIRROR"):
        return Path(chosen).expanduser().absolute()
    checkout = Path(__file__).resolve().parents[2]
    usual = [place.parent / "shared" / "mirror" for place in (Path.cwd(), checkout)]
    return next((folder for folder in usual if folder.is_dir()), usual[0])


def fill_from_first(
    sources: Iterable[Source],
    folder: Path,
    what: str,
    by_hand: str,
    error: type[AzmatError] = AzmatError,
) -> None:
    """Fill ``folder`` from the first source that works, or say why each one failed."""
    say(f"fetching {what}, once, into {folder.parent}")
    failures = []
    for place, fill in sources:
        try:
            fill(folder)
        except SourceFailed as failure:
            failures.append(f"  {place}: {failure}\n")
            say(f"  {place}: {failure}")
            remove(folder)
            folder.mkdir()
        else:
            say(f"  {place}: done")
            return
    raise error(
        f"could not get {what}.\n{''.join(failures)}"
        f"To supply it by hand, {by_hand}. AZMAT_MIRROR names another mirror folder."
    )


@contextmanager
def conda_package(specification: str, inside: Path) -> Iterator[Path]:
    """A temporary folder in ``inside`` with one conda-forge package, without its dependencies."""
    if not (client := next(filter(shutil.which, CONDA_CLIENTS), None)):
        raise SourceFailed(f"no conda client is on PATH ({', '.join(CONDA_CLIENTS)})")
    with _scratch(inside, client, specification) as scratch:
        # With its default channels, Miniconda would stop to ask about their terms.
        command = [client, "create", "-y", "-p", str(scratch / "prefix"), "--no-deps"]
        command += ["--override-channels", "-c", "conda-forge", specification]
        if client == "micromamba":
            _run(command, scratch)
        else:  # conda will unpack a Python package, but not install it without Python.
            _run([*command, "--download-only"], scratch, CONDA_PKGS_DIRS=str(scratch / "packages"))
        yield scratch


@contextmanager
def debian_package(name: str, inside: Path) -> Iterator[Path]:
    """A temporary folder in ``inside`` with the package's files. Needs no root."""
    with _scratch(inside, "apt-get", name) as scratch:
        _run(["apt-get", "download", name], scratch)
        for archive in scratch.glob("*.deb"):
            _run(["dpkg-deb", "--extract", str(archive), "root"], scratch)
        yield scratch / "root"


@contextmanager
def maven_jar(artifact: str, inside: Path) -> Iterator[Path]:
    """A temporary folder in ``inside`` with one jar, without its dependencies."""
    with _scratch(inside, "mvn", artifact) as scratch:
        options = [f"-Dartifact={artifact}", f"-DoutputDirectory={scratch}"]
        _run(["mvn", "--batch-mode", "--quiet", "dependency:copy", *options], scratch)
        yield scratch


@contextmanager
def _scratch(inside: Path, client: str, package: str) -> Iterator[Path]:
    if not shutil.which(client):
        raise SourceFailed(f"{client} is not on PATH")
    say(f"  asking {client} for {package}")
    with tempfile.TemporaryDirectory(dir=inside) as scratch:
        yield Path(scratch)


def _run(command: list[str], folder: Path, **environment: str) -> None:
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SourceFailed(f"{command[0]} failed: {error}") from None
    if result.returncode:
        last_words = (result.stderr.strip() or result.stdout.strip()).splitlines()[-2:]
        raise SourceFailed(f"{command[0]} failed: {' '.join(map(str.strip, last_words))}")
