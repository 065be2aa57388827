"""The paper's associative matrices, fitted to ratings instead of summed over a corpus:

    phrase = (M_label · dependent) ⊙ head

Vectors are measured from all ones, the paper's unknown word, which changes nothing in a product.
So a word is 1 + x, and a phrase is (1 + M_label · dependent) ⊙ (1 + head), less 1.

    M_label = a_label I + b_label S_label + U_label V_label

S is a fixed diagonal of random signs, which gives each label its own direction away from the
identity, and U V has low rank. A matrix starts near the identity, and has few numbers to overfit.
"""

import torch
from torch import Tensor, nn

from azmat.compose.levels import Phrases

RANK = 1
LENGTH = 1.0  # of a word, at the start
# Adam takes steps of one size. These make them smaller where there are many numbers to fit.
SLOW, SLOWER = 0.4, 0.006


class Composer(nn.Module):
    epochs = 10
    most_updates = 200
    learning_rate = 0.025

    def __init__(self, dimensions: int, labels: int) -> None:
        super().__init__()
        self.importance = nn.Linear(dimensions, 1)
        self.a = nn.Parameter(torch.full((labels, 1), 0.5))
        self.b = nn.Parameter(torch.full((labels, 1), 0.5))
        self.S = nn.Buffer(torch.randn(labels, dimensions).sign())
        self.V = nn.Parameter(torch.randn(dimensions, RANK * labels))
        self.U = nn.Parameter(torch.zeros(RANK * labels, dimensions))

    def leaf(self, words: Tensor) -> Tensor:
        words = nn.functional.normalize(words)
        return 2 * LENGTH * (SLOW * self.importance(words)).sigmoid() * words

    def compose(self, head: Tensor, dependent: Tensor, phrases: Phrases) -> Tensor:
        label = nn.functional.one_hot(phrases.label, len(self.a)).float()
        diagonal = label @ (self.a + self.b * self.S)
        low_rank = (dependent @ self.V * label.repeat(1, RANK)) @ self.U
        return (1 + diagonal * dependent + SLOWER * low_rank) * (1 + head) - 1
