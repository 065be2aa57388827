"""A saved replica model, as a system that scores and explains."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from azmat.compose.autoencoder import Autoencoder, RecursiveEncoder
from azmat.compose.composer import Composer
from azmat.compose.head_word import HeadWord
from azmat.compose.matrices import AssociativeMatrices, Matrices
from azmat.errors import AzmatError
from azmat.identity import identify
from azmat.systems.model_file import ModelFile
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.cosines import node_cosines
from azmat.systems.replica.features import (
    Linear,
    PairFeatures,
    contributions,
    parts_of,
    tree_subsystems,
)
from azmat.systems.replica.fitting import MAX_PAIRS, check_capacity
from azmat.systems.system import Comparison, ParsedPair, System
from azmat.trees.sentence import Sentence
from azmat.vectors.store import open_store

__all__ = ["MAX_PAIRS", "Replica", "check_capacity", "open_system"]

ReplicaComposer = RecursiveEncoder | HeadWord | AssociativeMatrices
Arrays = Mapping[str, np.ndarray]


class Replica:
    def __init__(
        self,
        linear: Linear,
        composers: Mapping[str, ReplicaComposer],
        blocks: Blocks,
        bounds: tuple[float, float] | None,
    ) -> None:
        self.intercept, self.bounds = linear.intercept, bounds
        self._linear, self._composers, self._blocks = linear, composers, blocks

    def contributions(self, pairs: Sequence[ParsedPair]) -> pd.DataFrame:
        """One column per subsystem and kind of block, such as "G leaf"."""
        features = PairFeatures.of(pairs, self._composers)
        (added,) = contributions([self._linear], features, self._blocks)
        return pd.DataFrame({part.name: values for part, values in added.items()})

    def compare(self, a: Sentence, b: Sentence) -> Comparison:
        """G's cosines, or else A's. The replica aligns nothing: these are mutual best matches."""
        composer: Composer = self._composers.get("G") or self._composers["A"]
        ((depths_a, depths_b, values),) = node_cosines(composer, [(a, b)])
        similarities = values.astype(float)
        alignment = []
        for phrases in (False, True):
            rows, columns = (np.flatnonzero((it > 0) == phrases) for it in (depths_a, depths_b))
            block = similarities[np.ix_(rows, columns)]
            if block.size:
                back = block.argmax(axis=0)
                alignment += [
                    (int(rows[i]), int(columns[j]), float(block[i, j]))
                    for i, j in enumerate(block.argmax(axis=1))
                    if back[j] == i
                ]
        return Comparison(composer.tree_kind, similarities, alignment)

    def unknown_words(self, sentence: Sentence) -> list[str]:
        """The words that one or more of the subsystems has no vector for."""
        words = [word for word in sentence.words if any(map(str.isalnum, word))]
        known = np.all([it.vectors.lookup(words)[1] for it in self._composers.values()], axis=0)
        return [word for word, found in zip(words, known, strict=True) if not found]


def open_system(file: ModelFile, folders: Mapping[str, Path]) -> System:
    """``folders`` has the roles of ``file.resources``; "vectors" may stand for "vectors.U" etc."""
    settings, arrays = file.settings, file.arrays
    try:
        subsystems = tree_subsystems(settings["model"])
        for it in subsystems:
            found, own = identify(vectors_folder(folders, it)), file.resources[f"vectors.{it}"]
            if found.sha256 != own.sha256:
                raise AzmatError(f"{file.name} was trained with the vectors {own}, not {found}")
        learned = {it: _section(arrays, it) for it in subsystems}
        composers = open_composers(learned, folders, settings)
        weights = {part: arrays[f"weights/{part.name}"] for part in parts_of(settings["model"])}
        linear = Linear(weights, settings["intercept"])
        bounds = tuple(settings["bounds"]) if settings["bounds"] else None
        return Replica(linear, composers, Blocks.every(settings["blocks"]), bounds)
    except (KeyError, TypeError) as error:
        raise AzmatError(f"{file.name}: not a complete replica model ({error!r})") from None


def open_composers(
    learned: Mapping[str, Arrays], folders: Mapping[str, Path], params: Mapping[str, Any]
) -> dict[str, ReplicaComposer]:
    """The composers of the subsystems in ``learned``, each from what it learned."""
    composers: dict[str, ReplicaComposer] = {}
    for subsystem, arrays in learned.items():
        vectors = open_store(vectors_folder(folders, subsystem))
        if subsystem == "U":
            composers["U"] = RecursiveEncoder(Autoencoder.from_arrays(arrays), vectors)
        elif subsystem == "A":
            matrices = Matrices.from_arrays(arrays)
            composers["A"] = AssociativeMatrices(matrices, vectors, params["matrices"])
        else:
            composers["G"] = HeadWord(vectors, params["seed"])
    return composers


def vectors_folder(folders: Mapping[str, Path], subsystem: str) -> Path:
    return folders.get(f"vectors.{subsystem}") or folders["vectors"]


def _section(arrays: Arrays, name: str) -> Arrays:
    prefix = f"{name}/"
    return {key.removeprefix(prefix): it for key, it in arrays.items() if key.startswith(prefix)}
