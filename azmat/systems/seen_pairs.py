"""A model remembers its training pairs as digests, so that a test on them can be flagged."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from azmat.systems.model_file import ModelFile

_ARRAY = "seen_pairs"


def remember_pairs(file: ModelFile, texts: Iterable[tuple[str, str]]) -> ModelFile:
    """The model, with eight bytes for each distinct pair of normalised sentences."""
    return replace(file, arrays={**file.arrays, _ARRAY: np.unique(_digests(texts))})


def seen_in_training(file: ModelFile, texts: Iterable[tuple[str, str]]) -> np.ndarray | None:
    """Which pairs, in either order, the model was trained on; None if it does not remember."""
    return np.isin(_digests(texts), file.arrays[_ARRAY]) if _ARRAY in file.arrays else None


def _digests(texts: Iterable[tuple[str, str]]) -> np.ndarray:
    keys = ("\n".join(sorted(pair)).encode(errors="replace") for pair in texts)
    return np.frombuffer(b"".join(blake2b(key, digest_size=8).digest() for key in keys), "<u8")
