"""Where chunks begin: a noun phrase with its preposition, or a verb with its auxiliaries.

These are rules over the dependencies. A trained chunker did better only on its own kind of text.
"""

import numpy as np

from azmat.tasks.explain.chunks.exchanges import exchanged
from azmat.tasks.explain.chunks.lexicon import Lexicon
from azmat.tasks.explain.chunks.measures import Cells
from azmat.tasks.explain.chunks.tokens import TokenPairs, Tokens, among, roots

_DETERMINERS = ("det", "predet", "det:predet", "poss", "nmod:poss", "preconj")
_BEFORE_A_NOUN = (*_DETERMINERS, "amod", "compound", "nummod", "quantmod")
_AUXILIARIES = ("aux", "auxpass", "aux:pass")
_JOIN_THEIR_HEAD = (*_AUXILIARIES, "case", "flat", "fixed", "neg", "prt", "compound:prt", "pobj")
_PREPOSITIONAL = ("as", "after", "before", "while", "until", "since", "for", "than")
_BEFORE_A_PREPOSITION = ("next", "close", "out", "away", "ahead", "due", "instead", "because")
_AFTER_AN_AUXILIARY = ("not", "still", "also", "always")
_PARTICLES = ("up", "down", "out", "off", "away")
_RESEMBLING = 0.5  # a similarity


def cut(tokens: Tokens, lexicon: Lexicon) -> Cells:
    pairs = TokenPairs(tokens, lexicon)
    return Cells(tokens, pairs, _chunk_numbers(tokens, pairs))


