"""What the contextual system adds to the static features, from a sentence encoder's states."""

import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Columns, Features
from azmat.systems.additive.sides import Sides, dots, unit

if TYPE_CHECKING:
    from azmat.vectors.encoder import Encoder


class States(NamedTuple):
    sentences: np.ndarray
    # One row per word.
    last: np.ndarray
    first: np.ndarray

    def weighted(self, words: Words) -> np.ndarray:
        """The encoder already plays down function words, so their weights are lowered less."""
        return self.last * np.sqrt(words.information, dtype=np.float32)[:, None]


def encode(encoder: "Encoder", words: Words, spell: Callable[[str], str]) -> States:
    encoded = encoder.encode([spell(sentence.text) for sentence in words.sentences])
    kept = np.split(words.position, words.sides.bounds[1:-1])
    last, first = [], []
    for it, sentence, positions in zip(encoded, words.sentences, kept, strict=True):
        spelled = sentence.words if it.text == sentence.text else list(map(spell, sentence.words))
        pooling = it.pooling(spelled)[positions]
        last.append(pooling @ it.states)
        first.append(pooling @ it.embeddings)
    sentences = np.array([it.sentence_vector for it in encoded])
    return States(sentences, np.concatenate(last), np.concatenate(first))


def with_emoji_named(text: str) -> str:
    """To an encoder they are all one unknown token."""
    if text.isascii():
        return text
    named = (
        f" {unicodedata.name(it)} " if it >= "\u2600" and unicodedata.category(it) == "So" else it
        for it in text
    )
    return " ".join("".join(named).split())


def state_features(alignment: Alignment, states: States) -> Features:
    """Whether each word is matched, in the last layer and in the first."""
    words, sentences = alignment.words, states.sentences
    central = dots(unit(states.last), sentences[words.sides.of_word])
    columns = {
        **_layer_evidence(alignment, states.last, "match.encoder.last"),
        **_layer_evidence(alignment, states.first, "match.encoder.first"),
        "match.encoder.central": central,
        "match.encoder.central_and_changed": central * ~words.same(alignment.nearest),
        "weight.encoder.central": central,
    }
    distance = 1 - dots(sentences[::2], sentences[1::2])
    return Features.of(words.sides, columns, {"encoder's sentence vectors: mean": distance})


def contrast_features(alignment: Alignment, states: States) -> Features:
    """How much each word has to do with what sets the two sentences apart."""
    words, sides = alignment.words, alignment.words.sides
    differs, last, first = ~words.same(alignment.nearest), unit(states.last), unit(states.first)
    own, other = states.sentences[sides.of_word], states.sentences[sides.of_word ^ 1]
    contrast = dots(last, own) - dots(last, other)
    norms = np.sqrt(dots(states.last, states.last)).clip(1e-3)
    stress = 2 * np.log(norms * (sides.lengths / sides.total(norms))[sides.of_word])
    # The encoder gives a word that plays another part another state.
    steadiness = 3 * (dots(last, last[alignment.partner]) - 0.8)
    columns = {
        "match.encoder.contrast": contrast,
        "weight.encoder.contrast": contrast,
        "match.encoder.stress": stress * differs,
        "weight.encoder.stress": stress,
        "match.encoder.echo": 2 * dots(first, other) * differs,
        "weight.encoder.echo": 2 * dots(first, own),
        "scale.move.encoder": steadiness * alignment.linked * words.same(alignment.partner),
    }
    rest = unit(sides.weighted_sums(differs * words.weight, states.last))
    both_differ = (sides.total(differs) > 0).reshape(-1, 2).all(axis=1)
    distance = both_differ * (1 - dots(rest[::2], rest[1::2]))
    return Features.of(sides, columns, {"encoder's unmatched words": distance})


def aligned(sides: Sides, directions: np.ndarray) -> np.ndarray:
    """Each word's cosine with its nearest word, and with its partner one to one (0 if none)."""
    nearest, one_to_one = found = np.zeros((2, len(directions)))
    for a, b in sides.pairs():
        cosines = directions[a] @ directions[b].T
        nearest[a], nearest[b] = cosines.max(1), cosines.max(0)
        i, j = linear_sum_assignment(cosines, maximize=True)
        one_to_one[a.start + i] = one_to_one[b.start + j] = cosines[i, j]
    return found


def _layer_evidence(alignment: Alignment, layer: np.ndarray, prefix: str) -> Columns:
    words, sides = alignment.words, alignment.words.sides
    directions = unit(layer)
    sentences = sides.weighted_sums(1 / sides.lengths[sides.of_word], layer)
    nearest, one_to_one = aligned(sides, directions)
    return {
        f"{prefix}.nearest": nearest,
        f"{prefix}.one_to_one": one_to_one,
        f"{prefix}.same_word": nearest * words.same(alignment.nearest),
        f"{prefix}.aligned": dots(directions, directions[alignment.nearest]),
        f"{prefix}.topic": dots(directions, unit(sentences)[sides.of_word ^ 1]),
    }
