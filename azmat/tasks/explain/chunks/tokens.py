"""The tokens of many pairs end to end, so that later steps are a few array operations."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from string import ascii_lowercase

import numpy as np

from azmat.english.clauses import slots
from azmat.english.negation import negations
from azmat.tasks.explain.chunks.lexicon import RELATIONS, Lexicon
from azmat.tasks.explain.chunks.offsets import token_spans
from azmat.text import TextPair
from azmat.trees.dependencies import Dependencies
from azmat.trees.sentence import ParsedPair

# How much of the gap between two words' cosine and 1 each of RELATIONS closes.
_CLOSENESS = np.array([0.6, 0.6, 0.4, 0.4, 0.1, 0.3, 0.8])
# WordNet is not asked about words whose vectors are further apart than this.
_LEAST_COSINE = 0.1
_NEVER_AFTER_AN_ARTICLE = frozenset(("AUX", "CCONJ", "SCONJ", "ADP", "DET", "PRON", "END"))


class Tokens:
    """Sentences 2k and 2k + 1 make pair k. Each array has one entry per token."""

    def __init__(
        self, texts: Sequence[TextPair], pairs: Sequence[ParsedPair], lexicon: Lexicon
    ) -> None:
        sentences = list(chain.from_iterable(pairs))
        parses = [sentence.dependencies for sentence in sentences]
        spans = map(token_spans, chain.from_iterable(texts), sentences)
        self.spans = np.array(list(chain.from_iterable(spans)))  # in the text as given
        self.lengths = np.array([len(parse.words) for parse in parses])
        self.bounds = np.concatenate([[0], self.lengths.cumsum()])
        self.side = np.repeat(np.arange(len(parses)), self.lengths)
        self.all = np.arange(len(self.side))
        self.words = [word for parse in parses for word in parse.words]
        self.tags = [tag for parse in parses for tag in parse.tags]
        self.labels = [label for parse in parses for label in parse.labels]
        self.upos = [upos for parse in parses for upos in _parts_of_speech(parse)]
        lemmas = [lemma for parse in parses for lemma in parse.lemmas]
        self.lexemes = lexicon.lexemes(list(zip(self.words, lemmas, self.upos, strict=True)))
        forms, bases, _, weight, _, content, quantity, vectors = zip(*self.lexemes, strict=True)
        self.forms: tuple[str, ...] = forms
        self.form, self.lemma = numbered(forms + bases).reshape(2, -1)
        self.is_content, self.is_quantity = np.array(content), np.array(quantity)
        self.vectors, self.weight = np.array(vectors), np.array(weight)
        # A text of nothing but punctuation has only that to go by.
        self.weight += (np.bincount(self.side, self.weight) == 0)[self.side]
        self.is_word = self.weight > 0
        self.is_letter = self.is_content & among(forms, ascii_lowercase)
        self.is_ud = np.array([parse.scheme == "ud" for parse in parses])[self.side]

        # A text may run to several sentences. This numbers them, over all the texts.
        begins = np.roll(among(self.words, ".!?;") & ~self.is_word, 1)
        begins[self.bounds[:-1]] = True
        self.sentence = begins.cumsum() - 1
        self.twin = self._twins()

        found = list(map(slots, parses))
        self.head = self._among_all(parse.heads for parse in parses)  # a root's is itself
        self.governor = self._among_all(it.governors for it in found)
        self.peer = self._among_all(it.peers for it in found)
        self.roles = [role for it in found for role in it.roles]
        self.negations = {  # each negator, and the token that it denies
            start + negator: start + denied
            for start, parse in zip(self.bounds.tolist(), parses, strict=False)
            for negator, denied in negations(parse).items()
        }

    def __len__(self) -> int:
        return len(self.side)

    def _twins(self) -> np.ndarray:
        """Where one sentence holds the other word for word, each such word's copy; or else -1."""
        twin, words = np.full(len(self), -1), np.flatnonzero(self.is_word)
        spelled = "".join(map(chr, self.form[words].tolist()))  # a character for each word
        bounds = np.searchsorted(words, self.bounds).tolist()
        for a, b, end in zip(bounds[::2], bounds[1::2], bounds[2::2], strict=False):
            for (start, stop), other in (((a, b), (b, end)), ((b, end), (a, b))):
                if (at := spelled.find(spelled[start:stop], *other)) >= 0:
                    inner, outer = words[start:stop], words[at : at + stop - start]
                    twin[inner], twin[outer] = outer, inner
        return twin

    def _among_all(self, by_sentence: Iterable[Sequence[int]]) -> np.ndarray:
        positions = np.fromiter(chain.from_iterable(by_sentence), int)
        return np.where(positions < 0, self.all, positions + self.bounds[self.side])


