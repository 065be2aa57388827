"""What a resource is called and exactly which bytes it holds."""

from dataclasses import asdict, dataclass
from pathlib import Path

from azmat.errors import AzmatError
from azmat.files import read_json, sha256, write_json

STAMP = "azmat-resource.json"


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
