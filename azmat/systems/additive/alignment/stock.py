"""The distinct sentences of a block of pairs, with all that needs no pair worked out once."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np

from azmat.english import clauses, roles
from azmat.english.frequency import HALF_WEIGHT
from azmat.systems.additive.alignment.lexicon import TRAITS, Lexicon, Token
from azmat.systems.additive.alignment.reading import Reading
from azmat.systems.additive.sides import Sides, dots, unit

DEEPEST = 4
# Roles are numbered: these first, and then the prepositions.
NO_ROLE, MODIFIER, AGENT, PATIENT = range(4)
_FIRST_ROLES = ("", clauses.MODIFIER, roles.AGENT, roles.PATIENT)


class Stock:
    """Each array has one entry per word. Punctuation is left out, unless there is nothing else."""

    def __init__(self, readings: Sequence[Reading], lexicon: Lexicon) -> None:
        self.readings = readings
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
        self.peer = among_words(peers)
        self.role = numbered([*_FIRST_ROLES, *role])[len(_FIRST_ROLES) + token]
        self.marks_passive = np.array(list(map(clauses.PASSIVE_MARKS.__contains__, labels)))[token]
        self.denies = np.full(len(token), -1)  # for a negator, the word that it denies
        for reading, first in zip(readings, with_marks.bounds, strict=False):
            for negator, denied in reading.negations.items():
                if keep[first + negator]:
                    self.denies[word_of[first + negator]] = word_of[first + denied]
        self._look_up([tokens[at] for at in token.tolist()], lexicon)
        # In a headline, "by" is all that shows a passive.
        above_agents = self.head[self.role == AGENT]
        self.marks_passive[[at for at in above_agents if self.forms[at] == "by"]] = True
        self.passive = np.bincount(self.head[self.marks_passive], minlength=len(token)) > 0

    def _look_up(self, tokens: list[Token], lexicon: Lexicon) -> None:
        types = list(dict.fromkeys(tokens))
        self.type, self.types = numbered(tokens), lexicon.lexemes(types)
        self.lexemes = [self.types[at] for at in self.type.tolist()]
        self.forms = [lexeme.form for lexeme in self.lexemes]
        self.upos = [token[2] for token in tokens]
        self._tags, self._tag = list(dict.fromkeys(self.upos)), numbered(self.upos)
        self.form = numbered(self.forms)
        self.lemma = numbered(lexeme.lemma for lexeme in self.types)[self.type]
        rows = np.array([lexeme.row for lexeme in self.types])
        traits = rows[self.type, : len(TRAITS)].T.astype(float, order="C")
        self.traits = dict(zip(TRAITS, traits, strict=True))
        vectors = rows[:, len(TRAITS) :]
        self.vectors = vectors[self.type]
        frequency = self.traits["frequency"]
        self.weight = HALF_WEIGHT / (HALF_WEIGHT + frequency)
        # Steeper: only content words count for much.
        self.information = 0.3 * HALF_WEIGHT / (0.3 * HALF_WEIGHT + frequency)
        self.along = {
            name: np.einsum("ij,j", vectors, axis)[self.type] for name, axis in lexicon.axes.items()
        }

    def __len__(self) -> int:
        return len(self.lexemes)

    def is_a(self, *upos: str) -> np.ndarray:
        return np.array([it in upos for it in self._tags])[self._tag]

    @cached_property
    def weighted_vectors(self) -> np.ndarray:
        """A phrase's or a sentence's vector is the sum of these."""
        return self.vectors * (self.information * self.traits["norm"]).astype(np.float32)[:, None]

    @cached_property
    def sentence_vectors(self) -> np.ndarray:
        """Frequency-weighted sums of word vectors, at unit length."""
        return unit(self.sides.weighted_sums(np.ones(len(self)), self.weighted_vectors))

    @cached_property
    def central(self) -> np.ndarray:
        return dots(self.vectors, self.sentence_vectors[self.sides.of_word])

    @cached_property
    def depth(self) -> np.ndarray:
        """How many governors lie above each word, counted up to DEEPEST."""
        depth, above = np.zeros(len(self)), np.arange(len(self))
        for _ in range(DEEPEST):
            depth += self.governor[above] != above
            above = self.governor[above]
        return depth

    @cached_property
    def repeated(self) -> np.ndarray:
        """The words whose lemma comes again in their sentence."""
        keys = self.sides.of_word * len(self) + self.lemma
        _, lemma, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return counts[lemma] > 1

    @cached_property
    def wording(self) -> np.ndarray:
        """Per sentence, a number that only sentences of the same words share."""
        return numbered(tuple(self.forms[words]) for words in self.sides.slices())

    @cached_property
    def trigrams(self) -> np.ndarray:
        """Per sentence, a row of bits: the character trigrams that it has."""
        texts = [f" {' '.join(self.forms[words])} " for words in self.sides.slices()]
        encoded = "".join(texts).encode("utf-32-le", "surrogatepass")
        letters = np.frombuffer(encoded, np.uint32).astype(np.int64)
        sentence = np.repeat(np.arange(len(texts)), list(map(len, texts)))
        at = np.flatnonzero(sentence[:-2] == sentence[2:])
        codes = letters[at] << 42 | letters[at + 1] << 21 | letters[at + 2]
        distinct, column = np.unique(codes, return_inverse=True)
        has = np.zeros((len(texts), -(-len(distinct) // 64) * 64), bool)
        has[sentence[at], column] = True
        return np.packbits(has, axis=1).view(np.uint64)


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
