"""Which tokens carry meaning, and the plain form in which they are compared."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from azmat.english.frequency import uncontracted
from azmat.english.rewriting import SPELLINGS

NEGATORS = frozenset(
    ("not", "never", "no", "nobody", "nothing", "none", "neither", "nowhere", "without", "hardly")
)
_NUMERAL = re.compile(r"-?(\d[\d,]{0,20})?\.?\d{1,20}", re.ASCII)
_INNER_MARKS = re.compile(r"[-._'/\u0300-\u036f]")

_EMOTICON = re.compile(r">?[:;=]['o-]?(?:[()\[\]/|*]+|[DPpOo])|\(-[:;]|([-;@*])_+\1|</?3+")
_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
_QUANTITY = re.compile(r"[-+±~]?[$£€v]?\.?\d+(?:[-+−.,:/^e]\d+)*(?:st|nd|rd|th|s)?")
_ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd"}
_CLITICS = {("'s", "be"): "is", ("'s", "have"): "has", ("'d", "have"): "had"}


@lru_cache(maxsize=50_000)
def is_plain_word(token: str) -> bool:
    """Letters, digits and symbols carry meaning; punctuation is left out."""
    marks = token.strip("`")  # Unicode counts this quotation mark among the symbols.
    return token in SPELLINGS["in_full"] or any(unicodedata.category(c)[0] in "LNS" for c in marks)


def spelled_out(word: str, lemma: str, upos: str) -> tuple[str, str]:
    """The word and its lemma in lower case, a contraction or symbol written in full."""
    lower = word.lower().replace("’", "'")
    full = SPELLINGS["in_full"].get(lower) or SPELLINGS["in_full_by_part"].get(upos, {}).get(lower)
    return (full, full) if full else (lower, lemma.lower())


def number(word: str) -> str | None:
    """One spelling for each value: "1,000" and "1000.0" agree, as do "two" and "2"."""
    value = word.replace(",", "") if _NUMERAL.fullmatch(word) else SPELLINGS["numbers"].get(word)
    return None if value is None else repr(float(value))


def plain(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word
    return _INNER_MARKS.sub("", unicodedata.normalize("NFD", word)) or word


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
    """Emoticons carry meaning too, and a skin tone has none of its own."""
    return bool(_EMOTICON.fullmatch(token)) or (is_plain_word(token) and not _TONE.fullmatch(token))


def canonical(word: str, lemma: str, upos: str) -> Canonical:
    if _EMOTICON.fullmatch(word):  # Neither a nose nor a repeated mouth changes the face.
        face = re.sub(r"(?<=[:;])[-o](?=.)|(?<=(.))\1+", "", re.sub("^=", ":", word)).lower()
        return Canonical(face, face, face, "symbol")
    lower, lemma = spelled_out(word, lemma, upos)
    if upos == "AUX" and lower.startswith("'"):
        lower = _CLITICS.get((lower, lemma)) or uncontracted([lower])[0]
        lemma = lower if lemma.startswith("'") else lemma
    if value := _quantity(lower, upos):
        return Canonical(lower, value, value, "quantity")
    if lower.endswith(("♯", "++")) or not any(map(str.isalnum, lower)):
        return Canonical(lower, lower, lower, "symbol")
    if any(map(str.isdigit, lower)):  # Marks between digits tell codes apart: A1.23, A12.3.
        return Canonical(lower, lower, lower, "word")
    return Canonical(lower, plain(lower), plain(lemma), "word")


def _quantity(lower: str, upos: str) -> str | None:
    if _QUANTITY.fullmatch(lower):
        return re.sub(r"^[+v]|^(-?\d+)\.0$", r"\1", lower)
    if upos == "ADJ" and lower in _ORDINALS:
        return _ORDINALS[lower]
    if upos == "NUM" and lower.isalpha() and (value := number(lower)):
        return value.removesuffix(".0")
    return None
