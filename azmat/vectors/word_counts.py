"""Texts on which to measure coverage, as counts of their words."""

from collections import Counter
from itertools import islice
from pathlib import Path

from azmat.tables.decoding import read_lines
from azmat.text import normalise


def count_words(path: Path) -> Counter[str]:
    """The tokens of a plain text file, split as the default parser splits them."""
    from spacy.lang.en import English

    tokenizer = English().tokenizer
    return Counter(token.text for line in read_lines(path) for token in tokenizer(normalise(line)))


def common_english(words: int = 10_000) -> Counter[str]:
    """The commonest English words, each counted as often as in ten million words of text."""
    from wordfreq import get_frequency_dict

    # Letters only: wordfreq keeps "don't" whole and writes numbers as zeros; parsers do neither.
    entries = ((w, f) for w, f in get_frequency_dict("en", "small").items() if w.isalpha())
    return Counter({word: round(frequency * 1e7) for word, frequency in islice(entries, words)})
