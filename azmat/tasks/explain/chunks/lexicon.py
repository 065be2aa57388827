"""What the chunk aligner knows of a word, and of two.

It is apart from the systems' own, so that one trained aligner serves every model.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from wordfreq import top_n_list

from azmat.english.frequency import HALF_WEIGHT, frequency
from azmat.english.tokens import canonical, is_word
from azmat.english.wordnet import Entry, WordNet
from azmat.vectors.source import WordVectors

RELATIONS = ("synonym", "derivation", "narrower", "broader", "sister", "antonym", "spelling")
# Those by which one word may name what another does.
NAMING = [at for at, name in enumerate(RELATIONS) if name not in ("sister", "antonym")]
REMEMBERED = 40_000
_COMMON_WORDS = 1000
_WORDNET_PARTS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_CONTENT = (*_WORDNET_PARTS, "NUM", "SYM", "X", "INTJ")
# "Is still contained in" says little more than "is in".
_LIGHT = ("be", "have", "still", "contained", "located", "situated")
_LEAST_SPELLING = 0.7
_KNOWN = 1e-6  # a frequency
# The weights of words that are not content: articles say next to nothing.
_FUNCTION_WORD, _ARTICLE = 0.15, 0.02

Token = tuple[str, str, str]  # word, lemma, universal part of speech


class Lexeme(NamedTuple):
    form: str
    lemma: str
    part: str  # WordNet's letter for the part of speech, or ""
    weight: float  # 0 for punctuation, and near 1 for a rare content word
    frequency: float
    is_content: bool
    is_quantity: bool
    vector: np.ndarray  # of unit length, or zero

    @property
    def is_adjectival(self) -> bool:
        return self.part == "a" or (self.part == "v" and self.form.endswith("ed"))


class Lexicon:
    """A model without WordNet, such as the replica, goes by vectors and spelling."""

    def __init__(self, vectors: WordVectors, wordnet: WordNet | None) -> None:
        self._vectors, self._wordnet = vectors, wordnet
        self._remembered: dict[Token, Lexeme] = {}
        rows, known = vectors.lookup(top_n_list("en", _COMMON_WORDS))
        self._mean = rows.sum(axis=0) / max(int(known.sum()), 1)

    def lexemes(self, tokens: Sequence[Token]) -> list[Lexeme]:
        if len(self._remembered) > REMEMBERED:
            self._remembered = {}
        remembered = self._remembered
        if new := list(dict.fromkeys(token for token in tokens if token not in remembered)):
            remembered.update(zip(new, self._learn(new), strict=True))
        return [remembered[token] for token in tokens]

    def relations(self, a: Lexeme, b: Lexeme) -> tuple[float, ...]:
        """The strength of each of RELATIONS, from a to b."""
        if a.is_quantity or b.is_quantity:
            return (0,) * len(RELATIONS)
        spelling = Indel.normalized_similarity(a.form, b.form, score_cutoff=_LEAST_SPELLING)
        if min(a.frequency, b.frequency) > _KNOWN and a.form[:4] != b.form[:4]:
            spelling = 0  # Neither is a slip or a variant: boat, hat.
        if self._wordnet is None:
            return (0,) * (len(RELATIONS) - 1) + (spelling,)
        x, y = self._wordnet.entry(a.lemma, a.part), self._wordnet.entry(b.lemma, b.part)
        not_in_x, not_in_y = x.senses.isdisjoint, y.senses.isdisjoint
        antonym = not (not_in_x(y.opposite) and not_in_y(x.opposite))
        if not antonym and a.is_adjectival and b.is_adjectival and not_in_x(y.senses):
            # WordNet opposes "sad" to "happy" only by way of "unhappy".
            u, v = self._wordnet.entry(a.form, "a"), self._wordnet.entry(b.form, "a")
            antonym = _opposes(u, v) or _opposes(v, u)
        return (
            not not_in_x(y.senses),
            not (not_in_x(y.derived + y.similar) and not_in_y(x.derived + x.similar)),
            not not_in_y(x.broader),
            not not_in_x(y.broader),
            not x.broader.isdisjoint(y.broader),
            antonym,
            0 if antonym else spelling,
        )

    def _may_be_verb(self, lemma: str) -> bool:
        senses = self._wordnet.entry(lemma, "v").senses if self._wordnet else ()
        return not senses or any(it.endswith(b"v") for it in senses)

    def _learn(self, tokens: list[Token]) -> list[Lexeme]:
        read = [canonical(*token) for token in tokens]
        rows, known = self._vectors.lookup([it.spelling for it in read])
        cased = np.flatnonzero(~known)
        rows[cased], known[cased] = self._vectors.lookup([tokens[at][0] for at in cased.tolist()])
        rows = (rows - self._mean) * known[:, None]
        rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
        lexemes = []
        for (word, _, upos), (spelling, form, lemma, kind), row in zip(
            tokens, read, rows, strict=True
        ):
            if upos == "PROPN" and self._wordnet:  # A headline's capitals hide inflections.
                lemma = self._wordnet.base_form(lemma)
            share = frequency(spelling)
            is_content = is_word(word) and (upos in _CONTENT or kind != "word" or share < 1e-4)
            is_content &= (form, upos) != ("next", "ADV") and {form, lemma}.isdisjoint(_LIGHT)
            if is_content:
                weight = max(HALF_WEIGHT / (HALF_WEIGHT + share), 0.5)
            else:
                weight = is_word(word) * (_ARTICLE if form in ("a", "the") else _FUNCTION_WORD)
            # Vectors put :) beside :( and B beside C.
            is_sign = kind == "symbol" or (kind == "word" and len(form) == 1)
            part, vector = _WORDNET_PARTS.get(upos, ""), row * (not is_sign)
            if part == "v" and form == lemma and not self._may_be_verb(lemma):
                part = "n"  # as in "connected to terminal 2"
            lexemes.append(
                Lexeme(form, lemma, part, weight, share, is_content, kind == "quantity", vector)
            )
        return lexemes


def _opposes(x: Entry, y: Entry) -> bool:
    """Whether an opposite of one adjective is the other, or is like it."""
    opposites = {it for it in x.opposite if it.endswith(b"a")}
    return not opposites.isdisjoint((*y.senses, *y.similar))
