"""How much a word tells: rare words weigh most, function words little, punctuation nothing."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from wordfreq import word_frequency

# The frequency at which a word has half weight (the a of Arora, Liang and Ma's a / (a + p)).
HALF_WEIGHT = 1e-3
# The frequency given to words that wordfreq has not seen.
UNSEEN = 1e-8


def is_punctuation(word: str) -> bool:
    return not any(character.isalnum() for character in word)


@lru_cache(maxsize=100_000)
def frequency(word: str) -> float:
    """The word's share of running English text."""
    return word_frequency(word, "en", minimum=UNSEEN)


def word_weights(words: Iterable[str]) -> np.ndarray:
    """One weight per word, from 0 to 1."""
    return np.array(
        [0 if is_punctuation(w) else HALF_WEIGHT / (HALF_WEIGHT + frequency(w)) for w in words],
        dtype=np.float32,
    )
