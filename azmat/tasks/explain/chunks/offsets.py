"""Where a parser's tokens lie in the text as it was given."""

from azmat.english.normalisation import source_spans
from azmat.english.rewriting import Span
from azmat.trees.sentence import Sentence


def token_spans(text: str, sentence: Sentence) -> list[Span]:
    return source_spans(text, sentence.text, sentence.words)
