"""A trained model on disk: an npz of arrays and one JSON manifest, so loading runs no code."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self

import numpy as np

from azmat.artifacts import read_arrays, write_arrays
from azmat.errors import AzmatError, printable
from azmat.files import Identity, output_path
from azmat.limits import MAX_LINE, MB, parse_json
from azmat.text import TextPair

MODEL_FORMAT = 1
_MANIFEST = "manifest"
_TYPES = {"name": str, "kind": str, "settings": dict, "provenance": dict}
_SEEN = "seen_pairs"
# A control character other than white space, as `json.dumps` writes it.
_CONTROL = re.compile(r"(?<!\\)(\\\\)*\\(b|u00(0|1|7f|8|9))")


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

    def having_seen(self, texts: Iterable[TextPair], start: Self | None = None) -> Self:
        """The model, with eight bytes for each training pair, so that a test on it is flagged."""
        # An adapted model has also seen the pairs of the one that it started from.
        digests = _digests(texts)
        earlier = start.arrays.get(_SEEN, digests) if start else digests
        return replace(self, arrays={**self.arrays, _SEEN: np.union1d(digests, earlier)})

    def has_seen(self, texts: Iterable[TextPair]) -> np.ndarray | None:
        """Which normalised pairs, in either order; None if the model does not remember."""
        return np.isin(_digests(texts), self.arrays[_SEEN]) if _SEEN in self.arrays else None

    def save(self, path: Path) -> None:
        resources = {role: asdict(identity) for role, identity in self.resources.items()}
        manifest = {**vars(self), "resources": resources}
        del manifest["arrays"]
        encoded = np.frombuffer(json.dumps(manifest, allow_nan=False).encode(), dtype=np.uint8)
        arrays = {_MANIFEST: encoded, **self.arrays}
        write_arrays(output_path(path), arrays, MODEL_FORMAT, compress=True)

    @classmethod
    def read(cls, path: Path) -> "ModelFile":
        arrays = read_arrays(path, MODEL_FORMAT)
        try:
            fields = _read_manifest(arrays.pop(_MANIFEST))
        except (KeyError, TypeError, AttributeError):
            raise AzmatError(f"{path}: not an AZMAT model (no readable manifest)") from None
        except ValueError as error:
            raise AzmatError(f"{path}: not an AZMAT model (bad manifest: {error})") from None
        for name, array in arrays.items():
            if problem := _array_problem(name, array, fields["kind"]):
                raise AzmatError(f"{path}: damaged model: the array {name!r} {problem}")
        return cls(arrays=arrays, **fields)

    def section(self, name: str) -> dict[str, np.ndarray]:
        """The arrays called NAME/KEY, by their keys."""
        prefix, arrays = f"{name}/", self.arrays
        return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}

    def check_shapes(self, shapes: Mapping[str, str]) -> None:
        """A letter for each axis of each named array, as in einsum: one letter, one length."""
        # numpy would stretch an axis of length 1 without a word.
        lengths: dict[str, int] = {}
        for name, axes in shapes.items():
            shape = self.arrays[name].shape
            expected = tuple(map(lengths.setdefault, axes, shape))
            if shape != expected or len(shape) != len(axes):
                raise self.misshapen(name)

    def misshapen(self, name: str) -> AzmatError:
        cause = f"has the shape {self.arrays[name].shape}, which does not fit the rest"
        return AzmatError(f"the model {self.name} is damaged: the array {name!r} {cause}")


def _read_manifest(encoded: np.ndarray) -> dict[str, Any]:
    if encoded.nbytes > MAX_LINE:
        raise ValueError(f"it is over {MAX_LINE // MB} MB, which is the limit")
    fields = parse_json(encoded.tobytes(), parse_float=_finite, parse_constant=_finite)
    # A resource is named after the user's file, which may be called anything.
    named = fields.pop("resources").items()
    resources = {role: Identity(**{k: printable(v) for k, v in one.items()}) for role, one in named}
    if {key: type(value) for key, value in fields.items()} != _TYPES:
        raise TypeError
    names = "".join([fields["name"], fields["kind"], *resources])
    if printable(names) != names or _CONTROL.search(json.dumps(fields["settings"])):
        raise ValueError("a name in it holds control characters")
    return {**fields, "resources": resources}


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number:.20} is not a finite number")
    return value


def _array_problem(name: str, array: np.ndarray, kind: str) -> str:
    if name == _SEEN and (array.dtype.kind, array.ndim) != ("u", 1):
        return "is not a list of digests"
    if array.dtype.kind in "fc" and np.isnan(array).any():
        return "holds NaN"
    # A plug-in's network may keep a mask of minus infinity.
    if array.dtype.kind in "fc" and kind != "composer" and np.isinf(array).any():
        return "holds infinity"
    return ""


def _digests(texts: Iterable[TextPair]) -> np.ndarray:
    keys = ("\n".join(sorted(pair)).encode(errors="replace") for pair in texts)
    return np.frombuffer(b"".join(blake2b(key, digest_size=8).digest() for key in keys), "<u8")
