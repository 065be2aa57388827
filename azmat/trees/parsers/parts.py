"""One tree of each kind for a text, however many sentences a constituency parser saw in it."""

from collections.abc import Iterable
from typing import NamedTuple

from azmat.errors import tell
from azmat.trees.analysis import analyse
from azmat.trees.constituents import Spans, penn_tree
from azmat.trees.sentence import FALLBACK, Sentence
from azmat.trees.tree import Dependencies, join_roots


class Word(NamedTuple):
    text: str
    lemma: str
    upos: str
    tag: str
    head: int  # counted from 0 within its part; -1 at a root
    label: str  # UD's


class Part(NamedTuple):
    words: list[Word]
    spans: Spans


def join_parts(parts: Iterable[Part]) -> tuple[Dependencies, Spans]:
    words: list[Word] = []
    spans: Spans = {}
    for part in parts:
        shift = len(words)
        words += [word._replace(head=word.head + shift * (word.head >= 0)) for word in part.words]
        spans |= {(start + shift, end + shift): label for (start, end), label in part.spans.items()}
    texts, lemmas, upos, tags, heads, labels = zip(*words, strict=True)
    return Dependencies(texts, lemmas, upos, tags, *join_roots(heads, labels, upos), "ud"), spans


def sentence_of(text: str, parse: Dependencies, spans: Spans | None, trouble: str) -> Sentence:
    """Without spans, the phrase tree is projected. Any ``trouble`` makes it a reported fallback."""
    phrase = None if spans is None else penn_tree(analyse(parse), spans)
    if trouble:
        tell(f"fallback tree for {text[:60]!r}{'...' * (len(text) > 60)}: {trouble}")
    return Sentence(text, parse, phrase=phrase, source=FALLBACK if trouble else "parser")
