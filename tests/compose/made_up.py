"""Sentences with trees of any shape, and small word vectors, without a parser."""

import numpy as np

from azmat.trees.sentence import Sentence
from azmat.trees.tree import Dependencies, Tree

WORDS = [f"w{number}" for number in range(30)]
LABELS = ("amod", "nsubj", "dobj")


class Vectors:
    def __init__(self, table):
        self.table = {word: np.array(row, dtype=np.float32) for word, row in table.items()}
        self.dimensions = len(next(iter(table.values())))

    def lookup(self, words):
        rows = [self.table.get(word, np.zeros(self.dimensions)) for word in words]
        known = np.array([word in self.table for word in words], dtype=bool)
        return np.array(rows, dtype=np.float32).reshape(len(words), self.dimensions), known


def random_vectors(dimensions=6, offset=0.0):
    rows = np.random.default_rng(0).normal(offset, size=(len(WORDS), dimensions))
    return Vectors(dict(zip(WORDS, rows, strict=True)))


def sentence(text, joins=()):
    """Each join (position, label, "left" or "right" is the head) merges two adjacent subtrees."""
    words = tuple(text.split())
    tops, content, children = list(range(len(words))), list(range(len(words))), []
    heads, labels = [-1] * len(words), ["ROOT"] * len(words)
    for position, label, side in joins:
        left, right = tops[position : position + 2]
        head, dependent = (left, right) if side == "left" else (right, left)
        heads[content[dependent]], labels[content[dependent]] = content[head], label
        children.append((left, right))
        tops[position : position + 2] = [len(content)]
        content.append(content[head])
    tree = Tree(
        children=tuple(children),
        categories=("N",) * len(content),
        formal_heads=tuple(content),
        content_heads=tuple(content),
        operations=tuple("Mb" if side == "left" else "Ma" for _, _, side in joins),
        relations=tuple(label for _, label, _ in joins),
    )
    upos = tuple("NOUN" if word[-1] in "02468" else "VERB" for word in words)
    parse = Dependencies(words, words, upos, upos, tuple(heads), tuple(labels), "clearnlp")
    return Sentence(text, parse, tree, tree)


def over(words, generator):
    """A sentence of those words with a random tree."""
    joins = [
        (
            generator.integers(gaps),
            LABELS[generator.integers(3)],
            generator.choice(["left", "right"]),
        )
        for gaps in range(len(words) - 1, 0, -1)
    ]
    return sentence(" ".join(words), joins)


def random_sentences(count, seed=0, longest=9):
    generator = np.random.default_rng(seed)
    lengths = generator.integers(1, longest + 1, count)
    made = (over(generator.choice([*WORDS, "zzqx"], n).tolist(), generator) for n in lengths)
    return list({it.text: it for it in made}.values())


def right_branching(length):
    words = " ".join(WORDS[position % len(WORDS)] for position in range(length))
    return sentence(words, [(at, "amod", "right") for at in range(length - 2, -1, -1)])


def compose(composer, sentences):
    return composer.compose(sentences, [it.tree(composer.tree_kind) for it in sentences])
