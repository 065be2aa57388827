"""Why one pair gets its score."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from azmat.trees.sentence import TreeKind
from azmat.trees.tree import Tree


@dataclass(frozen=True)
class Contribution:
    name: str
    value: float


@dataclass(frozen=True)
class Link:
    """A word or phrase of the first sentence, aligned with one of the second."""

    kind: Literal["word", "phrase"]  # "word" if both nodes are leaves
    a: str
    b: str
    similarity: float
    node_a: int
    node_b: int


@dataclass(frozen=True, eq=False)
class Explanation:
    """``intercept`` plus the contributions is ``raw_score``; clipped, that is ``score``."""

    model: str
    a: str
    b: str
    score: float
    raw_score: float
    intercept: float
    contributions: tuple[Contribution, ...]  # largest in size first
    alignment: tuple[Link, ...]  # words, then phrases
    notes: tuple[str, ...]
    words_a: tuple[str, ...]
    words_b: tuple[str, ...]
    tree_kind: TreeKind
    tree_a: Tree
    tree_b: Tree
    similarities: np.ndarray  # nodes of tree_a by nodes of tree_b

    def to_dict(self) -> dict[str, Any]:
        """What ``azmat explain --json`` prints."""
        return {
            "model": self.model,
            "a": self.a,
            "b": self.b,
            "score": self.score,
            "raw_score": self.raw_score,
            "intercept": self.intercept,
            "contributions": [asdict(contribution) for contribution in self.contributions],
            "alignment": [asdict(link) for link in self.alignment],
            "notes": list(self.notes),
        }


def node_text(words: tuple[str, ...], tree: Tree, node: int) -> str:
    start, end = tree.spans[node]
    return " ".join(words[start:end])
