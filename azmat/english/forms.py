"""The plain form in which words are compared: no case, accents or contractions."""

import re
import unicodedata
from functools import lru_cache

NEGATORS = frozenset(
    ("not", "never", "no", "nobody", "nothing", "none", "neither", "nowhere", "without", "hardly")
)
_RESPELLED = {
    **{"n't": "not", "nt": "not", "cannot": "not", "an": "a"},
    **{"'re": "are", "'m": "am", "'ve": "have", "'ll": "will"},
    **{"%": "percent", "$": "dollar", "£": "pound", "€": "euro", "&": "and"},
}
_RESPELLED_BY_PART = {
    "AUX": {"ca": "can", "wo": "will"},
    # A passive changes a pronoun's case.
    "PRON": {"me": "i", "him": "he", "her": "she", "us": "we", "them": "they"},
}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_LARGER = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBERS = {
    **{word: value for value, word in enumerate(f"{_SMALL} {_LARGER}".split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), start=2)},
}
_NUMERAL = re.compile(r"-?(\d[\d,]{0,20})?\.?\d{1,20}", re.ASCII)
_INNER_MARKS = re.compile(r"[-._'/\u0300-\u036f]")


@lru_cache(maxsize=50_000)
def is_word(token: str) -> bool:
    """Letters, digits and symbols carry meaning; punctuation is left out."""
    marks = token.strip("`")  # Unicode counts this quotation mark among the symbols.
    return token in _RESPELLED or any(unicodedata.category(c)[0] in "LNS" for c in marks)


def spelled_out(word: str, lemma: str, upos: str) -> tuple[str, str]:
    """The word and its lemma in lower case, a contraction or symbol written in full."""
    lower = word.lower().replace("’", "'")
    full = _RESPELLED.get(lower) or _RESPELLED_BY_PART.get(upos, {}).get(lower)
    return (full, full) if full else (lower, lemma.lower())


def number(word: str) -> str | None:
    """One spelling for each value: "1,000" and "1000.0" agree, as do "two" and "2"."""
    value = float(word.replace(",", "")) if _NUMERAL.fullmatch(word) else _NUMBERS.get(word)
    return None if value is None else repr(float(value))


def plain(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word
    return _INNER_MARKS.sub("", unicodedata.normalize("NFD", word)) or word
