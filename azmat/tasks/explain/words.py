"""The words of many accounts end to end, so that later steps are a few array operations."""

from collections.abc import Iterable, Sequence
from itertools import chain
from string import ascii_lowercase

import numpy as np

from azmat.english.clauses import slots
from azmat.english.frequency import frequency
from azmat.systems.account import Account
from azmat.trees.dependencies import Dependencies

_CONTENT = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "SYM", "X", "INTJ")
# "Is still contained in" says little more than "is in".
_LIGHT = ("be", "have", "still", "contain", "locate", "situate")
_RARE = 1e-4  # a frequency
_NEVER_AFTER_AN_ARTICLE = frozenset(("AUX", "CCONJ", "SCONJ", "ADP", "DET", "PRON", "END"))


class Words:
    """Sentences 2k and 2k + 1 make pair k. Each array has one entry per word, or per cell."""

    def __init__(self, accounts: Sequence[Account]) -> None:
        parses = [parse for account in accounts for parse in _parses(account)]
        self.grid = Grid(np.array([len(parse.words) for parse in parses]))
        self.side = self.grid.side
        self.all = np.arange(len(self.side))
        self.spans, self.weight, self.match, self.conflicts, self.points, partner = (
            np.concatenate([getattr(account, name) for account in accounts])
            for name in ("spans", "weight", "match", "conflicts", "points", "partner")
        )
        self.partner = np.where(partner < 0, self.all, partner + self.grid.first[self.side & ~1])
        tables = [(account.similarity, account.similarity.T) for account in accounts]
        self.similarity = np.concatenate(list(chain(*tables)), axis=None)  # per cell
        self.same = self.similarity == 1

        self.forms = [word.lower() for parse in parses for word in parse.words]
        self.form = np.unique(np.array(self.forms, object), return_inverse=True)[1]
        self.tags = [tag for parse in parses for tag in parse.tags]
        self.labels = [label for parse in parses for label in parse.labels]
        self.upos = [upos for parse in parses for upos in _parts_of_speech(parse)]
        self.is_ud = np.array([parse.scheme == "ud" for parse in parses])[self.side]
        self.is_word, self.is_number = self.weight > 0, among(self.upos, ("NUM",))
        is_rare = np.fromiter(map(frequency, self.forms), float) < _RARE
        is_light = among([lemma for parse in parses for lemma in parse.lemmas], _LIGHT)
        is_clitic = np.array(["'" in form[:2] for form in self.forms])
        self.is_content = (among(self.upos, _CONTENT) | (is_rare & ~is_clitic)) & ~is_light
        self.is_content &= self.is_word
        self.is_letter = self.is_content & among(self.forms, ascii_lowercase)

        # A text may run to several sentences. This numbers them, over all the texts.
        begins = np.roll(among(self.forms, ".!?;") & ~self.is_word, 1)
        begins[self.grid.first] = True
        self.sentence = begins.cumsum() - 1

        places = list(map(slots, parses))
        self.head = self._among_all(parse.heads for parse in parses)  # A root's is itself.
        self.governor = self._among_all(place.governors for place in places)
        self.roles = [role for place in places for role in place.roles]

    def __len__(self) -> int:
        return len(self.side)

    def _among_all(self, by_sentence: Iterable[Sequence[int]]) -> np.ndarray:
        positions = np.fromiter(chain.from_iterable(by_sentence), int)
        return np.where(positions < 0, self.all, positions + self.grid.first[self.side])


class Grid:
    """Every item of a sentence against every item of the other, both ways, as one flat table."""

    def __init__(self, counts: np.ndarray) -> None:
        self.side = side = np.repeat(np.arange(len(counts)), counts)
        self.counts, self.first = counts, counts.cumsum() - counts
        widths = counts[side ^ 1]
        self._row_starts = widths.cumsum() - widths
        self._offset = self._row_starts - self.first[side ^ 1]
        self.row = np.repeat(np.arange(len(side)), widths)
        self.column = np.arange(len(self.row)) - self._offset[self.row]
        self.mirror = self.at(self.column, self.row)

    def at(self, row: np.ndarray | int, column: np.ndarray | int) -> np.ndarray:
        return self._offset[row] + column

    def row_maxima(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self._row_starts)

    def block(self, values: np.ndarray, side: int) -> np.ndarray:
        """One sentence's items by the other's."""
        start, rows, columns = self._row_starts[self.first[side]], *self.counts[[side, side ^ 1]]
        return values[start : start + rows * columns].reshape(rows, columns)


def among(values: Sequence[str], wanted: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(frozenset(wanted).__contains__, values), bool, len(values))


def _parses(account: Account) -> list[Dependencies]:
    """If the system has no parser, each word stands alone."""
    if account.sentences:
        return [sentence.dependencies for sentence in account.sentences]
    parses = []
    for text, side in zip(account.texts, (account.in_a, ~account.in_a), strict=True):
        words = tuple(text[start:end] for start, end in account.spans[side])
        unknown, heads = ("X",) * len(words), (-1,) * len(words)
        parses.append(Dependencies(words, words, unknown, unknown, heads, unknown, "ud"))
    return parses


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
