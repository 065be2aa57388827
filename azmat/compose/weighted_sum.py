"""The control: a phrase is the sum of its words' vectors, with frequent words weighing less."""

from collections.abc import Sequence

import numpy as np

from azmat.compose.head_word import HeadWord
from azmat.english.frequency import word_weights
from azmat.trees.sentence import Sentence
from azmat.trees.tree import Tree


class WeightedSum(HeadWord):
    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        composed = super().compose(sentences, trees)
        for sentence, tree, nodes in zip(sentences, trees, composed, strict=True):
            n = tree.n_leaves
            nodes[n:] = (tree.covers[n:] * word_weights(sentence.words)) @ nodes[:n]
        return composed
