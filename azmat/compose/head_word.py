"""G: a phrase has the vector of its head word, so "red ball" is "ball"."""

from collections.abc import Sequence
from hashlib import sha256

import numpy as np

from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.store import WordVectors


class HeadWord:
    tree_kind: TreeKind = "gcg"

    def __init__(self, vectors: WordVectors, seed: int) -> None:
        self.vectors = vectors
        self.seed = seed

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        both = zip(sentences, trees, strict=True)
        return [self.leaves(one.words)[list(tree.content_heads)] for one, tree in both]

    def leaves(self, words: Sequence[str]) -> np.ndarray:
        leaves, known = self.vectors.lookup(words)
        for position in np.flatnonzero(~known).tolist():
            leaves[position] = self._unknown(words[position])
        return leaves

    def _unknown(self, word: str) -> np.ndarray:
        """Uniform in [0, 1). The word seeds it, so it is the same in any sentence and any run."""
        digest = sha256(f"{self.seed} {word.lower()}".encode(errors="replace")).digest()
        generator = np.random.default_rng(int.from_bytes(digest))
        return generator.random(self.vectors.dimensions, dtype=np.float32)
