"""The Gram matrices of the replica's features, worked out once for the three stages that fit it."""

from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from azmat.artifacts import read_arrays, write_arrays
from azmat.errors import AzmatError
from azmat.experiment.stored.store import clear_beside
from azmat.systems.replica.blocks import KINDS, Blocks
from azmat.systems.replica.models import TREE_SUBSYSTEMS, Grams, PairFeatures, summed_grams
from azmat.systems.replica.svr import Gram

_ALL = (*KINDS, *TREE_SUBSYSTEMS)


class Stored:
    """Stands in for ``summed_grams``."""

    def __init__(self, folder: Path, store: Path, threads: int = 1) -> None:
        self._store = store

    def __call__(self, names: Collection[str], features: PairFeatures, blocks: Blocks) -> Grams:
        folder = Path(f"{self._store}-{sha256(repr(blocks).encode()).hexdigest()[:12]}")
        for name in filter(names.__contains__, _ALL):
            try:
                yield name, _read(folder, name, len(features))
            except (AzmatError, FileNotFoundError):
                _fill(folder, features, blocks)
                yield name, _read(folder, name, len(features))


def _read(folder: Path, name: str, size: int) -> Gram:
    return Gram(size, read_arrays(folder / f"{name}.npz")["entries"])


def _fill(folder: Path, features: PairFeatures, blocks: Blocks) -> None:
    clear_beside(folder)
    for name, gram in summed_grams(_ALL, features, blocks):
        write_arrays(folder / f"{name}.npz", {"entries": gram.entries})
        gram.release()
