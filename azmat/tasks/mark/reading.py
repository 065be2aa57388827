"""What marking asks of a model: vectors, verdicts on passages, and how they put an idea."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from azmat.english.frequency import word_weights
from azmat.english.normalisation import normalise_english
from azmat.runtime.engine import Engine
from azmat.systems.account import Account, alternatives
from azmat.tasks.explain.explaining import account_for
from azmat.text import TextPair
from azmat.vectors.store import open_store

Span = tuple[int, int]
LONGEST_SENTENCE, SHORTEST_CLAUSE = 30, 8  # words
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_TOKEN = re.compile(r"\S{1,60}")
_END = re.compile(r"(?<!\b[DMS][rst])(?<!\bMrs)[.!?][\"”’)]?(?=\s|[A-Z][a-z ])|\n(?![a-z\s])|\Z")
_JOINS = {"and", "but", "so", "then", "when"}

ASSERTED, CORRECTED, TERSE, LISTED, OFFERED = range(5)  # The last two earn no credit.
NOTES = dict.fromkeys((TERSE, LISTED), "it may only list the reference's words")
NOTES[OFFERED] = "it may offer the reference only as one alternative"
NOTES[CORRECTED] = "it seems to take a sentence back, so only what follows that is read"
LONGEST_RETRACTION, LONGEST_DOUBT = 10, 4  # words; a longer doubt is mostly about something else
_READINGS = "That was surprising.", "That is not true.", "That did not happen.", "I was joking."
_CORRECTION = re.compile(
    r"(?i)\W*(?:no,? |but |oh,? )?(?:actually|wait)\b|no,? \w+ \w+(?:n['’]t| not)\W*$"
)


class Text(NamedTuple):
    """Each array but ``vector`` has a row for each word. All vectors have unit length."""

    stems: np.ndarray
    weights: np.ndarray
    static: np.ndarray
    contextual: np.ndarray  # the static ones again, for a model without an entailer
    vector: np.ndarray

    def lexical(self, other: "Text") -> np.ndarray:
        """Words by the other's words: 1 for one stem, and 0 for unrelated words."""
        related = ((self.static @ other.static.T - 0.4) / 0.6).clip(0)
        return np.maximum(related, self.stems[:, None] == other.stems)


class Reader:
    def __init__(self, engine: Engine) -> None:
        scorer: Any = engine.scorer
        self.additive = getattr(scorer, "contextual", scorer)
        self.entailer = getattr(scorer, "entailer", None)
        self._encoder = self.additive.extractor.encoder if self.entailer else None
        self._vectors = open_store(engine.folders["vectors"])

    def read(self, texts: Sequence[str]) -> list[Text]:
        texts = [normalise_english(text) or "." for text in texts]
        distinct = list(dict.fromkeys(texts))
        encoded = self._encoder.encode(distinct) if self._encoder else [None] * len(distinct)
        read = dict(zip(distinct, map(self._text, distinct, encoded), strict=True))
        return [read[text] for text in texts]

    def judge(self, pairs: Sequence[TextPair]) -> tuple[np.ndarray, np.ndarray]:
        """For each premise and hypothesis: logits of entailed, open and contradicted; states."""
        if self.entailer:
            found = self.entailer.judge([tuple(map(normalise_english, pair)) for pair in pairs])
            return found.logits, np.c_[found.states, found.means]
        # Without an entailment model, coverage and conflicts stand in, on a like scale.
        logits = np.zeros((len(pairs), 3))
        for row, account in zip(logits, self.accounts(pairs), strict=True):
            if account:
                row[:] = 12 * account.covered[1] - 8, 0, 4 if any(account.conflicts) else -4
        return logits, np.zeros((len(pairs), 0))

    def entails(self, premise: str, hypothesis: str) -> bool:
        return bool(softmax(self.judge([(premise, hypothesis)])[0][0])[0] > 0.9)

    def accounts(self, pairs: Sequence[TextPair]) -> list[Account | None]:
        return [account for account, _ in account_for(self.additive, pairs)]

    def swapped(self, pairs: Sequence[TextPair]) -> np.ndarray:
        """Whether words have changed roles, which the parser sees better than the entailer does."""
        return np.array([bool(one and "role" in one.conflicts) for one in self.accounts(pairs)])

    def _text(self, text: str, encoded: Any) -> Text:
        words = _WORD.findall(text) or [text]
        lower = [word.lower() for word in words]
        weights, static = word_weights(lower).clip(1e-3), unit(self._vectors.lookup(lower)[0])
        stems = np.array([word[:5] if word.isalpha() else word for word in lower])
        if encoded is None:
            return Text(stems, weights, static, static, unit(weights @ static))
        contextual = unit(encoded.pooling(words) @ encoded.states)
        return Text(stems, weights, static, contextual, encoded.sentence_vector)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def sentence_spans(text: str) -> list[Span]:
    """Its sentences. A long one, as in a transcript, is cut at a comma or a conjunction."""
    spans, start = [], 0
    for end in _END.finditer(text):
        words, first = list(_TOKEN.finditer(text, start, end.end())), 0
        while first < len(words):
            last = len(words)
            if last - first > LONGEST_SENTENCE:
                cuts = range(first + SHORTEST_CLAUSE, min(first + LONGEST_SENTENCE, last - 4))
                breaks = ((words[n - 1][0][-1] in ",;:", words[n][0] in _JOINS, n) for n in cuts)
                last = max(breaks)[2]
            spans.append((words[first].start(), words[last - 1].end()))
            first = last
        start = end.end()
    return [span for span in spans if _WORD.search(text, *span)] or spans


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
        has_words = np.average(account.match, weights=account.weight * ~account.in_a) > 0.9
        others = list(alternatives(account, by=0)) if is_hedged[row] and has_words else []
        # "It expands or gets bigger" says one thing twice. A further choice is read both ways.
        choices = {*others, *(re.sub(r"\w+ (, )?or ", "", other) for other in others)}
        if len(others) > 1 or not all(c and reader.entails(c, pairs[row][1]) for c in choices):
            found[row] = OFFERED
    return found


def is_retracted(reader: Reader, said: str, remark: str, *doubts: str) -> bool:
    """Whether a sentence is taken back, or put in doubt, by the remark that follows it."""
    if not reader.entailer or len(remark.split()) > LONGEST_RETRACTION:
        return False
    doubts = ("Maybe not.", *doubts) if len(remark.split()) <= LONGEST_DOUBT else ()
    if any(reader.entails(remark, doubt) and reader.entails(doubt, remark) for doubt in doubts):
        return True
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
    kept = np.mean([pair in neighbours for pair in pairwise(passage.stems[is_copied])])
    places = passage.stems[is_copied & is_content, None] == statement.stems
    steps_back = ~(places[:-1].cumsum(axis=1) * places[1:]).any(axis=1)
    # A phrase may be fronted, and clauses or items may change places.
    if kept < 1 / 3 or (is_bare and steps_back.sum() > max(1, len(steps_back) / 3)):
        return LISTED
    has_joints = np.isin(statement.stems[statement.weights <= 0.3], passage.stems).all()
    return TERSE if is_bare and not has_joints else ASSERTED
