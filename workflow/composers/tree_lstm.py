"""The child-sum Tree-LSTM of Tai, Socher and Manning (2015), for a word x and its dependents k:

    i, o, u = σ, σ, tanh of (W x + U Σ h_k + b)        c = i ⊙ u + Σ f_k ⊙ c_k
    f_k     = σ(W_f x + U_f h_k + b_f)                 h = o ⊙ tanh(c)

A GCG tree gives a head its dependents one at a time, so a node's state holds the sums so far.
"""

import torch
from torch import Tensor, nn

from azmat.compose.levels import Phrases

SIZE = 100
HIDDEN = 50


class Composer(nn.Module):
    label_set = None
    epochs = 7
    batch_size = 25
    most_updates = 1000
    learning_rate = 0.01
    weight_decay = 0.1

    def __init__(self, dimensions: int, labels: int) -> None:
        super().__init__()
        self.W = nn.Linear(dimensions, 4 * SIZE)
        self.U = nn.Linear(SIZE, 4 * SIZE, bias=False)
        self.rate = nn.Sequential(nn.Linear(2 * SIZE, HIDDEN), nn.Sigmoid(), nn.Linear(HIDDEN, 5))

    def leaf(self, words: Tensor) -> Tensor:
        """The state: the input to i, o and u; the word's own input to f; and Σ f_k ⊙ c_k."""
        return nn.functional.pad(self.W(5 * nn.functional.normalize(words)), (0, SIZE))

    def compose(self, head: Tensor, dependent: Tensor, phrases: Phrases) -> Tensor:
        h, c = cell(dependent)
        iou, f, kept = head.split([3 * SIZE, SIZE, SIZE], 1)
        to_iou, to_f = self.U(h).split([3 * SIZE, SIZE], 1)
        return torch.cat([iou + to_iou, f, kept + (f + to_f).sigmoid() * c], 1)

    def vector(self, state: Tensor) -> Tensor:
        return cell(state)[0]

    def compare(self, a: Tensor, b: Tensor) -> Tensor:
        """Logits of five ratings, from the angle and the distance between the two roots."""
        return self.rate(torch.cat([a * b, (a - b).abs()], 1))


def cell(state: Tensor) -> tuple[Tensor, Tensor]:
    i, o, u, _, kept = state.chunk(5, 1)
    c = i.sigmoid() * u.tanh() + kept
    return o.sigmoid() * c.tanh(), c
