"""What the frequencies of words tell: how much each weighs, and whether a text is English."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from wordfreq import available_languages, read_cBpack, word_frequency

from azmat.english.rewriting import SPELLINGS

# The frequency at which a word has half weight (the a of Arora, Liang and Ma's a / (a + p)).
HALF_WEIGHT = 1e-3
# The frequency given to words that wordfreq has not seen.
UNSEEN = 1e-8

# On the Zipf scale, log10 of uses per billion words, "the" has 7.7 and "waiter" 3.6.
FLOOR = 3.0  # Anything rarer counts as this, in every language.
FAMILIAR = 4.5  # A text of such English words needs no second look.
MARGIN = 3.0  # Another language must make the words a thousand times as likely.
_LATIN = "ca cs da de es fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr vi"
_NAME = re.compile(r"\b[A-Z]\w*(?: (?:d[aeiu]|d[aeo][lnrs]|l[aeo]s?|v[ao]n|y))+(?= [A-Z])")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")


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
        pieces[at : at + 2] = SPELLINGS["pieces"].get(" ".join(pair), pieces[at : at + 2])
    return [SPELLINGS["clitics"].get(piece, piece) for piece in pieces]


def word_weights(words: Sequence[str]) -> np.ndarray:
    """One weight per word, from 0 to 1."""
    words = uncontracted(words)
    found = [0 if is_punctuation(w) else HALF_WEIGHT / (HALF_WEIGHT + frequency(w)) for w in words]
    return np.array(found, dtype=np.float32)


def is_foreign(text: str) -> bool:
    """Names and words with capitals are no evidence, nor is a single foreign word."""
    if not text.isascii():
        letters = [unicodedata.name(c, "") for c in text if c.isalpha()]
        if 2 * sum("LATIN" not in name for name in letters) > len(letters) > 1:
            return True
    if sum(map(_strangeness, _pieces(text))) < 0:
        return False
    pieces = _pieces(_NAME.sub("Name", text))
    words = {word for piece in pieces for word in _lower_case_words(piece)}
    if len(words) < 2:
        return False
    for zipfs in _other_languages():
        gains = [zipfs.get(word, FLOOR) - english for word, english in words]
        if sum(gains) >= MARGIN and sum(gain > 1 for gain in gains) >= 2:
            return True
    return False


def _pieces(text: str) -> list[str]:
    """The first word's capital says nothing."""
    return (text[:1].lower() + text[1:]).split()


@lru_cache(maxsize=100_000)
def _strangeness(piece: str) -> int:
    """Its sum over a text is negative if fewer than two words in five are unfamiliar."""
    return sum(3 if english < FAMILIAR else -2 for _, english in _lower_case_words(piece))


def _lower_case_words(piece: str) -> list[tuple[str, float]]:
    words = (word for word in _WORD.findall(piece) if word.islower() and len(word) > 1)
    return [(word, max(FLOOR, 9 + math.log10(frequency(word)))) for word in words]


@cache
def _other_languages() -> list[dict[str, float]]:
    """The Zipf values of the common words of each language in Latin script."""
    paths = available_languages("small")
    # Bin n of a list holds the words with a frequency of 10 ** (-n / 100).
    lists = (read_cBpack(paths[language])[:500] for language in _LATIN.split())
    return [{w: 9 - n / 100 for n, words in enumerate(bins) for w in words} for bins in lists]
