"""A trained model on disk: an npz of arrays and one JSON manifest, so loading runs no code."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from azmat.artifacts import read_arrays, write_arrays
from azmat.errors import AzmatError
from azmat.identity import Identity

MODEL_FORMAT = 1
_MANIFEST = "manifest"


@dataclass(frozen=True)
class ModelFile:
    name: str
    kind: str  # the module of azmat.models that opens it: "replica" or "additive"
    settings: dict[str, Any]
    arrays: dict[str, np.ndarray]
    # By role: "parser", "vectors", "wordnet", "encoder", and the replica's "vectors.U" and so on.
    resources: dict[str, Identity]
    provenance: dict[str, Any]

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
            return cls(arrays=arrays, resources=resources, **manifest)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise AzmatError(f"{path}: not an AZMAT model (no readable manifest)") from None
