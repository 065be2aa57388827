"""Score one batch of pairs and align their chunks, from one parse and one pass of the model."""

from collections.abc import Sequence
from functools import lru_cache
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from azmat.runtime.engine import NO_FINITE_SCORE, Engine
from azmat.systems.system import Explainer, prepare_pairs
from azmat.tasks.explain.accounts import accounts
from azmat.tasks.explain.chunks.aligner import Aligner, ReadPair
from azmat.tasks.explain.chunks.links import Chunked
from azmat.text import TextPair, normalise, pair_problem


class Explained(NamedTuple):
    score: float | None  # None if the pair cannot be scored; a note then says why
    notes: tuple[str, ...]
    chunked: Chunked | None = None


def aligner_of(engine: Engine) -> Aligner:
    return _open_aligner(tuple(engine.folders.items()))


@lru_cache(maxsize=2)
def _open_aligner(folders: tuple[tuple[str, Path], ...]) -> Aligner:
    return Aligner.open(dict(folders))


def explain_batch(engine: Engine, given: Sequence[TextPair]) -> list[Explained]:
    scorer, aligner = engine.scorer, aligner_of(engine)
    assert isinstance(scorer, Explainer)
    pairs = [(normalise(a), normalise(b)) for a, b in given]
    problems = [pair_problem(a, b) for a, b in pairs]
    results = [Explained(None, (problem,)) for problem in problems]
    if usable := [position for position, problem in enumerate(problems) if not problem]:
        prepared = prepare_pairs(scorer.prepare, [pairs[position] for position in usable])
        found = list(accounts(scorer, prepared))
        read = zip(usable, found, strict=True)
        aligned = aligner.align([ReadPair(given[at], it.sentences, it.points) for at, it in read])
        for at, pair, (score, *_), chunked in zip(usable, prepared, found, aligned, strict=True):
            results[at] = (
                Explained(score, tuple(scorer.notes(*pair)), chunked)
                if isfinite(score)
                else Explained(None, (NO_FINITE_SCORE,))
            )
    return results
