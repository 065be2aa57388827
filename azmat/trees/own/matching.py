"""Recognise one sentence under different tokenisations and treebank escapes."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate

from azmat.text import normalise
from azmat.trees.brackets import unescape
from azmat.trees.constituents import Constituents, Spans

# Treebanks write these in ASCII, and disagree on single and double quotes.
_PLAIN = str.maketrans({**dict.fromkeys('"“”„«»`‘’', "'"), **dict.fromkeys("–—", "--")})


def sentence_key(text: str) -> str:
    """The characters of a text, without white space and with one form of each mark."""
    text = text.replace("``", '"').replace("''", '"')
    plain = unicodedata.normalize("NFKD", "".join(map(unescape, normalise(text).split())))
    return plain.translate(_PLAIN).replace(" ", "")


def spans_over(words: Sequence[str], tree: Constituents) -> Spans | None:
    """A tree's spans over another tokenisation, less those that would cut a word.

    None if the two do not spell the same sentence.
    """
    if tuple(words) == tree.words:
        return tree.spans
    ours, theirs = list(map(sentence_key, words)), list(map(sentence_key, tree.words))
    if "".join(ours) != "".join(theirs):
        return None
    word_at = {offset: word for word, offset in enumerate(accumulate(map(len, ours), initial=0))}
    moved = [word_at.get(offset, -1) for offset in accumulate(map(len, theirs), initial=0)]
    return {
        (moved[start], moved[end]): label
        for (start, end), label in tree.spans.items()
        if 0 <= moved[start] < moved[end]
    }
