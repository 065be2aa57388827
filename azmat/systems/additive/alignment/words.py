"""The words of many pairs, laid end to end so that later steps are a few array operations."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from azmat.english.clauses import PASSIVE_MARKS
from azmat.english.frequency import HALF_WEIGHT
from azmat.english.roles import AGENT
from azmat.systems.additive.alignment.lexicon import TRAITS, Lexicon, Token
from azmat.systems.additive.alignment.reading import Reading
from azmat.systems.additive.sides import Sides
from azmat.trees.dependencies import Dependencies

DEEPEST = 4


class Words:
    """Each array has one entry per word. Punctuation is left out, unless there is nothing else."""

    def __init__(self, readings: Sequence[Reading], lexicon: Lexicon) -> None:
        self.readings, self.sentences = readings, [it.sentence for it in readings]
        tokens: list[Token] = []
        heads: list[int] = []
        keep: list[bool] = []
        labels: list[str] = []
        role, governors, peers = [], [], []
        for reading in readings:
            tokens += reading.tokens
            keep += reading.is_word if any(reading.is_word) else [True] * len(reading.tokens)
            heads += reading.sentence.dependencies.heads
            labels += reading.sentence.dependencies.labels
            role += reading.slots.roles
            governors += reading.slots.governors
            peers += reading.slots.peers

        with_marks = Sides(np.array([len(reading.tokens) for reading in readings]))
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
        self.peer, self.role = among_words(peers), np.array(role, dtype=object)[token]
        self.marks_passive = np.array(list(map(PASSIVE_MARKS.__contains__, labels)))[token]
        self.negations = {
            int(word_of[first + negator]): int(word_of[first + denied])
            for reading, first in zip(readings, with_marks.bounds, strict=False)
            for negator, denied in reading.negations.items()
            if keep[first + denied]
        }
        self.tokens = [tokens[at] for at in token.tolist()]
        self.upos = np.array([token[2] for token in self.tokens])
        self.lexemes = lexicon.lexemes(self.tokens)
        # In a headline, "by" is all that shows a passive.
        above_agents = self.head[self.role == AGENT]
        self.marks_passive[[at for at in above_agents if self.lexemes[at].form == "by"]] = True
        self.passive = np.bincount(self.head[self.marks_passive], minlength=len(token)) > 0
        self.form = numbered([lexeme.form for lexeme in self.lexemes])
        self.lemma = numbered([lexeme.lemma for lexeme in self.lexemes])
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

    @cached_property
    def depth(self) -> np.ndarray:
        """How many governors lie above each word, counted up to DEEPEST."""
        depth, above = np.zeros(len(self)), np.arange(len(self))
        for _ in range(DEEPEST):
            depth += self.governor[above] != above
            above = self.governor[above]
        return depth

    def repeated(self) -> np.ndarray:
        """The words whose lemma comes again in their sentence."""
        keys = self.sides.of_word * len(self) + self.lemma
        _, lemma, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return counts[lemma] > 1

    def by_token(self, values: np.ndarray) -> list[np.ndarray]:
        """For each sentence, its words' values with a 0 for each punctuation mark."""
        return [
            np.bincount(self.position[start:end], values[start:end], len(reading.tokens))
            for reading, (start, end) in zip(
                self.readings, pairwise(self.sides.bounds), strict=True
            )
        ]

    def parse_of(self, word: int) -> Dependencies:
        return self.sentences[self.sides.of_word[word]].dependencies

    def same(self, others: np.ndarray, words: np.ndarray | slice = slice(None)) -> np.ndarray:
        return (self.form[words] == self.form[others]) | (self.lemma[words] == self.lemma[others])


def numbered(strings: list[str]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(string, len(numbers)) for string in strings])
