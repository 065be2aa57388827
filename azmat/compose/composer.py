"""The protocol of composition functions."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree


class Composer(Protocol):
    @property
    def tree_kind(self) -> TreeKind:
        """Which of a sentence's two trees this composer was made for."""

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        """For each sentence, a float32 array with one row per node of its tree.

        Trees come apart from sentences so that a control can pass random ones.
        """
