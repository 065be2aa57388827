"""What the contextual system adds to the static features, from a sentence encoder's states."""

import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.stock import Stock
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Columns, Features
from azmat.systems.additive.sides import dots, lesser, unit

if TYPE_CHECKING:
    from azmat.vectors.encoder import Encoder

# A cosine costs about this many times less in one large product than on its own.
BULK_SAVING = 30


class Layer:
    """One row for each word of a stock."""

    def __init__(self, stock: Stock, states: np.ndarray) -> None:
        self.states, self.directions = states, unit(states)
        self.means = stock.sides.weighted_sums(1 / stock.sides.lengths[stock.sides.of_word], states)

    def towards_other(self, words: Words, sentences: np.ndarray) -> np.ndarray:
        """Each word's cosine with the other sentence's row of ``sentences``."""
        other = words.order[words.sides.of_word ^ 1]
        if len(self.directions) * len(sentences) < BULK_SAVING * len(words):
            return (self.directions @ sentences.T)[words.source, other]
        return dots(words.of(self.directions), sentences[other])


class States:
    def __init__(self, encoder: "Encoder", spell: Callable[[str], str], stock: Stock) -> None:
        sentences = [it.sentence for it in stock.readings]
        encoded = encoder.encode([spell(sentence.text) for sentence in sentences])
        last, first = [], []
        for it, sentence, words in zip(encoded, sentences, stock.sides.slices(), strict=True):
            spelled = (
                sentence.words if it.text == sentence.text else list(map(spell, sentence.words))
            )
            pooling = it.pooling(spelled)[stock.position[words]]
            last.append(pooling @ it.states)
            first.append(pooling @ it.embeddings)
        self.sentences = np.array([it.sentence_vector for it in encoded])
        self.last, self.first = (Layer(stock, np.concatenate(it)) for it in (last, first))
        own = self.sentences[stock.sides.of_word]
        self.central, self.echo = dots(self.last.directions, own), dots(self.first.directions, own)
        norms, sides = np.sqrt(dots(self.last.states, self.last.states)).clip(1e-3), stock.sides
        self.stress = 2 * np.log(norms * (sides.lengths / sides.total(norms))[sides.of_word])

    def weighted(self, stock: Stock) -> np.ndarray:
        """The encoder already plays down function words, so their weights are lowered less."""
        return self.last.states * np.sqrt(stock.information, dtype=np.float32)[:, None]


def with_emoji_named(text: str) -> str:
    """To an encoder they are all one unknown token."""
    if text.isascii():
        return text
    named = (
        f" {unicodedata.name(it)} " if it >= "\u2600" and unicodedata.category(it) == "So" else it
        for it in text
    )
    return " ".join("".join(named).split())


def state_features(alignment: Alignment, states: States, with_contrast: bool) -> Features:
    """Whether each word is matched, in the last layer and in the first."""
    words, sentences = alignment.words, states.sentences
    last, first = (words.cosines(it.directions) for it in (states.last, states.first))
    central = words.of(states.central)
    columns = {
        **_layer_evidence(alignment, states.last, last, "match.encoder.last"),
        **_layer_evidence(alignment, states.first, first, "match.encoder.first"),
        "match.encoder.central": central.copy(),  # A reversal changes it in place.
        "match.encoder.central_and_changed": central * alignment.differs,
        "weight.encoder.central": central,
    }
    distance = 1 - dots(sentences[words.order[::2]], sentences[words.order[1::2]])
    features = Features.of(words.sides, columns, {"encoder's sentence vectors: mean": distance})
    return features | _contrast_features(alignment, states, last) if with_contrast else features


def _contrast_features(alignment: Alignment, states: States, cosines: np.ndarray) -> Features:
    """How much each word has to do with what sets the two sentences apart."""
    words, sides, differs = alignment.words, alignment.words.sides, alignment.differs
    contrast = words.of(states.central) - states.last.towards_other(words, states.sentences)
    stress = words.of(states.stress)
    # The encoder gives a word that plays another part another state.
    with_partner = cosines.take(words.cells.at(words.everyone, alignment.partner), mode="clip")
    steadiness = 3 * (with_partner - 0.8)
    columns = {
        "match.encoder.contrast": contrast.copy(),
        "weight.encoder.contrast": contrast,
        "match.encoder.stress": stress * differs,
        "weight.encoder.stress": stress,
        "match.encoder.echo": 2 * states.first.towards_other(words, states.sentences) * differs,
        "weight.encoder.echo": 2 * words.of(states.echo),
        "scale.move.encoder": steadiness * alignment.linked * words.same(alignment.partner),
    }
    rest = unit(sides.weighted_sums(differs * words.weight, states.last.states, words.source))
    distance = lesser(sides.largest(differs)) * (1 - dots(rest[::2], rest[1::2]))
    return Features.of(sides, columns, {"encoder's unmatched words": distance})


def _layer_evidence(alignment: Alignment, layer: Layer, cosines: np.ndarray, name: str) -> Columns:
    words, cells = alignment.words, alignment.words.cells
    nearest, one_to_one = cells.largest(cosines), np.zeros(len(words), np.float32)
    i, j = cells.assign(-cosines)
    one_to_one[i] = one_to_one[j] = cosines[cells.at(i, j)]
    aligned = cosines.take(cells.at(words.everyone, alignment.nearest), mode="clip")
    equated = np.flatnonzero(alignment.nearest == words.everyone)
    aligned[equated] = layer.directions[words.source[equated]].any(axis=1)
    return {
        f"{name}.nearest": nearest,
        f"{name}.one_to_one": one_to_one,
        f"{name}.same_word": nearest * ~alignment.differs,
        f"{name}.aligned": aligned,
        f"{name}.topic": layer.towards_other(words, unit(layer.means)),
    }
