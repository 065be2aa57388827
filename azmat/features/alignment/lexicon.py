"""What is known of a word out of context, worked out once per word."""

import math
import re
import unicodedata
import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from azmat.features.alignment.space import Space
from azmat.features.alignment.wordnet import Entry, WordNet
from azmat.features.frequency import HALF_WEIGHT, frequency
from azmat.vectors.source import WordVectors

REMEMBERED = 30_000
TRAITS = ("frequency", "norm", "known", "number", "negator", "content")

_RESPELLED = {
    **{"n't": "not", "nt": "not", "cannot": "not", "ca": "can", "wo": "will", "an": "a"},
    **{"'re": "are", "'m": "am", "'ve": "have", "'ll": "will"},
    **{"%": "percent", "$": "dollar", "£": "pound", "€": "euro", "&": "and"},
    # A passive changes a pronoun's case.
    **{"him": "he", "her": "she", "them": "they", "me": "i"},
}
_NEGATORS = frozenset(
    ("not", "never", "no", "nobody", "nothing", "none", "neither", "nowhere", "without", "hardly")
)
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_LARGER = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBERS = {
    **{word: value for value, word in enumerate(f"{_SMALL} {_LARGER}".split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), start=2)},
}
_NUMERAL = re.compile(r"-?(\d[\d,]{0,20})?\.?\d{1,20}", re.ASCII)
_INNER_MARKS = re.compile(r"[-._'/\u0300-\u036f]")
_WORDNET_PARTS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


@dataclass(slots=True)
class Lexeme:
    form: str  # without case, accents or inner punctuation; a number's value
    lemma: str
    part: str  # WordNet's letter for the part of speech, or ""
    is_number: bool
    is_content: bool
    is_known: bool  # to the word vectors; a number needs no vector
    row: np.ndarray  # TRAITS, then the unit vector
    # Filled in by Lexicon.describe, which most words never need.
    entry: Entry | None = None
    trigrams: frozenset[str] = frozenset()
    links: frozenset[str | bytes] = frozenset()


class Lexicon:
    def __init__(self, vectors: WordVectors, space: Space, wordnet: WordNet) -> None:
        self.vectors, self.space, self.wordnet = vectors, space, wordnet
        self.lexeme = lru_cache(maxsize=REMEMBERED)(self._lexeme)

    def describe(self, lexeme: Lexeme) -> Lexeme:
        """Two words can be related only if their ``links`` meet."""
        if lexeme.entry is None:
            padded = f"<{lexeme.form}>"
            if not lexeme.is_number:
                lexeme.trigrams = frozenset(padded[i : i + 3] for i in range(len(padded) - 2))
            entry = self.wordnet.entry(lexeme.lemma, lexeme.part)
            lexeme.links = frozenset().union(lexeme.trigrams, *entry)
            lexeme.entry = entry
        return lexeme

    def _lexeme(self, word: str, lemma: str, upos: str) -> Lexeme:
        lower = word.lower().replace("’", "'")
        lemma = lemma.lower()
        if lower in _RESPELLED:
            lower = lemma = _RESPELLED[lower]
        elif upos == "PROPN":  # In a headline, any word with a capital may be tagged as a name.
            lemma = self.wordnet.base_form(lemma)
        value = float(lower.replace(",", "")) if _NUMERAL.fullmatch(lower) else _NUMBERS.get(lower)
        form = _plain(lower) if value is None else repr(float(value))

        rows, known = self.vectors.lookup([lower, word, lemma])
        if known.any():
            # Half the word's own vector and half its lemma's.
            own = rows[known.argmax()]
            vector = self.space.project((own + rows[2]) / 2 if known[2] else own)
        else:
            # Unknown words resemble themselves and nothing else.
            random = np.random.default_rng(zlib.crc32(form.encode(errors="replace")))
            vector = random.standard_normal(len(rows[0])) / math.sqrt(len(rows[0]))
        norm = math.sqrt(vector @ vector)

        share = frequency(lower)
        is_content = upos in _WORDNET_PARTS or share < HALF_WEIGHT / 4
        is_number, is_known = value is not None, value is not None or bool(known.any())
        traits = (share, norm, is_known, is_number, lower in _NEGATORS, is_content)
        row = np.concatenate([traits, vector / (norm or 1)], dtype=np.float32)
        lemma = form if is_number else _plain(lemma)
        part = _WORDNET_PARTS.get(upos, "")
        return Lexeme(form, lemma, part, is_number, is_content, is_known, row)


def _plain(word: str) -> str:
    return _INNER_MARKS.sub("", unicodedata.normalize("NFD", word)) or word


@lru_cache(maxsize=REMEMBERED)
def is_word(token: str) -> bool:
    """Letters, digits and symbols carry meaning; punctuation is left out."""
    return token in _RESPELLED or any(unicodedata.category(c)[0] in "LNS" for c in token.strip("`"))
