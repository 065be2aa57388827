"""Align each word with its nearest word in the other sentence, and with a partner one to one."""

from operator import mul

import numpy as np
from scipy.optimize import linear_sum_assignment

from azmat.systems.additive.alignment.lexicon import Lexeme, Lexicon
from azmat.systems.additive.alignment.relations import (
    RELATIONS,
    phrasal_synonyms,
    related,
    written_as_one,
)
from azmat.systems.additive.alignment.words import Words

# Among like words, the one whose governor and neighbours also match wins, by up to this share.
CONTEXT = 0.1
WRITTEN_AS_ONE = 0.9
# The least similarity at which two partners are taken to stand for the same thing.
LINKED = 0.55


class Alignment:
    """Each array has one entry per word. A word with no partner has -1, and similarity 0."""

    def __init__(self, words: Words, lexicon: Lexicon) -> None:
        self.words, self._lexicon = words, lexicon
        self.nearest, self.nearest_similarity = np.zeros(len(words), int), np.zeros(len(words))
        self.partner, self.partner_similarity = np.full(len(words), -1), np.zeros(len(words))
        self._related: list[tuple[int, int, tuple[float, ...]]] = []
        self._stake = words.weight**0.25
        self._governor = words.governor - words.sides.bounds[words.sides.of_word]
        for first, second in words.sides.pairs():
            self._align(first, second)
        # Per kind, a word's strongest relation with any word that has no copy in its sentence.
        strengths = np.zeros((len(words), len(RELATIONS)))
        if self._related:
            i, j, found = map(np.array, zip(*self._related, strict=True))
            np.maximum.at(strengths, np.concatenate([i, j]), np.concatenate([found, found]))
        self.relations = dict(zip(RELATIONS, strengths.T, strict=True))
        at = list(RELATIONS).index("antonym")
        self.antonyms = [(i, j) for i, j, found in self._related if found[at]]
        self.linked = self.partner_similarity >= LINKED

    def equate(self, words: np.ndarray) -> None:
        """Count the words under a mask as all but matched, as "unhappy" is by "not happy"."""
        self.nearest[words] = np.flatnonzero(words)
        for similarity in (self.nearest_similarity, self.partner_similarity):
            similarity[words] = similarity[words].clip(WRITTEN_AS_ONE)

    def _align(self, a: slice, b: slice) -> None:
        similarity = self._similarities(a, b)
        context = similarity.take(self._governor[a], 0).take(self._governor[b], 1)
        context[1:, 1:] += similarity[:-1, :-1]
        context[:-1, :-1] += similarity[1:, 1:]
        preference = similarity * (1 + CONTEXT / 3 * context)
        self.nearest[a] = b.start + preference.argmax(1)
        self.nearest[b] = a.start + preference.argmax(0)
        self.nearest_similarity[a] = similarity.max(1)
        self.nearest_similarity[b] = similarity.max(0)
        # Squared, so that one good link is not given up for two poor ones.
        gain = np.maximum(preference, 0) ** 2 * self._stake[a, None] * self._stake[b]
        i, j = linear_sum_assignment(gain, maximize=True)
        linked = similarity[i, j]
        i, j = i + a.start, j + b.start
        self.partner[i], self.partner[j] = j, i
        self.partner_similarity[i] = self.partner_similarity[j] = linked

    def _similarities(self, a: slice, b: slice) -> np.ndarray:
        """Cosines, raised for words that share a lemma, are related, or are spelled alike."""
        words, describe = self.words, self._lexicon.describe
        similarity = words.vectors[a] @ words.vectors[b].T
        same = (words.form[a, None] == words.form[b]) | (words.lemma[a, None] == words.lemma[b])
        similarity[same] = 1
        first, second = words.lexemes[a], words.lexemes[b]
        left, right = _uncopied(first, same.any(1)), _uncopied(second, same.any(0))
        if not (left and right):
            return similarity
        described = {i: describe(first[i]) for i in left}, {j: describe(second[j]) for j in right}
        for i, j, found in related(*described):
            similarity[i, j] += (1 - similarity[i, j]) * max(map(mul, found, RELATIONS.values()))
            self._related.append((a.start + i, b.start + j, found))
        for i, j in (*written_as_one(first, second, right), *phrasal_synonyms(first, *described)):
            similarity[i, j] = max(similarity[i, j], WRITTEN_AS_ONE)
        for j, i in (
            *written_as_one(second, first, left),
            *phrasal_synonyms(second, *described[::-1]),
        ):
            similarity[i, j] = max(similarity[i, j], WRITTEN_AS_ONE)
        return similarity


def _uncopied(lexemes: list[Lexeme], copied: np.ndarray) -> list[int]:
    return [i for i, found in enumerate(copied.tolist()) if not found and lexemes[i].is_content]
