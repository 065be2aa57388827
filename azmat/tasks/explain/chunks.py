"""Group an account's words into linked chunks, and label each link by what the account says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from azmat.batches import batches
from azmat.systems.account import CONFLICTS, MATCHED, Account
from azmat.tasks.explain.linking import KINDS, Chunks, Network, link_chunks, shipped_network
from azmat.tasks.explain.words import Words, cut

# Pairs of words a batch, on which memory depends.
BATCH_CELLS = 100_000
# A link that costs more than this share of the scale is not called the same.
MOST_FOR_WORDING = 0.1
_RELATIONS = np.array([relation for relation, _ in KINDS])
# What the interpretable STS task pays for one of KINDS where people chose another.
_CREDIT = np.array([[(r == s) * (1 - abs(x - y) / 5) for s, y in KINDS] for r, x in KINDS])

Span = tuple[int, int]  # start and end, in characters of the text as given


class ChunkLink(NamedTuple):
    """A chunk of A with its partner in B, or a chunk that has none."""

    a: Span | None
    b: Span | None
    relation: str  # one of KINDS, or "only-a" or "only-b"
    similarity: float | None  # from 0 to 5
    role_changed: bool
    points: float  # what it adds to the score
    conflict: str  # a key of CONFLICTS, or ""
    is_minor: bool  # It has only words such as "and" or "is".
    is_said: bool = False  # whether the chunk of B says that of A

    def to_dict(self) -> dict[str, Any]:
        return {
            "a": self.a and list(self.a),
            "b": self.b and list(self.b),
            "relation": self.relation,
            "similarity": self.similarity,
            "role_changed": self.role_changed,
            "points": self.points,
            **({"conflict": self.conflict} if self.conflict else {}),
        }

    @property
    def heading(self) -> str:
        """Where a summary lists it: only_a, only_b, changed, conflicts or same."""
        is_plain = self.relation in ("same", "only-a", "only-b")
        heading = self.relation.replace("-", "_") if is_plain else "changed"
        return "conflicts" if self.conflict else heading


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

    @property
    def matched(self) -> list[Span]:
        """The chunks of B that say a part of A."""
        return sorted(link.b for link in self.links if link.b and link.is_said)

    @property
    def missing(self) -> list[Span]:
        """The chunks of A that B leaves out, or for which it has something else."""
        unsaid = (link for link in self.links if not (link.is_said or link.conflict))
        return [link.a for link in unsaid if link.a and not link.is_minor]

    @property
    def contradicted(self) -> list[Span]:
        """The chunks of A that are in conflict with B."""
        return [link.a for link in self.links if link.a and link.conflict]


def chunk(accounts: Sequence[Account], network: Network | None = None) -> list[Chunked]:
    parts = batches(accounts, BATCH_CELLS, lambda account: account.similarity.size)
    return [chunked for part in parts for chunked in _chunk(part, network or shipped_network())]


def _chunk(accounts: Sequence[Account], network: Network) -> Iterator[Chunked]:
    words = Words(accounts)
    chunks, partner, probabilities = link_chunks(Chunks(words, cut(words)), network)

    def of_link(by_word: np.ndarray) -> np.ndarray:
        totals = chunks.total(by_word)
        return totals + np.where(partner < 0, 0, totals[partner])

    points, is_minor = of_link(words.points), of_link(words.is_content) == 0
    conflicts = {kind: of_link(words.conflicts == kind) > 0 for kind in CONFLICTS}
    conflict = np.select(list(conflicts.values()), list(conflicts), "")
    is_said = chunks.total(words.is_content & (words.match < MATCHED)) == 0
    scales = np.array([np.ptp(account.bounds or (0, 5)) for account in accounts])
    is_costly = np.abs(points) > MOST_FOR_WORDING * scales[chunks.side // 2]
    allowed = _allowed(chunks, partner, conflict, is_said, is_costly)
    kinds = np.where(allowed, probabilities @ _CREDIT, -1).argmax(axis=1)
    is_same = (kinds == 0) & (partner >= 0) & (conflict == "")
    points[is_same] = 0  # What other wording costs is for the pair as a whole.
    is_said = (is_said | np.isin(_RELATIONS[kinds], ("same", "b-more-specific"))) & (partner >= 0)
    is_said &= (conflict == "") & ~is_minor

    links: list[list[ChunkLink]] = [[] for _ in accounts]
    columns = conflicts["role"], points, conflict, is_minor, is_said
    facts, spans = zip(*(column.tolist() for column in columns), strict=True), _spans(chunks)
    for at, (side, other, rest) in enumerate(zip(chunks.side, partner, facts, strict=True)):
        relation, similarity = KINDS[kinds[at]]
        if other < 0 and side % 2:
            links[side // 2].append(ChunkLink(None, spans[at], "only-b", None, *rest))
        elif other < 0:
            links[side // 2].append(ChunkLink(spans[at], None, "only-a", None, *rest))
        elif side % 2 == 0:
            link = ChunkLink(spans[at], spans[other], relation, float(similarity), *rest)
            links[side // 2].append(link)
    for account, found in zip(accounts, links, strict=True):
        yield Chunked(*account.texts, tuple(found), *account.covered)


def _allowed(
    chunks: Chunks,
    partner: np.ndarray,
    conflict: np.ndarray,
    is_said: np.ndarray,
    is_costly: np.ndarray,
) -> np.ndarray:
    """For each chunk, as if its sentence were A, those of KINDS that agree with the account."""
    words, is_opposed = chunks.words, np.isin(conflict, ("negation", "opposites"))
    allowed = (_RELATIONS == "opposite") == is_opposed[:, None]
    # A hat is not a boat, however much more is said of it.
    is_other = (words.match[chunks.head] < MATCHED) | (conflict == "numbers")
    allowed[is_other & is_other[partner]] &= ~np.char.endswith(_RELATIONS, "specific")
    # A chunk that only plays another part is still the same, with its role changed.
    differs = (is_costly | (conflict != "")) & (conflict != "role")
    allowed[differs | ~(is_said | is_said[partner])] &= _RELATIONS != "same"
    is_whole = chunks.total(words.is_word & (words.match < 1)) == 0
    allowed[is_whole & is_whole[partner] & allowed[:, 0]] = _RELATIONS == "same"
    return allowed


def _spans(chunks: Chunks) -> list[Span]:
    """From each chunk's first word to its last."""
    word = np.flatnonzero(chunks.words.is_word)
    first = np.flatnonzero(np.diff(chunks.of_word[word], prepend=-1))
    starts, ends = chunks.words.spans[word].T
    return list(zip(starts[first].tolist(), np.maximum.reduceat(ends, first).tolist(), strict=True))
