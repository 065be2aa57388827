"""Unpack one package through a client that the user already has, with the user's settings."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from azmat.resources.cache import say
from azmat.resources.sources import SourceFailed

CONDA_CLIENTS = ("micromamba", "mamba", "conda")
TIMEOUT_SECONDS = 3600


@contextmanager
def conda_package(specification: str, inside: Path) -> Iterator[Path]:
    """A temporary prefix in ``inside`` with one conda-forge package, without its dependencies."""
    clients = [client for client in CONDA_CLIENTS if shutil.which(client)]
    if not clients:
        raise SourceFailed(f"no conda client is on PATH ({', '.join(CONDA_CLIENTS)})")
    with tempfile.TemporaryDirectory(dir=inside) as scratch:
        prefix = Path(scratch) / "prefix"
        options = ["-y", "-p", str(prefix), "--no-deps", "-c", "conda-forge"]
        say(f"  asking {clients[0]} for {specification}")
        _run([clients[0], "create", *options, specification], Path(scratch))
        yield prefix


@contextmanager
def debian_package(name: str, inside: Path) -> Iterator[Path]:
    """A temporary folder in ``inside`` with the package's files. Needs no root."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        raise SourceFailed("apt-get and dpkg-deb are not on PATH")
    with tempfile.TemporaryDirectory(dir=inside) as temporary:
        scratch = Path(temporary)
        say(f"  asking apt-get for {name}")
        _run(["apt-get", "download", name], scratch)
        for archive in scratch.glob("*.deb"):
            _run(["dpkg-deb", "--extract", str(archive), "root"], scratch)
        yield scratch / "root"


@contextmanager
def maven_jar(artifact: str, inside: Path) -> Iterator[Path]:
    """A temporary folder in ``inside`` with one jar, without its dependencies."""
    if (client := shutil.which("mvn")) is None:
        raise SourceFailed("mvn is not on PATH")
    with tempfile.TemporaryDirectory(dir=inside) as scratch:
        options = [f"-Dartifact={artifact}", f"-DoutputDirectory={scratch}"]
        say(f"  asking mvn for {artifact}")
        _run([client, "--batch-mode", "--quiet", "dependency:copy", *options], Path(scratch))
        yield Path(scratch)


def _run(command: list[str], folder: Path) -> None:
    try:
        result = subprocess.run(
            command,
            cwd=folder,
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
