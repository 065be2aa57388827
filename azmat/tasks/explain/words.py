"""The words of many accounts, end to end in arrays, and where their chunks begin.

A chunk is a noun phrase with its preposition, or a verb with its auxiliaries. Rules over the
dependencies cut them, since a trained chunker suits only its own kind of text.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from string import ascii_lowercase
from types import SimpleNamespace

import numpy as np

from azmat.english.clauses import GRAMMAR, slots
from azmat.english.frequency import frequency
from azmat.systems.account import MATCHED, Account
from azmat.trees.tree import Dependencies

_CLASSES = SimpleNamespace(**GRAMMAR["chunks"])
_RARE = 1e-4  # a frequency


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
        is_light = among([lemma for parse in parses for lemma in parse.lemmas], _CLASSES.light)
        is_clitic = np.array(["'" in form[:2] for form in self.forms])
        self.is_content = (among(self.upos, _CLASSES.content) | (is_rare & ~is_clitic)) & ~is_light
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
        if word in "aA" and upos[at + 1] not in _CLASSES.never_after_an_article:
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


def cut(words: Words) -> np.ndarray:
    """Each word's chunk. Punctuation goes with the word before it."""
    word = np.flatnonzero(words.is_word)
    last, side = np.roll(word, 1), words.side[word]
    is_first = np.append(True, side[1:] != side[:-1])
    anchor = _anchors(words)
    named = _named(words, word, last)
    starts = (anchor[word] != anchor[last]) & ~_glued(words, word, last) & ~named
    # Two words that both sentences have side by side are cut alike in both.
    keys = np.column_stack([side // 2, np.where(is_first, -1, words.form[last]), words.form[word]])
    _, kind = np.unique(np.ravel_multi_index(keys.T + 1, keys.max(0) + 2), return_inverse=True)
    starts = (np.bincount(kind, starts) / np.bincount(kind))[kind] >= 0.5
    starts &= np.bincount(kind, named)[kind] == 0
    second = _parted(words)[word] & among(words.upos, ("CCONJ",))[last] & ~is_first & ~named
    # "Dogs chase cats" is no noun phrase, if the other sentence is "cats chase dogs".
    moved = words.conflicts == "role"
    pivots = np.flatnonzero(np.roll(moved, 1) & np.roll(moved, -1) & ~moved & words.is_content)
    starts |= np.isin(word, pivots) | np.isin(last, pivots)
    starts |= second | np.roll(second, -1) | (words.sentence[word] != words.sentence[last])
    # Words that were made from one stretch of the text, as those of a date are, stay together.
    begin, end = words.spans[word].T
    starts &= (begin >= np.roll(end, 1)) & (begin < end)
    begins = np.zeros(len(words), bool)
    begins[word] = starts & ~is_first
    begins[words.grid.first] = True
    return begins.cumsum() - 1


def _parted(words: Words) -> np.ndarray:
    """Words after an "and" that begin a chunk, since either side may be what the other lacks."""
    has_article = among(words.tags, ("DT", "PRP$")) & ~words.is_content
    is_joined = among(words.labels, ("conj",)) & among(words.upos, ("NOUN", "PROPN"))
    held, lacked, head = words.match == 1, words.match < MATCHED, words.head
    half_lacking = is_joined & ((lacked & held[head]) | (held & lacked[head]))
    # If one sentence parts two nouns, so does the other.
    parted = np.flatnonzero(is_joined & np.isin(words.all, head[has_article]))
    parted_there = np.isin(words.partner, [parted, head[parted]]) & is_joined & held
    return has_article | half_lacking | parted_there


def _anchors(words: Words) -> np.ndarray:
    """For each word, the highest one that it reaches by dependencies within a chunk."""
    head, labels, everyone = words.head, words.labels, words.all
    verbal, before = among(words.upos, ("VERB", "AUX")), everyone < head
    joins = among(labels, _CLASSES.join_their_head)
    joins |= among(labels, _CLASSES.before_a_noun) & (before | words.is_number)
    joins &= ~(among(labels, ("compound",)) & verbal[head] & ~joins[head])
    joins |= before & ((among(labels, ("nmod",)) & ~words.is_ud) | among(words.tags, ("TO",)))
    first_auxiliary = np.full(len(words), len(words))
    auxiliaries = np.flatnonzero(among(labels, _CLASSES.auxiliaries))
    np.minimum.at(first_auxiliary, head[auxiliaries], auxiliaries)
    within = ~verbal[head] | joins[head] | (first_auxiliary[head] < everyone)
    joins |= among(labels, ("advmod",)) & before & within
    joins |= among(labels, ("npadvmod",)) & before & joins[head]
    joins |= among(labels, ("conj",)) & (~verbal | joins[head]) & ~among(words.upos, ("ADP",))
    joins |= among(labels, ("appos", "pcomp")) & (head == everyone - 1)
    is_particle = among(words.forms, _CLASSES.particles) & among(labels, ("advmod",))
    joins |= is_particle & (head == everyone - 1)
    anchor = _roots(np.where(joins, head, everyone))
    conjunctions = np.flatnonzero(among(labels, ("cc",))[:-1])
    joins[conjunctions] = anchor[conjunctions + 1] == anchor[head[conjunctions]]
    return _roots(np.where(joins, head, everyone))


def _glued(words: Words, word: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Whether a word stays with the one before it, however they were parsed."""
    upos, forms, adjacent = words.upos, words.forms, word == last + 1
    leads = among(words.labels, ("mark",)) & among(forms, _CLASSES.prepositional)
    leads |= among(words.labels, ("prep",))
    glued = leads[last] & ~among(upos, ("AUX", "CCONJ", "SCONJ", "ADP"))[word]
    takes_preposition = among(upos, ("ADP",))[word] & (words.head[word] == last)
    glued |= among(forms, _CLASSES.before_a_preposition)[last] & takes_preposition
    glued |= among(forms, ("who",))[last] & among(upos, ("VERB",))[word]
    glued |= (words.conflicts == "negation")[last] & among(words.tags, ("TO",))[word]  # fails to
    glued |= among(upos, ("AUX",))[last] & among(forms, _CLASSES.after_an_auxiliary)[word]
    return glued & adjacent


def _named(words: Words, word: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The same, for letters and numbers that name things: "plan B", "rooms 1, 2 and 3"."""
    forms, adjacent = words.forms, word == last + 1
    counts = (words.head > words.all) & among(words.labels, ("nummod", "compound", "quantmod"))
    counts &= np.roll(words.is_content, -1)
    is_small = np.array([len(form) < 3 for form in forms])
    name = words.is_letter | (words.is_number & is_small & ~counts)
    is_noun = words.is_content & ~among(words.tags, ("VBZ", "VBD", "VBN", "VBG", "RB"))
    glued = name[word] & is_noun[last]
    listed = among(forms, ("and", "or"))[word] & name[last] & name[np.roll(word, -1)]
    return (glued & adjacent) | (name[last] & name[word]) | listed | np.roll(listed, 1)


def _roots(parent: np.ndarray) -> np.ndarray:
    """The top of each word's tree. A root is its own parent."""
    while not np.array_equal(higher := parent[parent], parent):
        parent = higher
    return parent
