"""An answer is correct, contradictory or incorrect, by the reference that it fits best."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.metrics.pairwise import rbf_kernel

from azmat.stats.correlation import numbered
from azmat.tasks.explain.explaining import Chunked, chunk
from azmat.tasks.mark import reading
from azmat.tasks.mark.marker import CONTRADICTED, MISSING, SAID, Evidence, Marker, Measured, Part
from azmat.tasks.mark.reading import CORRECTED, LISTED, Reader, Span, Text, sentence_spans, unit
from azmat.tasks.mark.teaching import Decisions
from azmat.text import TextPair, normalise

MOST_REFERENCES = 3  # The entailment model reads only the nearest.
MOST_SENTENCES = 12
FEWEST_CLASSMATES = 8
_VERDICTS = slice(10, 12)  # the features: entailed and contradicted, as log odds against open


class Question(NamedTuple):
    references: tuple[str, ...]
    text: str = ""
    name: str = ""


Response = tuple[Question, str]


def measure_answers(reader: Reader, marker: Marker, answers: Sequence[Response]) -> list[Measured]:
    windows = [_window(reader, question, text) for question, text in answers]
    passages = [text[slice(*span)] for (_, text), span in zip(answers, windows, strict=True)]
    read = reader.read(passages)
    candidates = []
    for row, (asked, _) in enumerate(answers):
        candidates += [(row, asked, n) for n in _nearest(reader.read(asked.references), read[row])]
    triples = [(asked.text, asked.references[n], passages[row]) for row, asked, n in candidates]
    features = answer_features(reader, triples)[:, : len(marker.answers.mean)]
    correct = log_softmax(marker.answers.logits(features), axis=1)[:, SAID]
    best = {candidates[index][0]: index for index in np.argsort(correct, kind="stable")}
    chosen = [candidates[best[row]] for row in range(len(answers))]
    pairs = [(question.references[number], passages[row]) for row, question, number in chosen]
    explained = chunk(reader.accounts(pairs))
    # A condition is no hedge here: "If you heat it, it expands" is a good answer.
    manner = reading.manners(reader, [(passage, reference) for reference, passage in pairs], "or")
    for row, (_, text) in enumerate(answers):
        if windows[row][0] and len(sentence_spans(text)) <= MOST_SENTENCES:
            manner[row] = max(manner[row], CORRECTED)
    return [
        {"features": features[best[row]], "vector": read[row].vector, "manner": manner[row]}
        | {"reference": np.array(number), "window": np.array(windows[row])}
        | {"parts": _parts(explained[row], pairs[row], windows[row][0])}
        for row, _, number in chosen
    ]


def answer_features(reader: Reader, triples: Sequence[tuple[str, str, str]]) -> np.ndarray:
    """For each question, reference and answer: overlaps, verdicts both ways, and their states."""
    overlaps = np.array(list(map(_overlaps, *map(reader.read, zip(*triples, strict=True)))))
    forward, forward_states = reader.judge([(answer, wanted) for _, wanted, answer in triples])
    backward, backward_states = reader.judge([(wanted, answer) for _, wanted, answer in triples])
    verdicts = _verdicts(overlaps[:, 0], forward, backward)
    swapped = reader.swapped([triple[1:] for triple in triples]) * (overlaps[:, 0] - 0.8).clip(0)
    return np.c_[overlaps, verdicts, swapped, forward_states, backward_states].astype(np.float32)


def answer_decisions(marker: Marker, answers: list[Response], found: list[Measured]) -> Decisions:
    features, vectors = (np.array([row[name] for row in found]) for name in ("features", "vector"))
    groups = numbered(question for question, _ in answers)
    manner = np.array([row["manner"] for row in found])
    untaught = log_softmax(answer_logits(marker, features, groups, manner), axis=1)
    overall, states = np.hsplit(marker.answers.standardise(features), [len(marker.classmates)])
    states = unit(states).astype(np.float32)
    ngrams = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 5), binary=True)
    spellings = ngrams.transform([text for _, text in answers])

    def kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        meaning, spelling = (rbf_kernel(view[a], view[b], 1) for view in (vectors, spellings))
        verdict = np.exp(2 * states[a] @ states[b].T - 2)
        linear = overall[a] @ overall[b].T / overall.shape[1]
        # The last term gives a copy of a marked answer its mark.
        return 0.3 + 2 * meaning + 3 * spelling + verdict + linear / 2 + 10 * (spelling > 0.999)

    centred = untaught - untaught.mean(axis=1, keepdims=True)
    shared = np.c_[np.full(len(answers), 0.5), 0.3 * centred, 0.1 * overall, 0.8 * states]
    return Decisions(np.arange(len(answers)), groups, untaught, shared, kernel)


def answer_evidence(text: str, references: tuple, found: Measured, verdict: int) -> Evidence:
    """The words that decided it are one stretch of the answer, verbatim."""
    reference = references[int(found["reference"])]
    status, passages = found["parts"][:, 0], found["parts"][:, 3:]
    lengths = passages[:, 1] - passages[:, 0]
    if verdict == SAID:
        # A correct answer has reworded a part if it has something in its place, or entails it all.
        entailed, denied = found["features"][_VERDICTS]
        rewords_all = entailed > 2 + max(denied, 0) or not lengths.any()
        status = np.where((status == SAID) | (lengths > 0) | rewords_all, SAID, MISSING)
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
    texts = ([part.text for part in parts if part.status == k] for k in (MISSING, CONTRADICTED))
    missing, contradicted = map("; ".join, texts)
    if verdict != SAID and not (missing or contradicted):
        missing = reference  # Its words are there, but do not say it.
    return Evidence(text[start:end].strip(), missing, contradicted, reference, parts)


def answer_logits(
    marker: Marker, features: np.ndarray, questions: np.ndarray, manner: np.ndarray
) -> np.ndarray:
    """Some references are easier to match than others, as a question's answers together show."""
    logits = marker.answers.logits(features)
    overall = marker.answers.standardise(features)[:, : len(marker.classmates)]
    shift = classmates_mean(overall, questions) @ marker.classmates
    # Bounded, so that a very strong or weak class cannot overturn a clear case.
    logits += shift / np.ptp(shift, axis=1, keepdims=True).clip(1)
    most = np.where(manner < LISTED, np.inf, logits[:, MISSING] - 1)
    logits[:, SAID] = logits[:, SAID].clip(max=most)
    return logits


