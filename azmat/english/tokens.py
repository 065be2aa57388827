"""The tokens of a normalised text: which carry meaning, and the form in which they are compared.

``azmat.english.forms`` does the same for text as it was given, which the first models read.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from azmat.english import forms
from azmat.english.frequency import uncontracted

_EMOTICON = re.compile(r">?[:;=]['o-]?(?:[()\[\]/|*]+|[DPpOo])|\(-[:;]|([-;@*])_+\1|</?3+")
_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
_QUANTITY = re.compile(r"[-+±~]?[$£€v]?\.?\d+(?:[-+−.,:/^e]\d+)*(?:st|nd|rd|th|s)?")
_ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd"}
_CLITICS = {("'s", "be"): "is", ("'s", "have"): "has", ("'d", "have"): "had"}


class Canonical(NamedTuple):
    """Two tokens are the same word if their forms or their lemmas are equal.

    A quantity is a number, ordinal, time, version or numeric date: two with different forms
    conflict. A symbol is an emoticon, emoji, operator or name such as C♯. Word vectors put :)
    beside :( and + beside −, so a symbol should resemble only itself.
    """

    spelling: str  # under which to look up the token's vector and frequency
    form: str
    lemma: str
    kind: Literal["word", "quantity", "symbol"]


@lru_cache(maxsize=50_000)
def is_word(token: str) -> bool:
    """Letters, digits, symbols and emoticons carry meaning; punctuation is left out."""
    if _SKIN_TONE.fullmatch(token):
        return False
    return forms.is_word(token) or bool(_EMOTICON.fullmatch(token))


def canonical(word: str, lemma: str, upos: str) -> Canonical:
    if _EMOTICON.fullmatch(word):  # Neither a nose nor a repeated mouth changes the face.
        face = re.sub(r"(?<=[:;])[-o](?=.)|(?<=(.))\1+", "", re.sub("^=", ":", word)).lower()
        return Canonical(face, face, face, "symbol")
    lower, lemma = forms.spelled_out(word, lemma, upos)
    if upos == "AUX" and lower.startswith("'"):
        lower = _CLITICS.get((lower, lemma)) or uncontracted([lower])[0]
        lemma = lower if lemma.startswith("'") else lemma
    if value := _quantity(lower, upos):
        return Canonical(lower, value, value, "quantity")
    if lower.endswith(("♯", "++")) or not any(map(str.isalnum, lower)):
        return Canonical(lower, lower, lower, "symbol")
    if any(map(str.isdigit, lower)):  # Marks between digits tell codes apart: A1.23, A12.3.
        return Canonical(lower, lower, lower, "word")
    return Canonical(lower, forms.plain(lower), forms.plain(lemma), "word")


def _quantity(lower: str, upos: str) -> str | None:
    if _QUANTITY.fullmatch(lower):
        return re.sub(r"^[+v]|^(-?\d+)\.0$", r"\1", lower)
    if upos == "ADJ" and lower in _ORDINALS:
        return _ORDINALS[lower]
    if upos == "NUM" and lower.isalpha() and (value := forms.number(lower)):
        return value.removesuffix(".0")
    return None
