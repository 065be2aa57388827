"""Score a batch of pairs and label their chunks, from one parse and one pass of the model."""

from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

from azmat.errors import AzmatError
from azmat.runtime.engine import NO_FINITE_SCORE, Engine, job
from azmat.systems.account import Account
from azmat.systems.system import Explainer, prepare_pairs
from azmat.tasks.explain.chunks import Chunked, chunk
from azmat.text import TextPair, normalise, pair_problem


class Explained(NamedTuple):
    score: float | None  # None if the pair cannot be scored; a note then says why
    notes: tuple[str, ...]
    chunked: Chunked | None = None


class Accounted(NamedTuple):
    account: Account | None  # None if the pair cannot be scored; a note then says why
    notes: tuple[str, ...]


def explainer_of(engine: Engine) -> Explainer:
    if not isinstance(engine.scorer, Explainer):
        name = engine.file.name
        raise AzmatError(f"the model {name} gives scores only; `static` explains its own")
    return engine.scorer


def account_for(scorer: Explainer, texts: Sequence[TextPair]) -> list[Accounted]:
    """``texts`` are as the user gave them."""
    pairs = [(normalise(a), normalise(b)) for a, b in texts]
    problems = [pair_problem(a, b) for a, b in pairs]
    results = [Accounted(None, (problem or NO_FINITE_SCORE,)) for problem in problems]
    if usable := [position for position, problem in enumerate(problems) if not problem]:
        prepared = prepare_pairs(scorer.prepare, [pairs[position] for position in usable])
        accounts = scorer.accounts([texts[position] for position in usable], prepared)
        for position, pair, account in zip(usable, prepared, accounts, strict=True):
            if isfinite(account.raw_score):
                results[position] = Accounted(account, tuple(scorer.notes(*pair)))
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
