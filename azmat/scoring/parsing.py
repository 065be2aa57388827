"""From a caller's pairs to parsed sentences, in bounded memory."""

import gc
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, TypeAlias

import pandas as pd

from azmat.errors import AzmatError
from azmat.systems.system import ParsedPair
from azmat.text import normalise
from azmat.trees.parsers import open_parser
from azmat.trees.sentence import Parser, Sentence

TextPair = tuple[str, str]
Pairs: TypeAlias = Iterable[Sequence[str | None]] | pd.DataFrame

CHUNK_PAIRS = 200
CHUNK_CHARACTERS = 40_000
# Words of parsed sentences kept for reuse: some 2,000 sentences, or 50,000 when training.
STREAMING_WORDS = 25_000
TRAINING_WORDS = 600_000
# A parser keeps every word form it meets, so it is reopened after this many.
MOST_WORD_FORMS = 100_000


def text_pairs(pairs: Pairs) -> Iterator[TextPair]:
    """Normalised pairs, from any iterable of two texts, or an array or frame of two columns."""
    rows = pairs.itertuples(index=False) if isinstance(pairs, pd.DataFrame) else pairs
    for number, pair in enumerate(rows):
        unordered = isinstance(pair, str | bytes | Mapping | Set)
        if unordered or not hasattr(pair, "__len__") or len(pair) != 2:
            raise AzmatError(
                f"item {number} is not a pair of sentences: {pair!r:.80}. "
                'Give a list such as [("A dog runs", "It rains")], or a table of two columns.'
            )
        a, b = pair
        yield _text(a, number), _text(b, number)


def _text(value: Any, number: int) -> str:
    if isinstance(value, str):
        # A lone surrogate, as from a mis-decoded command line, would crash the parser.
        return normalise(value.encode(errors="replace").decode())
    if pd.isna(value) is True:
        return ""
    if isinstance(value, int | float):
        return str(value)
    raise AzmatError(f"item {number}: a sentence must be a string, not {type(value).__name__}")


def chunked(pairs: Iterable[TextPair]) -> Iterator[list[TextPair]]:
    """Few enough pairs, and little enough text, for their node vectors to fit in memory."""
    chunk, characters = [], 0
    for pair in pairs:
        chunk.append(pair)
        characters += len(pair[0]) + len(pair[1])
        if len(chunk) == CHUNK_PAIRS or characters >= CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


class CachingParser:
    """Parses a sentence only if it is not among the most recently used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.capacity = STREAMING_WORDS
        self._parser: Parser | None = None
        self._word_forms: set[str] = set()
        self._recent: OrderedDict[str, Sentence] = OrderedDict()
        self._words = 0
        self._lock = Lock()

    def parse_pairs(self, pairs: Sequence[TextPair]) -> list[ParsedPair]:
        texts = dict.fromkeys(text for pair in pairs for text in pair)
        with self._lock:
            for sentence in self._parse([text for text in texts if text not in self._recent]):
                self._recent[sentence.text] = sentence
                self._word_forms.update(sentence.words)
                self._words += len(sentence.words)
            parsed = [(self._recent[a], self._recent[b]) for a, b in pairs]
            for text in texts:
                self._recent.move_to_end(text)
            while self._words > self.capacity:
                self._words -= len(self._recent.popitem(last=False)[1].words)
        return parsed

    def _parse(self, texts: list[str]) -> Iterable[Sentence]:
        if not texts:
            return ()
        if len(self._word_forms) > MOST_WORD_FORMS:
            self._parser, self._word_forms = None, set()
            gc.collect()  # or the old parser would still be there while the new one loads
        if self._parser is None:
            self._parser = open_parser(self.folder)
        return self._parser.parse(texts)


@lru_cache(maxsize=2)
def shared_parser(folder: Path, checksum: str) -> CachingParser:
    """One for all the models of a process, such as the clones in a grid search."""
    return CachingParser(folder)