def _chunk_numbers(tokens: Tokens, pairs: TokenPairs) -> np.ndarray:
    """Each token's chunk. Punctuation goes with the word before it."""
    word = np.flatnonzero(tokens.is_word)
    last, side = np.roll(word, 1), tokens.side[word]
    is_first = np.append(True, side[1:] != side[:-1])
    anchor = _anchors(tokens)
    named = _named(tokens, word, last)
    starts = (anchor[word] != anchor[last]) & ~_glued(tokens, word, last) & ~named
    # Two words that both sentences have side by side are cut alike in both.
    keys = np.column_stack(
        [side // 2, np.where(is_first, -1, tokens.form[last]), tokens.form[word]]
    )
    _, kind = np.unique(np.ravel_multi_index(keys.T + 1, keys.max(0) + 2), return_inverse=True)
    starts = (np.bincount(kind, starts) / np.bincount(kind))[kind] >= 0.5
    starts &= np.bincount(kind, named)[kind] == 0
    # In "the lungs and the brain", either may be what the other sentence lacks.
    second = among(tokens.tags, ("DT", "PRP$")) & ~tokens.is_content
    second = (second | _half_lacking(tokens, pairs))[word] & among(tokens.upos, ("CCONJ",))[last]
    second &= ~is_first & ~named
    # "Dogs chase cats" is no noun phrase, if the other sentence is "cats chase dogs".
    verbs = [x + 1 for x, z in exchanged(tokens, pairs) if z == x + 2 and tokens.is_content[x + 1]]
    starts |= np.isin(word, verbs) | np.isin(last, verbs)
    starts |= second | np.roll(second, -1) | (tokens.sentence[word] != tokens.sentence[last])
    # Words that were made from one stretch of the text, as those of a date are, stay together.
    begin, end = tokens.spans[word].T
    starts &= (begin >= np.roll(end, 1)) & (begin < end)
    begins = np.zeros(len(tokens), bool)
    begins[word] = starts & ~is_first
    begins[tokens.bounds[:-1]] = True
    return begins.cumsum() - 1


def _half_lacking(tokens: Tokens, pairs: TokenPairs) -> np.ndarray:
    """The second of two joined nouns, if the other sentence has one and nothing for the other."""
    grid, head = pairs.grid, tokens.head
    held = grid.row_maxima(pairs.same)
    lacked = ~held & (grid.row_maxima(pairs.similarity * ~held[grid.column]) < _RESEMBLING)
    is_joined = among(tokens.labels, ("conj",)) & among(tokens.upos, ("NOUN", "PROPN"))
    return is_joined & ((lacked & held[head]) | (held & lacked[head]))


def _anchors(tokens: Tokens) -> np.ndarray:
    """For each token, the highest one that it reaches by dependencies within a chunk."""
    head, labels, everyone = tokens.head, tokens.labels, tokens.all
    verbal, before = among(tokens.upos, ("VERB", "AUX")), everyone < head
    joins = among(labels, _JOIN_THEIR_HEAD)
    joins |= among(labels, _BEFORE_A_NOUN) & (before | tokens.is_quantity)
    joins &= ~(among(labels, ("compound",)) & verbal[head] & ~joins[head])
    joins |= before & ((among(labels, ("nmod",)) & ~tokens.is_ud) | among(tokens.tags, ("TO",)))
    first_auxiliary = np.full(len(tokens), len(tokens))
    auxiliaries = np.flatnonzero(among(labels, _AUXILIARIES))
    np.minimum.at(first_auxiliary, head[auxiliaries], auxiliaries)
    within = ~verbal[head] | joins[head] | (first_auxiliary[head] < everyone)
    joins |= among(labels, ("advmod",)) & before & within
    joins |= among(labels, ("npadvmod",)) & before & joins[head]
    joins |= among(labels, ("conj",)) & (~verbal | joins[head]) & ~among(tokens.upos, ("ADP",))
    joins |= among(labels, ("appos", "pcomp")) & (head == everyone - 1)
    joins |= among(tokens.forms, _PARTICLES) & among(labels, ("advmod",)) & (head == everyone - 1)
    anchor = roots(np.where(joins, head, everyone))
    conjunctions = np.flatnonzero(among(labels, ("cc",))[:-1])
    joins[conjunctions] = anchor[conjunctions + 1] == anchor[head[conjunctions]]
    return roots(np.where(joins, head, everyone))


def _glued(tokens: Tokens, word: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Whether a word stays with the one before it, however they were parsed."""
    upos, forms, adjacent = tokens.upos, tokens.forms, word == last + 1
    preposition = among(upos, ("ADP",))
    leads = among(tokens.labels, ("prep",)) | (
        among(tokens.labels, ("mark",)) & among(forms, _PREPOSITIONAL)
    )
    glued = leads[last] & ~among(upos, ("AUX", "CCONJ", "SCONJ", "ADP"))[word]
    glued |= (
        among(forms, _BEFORE_A_PREPOSITION)[last] & preposition[word] & (tokens.head[word] == last)
    )
    glued |= among(forms, ("who",))[last] & among(upos, ("VERB",))[word]
    glued |= np.isin(last, list(tokens.negations)) & among(tokens.tags, ("TO",))[word]  # fails to
    glued |= among(upos, ("AUX",))[last] & among(forms, _AFTER_AN_AUXILIARY)[word]
    return glued & adjacent


def _named(tokens: Tokens, word: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The same, for letters and numbers that name things: "plan B", "rooms 1, 2 and 3"."""
    forms, adjacent = tokens.forms, word == last + 1
    counts = (tokens.head > tokens.all) & among(tokens.labels, ("nummod", "compound", "quantmod"))
    counts &= np.roll(tokens.is_content, -1)
    is_small = np.array([len(form) < 3 for form in forms])
    name = tokens.is_letter | (tokens.is_quantity & is_small & ~counts)
    is_noun = tokens.is_content & ~among(tokens.tags, ("VBZ", "VBD", "VBN", "VBG", "RB"))
    is_verb = np.array([it.part == "v" for it in tokens.lexemes])
    glued = name[word] & is_noun[last] & (tokens.is_letter[word] | ~is_verb[last])
    listed = among(forms, ("and", "or"))[word] & name[last] & name[np.roll(word, -1)]
    return (glued & adjacent) | (name[last] & name[word]) | listed | np.roll(listed, 1)
