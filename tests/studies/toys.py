"""Toy sentences and vectors, small enough to work out by hand."""

from dataclasses import dataclass

import numpy as np

from azmat.trees.tree import Tree

TABLE = {
    "red": [1, 0, 0],
    "ball": [0, 1, 0],
    "blue": [0.6, 0, 0.8],
    "rolls": [0, 0, 1],
    ".": [1, 1, 1],
}


class ToyVectors:
    dimensions = 3

    def lookup(self, words):
        vectors = np.array([TABLE.get(word, [0, 0, 0]) for word in words], dtype=np.float32)
        return vectors, np.array([word in TABLE for word in words])


@dataclass(frozen=True)
class ToySentence:
    """Left-branching and head-final: ((red ball) rolls)."""

    text: str

    @property
    def words(self):
        return tuple(self.text.split())

    def tree(self, kind="gcg"):
        n = len(self.words)
        heads = (*range(n), *range(1, n))
        return Tree(
            children=tuple((n + i - 1 if i else 0, i + 1) for i in range(n - 1)),
            categories=tuple("V" if self.words[head] == "rolls" else "N" for head in heads),
            formal_heads=heads,
            content_heads=heads,
            operations=("Ma",) * (n - 1),
            relations=("amod",) * (n - 1),
        )


def compose(composer, text):
    sentence = ToySentence(text)
    return composer.compose([sentence], [sentence.tree()])[0]


def toy_pairs(*texts):
    return [(ToySentence(a), ToySentence(b)) for a, b in texts]
