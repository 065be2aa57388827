"""What a composer needs of word vectors, wherever they come from."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np


class WordVectors(Protocol):
    @property
    def dimensions(self) -> int: ...

    def lookup(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """A float32 row for each word, zero if it is unknown, and the mask of known words."""
        ...
