"""Why pairs get their scores: an account's words, grouped into linked and labelled chunks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from azmat.errors import AzmatError
from azmat.runtime.engine import Engine, job, with_notes
from azmat.systems.account import CONFLICTS, MATCHED, Account, Comparison
from azmat.systems.system import Explainer
from azmat.tasks.explain.linking import KINDS, Chunks, Network, link_chunks, shipped_network
from azmat.tasks.explain.words import Words, cut
from azmat.text import TextPair, batches, normalise

# Pairs of words a batch, on which memory depends.
BATCH_CELLS = 100_000
# A link that costs more than this share of the scale is not called the same.
MOST_FOR_WORDING = 0.1
_RELATIONS = np.array([relation for relation, _ in KINDS])
# What the interpretable STS task pays for one of KINDS where people chose another.
_CREDIT = np.array([[(r == s) * (1 - abs(x - y) / 5) for s, y in KINDS] for r, x in KINDS])

Mask = np.ndarray
Accounted = tuple[Account | None, tuple[str, ...]]  # If there is none, a note says why.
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
        spans = {"a": self.a and list(self.a), "b": self.b and list(self.b)}
        names = "relation", "similarity", "role_changed", "points"
        own = {name: getattr(self, name) for name in names}
        return spans | own | ({"conflict": self.conflict} if self.conflict else {})

    @property
    def heading(self) -> str:
        """Where a summary lists it: only_a, only_b, changed, conflicts or same."""
        is_plain = self.relation in ("same", "only-a", "only-b")
        heading = self.relation.replace("-", "_") if is_plain else "changed"
        return "conflicts" if self.conflict else heading


class Chunked(NamedTuple):
    a: str  # as given
    b: str
    links: tuple[ChunkLink, ...]  # in the order of A, and then what only B has
    a_covered: float  # how much of A is said by B, from 0 to 1
    b_covered: float

    def texts(self, link: ChunkLink) -> tuple[str, str]:
        """The link's words in A and in B, each on one line."""
        a, b = (slice(*span or (0, 0)) for span in (link.a, link.b))
        return " ".join(self.a[a].split()), " ".join(self.b[b].split())


def chunk(accounts: Sequence[Account | None], network: Network | None = None) -> list[Any]:
    """A ``Chunked`` for each account, and None for None."""
    parts = batches(filter(None, accounts), BATCH_CELLS, lambda account: account.similarity.size)
    found = (chunked for part in parts for chunked in _chunk(part, network or shipped_network()))
    return [account and next(found) for account in accounts]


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
    chunks: Chunks, partner: np.ndarray, conflict: np.ndarray, is_said: Mask, is_costly: Mask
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


def explainer_of(engine: Engine) -> Explainer:
    if not isinstance(engine.scorer, Explainer):
        name = engine.file.name
        raise AzmatError(f"the model {name} gives scores only; `static` explains its own")
    return engine.scorer


def account_for(scorer: Explainer, texts: Sequence[TextPair]) -> list[Accounted]:
    """``texts`` are as the user gave them."""

    def accounts(rows: list[int], prepared: list) -> list[Account | None]:
        found = scorer.accounts([texts[row] for row in rows], prepared)
        return [account if isfinite(account.raw_score) else None for account in found]

    return with_notes(scorer, [(normalise(a), normalise(b)) for a, b in texts], accounts)


@job
def account_batch(engine: Engine, texts: Sequence[TextPair]) -> list[Accounted]:
    return account_for(explainer_of(engine), texts)


@job
def explain_batch(
    engine: Engine, texts: Sequence[TextPair], unclipped: bool = False
) -> list[tuple[float | None, tuple[str, ...], Chunked | None]]:
    """As ``score_batch`` gives, with each pair's chunks."""
    accounts, notes = zip(*account_batch(engine, texts), strict=True)
    scores = (one and (one.raw_score if unclipped else one.score) for one in accounts)
    return list(zip(scores, notes, chunk(accounts), strict=True))


