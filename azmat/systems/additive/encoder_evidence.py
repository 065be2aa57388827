"""What the contextual system adds to the static features, from a sentence encoder's states."""

import unicodedata

import numpy as np

from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import Block, Words
from azmat.systems.additive.features import Columns, Features
from azmat.systems.additive.segments import dots, lesser, unit

# A cosine costs about this many times less in one large product than on its own.
BULK_SAVING = 30


class Layer:
    """One of the encoder's layers, with a row for each word of a block."""

    def __init__(self, block: Block, states: np.ndarray, sentences: np.ndarray) -> None:
        segments, self.states, self.directions = block.segments, states, unit(states)
        self.means = segments.weighted_sums(1 / segments.own(segments.lengths), states)
        self.centrality = dots(self.directions, segments.own(sentences))

    def cosine_with_other(self, words: Words, sentences: np.ndarray) -> np.ndarray:
        """Each word's cosine with the other sentence's row of ``sentences``."""
        other = words.segments.other(words.order)
        if len(self.directions) * len(sentences) < BULK_SAVING * len(words):
            return (self.directions @ sentences.T)[words.source, other]
        return dots(words.of(self.directions), sentences[other])


class States:
    """A block's states in the last layer and the input layer, and its sentences' vectors."""

    def __init__(self, block: Block) -> None:
        last, first, sentences = zip(*(reading.encoding for reading in block.readings), strict=True)
        self.sentences, segments = np.array(sentences), block.segments
        self.last = Layer(block, np.concatenate(last)[block.token], self.sentences)
        self.first = Layer(block, np.concatenate(first)[block.token], self.sentences)
        norms = np.sqrt(dots(self.last.states, self.last.states)).clip(1e-3)
        self.relative_norm = 2 * np.log(
            norms * segments.own(segments.lengths / segments.total(norms))
        )

    def weighted(self, block: Block) -> np.ndarray:
        """The encoder already plays down function words, so their weights are lowered less."""
        return self.last.states * np.sqrt(block.information, dtype=np.float32)[:, None]


def with_emoji_named(text: str) -> str:
    """To an encoder they are all one unknown token."""
    if text.isascii():
        return text
    named = (
        f" {unicodedata.name(c)} " if c >= "\u2600" and unicodedata.category(c) == "So" else c
        for c in text
    )
    return " ".join("".join(named).split())


def encoder_features(alignment: Alignment, states: States, with_contrast: bool) -> Features:
    """Whether each word is matched, in the last layer and in the first."""
    words, sentences = alignment.words, states.sentences
    last, first = words.cosines(states.last.directions), words.cosines(states.first.directions)
    centrality = words.of(states.last.centrality)
    columns = {
        **_layer_evidence(alignment, states.last, last, "match.encoder.last"),
        **_layer_evidence(alignment, states.first, first, "match.encoder.first"),
        "match.encoder.central": centrality.copy(),  # A reversal changes it in place.
        "match.encoder.central_and_changed": centrality * alignment.differs,
        "weight.encoder.central": centrality,
    }
    distance = 1 - dots(sentences[words.order[::2]], sentences[words.order[1::2]])
    features = Features.of(words, columns, {"encoder's sentence vectors: mean": distance})
    return features | _contrast_features(alignment, states, last) if with_contrast else features


def _contrast_features(alignment: Alignment, states: States, cosines: np.ndarray) -> Features:
    """How much each word has to do with what sets the two sentences apart."""
    words, segments, differs = alignment.words, alignment.words.segments, alignment.differs
    last, first, norm = states.last, states.first, words.of(states.relative_norm)
    contrast = words.of(last.centrality) - last.cosine_with_other(words, states.sentences)
    # The encoder gives a word that plays another part another state.
    with_partner = cosines.take(words.cells.at(words.indices, alignment.partner), mode="clip")
    is_copy = alignment.linked * words.same(alignment.partner)
    columns = {
        "match.encoder.contrast": contrast.copy(),
        "weight.encoder.contrast": contrast,
        "match.encoder.norm": norm * differs,
        "weight.encoder.norm": norm,
        "match.encoder.first.central": 2
        * first.cosine_with_other(words, states.sentences)
        * differs,
        "weight.encoder.first.central": 2 * words.of(first.centrality),
        "scale.move.encoder": 3 * (with_partner - 0.8) * is_copy,
    }
    unmatched = unit(segments.weighted_sums(differs * words.weight, last.states, words.source))
    distance = lesser(segments.largest(differs)) * (1 - dots(unmatched[::2], unmatched[1::2]))
    return Features.of(words, columns, {"encoder's unmatched words": distance})


def _layer_evidence(alignment: Alignment, layer: Layer, cosines: np.ndarray, name: str) -> Columns:
    words, cells = alignment.words, alignment.words.cells
    nearest, one_to_one = cells.largest(cosines), np.zeros(len(words), np.float32)
    i, j = cells.assign(-cosines)
    one_to_one[i] = one_to_one[j] = cosines[cells.at(i, j)]
    aligned = cosines.take(cells.at(words.indices, alignment.nearest), mode="clip")
    equated = np.flatnonzero(alignment.nearest == words.indices)
    aligned[equated] = layer.directions[words.source[equated]].any(axis=1)
    return {
        f"{name}.nearest": nearest,
        f"{name}.one_to_one": one_to_one,
        f"{name}.same_word": nearest * ~alignment.differs,
        f"{name}.aligned": aligned,
        f"{name}.topic": layer.cosine_with_other(words, unit(layer.means)),
    }
