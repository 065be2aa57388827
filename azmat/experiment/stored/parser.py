"""A parser that parses each text once in the life of a workspace."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import cached_property
from pathlib import Path

from azmat.batches import batches
from azmat.experiment.stored.store import BATCH, Store
from azmat.trees.dependencies import Dependencies
from azmat.trees.parsers import open_parser
from azmat.trees.sentence import Parser, Sentence
from azmat.trees.tree import Tree


class Stored:
    def __init__(self, folder: Path, store: Path, threads: int = 1) -> None:
        self._folder = folder
        self.store = Store(store, lambda texts: map(_dump, self.parser.parse(texts)))

    @cached_property
    def parser(self) -> Parser:
        return open_parser(self._folder)

    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        for batch in batches(filter(str.strip, texts), BATCH):
            if tokenized:
                yield from self.parser.parse(batch, tokenized)
            else:
                yield from map(_load, self.store.recall(batch))


def _dump(sentence: Sentence) -> bytes:
    parts = sentence.dependencies, sentence.gcg, sentence.phrase
    values = [[getattr(part, field.name) for field in fields(part)] for part in parts]
    return json.dumps([sentence.text, sentence.source, *values]).encode()


def _load(data: bytes) -> Sentence:
    text, source, (*columns, scheme), *trees = json.loads(data)
    words, lemmas, upos, tags, heads, labels = map(tuple, columns)
    dependencies = Dependencies(words, lemmas, upos, tags, heads, labels, scheme)
    gcg, phrase = (
        Tree(tuple(map(tuple, children)), *map(tuple, rest)) for children, *rest in trees
    )
    return Sentence(text, dependencies, gcg, phrase, source)
