"""An idea is said if some passage is about it, and that passage asserts it.

P(said) = P(recalled) P(asserted | recalled). The first is lenient, as raters of recalls are. The
second withdraws the credit from a passage that has the idea's words and says something else.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit, logsumexp, softmax

from azmat.tasks.mark.marker import CONTRADICTED, MISSING, SAID, Evidence, Marker, Measured, Part
from azmat.tasks.mark.reading import LISTED, Reader, Text, is_retracted, manners, sentence_spans
from azmat.tasks.mark.teaching import Decisions
from azmat.text import TextPair, normalise

RECALLED = ["nearness", "best claim", "all claims", "entailed", "neighbours"]
RECALLED += ["claim of few", "entailed of few"]
ASSERTED = ["contradicted", "copied but open", "doubted", "swapped"]
FEATURES = *RECALLED, *ASSERTED, "withheld"
# A word of the response goes to the idea with the nearest word, unless all are less near than this.
UNCLAIMED = 0.45
# Degrees of nearness, which is at most 2.5. A far passage is not worth a pass of the entailer.
FAR, RELATED, VERBATIM = 0.7, 1.6, 2.35
HEDGED = 4  # log odds against "for sure"
_THIRD_PERSON = {"i": "someone", "me": "someone", "my": "their", "myself": "themselves"}
_THIRD_PERSON |= {"we": "they", "us": "them", "our": "their", "i'm": "someone is"}
_FIRST_PERSON = re.compile(r"\b(?:I'm|[Ii]|[Mm]e|[Mm]y|myself|[Ww]e|us|[Oo]ur)\b")
_ASIDE = re.compile(r"\bI (?:\S+ )?(?:think|believe|remember|recall|guess)\b", re.IGNORECASE)
_LEAD_IN = re.compile(r"^(?:[\s,.–—-]|(?:and|but|so|uh|um|yeah|well,)(?=[\s,]))+", re.IGNORECASE)


def measure_ideas(reader: Reader, ideas: Sequence[str], texts: Sequence[str]) -> list[Measured]:
    """For each response and idea: FEATURES, and the span of the passage that they describe."""
    read = reader.read(ideas)
    found = [_search(reader, read, text) for text in texts]
    # An idea's passages, by response, idea and choice.
    keys, pairs = np.argwhere([measured["worth judging"] for measured in found]).tolist(), []
    for row, idea, choice in keys:
        passage = texts[row][slice(*found[row]["spans"][idea, choice])]
        pairs.append((passage, _statement(ideas[idea], passage)))
    verdicts = np.tile([-6.0, -6.0, 0.0, 0.0, 0.0], (len(texts), len(ideas), 3, 1))
    if keys:
        verdicts[tuple(np.transpose(keys))] = _verdicts(reader, pairs)
    for text, measured, own in zip(texts, found, verdicts, strict=True):
        _withdraw_retracted(reader, text, measured["spans"], own)
    return list(map(_features, found, verdicts))


def idea_probabilities(marker: Marker, features: np.ndarray) -> np.ndarray:
    about, against, withheld = np.hsplit(features, [len(RECALLED), -1])
    recalled = expit(marker.recalled.logits(about)[:, 0])
    # An idea as short as "And I did" has no word to claim, but its own words do recall it.
    recalled = np.maximum(recalled, expit(20 * (features[:, 0] - VERBATIM)))
    return recalled * expit(marker.asserted.logits(against)[:, 0]) * (1 - 0.8 * withheld[:, 0])


def idea_decisions(marker: Marker, found: Sequence[Measured]) -> tuple[Decisions, np.ndarray]:
    """Also which ideas each response denies."""
    features = np.vstack([row["features"] for row in found])
    said = idea_probabilities(marker, features)
    # The entailment model also calls unrelated sentences contradictions.
    denied = (features[:, FEATURES.index("contradicted")] > 0) & (features[:, 0] > RELATED)
    untaught = np.log(np.c_[1 - said, said].clip(1e-6))
    rows, groups = np.divmod(np.arange(len(said)), len(found[0]["features"]))
    overall = marker.recalled.standardise(features[:, : len(RECALLED)])[:, :5]

    def kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return 0.7 + 0.12 * overall[a] @ overall[b].T

    shared = np.c_[np.full(len(said), 0.5), 0.2 * overall]
    return Decisions(rows, groups, untaught, shared, kernel), denied.reshape(len(found), -1)


def idea_evidence(
    text: str, ideas: Sequence[str], passages: np.ndarray, said: np.ndarray, denied: np.ndarray
) -> Evidence:
    status = np.select([said >= 0.5, denied], [SAID, CONTRADICTED], MISSING)
    parts = list(map(Part, ideas, status.tolist(), map(tuple, passages.tolist()), said.tolist()))
    listed: dict[int, list[str]] = {SAID: [], MISSING: [], CONTRADICTED: []}
    for number, (idea, kind, passage, *_) in enumerate(parts, 1):
        listed[kind].append(f"{number}: {idea if kind == MISSING else text[slice(*passage)]}")
    words, missing, contradicted = map(" | ".join, listed.values())
    return Evidence(words, missing, contradicted, parts=parts)


def _search(reader: Reader, ideas: Sequence[Text], text: str) -> Measured:
    """Each idea's three passages: the nearest sentence, that and a neighbour, the next nearest."""
    spans = np.array(sentence_spans(text))
    lengths = [len(idea.weights) for idea in ideas]
    words = Text(*map(np.concatenate, zip(*ideas, strict=True)))
    starts, vectors = np.cumsum([0, *lengths[:-1]]), words.vector.reshape(len(ideas), -1)
    shares = np.concatenate([idea.weights / idea.weights.sum() for idea in ideas])
    by_sentence = []
    for sentence in reader.read([text[start:end] for start, end in spans]):
        cosines = words.contextual @ sentence.contextual.T
        lexical = shares * words.lexical(sentence).max(axis=1)
        overlap = np.add.reduceat(shares * cosines.max(axis=1) + lexical / 2, starts)
        # Ideas compete for each word, so a word that only one of them explains is its evidence.
        nearest = np.maximum.reduceat(cosines, starts)
        rivals = np.vstack([nearest, np.full(len(sentence.weights), UNCLAIMED)])
        claims = softmax(20 * rivals, axis=0)[:-1] * sentence.weights
        claimed = (claims * nearest).max(axis=1), (claims * (nearest - 0.3).clip(0)).sum(axis=1)
        by_sentence.append((vectors @ sentence.vector + overlap, *claimed, lexical))
    nearness, best_claim, all_claims, lexical = map(np.array, zip(*by_sentence, strict=True))

    each, best = np.arange(len(ideas)), nearness.argmax(axis=0)
    second = np.argsort(nearness, axis=0)[-2:][0]
    around = (best + np.array([[0], [-1], [1]])).clip(0, len(spans) - 1)
    is_distinct = np.vstack([best >= 0, around[1:] != best])  # Not so at the text's ends.
    # How much of each idea's wording is in its sentence alone, with the one before, and after.
    found_around = lexical[np.repeat(around, lengths, axis=1), np.arange(len(shares))]
    copied = np.add.reduceat(np.maximum(found_around, found_around[0]), starts, axis=1)
    first, last = np.sort([best, around[copied.argmax(axis=0), each]], axis=0)
    is_near = nearness[best, each] > FAR
    adds_words = copied.max(axis=0) > copied[0] + 0.05
    is_rival = (second != best) & (nearness[second, each] > 0.85 * nearness[best, each])
    return {
        "spans": np.stack([spans[best], np.c_[spans[first, 0], spans[last, 1]], spans[second]], 1),
        "worth judging": np.c_[is_near, is_near & adds_words, is_near & is_rival],
        "nearness": nearness[best, each],
        "best claim": best_claim[around, each].max(axis=0),
        "all claims": np.log1p(3 * (all_claims[around, each] * is_distinct).sum(axis=0)),
        "copied": copied.max(axis=0),
    }


