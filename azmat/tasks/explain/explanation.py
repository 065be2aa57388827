"""Why one pair gets its score."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from azmat.tasks.explain.chunks.links import Chunked, ChunkLink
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
    """``intercept`` plus the contributions is ``raw_score``; clipped, that is ``score``.

    So is ``intercept`` plus the points of the chunks, plus ``other_points``.
    """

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
    chunked: Chunked = field(repr=False)

    @property
    def chunks(self) -> tuple[ChunkLink, ...]:
        return self.chunked.links

    @property
    def other_points(self) -> float:
        """What the model gives or takes for the pair as a whole, or for chunks that are copies."""
        return self.raw_score - self.intercept - sum(link.points for link in self.chunks)

    @property
    def a_covered(self) -> float:
        """How much of the first sentence the second says, from 0 to 1."""
        return self.chunked.a_covered

    @property
    def b_covered(self) -> float:
        return self.chunked.b_covered

    def to_dict(self) -> dict[str, Any]:
        """What ``azmat explain --json`` prints."""
        return {
            "model": self.model,
            "a": self.a,
            "b": self.b,
            "score": self.score,
            "raw_score": self.raw_score,
            "intercept": self.intercept,
            "chunks": [link.to_dict() for link in self.chunks],
            "other_points": self.other_points,
            "a_covered": self.a_covered,
            "b_covered": self.b_covered,
            "contributions": [asdict(contribution) for contribution in self.contributions],
            "alignment": [asdict(link) for link in self.alignment],
            "notes": list(self.notes),
        }

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        from azmat.views.page import to_fragment

        return to_fragment(self)


def node_text(words: tuple[str, ...], tree: Tree, node: int) -> str:
    start, end = tree.spans[node]
    return " ".join(words[start:end])