class Grid:
    """Every item of a sentence against every item of the other, both ways, as one flat table."""

    def __init__(self, counts: np.ndarray) -> None:
        side = np.repeat(np.arange(len(counts)), counts)
        self.counts, self.first = counts, counts.cumsum() - counts
        widths = counts[side ^ 1]
        self.row_starts = widths.cumsum() - widths
        self._offset = self.row_starts - self.first[side ^ 1]
        self.row = np.repeat(np.arange(len(side)), widths)
        self.column = np.arange(len(self.row)) - self._offset[self.row]
        self.mirror = self.at(self.column, self.row)

    def at(self, row: np.ndarray | int, column: np.ndarray | int) -> np.ndarray:
        return self._offset[row] + column

    def row_maxima(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.row_starts)

    def block(self, values: np.ndarray, side: int) -> np.ndarray:
        """One sentence's items by the other's."""
        start, shape = self.row_starts[self.first[side]], (self.counts[side], self.counts[side ^ 1])
        return values[start : start + shape[0] * shape[1]].reshape(shape)

    def cosines(self, vectors: np.ndarray) -> np.ndarray:
        sides, blocks = np.split(vectors, self.first[1:]), []
        for a, b in zip(sides[::2], sides[1::2], strict=True):
            block = a @ b.T
            blocks += [block.ravel(), block.T.ravel()]
        return np.concatenate(blocks)


class TokenPairs:
    """How alike each token is to each of the other sentence. Each array follows ``grid``."""

    def __init__(self, tokens: Tokens, lexicon: Lexicon) -> None:
        self.grid = grid = Grid(tokens.lengths)
        i, j = grid.row, grid.column
        alike = (tokens.is_content[i] == tokens.is_content[j]) & tokens.is_word[i]
        alike &= tokens.is_word[j]
        self.same = (tokens.form[i] == tokens.form[j]) | (tokens.lemma[i] == tokens.lemma[j])
        self.same &= tokens.is_word[i] & (tokens.is_letter[i] == tokens.is_letter[j])
        cosines = (grid.cosines(tokens.vectors) * alike).clip(0, 1)
        self.similarity = np.where(self.same, 1, cosines)

        free = tokens.is_content & ~grid.row_maxima(self.same)
        near = (cosines > _LEAST_COSINE) | (cosines == 0)  # the latter: a word with no vector
        asked = np.flatnonzero(free[i] & free[j] & (i < j) & near)
        lexemes = tokens.lexemes
        cells = zip(i[asked].tolist(), j[asked].tolist(), strict=True)
        found = np.array([lexicon.relations(lexemes[a], lexemes[b]) for a, b in cells], float)
        found = found.reshape(-1, len(RELATIONS))
        mirrored = found[:, [0, 1, 3, 2, 4, 5, 6]]  # narrower and broader trade places
        # The cells of the words that WordNet was asked about, and a row of RELATIONS for each.
        self.asked, self.relations = (
            np.append(asked, grid.mirror[asked]),
            np.vstack([found, mirrored]),
        )
        self.antonyms = np.zeros(len(i), bool)
        self.antonyms[self.asked] = self.relations[:, RELATIONS.index("antonym")]
        closed = (self.relations * _CLOSENESS).max(axis=1, initial=0)
        self.similarity[self.asked] += (1 - self.similarity[self.asked]) * closed


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def roots(parent: np.ndarray) -> np.ndarray:
    """The top of each item's tree. A root is its own parent."""
    while not np.array_equal(higher := parent[parent], parent):
        parent = higher
    return parent


def among(values: Sequence[str], wanted: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(frozenset(wanted).__contains__, values), bool, len(values))


def _parts_of_speech(parse: Dependencies) -> list[str]:
    """The parser's, but a letter that names something is a noun: "plan A is", "vitamin c"."""
    upos, words = [*parse.upos, "END"], (*parse.words, ".")
    for at, word in enumerate(parse.words):
        if len(word) > 1 or not word.isalpha() or word in "iI":
            continue
        if word in "aA" and upos[at + 1] not in _NEVER_AFTER_AN_ARTICLE:
            is_capital = word == "A" and at and words[at - 1].isalpha() and words[at + 1].islower()
            if not (is_capital or words[at + 1] in ".,;" or _is_finite_or_plural(parse, at + 1)):
                continue
        upos[at] = "NOUN"
        # "Switch Y" is taken for an order, even where no subject precedes it.
        opens = at == 1 or (at > 1 and upos[at - 2] in ("CCONJ", "SCONJ", "ADP"))
        if opens and parse.tags[at - 1] in ("JJ", "VB", "VBP") and upos[at - 1] != "AUX":
            upos[at - 1] = "NOUN"
    return upos[:-1]


def _is_finite_or_plural(parse: Dependencies, word: int) -> bool:
    """No article comes before such a word, but for one as in "a sports car"."""
    is_plural = parse.tags[word] == "NNS" and parse.labels[word] not in ("compound", "poss")
    return is_plural or parse.tags[word] in ("VBZ", "VBP")
