"""A plug-in's PyTorch class, joined to a readout that predicts ratings, and its training."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from azmat.compose.forest import Forest
from azmat.compose.head_word import HeadWord
from azmat.compose.levels import Batch, compose_levels, rows_of
from azmat.progress import progress_bar
from azmat.trees.relations import phrase_labels
from azmat.trees.sentence import Sentence
from azmat.trees.tree import Tree

LIBRARIES = ["torch"]

# What the plug-in's class may set for itself.
DEFAULTS = {
    "label_set": "dependency",
    "epochs": 10,
    "most_updates": 600,
    "batch_size": 50,
    "learning_rate": 0.01,
    "weight_decay": 0.0,
}
_READOUT_RATE = 0.03


class NodeMatches(nn.Module):
    """The default readout. Like the paper, it sees only cosines between the two trees' nodes."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(12, 16), nn.Tanh(), nn.Linear(16, 6))

    def forward(self, nodes: Tensor, is_leaf: Tensor, is_phrase: Tensor) -> Tensor:
        """``nodes`` is (side, pair, node, dimension), with the root first."""
        lengths = (nodes.square().sum(-1) + 1e-12).sqrt()
        cosines = nodes[0] @ nodes[1].mT / (lengths[0, :, :, None] * lengths[1, :, None])
        found = [cosines[:, 0, 0].expand(2, -1) ** power for power in (1, 3)]
        # A word counts by its length, which the composer can learn.
        for kind, weights in ((is_leaf, is_leaf * lengths), (is_phrase, is_phrase)):
            among = cosines.masked_fill(~(kind[0, :, :, None] & kind[1, :, None]), -1)
            best = torch.stack([among.max(2).values, among.max(1).values])
            found += [(weights * best**power).sum(-1) / weights.sum(-1) for power in (1, 3)]
        unordered = torch.stack(found, -1).sort(0).values
        return self.layers(4 * torch.cat([*unordered], -1) - 2)


