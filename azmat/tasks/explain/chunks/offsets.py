"""Where a parser's tokens lie in the text as it was given."""

import re

from azmat.english.normalisation import normalise_english, source_spans, verbatim_spans
from azmat.english.rewriting import Span
from azmat.text import normalise
from azmat.trees.sentence import Sentence

_WORD = re.compile(r"\w+")


def token_spans(text: str, sentence: Sentence) -> list[Span]:
    """A system may have parsed the text as it was, or tidied, or with its typos mended too."""
    if sentence.text == normalise(text):
        return verbatim_spans(text, sentence.words)
    words = zip(_WORD.findall(normalise_english(text)), _WORD.findall(sentence.text), strict=False)
    return source_spans(text, sentence.words, {old: new for old, new in words if old != new})
