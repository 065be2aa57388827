"""Where chunks begin: a noun phrase with its preposition, or a verb with its auxiliaries.

These are rules over the dependencies. A trained chunker did better only on its own kind of text.
"""

import numpy as np

from azmat.systems.account import MATCHED
from azmat.tasks.explain.words import Words, among

_DETERMINERS = ("det", "predet", "det:predet", "poss", "nmod:poss", "preconj")
_BEFORE_A_NOUN = (*_DETERMINERS, "amod", "compound", "nummod", "quantmod")
_AUXILIARIES = ("aux", "auxpass", "aux:pass")
_JOIN_THEIR_HEAD = (*_AUXILIARIES, "case", "flat", "fixed", "neg", "prt", "compound:prt", "pobj")
_PREPOSITIONAL = ("as", "after", "before", "while", "until", "since", "for", "than")
_BEFORE_A_PREPOSITION = ("next", "close", "out", "away", "ahead", "due", "instead", "because")
_AFTER_AN_AUXILIARY = ("not", "still", "also", "always")
_PARTICLES = ("up", "down", "out", "off", "away")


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
    joins = among(labels, _JOIN_THEIR_HEAD)
    joins |= among(labels, _BEFORE_A_NOUN) & (before | words.is_number)
    joins &= ~(among(labels, ("compound",)) & verbal[head] & ~joins[head])
    joins |= before & ((among(labels, ("nmod",)) & ~words.is_ud) | among(words.tags, ("TO",)))
    first_auxiliary = np.full(len(words), len(words))
    auxiliaries = np.flatnonzero(among(labels, _AUXILIARIES))
    np.minimum.at(first_auxiliary, head[auxiliaries], auxiliaries)
    within = ~verbal[head] | joins[head] | (first_auxiliary[head] < everyone)
    joins |= among(labels, ("advmod",)) & before & within
    joins |= among(labels, ("npadvmod",)) & before & joins[head]
    joins |= among(labels, ("conj",)) & (~verbal | joins[head]) & ~among(words.upos, ("ADP",))
    joins |= among(labels, ("appos", "pcomp")) & (head == everyone - 1)
    joins |= among(words.forms, _PARTICLES) & among(labels, ("advmod",)) & (head == everyone - 1)
    anchor = _roots(np.where(joins, head, everyone))
    conjunctions = np.flatnonzero(among(labels, ("cc",))[:-1])
    joins[conjunctions] = anchor[conjunctions + 1] == anchor[head[conjunctions]]
    return _roots(np.where(joins, head, everyone))


def _glued(words: Words, word: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Whether a word stays with the one before it, however they were parsed."""
    upos, forms, adjacent = words.upos, words.forms, word == last + 1
    preposition = among(upos, ("ADP",))
    leads = among(words.labels, ("prep",)) | (
        among(words.labels, ("mark",)) & among(forms, _PREPOSITIONAL)
    )
    glued = leads[last] & ~among(upos, ("AUX", "CCONJ", "SCONJ", "ADP"))[word]
    glued |= (
        among(forms, _BEFORE_A_PREPOSITION)[last] & preposition[word] & (words.head[word] == last)
    )
    glued |= among(forms, ("who",))[last] & among(upos, ("VERB",))[word]
    glued |= (words.conflicts == "negation")[last] & among(words.tags, ("TO",))[word]  # fails to
    glued |= among(upos, ("AUX",))[last] & among(forms, _AFTER_AN_AUXILIARY)[word]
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
