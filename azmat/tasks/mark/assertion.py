"""Ways to use a statement's words without asserting it, which the entailment model misses."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from azmat.systems.entailment.scorer import is_only_offered
from azmat.tasks.mark.reading import Reader, Text
from azmat.text import TextPair

ASSERTED, CORRECTED, TERSE, LISTED, OFFERED = range(5)  # The last two earn no credit.
NOTES = dict.fromkeys((TERSE, LISTED), "it may only list the reference's words")
NOTES[OFFERED] = "it may offer the reference only as one alternative"
NOTES[CORRECTED] = "it seems to take a sentence back, so only what follows that is read"
LONGEST_RETRACTION = 10  # words
_READINGS = "That was surprising.", "That is not true.", "That did not happen.", "I was joking."
_CORRECTION = re.compile(
    r"(?i)\W*(?:no,? |but |oh,? )?(?:actually|wait)\b|no,? \w+ \w+(?:n['’]t| not)\W*$"
)


def manners(reader: Reader, pairs: Sequence[TextPair], hedges: str) -> np.ndarray:
    """How each passage puts its statement. ``hedges`` is a pattern of words that may offer it."""
    read = [reader.read(texts) for texts in zip(*pairs, strict=True)]
    found = np.array(list(map(_listing, *read)))
    hedge = re.compile(rf"(?i)\b(?:{hedges})\b")
    is_hedged = np.array([bool(hedge.search(a) and not hedge.search(b)) for a, b in pairs])
    rows = np.flatnonzero(is_hedged | (found != ASSERTED)).tolist()
    for row, account in zip(rows, reader.accounts([pairs[row] for row in rows]), strict=True):
        if not (account and account.sentences):
            continue
        own, wanted = (" ".join(side.dependencies.labels) for side in account.sentences)
        # A statement that is no sentence, or mostly an enumeration, is rightly met by a list.
        if "nsubj" not in wanted or 6 * wanted.count("conj") > len(wanted.split()):
            found[row] = ASSERTED
        elif found[row] == TERSE and "nsubj" not in own:
            found[row] = LISTED
        if is_hedged[row] and account.covered[1] > 0.9 and is_only_offered(account, by=0):
            found[row] = OFFERED
    return found


def is_retracted(reader: Reader, said: str, remark: str) -> bool:
    """Whether a sentence is taken back by the remark that follows it."""
    if not reader.entailer or len(remark.split()) > LONGEST_RETRACTION:
        return False
    logits, _ = reader.judge([(remark, reading) for reading in _READINGS])
    surprise, *denials = softmax(logits, axis=1)[:, 0]
    if max(denials) < 0.55 or surprise > 0.9:  # "I could not believe it" takes nothing back.
        return False
    # "No one was there" denies something, but not the sentence before.
    # Asked in these words, the entailment model is not content to find a copy of that sentence.
    claim = f"It is true that {said[0].lower()}{said[1:]}"
    entailed = softmax(reader.judge([(f"{said} {remark}", claim)])[0][0])[0]
    return bool(_CORRECTION.match(remark)) or entailed < 0.1


def _listing(passage: Text, statement: Text) -> int:
    """Whether the passage has little but the statement's words, and none to join them."""
    is_content, is_copied = passage.weights > 0.3, np.isin(passage.stems, statement.stems)
    is_bare = (is_content | (passage.stems == "and")).all()
    copied = (is_copied & is_content).sum()
    if copied < 3 or not (copied >= 0.7 * is_content.sum() if is_bare else is_copied.all()):
        return ASSERTED
    content = statement.stems[statement.weights > 0.3]
    neighbours = {*pairwise(statement.stems), *pairwise(content)}
    if np.mean([pair in neighbours for pair in pairwise(passage.stems[is_copied])]) < 1 / 3:
        return LISTED
    return TERSE if is_bare and len(content) < len(statement.stems) else ASSERTED
