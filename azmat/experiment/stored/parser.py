"""A parser that parses each text once in the life of a workspace."""

import json
from collections.abc import Iterable, Iterator
from functools import cached_property

from azmat.experiment.stored.store import BATCH, Store
from azmat.text import batches
from azmat.trees.parsers import open_parser
from azmat.trees.sentence import Parser, Sentence
from azmat.trees.table import from_row, to_row


class Stored(Store):
    @cached_property
    def parser(self) -> Parser:
        return open_parser(self._source)

    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        for batch in batches(filter(str.strip, texts), BATCH):
            if tokenized:
                yield from self.parser.parse(batch, tokenized)
            else:
                yield from map(from_row, map(json.loads, self.recall(batch)))

    def _compute(self, texts: list[str]) -> Iterator[bytes]:
        return (json.dumps(to_row(sentence)).encode() for sentence in self.parser.parse(texts))
