"""How much a word tells: rare words weigh most, function words little, punctuation nothing."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from wordfreq import word_frequency

# The frequency at which a word has half weight (the a of Arora, Liang and Ma's a / (a + p)).
HALF_WEIGHT = 1e-3
# The frequency given to words that wordfreq has not seen.
UNSEEN = 1e-8
# wordfreq counts "can't" whole, so the pieces that parsers cut it into look like rare words.
_CLITICS = {
    **{"n't": "not", "'s": "is", "'re": "are", "'m": "am"},
    **{"'ve": "have", "'ll": "will", "'d": "would"},
}
_PIECES = {
    **{("ca", "n't"): ("can", "not"), ("wo", "n't"): ("will", "not")},
    **{("sha", "n't"): ("shall", "not"), ("ai", "n't"): ("is", "not")},
    **{("gon", "na"): ("going", "to"), ("wan", "na"): ("want", "to"), ("got", "ta"): ("got", "to")},
}


def is_punctuation(word: str) -> bool:
    return not any(character.isalnum() for character in word)


@lru_cache(maxsize=100_000)
def frequency(word: str) -> float:
    """The word's share of running English text."""
    return word_frequency(word, "en", minimum=UNSEEN)


def uncontracted(words: Sequence[str]) -> list[str]:
    """The words in lower case, each piece of a split contraction as the word it stands for."""
    pieces = ["n't" if word == "nt" else word.lower().replace("’", "'") for word in words]
    for at, pair in enumerate(pairwise(tuple(pieces))):
        pieces[at : at + 2] = _PIECES.get(pair, pieces[at : at + 2])
    return [_CLITICS.get(piece, piece) for piece in pieces]


def word_weights(words: Sequence[str]) -> np.ndarray:
    """One weight per word, from 0 to 1."""
    words = uncontracted(words)
    return np.array(
        [0 if is_punctuation(w) else HALF_WEIGHT / (HALF_WEIGHT + frequency(w)) for w in words],
        dtype=np.float32,
    )