class Network(nn.Module):
    """With ``composes`` off, a sentence is only its leaves, and their mean is its root."""

    def __init__(self, kind: Any, words: HeadWord, labels: Sequence[str], composes: bool) -> None:
        super().__init__()
        self.words, self.labels, self.composes = words, labels, composes
        self.settings = {name: getattr(kind, name, value) for name, value in DEFAULTS.items()}
        self.composer = kind(words.vectors.dimensions, len(labels) + 1)
        self.matches = NodeMatches()

    @classmethod
    def restore(cls, kind: Any, words: HeadWord, weights: Mapping[str, np.ndarray]) -> "Network":
        arrays = dict(weights)
        network = cls(kind, words, arrays.pop("labels").tolist(), bool(arrays.pop("composes")))
        network.load_state_dict({name: torch.tensor(it) for name, it in arrays.items()})
        return network.eval()

    def weights(self) -> dict[str, np.ndarray]:
        arrays = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        return arrays | {"labels": np.array(self.labels, str), "composes": np.array(self.composes)}

    def batch(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> Batch:
        return Batch.of(sentences, trees, self.words, self.settings["label_set"], self.labels)

    def nodes(self, batch: Batch, wanted: np.ndarray) -> Tensor:
        vector = getattr(self.composer, "vector", lambda states: states)
        if self.composes:
            return vector(compose_levels(self.composer, batch, wanted))
        forest = batch.forest
        leaves = rows_of(vector(self.composer.leaf(batch.vectors)), batch.entries[forest.leaves])
        tree = np.repeat(np.arange(len(forest.offsets) - 1), np.diff(forest.offsets))
        starts = np.flatnonzero(np.diff(tree[forest.leaves], prepend=-1))
        means = functional.embedding_bag(torch.arange(len(leaves)), leaves, torch.tensor(starts))
        rows = np.where(forest.depths == 0, np.cumsum(forest.depths == 0) - 1, len(leaves) + tree)
        return rows_of(torch.cat([leaves, means]), rows[wanted])

    def read_out(self, nodes: Tensor, forest: Forest, pairs: np.ndarray) -> Tensor:
        """Logits of evenly spaced ratings. ``pairs`` has two rows of the forest's trees."""
        roots, sizes = forest.offsets[1:][pairs] - 1, np.diff(forest.offsets)[pairs]
        if hasattr(self.composer, "compare"):
            return self.composer.compare(*rows_of(nodes, roots.ravel()).chunk(2))
        back = np.arange(sizes.max())
        real = back < sizes[..., None]
        rows = roots[..., None] - back * real
        leaf = forest.depths[rows] == 0
        masks = torch.from_numpy(real & leaf), torch.from_numpy(real & (~leaf | (back == 0)))
        return self.matches(rows_of(nodes, rows.ravel()).unflatten(0, rows.shape), *masks)

    def forward(self, batch: Batch) -> Tensor:
        """For a batch of all the pairs' first sentences, and then their second."""
        forest = batch.forest
        if hasattr(self.composer, "compare"):  # which spares the other nodes' vectors
            return self.composer.compare(*self.nodes(batch, forest.offsets[1:] - 1).chunk(2))
        pairs = np.arange(len(forest.offsets) - 1).reshape(2, -1)
        return self.read_out(self.nodes(batch, np.arange(len(forest))), forest, pairs)

    @torch.no_grad()
    def node_vectors(
        self, sentences: Sequence[Sentence], trees: Sequence[Tree]
    ) -> list[np.ndarray]:
        batch = self.batch(sentences, trees)
        return batch.forest.split(self.nodes(batch, np.arange(len(batch.forest))).numpy())

    @torch.no_grad()
    def scores(
        self, nodes: Sequence[np.ndarray], trees: Sequence[Tree], pairs: np.ndarray
    ) -> np.ndarray:
        """Expected ratings, from 0 for the lowest in training to 1 for the highest."""
        table, forest = torch.from_numpy(np.concatenate(nodes)), Forest.of(trees)
        scores = np.empty(pairs.shape[1])
        for rows in _by_size(np.arange(len(scores)), np.diff(forest.offsets)[pairs].max(0), 50):
            chances = self.read_out(table, forest, pairs[:, rows]).softmax(-1)
            scores[rows] = (chances @ torch.linspace(0, 1, chances.shape[1])).numpy()
        return scores


def train_network(
    kind: Any,
    words: HeadWord,
    sentences: Sequence[Sentence],
    trees: Sequence[Tree],
    pairs: np.ndarray,
    ratings: np.ndarray,
    composes: bool,
    seed: int,
) -> Network:
    """A fixed schedule, so that no held-out rating has a say in when it stops."""
    torch.manual_seed(seed)
    label_set = getattr(kind, "label_set", DEFAULTS["label_set"])
    met = {it for both in zip(sentences, trees, strict=True) for it in phrase_labels(*both, label_set)}
    network = Network(kind, words, sorted(met), composes)
    settings, everything = network.settings, network.batch(sentences, trees)
    targets = torch.tensor((ratings - ratings.min()) / (np.ptp(ratings) or 1), dtype=torch.float32)

    generator, size = np.random.default_rng(seed), settings["batch_size"]
    lengths = np.diff(everything.forest.offsets)[pairs].max(0)
    updates = min(settings["epochs"] * ceil(len(ratings) / size), settings["most_updates"])
    batches: list[np.ndarray] = []
    while len(batches) < updates:
        # Roughly by length: a batch costs as much as its deepest tree and its longest sentence.
        rough = lengths * generator.lognormal(0, 0.3, len(lengths))
        epoch = _by_size(np.arange(len(lengths)), rough, size)
        batches += [epoch[at] for at in generator.permutation(len(epoch))]

    own = {"lr": settings["learning_rate"], "weight_decay": settings["weight_decay"]}
    optimiser = torch.optim.AdamW(
        [
            {"params": network.composer.parameters(), **own},
            {"params": network.matches.parameters(), "lr": _READOUT_RATE, "weight_decay": 0},
        ],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, updates)
    for rows in progress_bar(batches[:updates], "Training", unit="batches"):
        loss = rating_loss(network(everything.take(pairs[:, rows].ravel())), targets[rows])
        if not loss.isfinite():
            raise ValueError("the loss is not finite; scale the vectors or lower learning_rate")
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return network.eval()


def rating_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Tai et al.'s: a rating is shared between the two classes beside it, by its distance."""
    classes = torch.arange(logits.shape[1])
    return functional.cross_entropy(logits, (1 - (targets[:, None] * classes[-1] - classes).abs()).relu())


def _by_size(rows: np.ndarray, sizes: np.ndarray, most: int) -> list[np.ndarray]:
    return np.array_split(rows[np.argsort(sizes, kind="stable")], ceil(len(rows) / most))
