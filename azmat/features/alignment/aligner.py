"""Align the words of many pairs, laid end to end so that later steps are a few array operations."""

from collections.abc import Sequence
from operator import mul

import numpy as np
from scipy.optimize import linear_sum_assignment

from azmat.features.alignment.lexicon import TRAITS, Lexeme, Lexicon, is_word
from azmat.features.alignment.relations import RELATIONS, relate, written_as_one
from azmat.features.alignment.roles import roles
from azmat.features.frequency import HALF_WEIGHT
from azmat.features.sides import Sides
from azmat.trees.sentence import Sentence

# Among like words, the one whose governor and neighbours also match wins, by up to this share.
CONTEXT = 0.1
WRITTEN_AS_ONE = 0.9
_CLOSES = tuple(RELATIONS.values())


class Words:
    """The words of all sentences, without punctuation. Each array has one entry per word."""

    def __init__(self, sentences: Sequence[Sentence], lexicon: Lexicon) -> None:
        self.sentences = sentences
        self.lexemes: list[Lexeme] = []
        positions, lengths, governors, upos, role = [], [], [], [], []
        for sentence in sentences:
            parse, start = sentence.dependencies, len(self.lexemes)
            kept = [i for i, word in enumerate(parse.words) if is_word(word)]
            kept = kept or list(range(len(parse.words)))
            index = {i: at for at, i in enumerate(kept, start)}
            its_roles, its_governors = roles(parse)
            self.lexemes += [
                lexicon.lexeme(parse.words[i], parse.lemmas[i], parse.upos[i]) for i in kept
            ]
            governors += [index.get(its_governors[i], at) for i, at in index.items()]
            upos += [parse.upos[i] for i in kept]
            role += [its_roles[i] for i in kept]
            positions += kept
            lengths.append(len(kept))
        self.sides = Sides(np.array(lengths))
        self.position = np.array(positions)  # in the sentence, punctuation included
        self.governor = np.array(governors)  # a root governs itself
        self.upos, self.role = np.array(upos), np.array(role, dtype=object)
        self.form = _numbered([lexeme.form for lexeme in self.lexemes])
        self.lemma = _numbered([lexeme.lemma for lexeme in self.lexemes])
        rows = np.array([lexeme.row for lexeme in self.lexemes])
        self.traits = dict(zip(TRAITS, rows[:, : len(TRAITS)].T.astype(float), strict=True))
        self.vectors = rows[:, len(TRAITS) :]
        frequency = self.traits["frequency"]
        self.weight = HALF_WEIGHT / (HALF_WEIGHT + frequency)
        # Steeper: only content words count for much.
        self.information = 0.3 * HALF_WEIGHT / (0.3 * HALF_WEIGHT + frequency)

    def __len__(self) -> int:
        return len(self.lexemes)

    def same(self, others: np.ndarray, words: np.ndarray | slice = slice(None)) -> np.ndarray:
        return (self.form[words] == self.form[others]) | (self.lemma[words] == self.lemma[others])


class Alignment:
    """For each word, its nearest word in the other sentence, and its partner one to one."""

    def __init__(self, words: Words, lexicon: Lexicon) -> None:
        self.words, self._lexicon = words, lexicon
        self.nearest, self.nearest_similarity = np.zeros(len(words), int), np.zeros(len(words))
        self.partner, self.partner_similarity = np.full(len(words), -1), np.zeros(len(words))
        # The strongest relation of each kind with any word that has no copy in this sentence.
        self._related: list[tuple[int, int, tuple[float, ...]]] = []
        self._stake = words.weight**0.25
        for first, second in words.sides.pairs():
            self._align(first, second)
        strengths = np.zeros((len(words), len(RELATIONS)))
        if self._related:
            i, j, found = map(np.array, zip(*self._related, strict=True))
            np.maximum.at(strengths, np.concatenate([i, j]), np.concatenate([found, found]))
        self.relations = dict(zip(RELATIONS, strengths.T, strict=True))

    def _align(self, a: slice, b: slice) -> None:
        words = self.words
        similarity = self.similarities(a, b)
        context = similarity.take(words.governor[a] - a.start, 0).take(
            words.governor[b] - b.start, 1
        )
        context[1:, 1:] += similarity[:-1, :-1]
        context[:-1, :-1] += similarity[1:, 1:]
        preference = similarity * (1 + CONTEXT / 3 * context)
        self.nearest[a], self.nearest[b] = (
            b.start + preference.argmax(1),
            a.start + preference.argmax(0),
        )
        self.nearest_similarity[a], self.nearest_similarity[b] = (
            similarity.max(1),
            similarity.max(0),
        )
        # Squared, so that one good link is not given up for two poor ones.
        gain = np.maximum(preference, 0) ** 2 * self._stake[a, None] * self._stake[b]
        i, j = linear_sum_assignment(gain, maximize=True)
        linked = similarity[i, j]
        i, j = i + a.start, j + b.start
        self.partner[i], self.partner[j] = j, i
        self.partner_similarity[i] = self.partner_similarity[j] = linked

    def similarities(self, a: slice, b: slice) -> np.ndarray:
        """Cosines, raised for words that share a lemma, are related, or are spelled alike."""
        words, describe = self.words, self._lexicon.describe
        similarity = words.vectors[a] @ words.vectors[b].T
        same = (words.form[a, None] == words.form[b]) | (words.lemma[a, None] == words.lemma[b])
        similarity[same] = 1
        first, second = words.lexemes[a], words.lexemes[b]
        left, right = _uncopied(first, same.any(1)), _uncopied(second, same.any(0))
        if not (left and right):
            return similarity
        candidates = [(j, describe(second[j]).links) for j in right]
        for i in left:
            unrelated = describe(first[i]).links.isdisjoint
            for j, links in candidates:
                if not unrelated(links) and any(found := relate(first[i], second[j])):
                    similarity[i, j] += (1 - similarity[i, j]) * max(map(mul, found, _CLOSES))
                    self._related.append((a.start + i, b.start + j, found))
        for i, j in written_as_one(first, second):
            similarity[i, j] = max(similarity[i, j], WRITTEN_AS_ONE)
        for j, i in written_as_one(second, first):
            similarity[i, j] = max(similarity[i, j], WRITTEN_AS_ONE)
        return similarity


def _uncopied(lexemes: list[Lexeme], copied: np.ndarray) -> list[int]:
    return [i for i, found in enumerate(copied.tolist()) if not found and lexemes[i].is_content]


def _numbered(strings: list[str]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(string, len(numbers)) for string in strings])
