"""What the contextual system adds to the static features, from a sentence encoder's states."""

from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.phrases import Phrases
from azmat.systems.additive.alignment.words import Words
from azmat.systems.additive.features import Columns, Features
from azmat.systems.additive.sides import Sides, dots, unit
from azmat.vectors.encoder import Encoder


class EncoderFeatures:
    def __init__(self, folder: Path, threads: int = 1) -> None:
        self.encoder = Encoder(folder, threads)

    def word_vectors(self, words: Words) -> np.ndarray:
        return _weighted(words, self._encode(words)[1])

    def features(self, alignment: Alignment) -> Features:
        words, sides = alignment.words, alignment.words.sides
        sentences, states, embeddings = self._encode(words)
        last, first = _evidence(alignment, states), _evidence(alignment, embeddings)
        directions, sums = unit(states), unit(sides.weighted_sums(words.weight, states))
        central = dots(directions, sentences[sides.of_word])
        word_columns = {
            **{f"match.encoder.last.{name}": values for name, values in last.items()},
            **{f"match.encoder.first.{name}": values for name, values in first.items()},
            "match.encoder.central": central,
            "match.encoder.central_and_changed": central * ~words.same(alignment.nearest),
            "weight.encoder.central": central,
        }
        phrases = Phrases(words, _weighted(words, states)).similarity()
        pair_columns = {
            "encoder's sentence vectors: mean": 1 - dots(sentences[::2], sentences[1::2]),
            "encoder's sentence vectors: weighted": 1 - dots(sums[::2], sums[1::2]),
            "encoder's word alignment": 1 - sides.f_score(last["one_to_one"], words.weight),
            "encoder's phrase alignment": 1 - phrases,
        }
        return Features.of(sides, word_columns, pair_columns)

    def _encode(self, words: Words) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The sentence vectors, then each word's state in the last layer and in the first."""
        encoded = self.encoder.encode([sentence.text for sentence in words.sentences])
        kept = np.split(words.position, words.sides.bounds[1:-1])
        states, embeddings = [], []
        for it, sentence, positions in zip(encoded, words.sentences, kept, strict=True):
            pooling = it.pooling(sentence.words)[positions]
            states.append(pooling @ it.states)
            embeddings.append(pooling @ it.embeddings)
        sentences = np.array([it.sentence_vector for it in encoded])
        return sentences, np.concatenate(states), np.concatenate(embeddings)


def _evidence(alignment: Alignment, states: np.ndarray) -> Columns:
    """One layer's evidence that each word is matched."""
    words, sides = alignment.words, alignment.words.sides
    directions = unit(states)
    sentences = sides.weighted_sums(1 / sides.lengths[sides.of_word], states)
    nearest, one_to_one = _aligned(sides, directions)
    return {
        "nearest": nearest,
        "one_to_one": one_to_one,
        # What is left of a word once most of its sentence's topic is taken out.
        "off_topic": _aligned(sides, unit(states - 0.7 * sentences[sides.of_word]))[0],
        "same_word": nearest * words.same(alignment.nearest),
        "aligned": dots(directions, directions[alignment.nearest]),
        "topic": dots(directions, unit(sentences)[sides.of_word ^ 1]),
    }


def _aligned(sides: Sides, directions: np.ndarray) -> np.ndarray:
    """Each word's cosine with its nearest word, and with its partner one to one (0 if none)."""
    nearest, one_to_one = found = np.zeros((2, len(directions)))
    for a, b in sides.pairs():
        cosines = directions[a] @ directions[b].T
        nearest[a], nearest[b] = cosines.max(1), cosines.max(0)
        i, j = linear_sum_assignment(cosines, maximize=True)
        one_to_one[a.start + i] = one_to_one[b.start + j] = cosines[i, j]
    return found


def _weighted(words: Words, states: np.ndarray) -> np.ndarray:
    """The encoder already plays down function words, so their weights are lowered less."""
    return states * np.sqrt(words.information, dtype=np.float32)[:, None]
