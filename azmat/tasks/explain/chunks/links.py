"""The result of aligning two sentences' chunks."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Relation = Literal[
    "same",
    "similar",
    "related",
    "opposite",
    "a-more-specific",
    "b-more-specific",
    "only-a",
    "only-b",
]


class ChunkLink(NamedTuple):
    """A chunk of A with its partner in B, or a chunk that has none."""

    a: tuple[int, int] | None  # start and end, in characters of the text as given
    b: tuple[int, int] | None
    relation: Relation
    similarity: float | None  # from 0 to 5
    role_changed: bool
    points: float  # what it adds to the score
    conflict: str  # "negation", "opposites", "numbers", "role" or ""
    is_minor: bool  # It has only words such as "and" or "is".

    def to_dict(self) -> dict[str, Any]:
        return {
            "a": self.a and list(self.a),
            "b": self.b and list(self.b),
            "relation": self.relation,
            "similarity": self.similarity,
            "role_changed": self.role_changed,
            "points": self.points,
        }

    @property
    def heading(self) -> str:
        """Where a summary lists it: only_a, only_b, changed, conflicts or same."""
        if self.conflict:
            return "conflicts"
        return {"same": "same", "only-a": "only_a", "only-b": "only_b"}.get(
            self.relation, "changed"
        )


@dataclass(frozen=True)
class Chunked:
    a: str  # as given
    b: str
    links: tuple[ChunkLink, ...]  # in the order of A, and then what only B has
    a_covered: float  # how much of A is said by B, from 0 to 1
    b_covered: float

    def texts(self, link: ChunkLink) -> tuple[str, str]:
        """The link's words in A and in B, each on one line."""
        a, b = (
            " ".join(text[slice(*span)].split()) if span else ""
            for text, span in ((self.a, link.a), (self.b, link.b))
        )
        return a, b
