"""A parsed input, and the protocol of the parsers that make one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, Protocol

from azmat.trees.analysis import analyse
from azmat.trees.constituents import gcg_tree, phrase_tree
from azmat.trees.dependencies import Dependencies
from azmat.trees.tree import Tree

TreeKind = Literal["gcg", "phrase"]
FALLBACK = "fallback"


class Sentence:
    """One input with exactly one tree of each kind, both over ``dependencies.words``.

    A tree that is not given is derived from the dependencies when it is first asked for.
    """

    __slots__ = ("_gcg", "_phrase", "dependencies", "source", "text")

    def __init__(
        self,
        text: str,
        dependencies: Dependencies,
        gcg: Tree | None = None,
        phrase: Tree | None = None,
        source: str = "parser",
    ) -> None:
        self.text = text
        self.dependencies = dependencies
        self._gcg = gcg
        self._phrase = phrase
        # "parser", FALLBACK where it failed, or the kinds of own parse used, as in "conllu+penn".
        self.source = source

    @property
    def words(self) -> tuple[str, ...]:
        return self.dependencies.words

    @property
    def gcg(self) -> Tree:
        if self._gcg is None:
            self._gcg = gcg_tree(analyse(self.dependencies))
        return self._gcg

    @property
    def phrase(self) -> Tree:
        if self._phrase is None:
            self._phrase = phrase_tree(analyse(self.dependencies))
        return self._phrase

    def tree(self, kind: TreeKind) -> Tree:
        return self.gcg if kind == "gcg" else self.phrase

    def __eq__(self, other: object) -> bool:
        fields = ("text", "dependencies", "gcg", "phrase", "source")
        return isinstance(other, Sentence) and all(
            getattr(self, field) == getattr(other, field) for field in fields
        )

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"Sentence({self.text!r})"


ParsedPair = tuple[Sentence, Sentence]
Parse = Callable[[Sequence[str]], list[Sentence]]


class Parser(Protocol):
    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        """One sentence per non-blank text, in order, a batch at a time."""
