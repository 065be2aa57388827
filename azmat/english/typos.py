"""Slips of the keyboard: a rare string that no dictionary has, one edit from a common word.

That word must be in the other sentence, or "demining" would be read as "defining".
"""

import re
from functools import lru_cache
from itertools import chain

from rapidfuzz.distance import OSA

from azmat.english.frequency import frequency
from azmat.english.language import is_foreign
from azmat.english.spelling import cased_as
from azmat.english.variants import respellings, variants
from azmat.english.wordnet import WordNet

# Shares of running text. Favourite misspellings such as "recieve" are nearly as frequent as RARE.
STRANGE, RARE, COMMON = 1e-7, 2e-6, 1e-6
# How many times as frequent as its misspelling a word must be.
RATIO = 30
SHORTEST = 3
_WORD = re.compile(r"(?<![\w'@#/.-])[A-Za-z]+(?![\w'@/-]|\.\w)")


class Typos:
    """Word vectors know many misspellings, so they are not asked what is a word."""

    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        self._suspects_in = lru_cache(maxsize=100_000)(self._find_suspects)

    def suspects(self, text: str) -> tuple[str, ...]:
        """What another sentence may respell: possible typos, and ``variants``."""
        found = tuple(
            word
            for word in chain.from_iterable(map(self._suspects_in, text.split()))
            # A capital marks a name, unless it opens the text and the word is all but unseen.
            if word.islower() or (text.startswith(word) and frequency(word.lower()) <= STRANGE)
        )
        return (*(() if found and is_foreign(text) else found), *variants(text))

    def _find_suspects(self, piece: str) -> tuple[str, ...]:
        return tuple(
            word
            for word in _WORD.findall(piece)
            if len(word) >= SHORTEST
            and (word.islower() or word.istitle())
            and frequency(word.lower()) < RARE
            and not self._is_listed(word.lower())
        )

    def _is_listed(self, word: str) -> bool:
        stem = re.sub("(?:er|est|ly)$", "", word)
        bases = {word, self._wordnet.base_form(word)}
        if len(stem) > 3:
            bases.add(stem)
        return any(self._wordnet.entry(base, "").senses for base in bases)


def corrections(suspects: tuple[str, ...], text: str, other: str) -> dict[str, str]:
    """How ``other`` spells those of the suspects of ``text`` that it has too."""
    if not suspects:
        return {}
    found, spelled_well = respellings(text, other), variants(text)
    for word in suspects:
        lower, theirs = word.lower(), _words_of(other)
        if lower in theirs or word in spelled_well:
            continue
        # The sentence may well hold a short word twice, once misspelled.
        candidates = theirs if len(word) < 5 else theirs - _words_of(text)
        if near := [candidate for candidate in candidates if _is_slip(lower, candidate)]:
            found[word] = cased_as(word, max(sorted(near), key=frequency))
    return found


@lru_cache(maxsize=2000)
def _words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower()))


def _is_slip(typo: str, word: str) -> bool:
    if OSA.distance(typo, word, score_cutoff=1) != 1 or not word.isalpha():
        return False
    if typo[1:] in (word, word[1:]):  # Few slips hit the first letter, and many words rhyme.
        return False
    # Any short string is one edit from some word, so there only swapped letters count.
    if len(typo) < 4 and sorted(typo) != sorted(word):
        return False
    return frequency(word) >= max(COMMON, RATIO * frequency(typo))
