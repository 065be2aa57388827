"""A trained model on disk: an npz of arrays and one JSON manifest, so loading runs no code."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from azmat.artifacts import read_arrays, write_arrays
from azmat.errors import AzmatError
from azmat.identity import Identity
from azmat.text import TextPair

MODEL_FORMAT = 1
_MANIFEST = "manifest"
_TYPES = {"name": str, "kind": str, "settings": dict, "provenance": dict}
_SEEN = "seen_pairs"


@dataclass(frozen=True)
class ModelFile:
    name: str
    kind: str  # the system that opens it
    settings: dict[str, Any]
    arrays: dict[str, np.ndarray]
    # By role: "parser", "vectors", "wordnet", "encoder", and the replica's "vectors.U" and so on.
    resources: dict[str, Identity]
    provenance: dict[str, Any]

    @property
    def system(self) -> str:
        """The first release gave one kind to two systems."""
        if self.kind != "additive":
            return self.kind
        return "contextual" if "encoder" in self.resources else "static"

    def having_seen(
        self, texts: Iterable[TextPair], start: "ModelFile | None" = None
    ) -> "ModelFile":
        """The model, with eight bytes for each training pair, so that a test on it is flagged.

        An adapted model has also seen the pairs of the one that it started from.
        """
        digests = _digests(texts)
        earlier = start.arrays.get(_SEEN, digests) if start else digests
        return replace(self, arrays={**self.arrays, _SEEN: np.union1d(digests, earlier)})

    def has_seen(self, texts: Iterable[TextPair]) -> np.ndarray | None:
        """Which normalised pairs, in either order; None if the model does not remember."""
        return np.isin(_digests(texts), self.arrays[_SEEN]) if _SEEN in self.arrays else None

    def save(self, path: Path) -> None:
        manifest = {
            "name": self.name,
            "kind": self.kind,
            "settings": self.settings,
            "resources": {role: asdict(identity) for role, identity in self.resources.items()},
            "provenance": self.provenance,
        }
        encoded = np.frombuffer(json.dumps(manifest, allow_nan=False).encode(), dtype=np.uint8)
        write_arrays(path, {_MANIFEST: encoded, **self.arrays}, MODEL_FORMAT, compress=True)

    @classmethod
    def read(cls, path: Path) -> "ModelFile":
        arrays = read_arrays(path, MODEL_FORMAT)
        try:
            manifest = json.loads(arrays.pop(_MANIFEST).tobytes())
            resources = {role: Identity(**it) for role, it in manifest.pop("resources").items()}
            if {key: type(it) for key, it in manifest.items()} != _TYPES:
                raise TypeError
            return cls(arrays=arrays, resources=resources, **manifest)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise AzmatError(f"{path}: not an AZMAT model (no readable manifest)") from None


def _digests(texts: Iterable[TextPair]) -> np.ndarray:
    keys = ("\n".join(sorted(pair)).encode(errors="replace") for pair in texts)
    return np.frombuffer(b"".join(blake2b(key, digest_size=8).digest() for key in keys), "<u8")
