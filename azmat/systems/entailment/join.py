"""The join: how far the entailment model moves `contextual`'s score s, on a scale of 0 to 5.

    change = relatedness * (u · verdict terms + v · measures + (w + s w′) · states)

In the verdict terms, entailment gives back a share of what was taken off, and contradiction takes
a share of what lies above 2, each with a weight for the weaker direction and the stronger.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import solve
from scipy.special import softmax

from azmat.systems.account import CONFLICTS
from azmat.systems.additive.block import ReadPair
from azmat.systems.additive.features import DIFFERENT, SCALE, Columns, Features, Ratings, joined
from azmat.systems.additive.formula import Formula
from azmat.vectors.entailer import CONTRADICTION, ENTAILMENT, Entailer

# Softened this much, a verdict still tells a near miss from a far one.
TEMPERATURE = 4
# Raters give about this to sentences that share their topic and nothing more.
SAME_TOPIC = 2
# The model's say also grows from nothing to all between these scores for the wording alone.
RELATED_SCORES = 0.4, 1.0
# Raters seldom put a contradiction much lower, so below this score a loss counts half.
SOFT_FLOOR = 3
# Only identical sentences get all of the top score.
MOST_GIVEN_BACK = 0.9
TERMS = 9  # the columns before the measures

# Ridge penalties, per pair, on standardised columns. The verdict terms need none.
STATE_PENALTY, MEASURE_PENALTY = 0.5, 0.05
# A fit that starts from a join is held to it as if by this many more pairs.
START_PAIRS = 3000
# A paraphrase should beat its near copy by this many points, and a miss counts as so many ratings.
MARGIN, RANKING_WEIGHT = 0.4, 8.0

# The model calls unrelated sentences contradictions. So its say grows from nothing to all
# between these cosines of the encoder's sentence vectors.
RELATED_COSINES = 0.25, 0.4
# Where the longer text has less than this chance of entailing the shorter, the reverse is not run.
HOPELESS = 0.002


class PairVerdicts(NamedTuple):
    relatedness: np.ndarray  # from 0, for a pair that was not judged, to 1
    logits: np.ndarray  # pairs by premise (A, B) by label; a skipped pass repeats the other
    was_run: np.ndarray  # pairs by premise
    states: np.ndarray  # the mean over tokens and passes


def judge(entailer: Entailer, pairs: Sequence[ReadPair], wanted: np.ndarray) -> PairVerdicts:
    """For the ``wanted`` pairs that are related. Which sentence comes first makes no difference."""
    relatedness = np.zeros(len(pairs))
    cosines = [a.encoding[-1] @ b.encoding[-1] for a, b in compress(pairs, wanted)]
    relatedness[wanted] = np.interp(cosines, RELATED_COSINES, (0, 1))
    rows = np.flatnonzero(relatedness)
    texts = [[reading.sentence.text for reading in pairs[row]] for row in rows.tolist()]
    longer = np.array([(len(b), b) > (len(a), a) for a, b in texts], int)

    first = entailer.judge(premise_first(pairs, rows, longer))
    logits, was_run = np.zeros((len(pairs), 2, 3), np.float32), np.zeros((len(pairs), 2), bool)
    states = np.zeros((len(pairs), first.means.shape[1]), np.float16)
    logits[rows], states[rows], was_run[rows, longer] = first.logits[:, None], first.means, True

    again = softmax(first.logits, axis=1)[:, ENTAILMENT] >= HOPELESS
    rows, shorter = rows[again], 1 - longer[again]
    second = entailer.judge(premise_first(pairs, rows, shorter))
    logits[rows, shorter], was_run[rows, shorter] = second.logits, True
    states[rows] = (first.means[again] + second.means) / 2
    return PairVerdicts(relatedness, logits, was_run, states)


def premise_first(pairs: Sequence[ReadPair], rows: np.ndarray, premises: np.ndarray) -> list:
    """The texts of these rows, as they were respelled. A premise is 0 for A, or 1 for B."""
    texts = ([reading.sentence.text for reading in pairs[row]] for row in rows.tolist())
    return [(both[at], both[1 - at]) for both, at in zip(texts, premises.tolist(), strict=True)]


class Basis(NamedTuple):
    """What `contextual` makes of some pairs."""

    contributions: Columns
    measures: Columns
    score: np.ndarray  # from 0 to 5, unclipped
    moves: np.ndarray  # what it took off for words in other roles, which the model often misses

    @classmethod
    def of(cls, formula: Formula, batches: Iterable[Features]) -> Self:
        parts = [(formula.contributions(features), features.pairs) for features in batches]
        contributions, measures = map(joined, zip(*parts, strict=True))
        step = (formula.top - formula.bottom) / SCALE or 1
        moves = sum(contributions.get(name, 0) for name in CONFLICTS["role"])
        score = SCALE + np.sum(list(contributions.values()), axis=0) / step
        return cls(contributions, measures, score, -np.asarray(moves) / step)

    @property
    def relatedness(self) -> np.ndarray:
        return np.interp(self.score + self.moves, RELATED_SCORES, (0, 1)) * self.measures[DIFFERENT]


@dataclass(frozen=True)
class Join:
    measures: Sequence[str]  # those of the additive features that it reads
    weights: np.ndarray  # one for each of `columns`

    def change(self, basis: Basis, verdicts: PairVerdicts) -> np.ndarray:
        relatedness = basis.relatedness * verdicts.relatedness
        rows, change = np.flatnonzero(relatedness), np.zeros(len(relatedness))
        change[rows] = (columns(basis, verdicts, self.measures, rows) * self.weights).sum(axis=1)
        change *= relatedness
        change += (basis.score.clip(max=SOFT_FLOOR) - (basis.score + change)).clip(0) / 2
        return np.minimum(change, MOST_GIVEN_BACK * (SCALE - basis.score).clip(0))


def columns(basis: Basis, verdicts: PairVerdicts, measures: Sequence, rows: np.ndarray) -> Any:
    """A constant and the verdict terms, then the measures, then the states twice."""
    score, moves = basis.score[rows, None].clip(0, SCALE), basis.moves[rows, None]
    weaker_first = np.sort(softmax(verdicts.logits[rows] / TEMPERATURE, axis=2), axis=1)
    entails, contradicts = weaker_first[..., ENTAILMENT], weaker_first[..., CONTRADICTION]
    given_back = entails * (SCALE - score - moves), entails * moves
    terms = (
        np.ones_like(score),
        score,
        moves,
        *given_back,
        contradicts * (score - SAME_TOPIC).clip(0),
    )
    states = verdicts.states[rows].astype(float)
    fixed = (basis.measures[name][rows] for name in measures)
    return np.column_stack([*terms, *fixed, states, states * (score - SCALE / 2)])


def fit_join(
    basis: Basis, verdicts: PairVerdicts, ratings: Ratings, triples: np.ndarray, start: Join | None
) -> Join:
    """Ridge regression on the ratings, with a squared hinge on each of ``triples``.

    A triple is two rows: a sentence with its paraphrase, and with its near copy.
    """
    measures = start.measures if start else sorted(basis.measures.keys() - {DIFFERENT})
    relatedness = basis.relatedness * verdicts.relatedness
    plain = columns(basis, verdicts, measures, np.arange(len(relatedness)))
    design, used = plain * relatedness[:, None], ratings.used & (relatedness > 0)
    sizes = TERMS, len(measures), 2 * verdicts.states.shape[1]
    penalties = np.repeat([0, MEASURE_PENALTY, STATE_PENALTY], sizes) * ratings.weights.sum()
    variances = plain[used].var(axis=0) if used.any() else np.zeros(plain.shape[1])
    pull = (penalties + (START_PAIRS if start else 1)) * (variances + 1e-3)
    weights = start.weights if start else np.zeros(plain.shape[1])

    errors = ratings.values - basis.score.clip(0, SCALE)
    centred = ratings.centre(design)
    gram = centred.T @ centred + np.diag(pull)
    moments = centred.T @ ratings.centre(errors) + pull * weights
    near, far = triples[(relatedness[triples] > 0).all(axis=1)].T
    gaps, wanted = design[near] - design[far], MARGIN - (basis.score[near] - basis.score[far])
    for _ in range(5 if len(gaps) else 1):  # Newton's method, which settles in about three.
        missed = RANKING_WEIGHT * gaps.T * (gaps @ weights < wanted)
        weights = solve(gram + missed @ gaps, moments + missed @ wanted, assume_a="pos")
    # Centring hid the mean error.
    weights[0] += ratings.mean(errors - design @ weights) / (ratings.mean(relatedness) + 1e-3)
    return Join(measures, weights)
