"""Node vectors pooled from a sentence encoder: a phrase is the mean of its words, in context."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.encoder import Encoder


class EncoderComposer:
    tree_kind: TreeKind = "gcg"

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._words = lru_cache(maxsize=1)(self._word_states)  # Random trees ask for them again.

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        covers = (tree.covers.astype(np.float32) for tree in trees)
        both = zip(covers, self._words(*sentences), strict=True)
        return [inside @ words / inside.sum(axis=1, keepdims=True) for inside, words in both]

    def _word_states(self, *sentences: Sentence) -> list[np.ndarray]:
        texts = [sentence.text for sentence in sentences]
        both = zip(self.encoder.encode(texts), sentences, strict=True)
        return [encoded.pooling(sentence.words) @ encoded.states for encoded, sentence in both]
