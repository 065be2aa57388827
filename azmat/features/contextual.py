"""What the contextual system adds to the static features, from a sentence encoder's states."""

from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from azmat.features.alignment.aligner import Alignment, Words
from azmat.features.alignment.phrases import phrase_similarity
from azmat.features.sides import dots, unit
from azmat.features.tables import Features
from azmat.vectors.encoder import Encoded, Encoder

# 1 minus the cosine of the encoder's own sentence vectors.
ENCODER_DISTANCE = "encoder's sentence vectors: mean"


class EncoderFeatures:
    def __init__(self, folder: Path, threads: int = 1) -> None:
        self.encoder = Encoder(folder, threads)

    def features(self, alignment: Alignment) -> Features:
        return _features(alignment, *_encode(alignment.words, self.encoder))

    def word_vectors(self, words: Words) -> np.ndarray:
        return _weighted(words, _encode(words, self.encoder)[1])


def _encode(words: Words, encoder: Encoder) -> tuple[list[Encoded], np.ndarray]:
    """The encoded sentences, and each word's state."""
    encoded = encoder.encode([sentence.text for sentence in words.sentences])
    kept = np.split(words.position, words.sides.bounds[1:-1])
    states = [
        it.word_vectors(sentence.words)[positions]
        for it, sentence, positions in zip(encoded, words.sentences, kept, strict=True)
    ]
    return encoded, np.concatenate(states)


def _weighted(words: Words, states: np.ndarray) -> np.ndarray:
    """The encoder already plays down function words, so their weights are lowered less."""
    return states * np.sqrt(words.information, dtype=np.float32)[:, None]


def _features(alignment: Alignment, encoded: list[Encoded], states: np.ndarray) -> Features:
    words, sides = alignment.words, alignment.words.sides
    sentences = np.array([it.sentence_vector for it in encoded])
    directions, norms = unit(states), np.sqrt(dots(states, states)) + 1e-6
    nearest, one_to_one = np.zeros((2, len(words)))
    for a, b in sides.pairs():
        cosines = directions[a] @ directions[b].T
        nearest[a], nearest[b] = cosines.max(1), cosines.max(0)
        i, j = linear_sum_assignment(cosines, maximize=True)
        one_to_one[a.start + i] = one_to_one[b.start + j] = cosines[i, j]
    weighted = _weighted(words, states)
    sums = unit(sides.weighted_sums(words.weight, states))
    typical_norm = sides.mean(norms, words.weight)[sides.of_word]
    word_columns = {
        "match.encoder.nearest": nearest,
        "match.encoder.one_to_one": one_to_one,
        "match.encoder.same_word": nearest * words.same(alignment.nearest),
        "match.encoder.aligned": dots(directions, directions[alignment.nearest]),
        "match.encoder.topic": dots(directions, sentences[sides.of_word ^ 1]),
        "weight.encoder.norm": 2 * np.log(norms / typical_norm).clip(-1, 1),
        "weight.encoder.central": dots(directions, sentences[sides.of_word]),
    }
    pair_columns = {
        ENCODER_DISTANCE: 1 - dots(sentences[::2], sentences[1::2]),
        "encoder's sentence vectors: weighted": 1 - dots(sums[::2], sums[1::2]),
        "encoder's word alignment: nearest": 1 - sides.f_score(nearest, words.weight),
        "encoder's word alignment: one to one": 1 - sides.f_score(one_to_one, words.weight),
        "encoder's phrase alignment": 1 - phrase_similarity(words, weighted),
    }
    return Features.of(sides, word_columns, pair_columns)
