"""Step 1: read each sentence once, and lay out the words of many pairs as arrays.

A Reading is one sentence. A Block has the words of the distinct sentences of many pairs, with all
that needs no pair. Words has the same for a batch of those pairs, a sentence once for each pair.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from azmat.english import clauses
from azmat.english.clauses import negations
from azmat.english.frequency import HALF_WEIGHT
from azmat.english.tokens import is_word
from azmat.stats.correlation import numbered
from azmat.systems.additive.lexicon import TRAITS, Lexeme, Lexicon, Token
from azmat.systems.additive.segments import Cells, Segments, dots, ranges, unit
from azmat.trees.sentence import Sentence
from azmat.trees.tree import Dependencies

DEEPEST = 4
# Roles are numbered: these first, and then the prepositions.
NO_ROLE, MODIFIER, AGENT, PATIENT = range(4)
_FIRST_ROLES = ("", clauses.MODIFIER, clauses.AGENT, clauses.PATIENT)


@dataclass(frozen=True)
class Reading:
    """Each sequence has one entry per token of ``sentence``, the parse of the rewritten text."""

    text: str  # as it was given
    sentence: Sentence
    tokens: Sequence[Token]
    is_word: Sequence[bool]
    slots: clauses.Slots
    negations: Mapping[int, int] = field(default_factory=dict)
    mood: int = 0
    suspects: tuple[str, ...] = ()  # words that may be typos
    # For contextual: each token's state in the encoder's last and input layers, and the sentence's.
    encoding: tuple[np.ndarray, ...] = ()


ReadPair = tuple[Reading, Reading]


def read(text: str, sentence: Sentence, suspects: tuple[str, ...] = ()) -> Reading:
    parse = sentence.dependencies
    lemmas, particles = list(parse.lemmas), [""] * len(parse.words)
    slots, denied = clauses.slots(parse), negations(parse)
    for verb, particle in clauses.particles(parse).items():
        particles[verb] = parse.words[particle].lower()
    for negator, verb in denied.items():
        if lemmas[negator].lower() in clauses.GRAMMAR["negation"]["mere_negators"]:
            # "He failed to go" is "he did not go".
            lemmas[negator], governors = "not", slots.governors
            governors[:] = [verb if above == negator else above for above in governors]
            governors[negator], governors[verb] = verb, governors[negator]
    tokens = list(zip(parse.words, lemmas, parse.upos, particles, strict=True))
    words = list(map(is_word, parse.words))
    return Reading(text, sentence, tokens, words, slots, denied, clauses.mood(parse), suspects)


class Block:
    """Each array has one entry per word. Punctuation is left out, unless there is nothing else."""

    def __init__(self, readings: Sequence[Reading], lexicon: Lexicon) -> None:
        self.readings = readings
        parses = [reading.sentence.dependencies for reading in readings]
        tokens = [token for reading in readings for token in reading.tokens]
        with_marks = Segments(np.array([len(reading.tokens) for reading in readings]))
        kept = np.concatenate([reading.is_word for reading in readings])
        kept |= ~with_marks.own(with_marks.largest(kept))
        self.segments = Segments(with_marks.total(kept).astype(int))
        self.token = token = np.flatnonzero(kept)
        start, indices = self.segments.own(with_marks.bounds[:-1]), np.arange(len(token))
        self.position = token - start  # in the sentence, counting punctuation
        word_of = np.full(len(tokens), -1)
        word_of[token] = indices

        def pointers(by_sentence: Iterable[Sequence[int]]) -> np.ndarray:
            """From tokens' positions to words. A word that points to none points to itself."""
            position = np.fromiter(chain.from_iterable(by_sentence), int)[token]
            word = word_of[start + position]
            return np.where((position < 0) | (word < 0), indices, word)

        roles, governors, peers = zip(*(reading.slots for reading in readings), strict=True)
        self.head = pointers(parse.heads for parse in parses)
        self.governor, self.peer = pointers(governors), pointers(peers)
        self.is_root = self.governor == indices
        self.role = numbered(chain(_FIRST_ROLES, *roles))[len(_FIRST_ROLES) + token]
        self.denies = np.full(len(token), -1)  # for a negator, the word that it denies
        for reading, first in zip(readings, with_marks.bounds, strict=False):
            for negator, denied in reading.negations.items():
                if kept[first + negator]:
                    self.denies[word_of[first + negator]] = word_of[first + denied]
        self._look_up([tokens[at] for at in token.tolist()], lexicon)
        self.follows_comma = np.roll([word == "," for word, *_ in tokens], 1)[token]
        labels = [label for parse in parses for label in parse.labels]
        self._labels, self._label = list(dict.fromkeys(labels)), numbered(labels)[token]
        self.marks_passive = self.has_label(clauses.PASSIVE_MARKS)
        # In a headline, "by" is all that shows a passive.
        above_agents = self.head[self.role == AGENT]
        self.marks_passive[[word for word in above_agents if self.forms[word] == "by"]] = True
        self.passive = np.bincount(self.head[self.marks_passive], minlength=len(token)) > 0

    def _look_up(self, tokens: list[Token], lexicon: Lexicon) -> None:
        self.type, self.types = numbered(tokens), lexicon.lexemes(list(dict.fromkeys(tokens)))
        self.lexemes = [self.types[at] for at in self.type.tolist()]
        self.forms = [lexeme.form for lexeme in self.lexemes]
        self.upos = [token[2] for token in tokens]
        self._tags, self._tag = list(dict.fromkeys(self.upos)), numbered(self.upos)
        self.form = numbered(self.forms)
        self.lemma = numbered(lexeme.lemma for lexeme in self.types)[self.type]
        traits, vectors = np.hsplit(np.array([lexeme.row for lexeme in self.types]), [len(TRAITS)])
        self.traits = dict(zip(TRAITS, traits[self.type].T.astype(float, order="C"), strict=True))
        for name, axis in lexicon.axes.items():
            self.traits[name] = np.einsum("ij,j", vectors, axis)[self.type]
        self.vectors = vectors[self.type]
        frequency = self.traits["frequency"]
        self.weight = HALF_WEIGHT / (HALF_WEIGHT + frequency)
        # Steeper: only content words count for much.
        self.information = 0.3 * HALF_WEIGHT / (0.3 * HALF_WEIGHT + frequency)
        # A phrase's or a sentence's vector is the sum of these.
        lengths = (self.information * self.traits["norm"]).astype(np.float32)
        self.weighted_vectors = self.vectors * lengths[:, None]
        sums = self.segments.weighted_sums(np.ones(len(self)), self.weighted_vectors)
        self.sentence_vectors = unit(sums)
        self.centrality = dots(self.vectors, self.segments.own(self.sentence_vectors))

    def __len__(self) -> int:
        return len(self.lexemes)

    def is_a(self, *upos: str) -> np.ndarray:
        return np.array([tag in upos for tag in self._tags])[self._tag]

    def has_label(self, labels: Container[str]) -> np.ndarray:
        return np.array([label in labels for label in self._labels])[self._label]

    def nearest_above(self, mask: np.ndarray) -> np.ndarray:
        """For each word, the nearest masked word at or above it, or else its root."""
        above = np.where(mask, np.arange(len(self)), self.head)
        for _ in range(3):  # Each round reaches twice as far.
            above = above[above]
        return above

    @cached_property
    def clause(self) -> np.ndarray:
        """The word that heads each word's clause."""
        return self.nearest_above(self.has_label(clauses.CLAUSE_LABELS) & self.is_a("VERB", "AUX"))

    @cached_property
    def connective(self) -> np.ndarray:
        """For the head of a subordinate clause, the form of its "because" or "if"; else -1."""
        found = np.full(len(self), -1)
        for word in np.flatnonzero(self.has_label(("mark",))):
            if self.forms[word] not in clauses.GRAMMAR["clauses"]["symmetric_connectives"]:
                found[self.head[word]] = self.form[word]
        return found

    @cached_property
    def depth(self) -> np.ndarray:
        """How many governors lie above each word, counted up to DEEPEST."""
        depth, above = np.zeros(len(self)), np.arange(len(self))
        for _ in range(DEEPEST):
            depth += ~self.is_root[above]
            above = self.governor[above]
        return depth

    @cached_property
    def repeated(self) -> np.ndarray:
        """The words whose lemma comes again in their sentence."""
        keys = self.segments.of_word * len(self) + self.lemma
        _, lemma, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return counts[lemma] > 1

    @cached_property
    def wording(self) -> np.ndarray:
        """Per sentence, a number that only sentences of the same words share."""
        return numbered(tuple(self.forms[words]) for words in self.segments.slices())

    @cached_property
    def trigrams(self) -> np.ndarray:
        """Per sentence, a row of bits: the character trigrams that it has."""
        texts = [f" {' '.join(self.forms[words])} " for words in self.segments.slices()]
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
        letters, lengths = codes.astype(np.int64), np.array(list(map(len, texts)))
        at = ranges(lengths.cumsum() - lengths, lengths - 2)
        keys = letters[at] << 42 | letters[at + 1] << 21 | letters[at + 2]  # 21 bits a character
        column = np.unique(keys, return_inverse=True)[1]
        row = np.repeat(np.arange(len(texts)), lengths - 2)
        has = np.zeros((len(texts), 64 * (column.max() // 64 + 1)), bool)
        has[row, column] = True
        return np.packbits(has, axis=1).view(np.uint64)


class Words:
    """The block's arrays, for the sentences in ``order``. Sentences 2k and 2k + 1 make pair k."""

    def __init__(self, block: Block, order: np.ndarray) -> None:
        self.block, self.order = block, order
        self.segments, self.source = block.segments.arranged(order)
        self.cells, self.indices = Cells(self.segments), np.arange(len(self.source))
        self.head, self.governor = self.pointers(block.head), self.pointers(block.governor)
        self.form, self.lemma = self.of(block.form), self.of(block.lemma)
        self.type = self.of(block.type)
        self.role, self.weight = self.of(block.role), self.of(block.weight)
        self.information, self.position = self.of(block.information), self.of(block.position)

    def __len__(self) -> int:
        return len(self.source)

    def of(self, values: np.ndarray) -> np.ndarray:
        """From one value for each of the block's words."""
        return values.take(self.source, axis=0)

    def pointers(self, words: np.ndarray) -> np.ndarray:
        """The same, where the values are words of the same sentence."""
        return self.of(words - np.arange(len(words))) + self.indices

    def is_a(self, *upos: str) -> np.ndarray:
        return self.of(self.block.is_a(*upos))

    def trait(self, name: str) -> np.ndarray:
        return self.of(self.block.traits[name])

    def cosines(self, vectors: np.ndarray) -> np.ndarray:
        """For each cell, from a unit vector for each of the block's words."""
        return self.block.segments.cosines(vectors, self.order)

    @cached_property
    def readings(self) -> list[Reading]:
        return [self.block.readings[at] for at in self.order.tolist()]

    def lexeme(self, word: int) -> Lexeme:
        return self.block.lexemes[self.source[word]]

    def upos(self, word: int) -> str:
        return self.block.upos[self.source[word]]

    def parse_of(self, word: int) -> Dependencies:
        return self.readings[self.segments.of_word[word]].sentence.dependencies

    def sentence_of(self, word: int) -> np.ndarray:
        sentence = self.segments.of_word[word]
        return np.arange(*self.segments.bounds[sentence : sentence + 2])

    def same(self, others: np.ndarray) -> np.ndarray:
        """Whether each word has the form or the lemma of its entry in ``others``."""
        return (self.form == self.form[others]) | (self.lemma == self.lemma[others])