class Contribution(NamedTuple):
    name: str
    value: float


class Link(NamedTuple):
    """A word or phrase of the first sentence, aligned with one of the second."""

    kind: Literal["word", "phrase"]
    a: str
    b: str
    similarity: float
    node_a: int
    node_b: int


@dataclass(frozen=True, eq=False, repr=False)
class Reasons:
    """``intercept`` plus the contributions is ``raw_score``; clipped, that is ``score``.

    So is ``intercept`` plus the points of the chunks, plus ``other_points``.
    """

    model: str
    a: str
    b: str
    score: float
    raw_score: float
    intercept: float
    bounds: tuple[float, float] | None
    contributions: tuple[Contribution, ...]  # largest in size first
    # The same as they are shown: a conflict has all that its chunks cost, and so one figure.
    terms: tuple[Contribution, ...]
    notes: tuple[str, ...]
    chunked: Chunked
    comparison: Comparison | None  # for a system that has trees

    @classmethod
    def of(cls, model: str, account: Account, notes: tuple[str, ...]) -> Self:
        [chunked] = chunk([account])
        a, b = map(normalise, account.texts)
        comparison = account.compare() if account.compare else None
        scores = account.score, account.raw_score, float(account.intercept), account.bounds
        parts = _by_size(dict(account.contributions)), _by_size(_terms(account, chunked))
        return cls(model, a, b, *scores, *parts, notes, chunked, comparison)

    @property
    def chunks(self) -> tuple[ChunkLink, ...]:
        return self.chunked.links

    @property
    def other_points(self) -> float:
        """What the model gives or takes for the pair as a whole, and for other wording."""
        return self.raw_score - self.intercept - sum(link.points for link in self.chunks)

    @property
    def a_covered(self) -> float:
        """How much of the first sentence the second says, from 0 to 1."""
        return self.chunked.a_covered

    @property
    def b_covered(self) -> float:
        return self.chunked.b_covered

    @property
    def similarities(self) -> np.ndarray | None:
        """The first tree's nodes by the second's."""
        return self.comparison.similarities if self.comparison else None

    @property
    def alignment(self) -> tuple[Link, ...]:
        """Words, then phrases."""
        if self.comparison is None:
            return ()
        (a, b), leaves = self.comparison.node_texts, len(self.comparison.sentences[0].words)
        at = ((int(i), int(j), float(value)) for i, j, value in self.comparison.alignment)
        return tuple(
            Link("word" if i < leaves else "phrase", a[i], b[j], v, i, j) for i, j, v in at
        )

    def to_dict(self) -> dict[str, Any]:
        """What ``azmat explain --json`` prints."""
        scalars = "model", "a", "b", "score", "raw_score", "intercept"
        return {
            **{name: getattr(self, name) for name in scalars},
            "chunks": [link.to_dict() for link in self.chunks],
            "other_points": self.other_points,
            "a_covered": self.a_covered,
            "b_covered": self.b_covered,
            "contributions": [contribution._asdict() for contribution in self.contributions],
            "alignment": [link._asdict() for link in self.alignment],
            "notes": list(self.notes),
        }


def _by_size(values: dict[str, float]) -> tuple[Contribution, ...]:
    parts = (Contribution(name, float(value)) for name, value in values.items())
    return tuple(sorted(parts, key=lambda part: -abs(part.value)))


def _terms(account: Account, chunked: Chunked) -> dict[str, float]:
    terms, (starts, _) = dict(account.contributions), account.spans.T
    for link in (link for link in chunked.links if link.conflict):
        inside = np.zeros(len(starts), bool)
        for span, side in ((link.a, account.in_a), (link.b, ~account.in_a)):
            if span:
                inside |= side & (span[0] <= starts) & (starts < span[1])
        for name, shares in account.shares.items():
            terms[name] -= shares[inside].sum()
        name = CONFLICTS[link.conflict][0]
        terms[name] = terms.get(name, 0) + account.points[inside].sum()
    return terms
