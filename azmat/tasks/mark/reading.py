"""What marking asks of a model: vectors for words and sentences, and verdicts on passages."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from azmat.english.frequency import word_weights
from azmat.english.normalisation import normalise_english
from azmat.runtime.engine import Engine
from azmat.systems.account import Account
from azmat.tasks.explain.explaining import account_for
from azmat.text import TextPair
from azmat.vectors.store import open_store

Span = tuple[int, int]
LONGEST_SENTENCE, SHORTEST_CLAUSE = 30, 8  # words
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_TOKEN = re.compile(r"\S{1,60}")
_END = re.compile(r"(?<!\b[DMS][rst])(?<!\bMrs)[.!?][\"”’)]?(?=\s|[A-Z][a-z ])|\n(?![a-z\s])|\Z")
_CONJUNCTIONS = {"and", "but", "so", "then", "when"}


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
                last = max(
                    (words[cut - 1][0][-1] in ",;:", words[cut][0] in _CONJUNCTIONS, cut)
                    for cut in cuts
                )[2]
            spans.append((words[first].start(), words[last - 1].end()))
            first = last
        start = end.end()
    return [span for span in spans if _WORD.search(text, *span)] or spans