def _statement(idea: str, passage: str) -> str:
    """The idea as a plain sentence, in the third person if the passage has no first."""
    idea = normalise(_LEAD_IN.sub("", idea).rstrip(" ,;.–—-") or idea).replace("’", "'")
    if not _FIRST_PERSON.search(_ASIDE.sub("", passage)):
        idea = _FIRST_PERSON.sub(lambda word: _THIRD_PERSON[word[0].lower()], idea)
    return idea[:1].upper() + idea[1:]


def _verdicts(reader: Reader, pairs: Sequence[TextPair]) -> np.ndarray:
    """By passage and idea: entailed and contradicted, as log odds; doubted, swapped, withheld."""
    logits, states = reader.judge([(passage, f"{idea}.") for passage, idea in pairs])
    verdicts = np.c_[_log_odds(logits, 0), _log_odds(logits, 2), np.zeros((len(pairs), 3))]
    verdicts[:, 4] = manners(reader, pairs, "or|if|unless") >= LISTED
    rows = np.flatnonzero(verdicts[:, 0] > -1.5).tolist()
    if states.size and (entailed := [pairs[row] for row in rows]):
        # "Maybe it rained" is taken to entail "It rained", but not "It rained for sure". An idea
        # that is itself hedged is not for sure even in its own words, and is not held to that.
        ideas = sorted({idea for _, idea in entailed})
        claims = *entailed, *zip(ideas, ideas, strict=True)
        probes = [(text, f"{idea} for sure.") for text, idea in claims]
        doubts, own = np.split(-_log_odds(reader.judge(probes)[0], 0) - HEDGED, [len(rows)])
        is_plain = dict(zip(ideas, own < 0, strict=True))
        verdicts[rows, 2] = doubts.clip(0) * [is_plain[idea] for _, idea in entailed]
        verdicts[rows, 3] = reader.swapped(entailed)
    return verdicts


