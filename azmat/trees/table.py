"""Parsed sentences as Parquet: one row per sentence, one list column per field."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from azmat.artifacts import open_table, write_batches
from azmat.errors import AzmatError
from azmat.text import batches
from azmat.trees.sentence import FALLBACK, Sentence, TreeKind
from azmat.trees.tree import Dependencies, Tree

BATCH = 2048
SOURCES = ("parser", "conllu", "penn", "gcg", FALLBACK)
KINDS: tuple[TreeKind, ...] = ("gcg", "phrase")

_TEXTS, _NUMBERS = pa.list_(pa.string()), pa.list_(pa.int32())
_WORD_FIELDS = "words", "lemmas", "upos", "tags", "heads", "labels"
# Tree.children is stored as two columns, left and right, before these.
_TREE_FIELDS = "categories", "formal_heads", "content_heads", "operations", "relations"
_TREES = (f"{kind}_{name}" for kind in KINDS for name in ("left", "right", *_TREE_FIELDS))
_LISTS = *_WORD_FIELDS, *_TREES
SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("text", "source", "scheme")]
    + [(name, _NUMBERS if name.endswith(("heads", "left", "right")) else _TEXTS) for name in _LISTS]
)


def write_sentences(path: Path, sentences: Iterable[Sentence]) -> None:
    """Write any number of sentences, none included, holding one batch in memory."""

    def tables() -> Iterator[pa.Table]:
        yield SCHEMA.empty_table()
        for batch in batches(map(to_row, sentences), BATCH):
            yield pa.table([list(column) for column in zip(*batch, strict=True)], schema=SCHEMA)

    write_batches(path, tables())


def parse_sources(paths: Iterable[Path]) -> dict[str, int]:
    """How many sentences have only the parser's trees, each kind of own parse, or a fallback."""
    found = (batch.to_pydict() for path in paths for batch in _batches(path, ["text", "source"]))
    sources = dict(chain.from_iterable(zip(*batch.values(), strict=True) for batch in found))
    counts = Counter(kind for source in sources.values() for kind in source.split("+"))
    return {kind: counts[kind] for kind in SOURCES}


def fallback_note(path: Path) -> str:
    """For the log of the stage that wrote the file."""
    count = sum(map(len, _batches(path, ["source"])))
    return f"{count:,} sentences, {parse_sources([path])[FALLBACK]:,} of them with a fallback tree"


def to_row(sentence: Sentence) -> list[Any]:
    row: list[Any] = [sentence.text, sentence.source, sentence.dependencies.scheme]
    row += [getattr(sentence.dependencies, name) for name in _WORD_FIELDS]
    for kind in KINDS:
        tree = sentence.tree(kind)
        row += [[left for left, _ in tree.children], [right for _, right in tree.children]]
        row += [getattr(tree, name) for name in _TREE_FIELDS]
    return row


def from_row(row: Sequence[Any]) -> Sentence:
    (text, source, scheme), cells = row[:3], list[Any](map(tuple, row[3:]))
    gcg, phrase = (Tree(tuple(zip(*c[:2], strict=True)), *c[2:]) for c in (cells[6:13], cells[13:]))
    return Sentence(text, Dependencies(*cells[:6], scheme), gcg, phrase, source)  # type: ignore[call-arg]


def _batches(path: Path, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    for shard in sorted(path.glob("*.parquet")) if path.is_dir() else [path]:
        with open_table(shard) as table:
            if table.schema_arrow.names != SCHEMA.names:
                raise AzmatError(f"{shard}: not a table of parsed sentences")
            # By row group, or Arrow reads ahead and memory grows with the file.
            for group in range(table.num_row_groups):
                yield from table.read_row_group(group, columns, use_threads=False).to_batches()


class _Block:
    """A batch of rows as flat arrays, in which equal strings are one object."""

    def __init__(self, batch: pa.RecordBatch) -> None:
        self.texts, self._sources, self._schemes = (c.to_pylist() for c in batch.columns[:3])
        self._columns = []
        for column in batch.columns[3:]:
            values = column.values
            if pa.types.is_string(values.type):
                coded = values.dictionary_encode()
                flat = np.array(coded.dictionary.to_pylist(), object)[coded.indices.to_numpy()]
            else:
                flat = values.to_numpy().copy()
            self._columns.append((flat, memoryview(column.offsets.to_numpy().copy())))

    def sentence(self, row: int) -> Sentence:
        cells = (flat[offsets[row] : offsets[row + 1]].tolist() for flat, offsets in self._columns)
        return from_row([self.texts[row], self._sources[row], self._schemes[row], *cells])


class _Stream:
    """The sentences of files, or of folders of shards, read afresh on every pass."""

    def __init__(self, *paths: Path) -> None:
        self._paths = paths

    def __iter__(self) -> Iterator[Sentence]:
        for block in (_Block(batch) for path in self._paths for batch in _batches(path)):
            yield from map(block.sentence, range(len(block.texts)))


class _Sentences(Mapping[str, Sentence]):
    """The sentences of a file, or of a folder of shards, by their text."""

    def __init__(self, path: Path) -> None:
        blocks = map(_Block, _batches(path))
        self._places = {text: (one, row) for one in blocks for row, text in enumerate(one.texts)}

    def __getitem__(self, text: str) -> Sentence:
        block, row = self._places[text]
        return block.sentence(row)

    def __contains__(self, text: object) -> bool:
        return text in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


iter_sentences, read_sentences = _Stream, _Sentences
