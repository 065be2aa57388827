"""The control: a phrase is the sum of its words' vectors, with frequent words weighing less."""

from collections.abc import Sequence

import numpy as np

from azmat.compose.head_word import HeadWord
from azmat.english.frequency import word_weights
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.store import WordVectors


class WeightedSum:
    tree_kind: TreeKind = "gcg"

    def __init__(self, vectors: WordVectors, seed: int) -> None:
        # The same leaves as G, unknown words included, so that only composition differs.
        self.words = HeadWord(vectors, seed)

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        composed = self.words.compose(sentences, trees)
        for sentence, tree, nodes in zip(sentences, trees, composed, strict=True):
            n = tree.n_leaves
            nodes[n:] = (tree.covers[n:] * word_weights(sentence.words)) @ nodes[:n]
        return composed
