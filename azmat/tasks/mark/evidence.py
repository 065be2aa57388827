"""The response's words that decided a mark, and what it lacks or contradicts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from azmat.tasks.mark.marker import CONTRADICTED, MISSING, SAID, Measured
from azmat.tasks.mark.reading import Span, sentence_spans
from azmat.text import normalise


class Part(NamedTuple):
    """An idea, or a chunk of a reference."""

    text: str
    status: int
    passage: Span  # in the response: where it is said or contradicted, or else comes nearest
    probability: float | None = None  # that an idea is said
    before: str = ""  # the reference's words, such as "and", since the last chunk


class Evidence(NamedTuple):
    words: str = ""
    missing: str = ""
    contradicted: str = ""
    reference: str = ""
    parts: Sequence[Part] = ()


def of_answer(text: str, references: Sequence[str], found: Measured, verdict: int) -> Evidence:
    """The words are one stretch of the answer, verbatim."""
    reference = references[found["reference"]]
    status, passages = found["parts"][:, 0], found["parts"][:, 3:]
    lengths = passages[:, 1] - passages[:, 0]
    if verdict == SAID:
        status = np.where(status == CONTRADICTED, MISSING, status)
    elif verdict == CONTRADICTED and CONTRADICTED not in status:
        # No rule names the conflict, so it lies in what was replaced, or else in the whole.
        suspects = (status == MISSING) & (lengths > 0), status == MISSING, lengths >= 0
        status = np.where(next(mask for mask in suspects if mask.any()), CONTRADICTED, status)
    parts, done = [], 0
    for kind, (_, start, end, first, last) in zip(status, found["parts"].tolist(), strict=True):
        chunk, before = normalise(reference[start:end]), normalise(reference[done:start])
        parts.append(Part(chunk, kind, (first, last), None, before))
        done = end
    start, end = found["window"].tolist()
    sentences = np.array(sentence_spans(text[start:end])) + start
    weights = lengths * np.where(status == verdict, 1, 0.2)
    sentence = (np.searchsorted(sentences[:, 0], passages[:, 0], "right") - 1).clip(0)
    if (totals := np.bincount(sentence, weights)).any():
        deciding = sentences[np.flatnonzero(totals >= totals.max() / 3)]
        start, end = deciding.min(), deciding.max()
    missing, contradicted = (
        "; ".join(part.text for part in parts if part.status == kind)
        for kind in (MISSING, CONTRADICTED)
    )
    if verdict != SAID and not (missing or contradicted):
        missing = reference  # Its words are there, but do not say it.
    return Evidence(text[start:end].strip(), missing, contradicted, reference, parts)


def of_ideas(
    text: str, ideas: Sequence[str], passages: np.ndarray, said: np.ndarray, denied: np.ndarray
) -> Evidence:
    status = np.select([said >= 0.5, denied], [SAID, CONTRADICTED], MISSING)
    parts = list(map(Part, ideas, status.tolist(), map(tuple, passages.tolist()), said.tolist()))
    words, missing, contradicted = (
        " | ".join(
            f"{number}: {part.text if kind == MISSING else text[slice(*part.passage)]}"
            for number, part in enumerate(parts, 1)
            if part.status == kind
        )
        for kind in (SAID, MISSING, CONTRADICTED)
    )
    return Evidence(words, missing, contradicted, parts=parts)
