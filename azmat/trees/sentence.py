"""A parsed input, its phrases' labels, and the protocol of the parsers that make one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Literal, Protocol

from azmat.errors import AzmatError
from azmat.trees.analysis import analyse
from azmat.trees.constituents import gcg_tree, phrase_tree, valence
from azmat.trees.tree import Dependencies, Tree

TreeKind = Literal["gcg", "phrase"]
FALLBACK = "fallback"
LABEL_SETS = ("gcg", "dependency", "fine")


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
        self.text, self.dependencies, self._gcg, self._phrase = text, dependencies, gcg, phrase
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
        fields = attrgetter("text", "dependencies", "gcg", "phrase", "source")
        return isinstance(other, Sentence) and fields(self) == fields(other)

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"Sentence({self.text!r})"


ParsedPair = tuple[Sentence, Sentence]
Parse = Callable[[Sequence[str]], list[Sentence]]


class Parser(Protocol):
    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        """One sentence per non-blank text, in order, a batch at a time."""


def phrase_labels(sentence: Sentence, tree: Tree, label_set: str) -> tuple[str, ...]:
    """One label per phrase, by which it selects its associative matrix.

    gcg: the argument's number (1 subject, 2 object, 3 second object), mod, conj or nonlocal.
    dependency: the parser's label. fine: that and the content head's part of speech.
    """
    if label_set == "dependency":
        return tree.relations
    if label_set == "fine":
        upos, heads = sentence.dependencies.upos, tree.content_heads[tree.n_leaves :]
        return tuple(f"{r}/{upos[head]}" for r, head in zip(tree.relations, heads, strict=True))
    if label_set == "gcg":
        joins = zip(tree.operations, tree.children, strict=True)
        return tuple(_numbered(how, tree.categories[both[how[1] != "b"]]) for how, both in joins)
    raise AzmatError(f"unknown label set {label_set!r}: choose from {', '.join(LABEL_SETS)}")


@lru_cache(maxsize=4096)
def _numbered(operation: str, functor: str) -> str:
    if operation[0] != "A":
        return {"M": "mod", "C": "conj", "N": "nonlocal"}[operation[0]]
    # A functor takes its last argument first, so the number still wanted is this one's number.
    return str(min(max(valence(functor), 1), 3))
