"""The paper's three composers, U, G and A, each from what it learned."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from azmat.artifacts import read_arrays
from azmat.compose.autoencoder import Autoencoder, RecursiveEncoder
from azmat.compose.head_word import HeadWord
from azmat.compose.matrices import AssociativeMatrices, Matrices
from azmat.vectors.store import open_store

Subsystem = RecursiveEncoder | HeadWord | AssociativeMatrices
Learned = Mapping[str, Mapping[str, np.ndarray]]


def read_learned(folder: Path) -> Learned:
    u, a = (read_arrays(folder / name / "model.npz") for name in ("autoencoder", "matrices"))
    return {"U": u, "G": {}, "A": a}


def open_subsystems(
    learned: Learned, folders: Mapping[str, Path], params: Mapping[str, Any]
) -> dict[str, Subsystem]:
    """Those in ``learned``, with the vectors of the roles "vectors.U" and so on."""
    composers: dict[str, Subsystem] = {}
    store = cache(open_store)
    for name, arrays in learned.items():
        vectors = store(folders[f"vectors.{name}"])
        if name == "U":
            composers[name] = RecursiveEncoder(Autoencoder.from_arrays(arrays), vectors)
        elif name == "A":
            matrices = Matrices.from_arrays(arrays)
            composers[name] = AssociativeMatrices(matrices, vectors, params["matrices"])
        else:
            composers[name] = HeadWord(vectors, params["seed"])
    return composers
