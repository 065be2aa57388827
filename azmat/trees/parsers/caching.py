"""A parser that remembers recent sentences, in bounded memory."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from azmat.forking import fork_waits
from azmat.trees.parsers import open_parser
from azmat.trees.sentence import Parser, Sentence

# Words of parsed sentences kept for reuse: some 2,000 sentences, or 50,000 when training.
STREAMING_WORDS = 25_000
TRAINING_WORDS = 600_000


class CachingParser:
    """Opens the parser only once there is something to parse."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.capacity = STREAMING_WORDS
        self._parser: Parser | None = None
        self._recent: OrderedDict[str, Sentence] = OrderedDict()
        self._words = 0

    def __call__(self, texts: Sequence[str]) -> list[Sentence]:
        with fork_waits():
            if new := [text for text in dict.fromkeys(texts) if text not in self._recent]:
                self._parser = self._parser or open_parser(self.folder)
                for sentence in self._parser.parse(new):
                    self._recent[sentence.text] = sentence
                    self._words += len(sentence.words)
            parsed = [self._recent[text] for text in texts]
            for text in texts:
                self._recent.move_to_end(text)
            while self._words > self.capacity:
                self._words -= len(self._recent.popitem(last=False)[1].words)
        return parsed


@lru_cache(maxsize=2)
def shared_parser(folder: Path, checksum: str) -> CachingParser:
    """One for all the models of a process, such as the clones in a grid search."""
    return CachingParser(folder)
