"""The words of many pairs, laid end to end so that later steps are a few array operations."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from azmat.english.forms import is_word
from azmat.english.frequency import HALF_WEIGHT
from azmat.english.roles import roles
from azmat.systems.additive.alignment.lexicon import TRAITS, Lexicon, Token
from azmat.systems.additive.sides import Sides
from azmat.trees.dependencies import Dependencies
from azmat.trees.sentence import Sentence


class Words:
    """Each array has one entry per word. Punctuation is left out, unless there is nothing else."""

    def __init__(self, sentences: Sequence[Sentence], lexicon: Lexicon) -> None:
        self.sentences = sentences
        tokens: list[Token] = []
        heads: list[int] = []
        keep, governors, role = [], [], []
        for sentence in sentences:
            parse = sentence.dependencies
            tokens += zip(parse.words, parse.lemmas, parse.upos, strict=True)
            kept = list(map(is_word, parse.words))
            keep += kept if any(kept) else [True] * len(kept)
            its_roles, its_governors = roles(parse)
            role += its_roles
            governors += its_governors
            heads += parse.heads

        with_marks = Sides(np.array([len(sentence.words) for sentence in sentences]))
        self.sides = Sides(with_marks.total(np.array(keep)).astype(int))
        token = np.flatnonzero(keep)
        start, everyone = with_marks.bounds[self.sides.of_word], np.arange(len(token))
        word_of = np.full(len(tokens), -1)
        word_of[token] = everyone

        def among_words(positions: list[int]) -> np.ndarray:
            position = np.array(positions)[token]
            word = word_of[start + position]
            return np.where((position < 0) | (word < 0), everyone, word)

        self.position = token - start  # in the sentence, counting punctuation
        self.head, self.governor = among_words(heads), among_words(governors)  # a root's is itself
        self.role = np.array(role, dtype=object)[token]
        tokens = [tokens[at] for at in token.tolist()]
        self.upos = np.array([upos for _, _, upos in tokens])
        self.lexemes = lexicon.lexemes(tokens)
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

    @cached_property
    def weighted_vectors(self) -> np.ndarray:
        """A phrase's or a sentence's vector is the sum of these."""
        return self.vectors * (self.information * self.traits["norm"]).astype(np.float32)[:, None]

    def parse_of(self, word: int) -> Dependencies:
        return self.sentences[self.sides.of_word[word]].dependencies

    def same(self, others: np.ndarray, words: np.ndarray | slice = slice(None)) -> np.ndarray:
        return (self.form[words] == self.form[others]) | (self.lemma[words] == self.lemma[others])


def _numbered(strings: list[str]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(string, len(numbers)) for string in strings])
