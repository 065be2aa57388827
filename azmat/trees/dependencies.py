"""A dependency tree as a parser or a treebank gives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Scheme = Literal["clearnlp", "ud"]


@dataclass(frozen=True)
class Dependencies:
    """One dependency tree over at least one word. Every tuple has one entry per word."""

    words: tuple[str, ...]
    lemmas: tuple[str, ...]
    upos: tuple[str, ...]
    tags: tuple[str, ...]  # Penn Treebank tags
    heads: tuple[int, ...]  # -1 at the single root
    labels: tuple[str, ...]
    scheme: Scheme


def join_roots(
    heads: Sequence[int], labels: Sequence[str], upos: Sequence[str]
) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Make one tree of a forest: the first root that is a word governs the others."""
    if heads.count(-1) == 1:
        return tuple(heads), tuple(labels)
    heads, labels = list(heads), list(labels)
    roots = [word for word, head in enumerate(heads) if head < 0]
    top = next((root for root in roots if upos[root] != "PUNCT"), roots[0])
    for root in roots:
        if root != top:
            heads[root] = top
            labels[root] = "punct" if upos[root] == "PUNCT" else "parataxis"
    return tuple(heads), tuple(labels)


def dependents_of(heads: Sequence[int]) -> list[list[int]]:
    """Each word's dependents, left to right. An extra last entry, at -1, holds the root."""
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads):
        dependents[head].append(word)
    return dependents


def top_down(dependents: Sequence[Sequence[int]]) -> list[int]:
    """The words that the root reaches, every head before its dependents."""
    order = list(dependents[-1])
    for word in order:
        order += dependents[word]
    return order
