"""Why pairs get their scores, from one parse and one pass of the model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import isfinite
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from azmat.errors import AzmatError
from azmat.runtime.engine import NO_FINITE_SCORE, Engine, job
from azmat.systems.account import CONFLICTS, Account, Comparison
from azmat.systems.system import Explainer, prepare_pairs
from azmat.tasks.explain.chunks import Chunked, ChunkLink, chunk
from azmat.text import TextPair, normalise, pair_problem


class Explained(NamedTuple):
    score: float | None  # None if the pair cannot be scored; a note then says why
    notes: tuple[str, ...]
    chunked: Chunked | None = None


Accounted = tuple[Account | None, tuple[str, ...]]  # likewise


def explainer_of(engine: Engine) -> Explainer:
    if not isinstance(engine.scorer, Explainer):
        name = engine.file.name
        raise AzmatError(f"the model {name} gives scores only; `static` explains its own")
    return engine.scorer


def account_for(scorer: Explainer, texts: Sequence[TextPair]) -> list[Accounted]:
    """``texts`` are as the user gave them."""
    pairs = [(normalise(a), normalise(b)) for a, b in texts]
    problems = [pair_problem(a, b) for a, b in pairs]
    results: list[Accounted] = [(None, (problem or NO_FINITE_SCORE,)) for problem in problems]
    if usable := [position for position, problem in enumerate(problems) if not problem]:
        prepared = prepare_pairs(scorer.prepare, [pairs[position] for position in usable])
        accounts = scorer.accounts([texts[position] for position in usable], prepared)
        for position, pair, account in zip(usable, prepared, accounts, strict=True):
            if isfinite(account.raw_score):
                results[position] = account, tuple(scorer.notes(*pair))
    return results


def explain_pairs(
    scorer: Explainer, texts: Sequence[TextPair], unclipped: bool = False
) -> list[Explained]:
    results = account_for(scorer, texts)
    chunked = iter(chunk([account for account, _ in results if account]))
    return [
        Explained(account.raw_score if unclipped else account.score, notes, next(chunked))
        if account
        else Explained(None, notes)
        for account, notes in results
    ]


@job
def explain_batch(
    engine: Engine, texts: Sequence[TextPair], unclipped: bool = False
) -> list[Explained]:
    return explain_pairs(explainer_of(engine), texts, unclipped)


@job
def account_for_pair(engine: Engine, pair: TextPair) -> Accounted:
    return account_for(explainer_of(engine), [pair])[0]


@dataclass(frozen=True)
class Contribution:
    name: str
    value: float


@dataclass(frozen=True)
class Link:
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
        return cls(
            model=model,
            a=normalise(account.texts[0]),
            b=normalise(account.texts[1]),
            score=account.score,
            raw_score=account.raw_score,
            intercept=float(account.intercept),
            bounds=account.bounds,
            contributions=_by_size(dict(account.contributions)),
            terms=_by_size(_terms(account, chunked)),
            notes=notes,
            chunked=chunked,
            comparison=account.compare() if account.compare else None,
        )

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
        return tuple(
            Link("word" if i < leaves else "phrase", a[i], b[j], float(value), int(i), int(j))
            for i, j, value in self.comparison.alignment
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
            "contributions": [asdict(contribution) for contribution in self.contributions],
            "alignment": [asdict(link) for link in self.alignment],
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