def _withdraw_retracted(reader: Reader, text: str, spans: np.ndarray, verdicts: np.ndarray) -> None:
    """A passage that is taken back counts as a denial, and gains the remark as its evidence."""
    for (start, end), (after, last) in pairwise(sentence_spans(text)):
        own = (spans[..., 0] < end) & (end <= spans[..., 1])
        if own.any() and is_retracted(reader, text[start:end], text[after:last], "I am not sure."):
            spans[own], verdicts[own, 1], verdicts[own, 4] = (start, last), 3, 1


def _log_odds(logits: np.ndarray, label: int) -> np.ndarray:
    return logits[:, label] - logsumexp(np.delete(logits, label, axis=1), axis=1)


def _features(found: Measured, verdicts: np.ndarray) -> Measured:
    # The nearest sentence decides, unless another passage clearly entails the idea.
    support = (verdicts[..., 0] - 2 * verdicts[..., 2] - [0, 1, 1]).clip(0) * (1 - verdicts[..., 4])
    each, choice = np.arange(len(verdicts)), support.argmax(axis=1)
    entailed, contradicted, doubted, swapped, withheld = verdicts[each, choice].T
    padded = np.pad(found["nearness"], 1, mode="reflect")
    # In a list of under ten ideas a claim has few rivals, and shows less than entailment does.
    few = 1 / (1 + (len(each) / 10) ** 4)
    features = (
        *(found["nearness"], found["best claim"], found["all claims"], entailed),
        *((padded[:-2] + padded[2:]) / 2, few * found["best claim"], few * expit(entailed / 2)),
        (contradicted - 2).clip(0),
        10 * (found["copied"] - 0.9).clip(0) * expit(-2 * entailed),
        doubted,
        4 * swapped * (found["copied"] > 0.9),
        withheld,
    )
    return {"features": np.array(features).T, "passages": found["spans"][each, choice]}
