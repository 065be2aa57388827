"""Node vectors pooled from a sentence encoder: a phrase is the mean of its words, in context."""

from collections.abc import Sequence

import numpy as np

from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.encoder import Encoder


class EncoderComposer:
    tree_kind: TreeKind = "gcg"

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        encoded = self.encoder.encode([sentence.text for sentence in sentences])
        return [
            span_means(it.pooling(sentence.words) @ it.states, tree.spans)
            for it, sentence, tree in zip(encoded, sentences, trees, strict=True)
        ]


def span_means(words: np.ndarray, spans: np.ndarray) -> np.ndarray:
    position = np.arange(len(words))
    inside = ((spans[:, :1] <= position) & (position < spans[:, 1:])).astype(np.float32)
    return inside @ words / inside.sum(axis=1, keepdims=True)