def classmates_mean(features: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """For each answer, the mean over its question, shrunk towards 0 where there are few."""
    counts = np.bincount(questions)[:, None]
    totals = np.zeros((len(counts), features.shape[1]))
    np.add.at(totals, questions, features)
    return (totals / (counts + 2) * (counts >= FEWEST_CLASSMATES))[questions]


def _overlaps(question: Text, reference: Text, answer: Text) -> list[float]:
    # A word that the question has given away earns little.
    both, asked = (reference, answer), question.vector
    wanted, offered = (t.weights * (1.05 - t.lexical(question).max(axis=1) ** 2) for t in both)
    lexical = reference.lexical(answer).max(axis=1)
    cosines = reference.contextual @ answer.contextual.T
    beyond_question = [unit(text.vector - (text.vector @ asked) * asked) for text in both]
    return [
        *np.average([cosines.max(axis=1), lexical, lexical > 0.99], axis=1, weights=wanted),
        np.average(cosines.max(axis=0), weights=offered),
        (wanted * (1 - cosines.max(axis=1))).max(),
        reference.vector @ answer.vector,
        beyond_question[0] @ beyond_question[1],
        np.log1p(min(answer.weights.sum(), 30)),
        np.log1p(wanted.sum()),
        question.weights.sum() > 0.01,
    ]


def _verdicts(covered: np.ndarray, forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
    logits = np.stack([forward, backward], axis=1)
    entailed, _, contradicted = softmax(logits / 2, axis=2).transpose(2, 0, 1)
    odds = (logits[..., ::2] - logits[..., 1:2]).reshape(-1, 4)
    # A near copy of the reference has all its words, so only the verdict can tell against it.
    copied, denied = (covered - 0.6).clip(0), contradicted.min(axis=1)
    clear_cases = denied**4, copied * denied, copied**2 * (1 - entailed[:, 0])
    return np.column_stack([odds, entailed, contradicted, *clear_cases])


def _nearest(references: Sequence[Text], answer: Text) -> list[int]:
    copied = [np.average(r.lexical(answer).max(axis=1), weights=r.weights) for r in references]
    nearness = np.add([one.vector @ answer.vector for one in references], copied)
    return np.argsort(nearness)[-MOST_REFERENCES:].tolist()


def _window(reader: Reader, question: Question, text: str) -> Span:
    """The answer from its last retraction on or, of a long one, its nearest run of sentences."""
    if len(spans := sentence_spans(text)) <= MOST_SENTENCES:
        turns = ((text[a:b], text[c:d], b) for (a, b), (c, d) in pairwise(spans))
        ends = [end for said, remark, end in turns if reading.is_retracted(reader, said, remark)]
        return max(ends, default=0), len(text)
    sentences = np.array([read.vector for read in reader.read([text[a:b] for a, b in spans])])
    references = np.array([read.vector for read in reader.read(question.references)])
    nearness = np.exp(10 * (sentences @ references.T).max(axis=1))
    first = int(np.convolve(nearness, np.ones(MOST_SENTENCES), "valid").argmax())
    return spans[first][0], spans[first + MOST_SENTENCES - 1][1]


def _parts(chunked: Chunked | None, pair: TextPair, offset: int) -> np.ndarray:
    """A row for each chunk of the reference: its status, its span, and its span in the answer."""
    parts = []
    for link in chunked.links if chunked else ():
        if link.a and (link.conflict or not link.is_minor):
            status = CONTRADICTED if link.conflict else SAID if link.is_said else MISSING
            parts.append([status, *link.a, *np.add(link.b or (0, 0), offset)])
    return np.array(parts or [[MISSING, 0, len(pair[0]), 0, 0]])
