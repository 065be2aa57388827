"""What the entailment model says of each pair, in no more passes than can matter."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from azmat.systems.additive.block import ReadPair
from azmat.vectors.entailer import ENTAILMENT, Entailer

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


def premise_first(
    pairs: Sequence[ReadPair], rows: np.ndarray, premises: np.ndarray
) -> list[tuple[str, str]]:
    """The texts of these rows, as they were respelled. A premise is 0 for A, or 1 for B."""
    return [
        (pairs[row][side].sentence.text, pairs[row][1 - side].sentence.text)
        for row, side in zip(rows.tolist(), premises.tolist(), strict=True)
    ]
