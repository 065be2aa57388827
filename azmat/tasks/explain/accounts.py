"""A batch of pairs' scores, with what each word adds to them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from azmat.systems.additive.block import ReadPair
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.system import Explainer
from azmat.trees.sentence import ParsedPair, Sentence


class Account(NamedTuple):
    score: float
    sentences: ParsedPair  # as the system read them
    points: np.ndarray | None  # for each token of the first sentence and then of the second


def accounts(scorer: Explainer, pairs: Sequence[tuple[Any, Any]]) -> Iterator[Account]:
    """``compare`` has all this, but it takes one pair, and builds its trees."""
    if isinstance(scorer, AdditiveScorer):
        yield from _additive(scorer, pairs)
        return
    for score, (a, b) in zip(scorer.scores(pairs).tolist(), pairs, strict=True):
        sentences = (a, b) if isinstance(a, Sentence) else scorer.compare(a, b).sentences
        yield Account(score, sentences, None)


def _additive(scorer: AdditiveScorer, pairs: Sequence[ReadPair]) -> Iterator[Account]:
    extractor, formula = scorer.extractor, scorer.formula
    corrected = extractor.corrected(pairs)
    given = iter(corrected)
    for alignment in extractor.alignments(corrected):
        words, features = alignment.words, extractor.features(alignment)
        costs = words.by_token(formula.word_costs(features))
        for at, score in enumerate(formula.predict(features).tolist()):
            a, b = next(given)
            step = 1 if words.readings[2 * at] is a else -1  # It was put in alphabetical order.
            points = -np.concatenate(costs[2 * at : 2 * at + 2][::step])
            yield Account(score, (a.sentence, b.sentence), points)
