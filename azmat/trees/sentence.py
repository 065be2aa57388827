"""A parsed input, and the protocol of the parsers that make one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from azmat.trees.tree import Tree

TreeKind = Literal["gcg", "phrase"]


@dataclass(frozen=True)
class Dependencies:
    """One dependency tree over at least one word. Every tuple has one entry per word."""

    words: tuple[str, ...]
    lemmas: tuple[str, ...]
    upos: tuple[str, ...]
    tags: tuple[str, ...]  # Penn Treebank tags
    heads: tuple[int, ...]  # -1 at the single root
    labels: tuple[str, ...]
    scheme: Literal["clearnlp", "ud"]


@dataclass(frozen=True)
class Sentence:
    """One input with exactly one tree of each kind, both over ``dependencies.words``."""

    text: str
    dependencies: Dependencies
    gcg: Tree
    phrase: Tree

    @property
    def words(self) -> tuple[str, ...]:
        return self.dependencies.words

    def tree(self, kind: TreeKind) -> Tree:
        return self.gcg if kind == "gcg" else self.phrase


class Parser(Protocol):
    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        """One sentence per non-blank text, in order, a batch at a time."""
