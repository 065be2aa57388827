"""An encoder that encodes each text once. The tokens' states are kept, and given, in 16 bits."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from safetensors.numpy import load, save

from azmat.experiment.stored.store import Store
from azmat.vectors.encoder import Encoded, Encoder

_PER_TOKEN = "states", "embeddings"


class Stored(Store):
    def sentence_vectors(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([load(data)["sentence_vector"] for data in self.recall(texts)])

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        stored = zip(texts, map(load, self.recall(texts)), strict=True)
        return [Encoded(text, **_with_states_as(np.float32, arrays)) for text, arrays in stored]

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._source, self._threads)

    def _compute(self, texts: list[str]) -> Iterator[bytes]:
        for encoded in self._encoder.encode(texts):
            arrays = {name: array for name, array in vars(encoded).items() if name != "text"}
            yield save(_with_states_as(np.float16, arrays))


def _with_states_as(dtype: type, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return arrays | {name: arrays[name].astype(dtype, order="C") for name in _PER_TOKEN}
