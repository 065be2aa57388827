"""The cosine of a sentence encoder's own two vectors, from -1 to 1."""

from collections.abc import Sequence

import numpy as np

from azmat.systems.model_file import ModelFile
from azmat.systems.system import Resources, Scorer, System
from azmat.vectors.encoder import Encoder


class EncoderCosine(Scorer[np.ndarray]):
    symmetric = takes_blocks = True

    def __init__(self, file: ModelFile, resources: Resources) -> None:
        self.encoder = resources.open("encoder", Encoder)

    def prepare(self, texts: Sequence[str]) -> list[np.ndarray]:
        return list(self.encoder.sentence_vectors(texts))

    def scores(self, pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        return np.array([a @ b for a, b in pairs], dtype=float).clip(-1, 1)


SYSTEM = System(open=EncoderCosine)
