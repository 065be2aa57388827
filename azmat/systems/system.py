"""What every trained system offers to scoring and explanation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from azmat.trees.sentence import Sentence, TreeKind

ParsedPair = tuple[Sentence, Sentence]


@dataclass(frozen=True)
class Comparison:
    """How a system sees the nodes of two sentences' trees."""

    tree_kind: TreeKind
    similarities: np.ndarray  # nodes of the first tree by nodes of the second
    alignment: list[tuple[int, int, float]]  # node, node, similarity: words, then phrases


class System(Protocol):
    @property
    def intercept(self) -> float: ...

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The range to which raw scores are clipped, if they are."""

    def contributions(self, pairs: Sequence[ParsedPair]) -> pd.DataFrame:
        """One row per pair, one named column per part. A row plus the intercept is a raw score."""

    def compare(self, a: Sentence, b: Sentence) -> Comparison: ...

    def unknown_words(self, sentence: Sentence) -> list[str]:
        """The words, punctuation aside, for which the system has no vector."""


def predict(system: System, pairs: Sequence[ParsedPair]) -> np.ndarray:
    raw = system.contributions(pairs).to_numpy(dtype=float).sum(axis=1) + system.intercept
    return raw if system.bounds is None else raw.clip(*system.bounds)
