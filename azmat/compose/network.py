"""A plug-in's PyTorch class, joined to a readout that predicts ratings, and its training."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from azmat.compose.composer import Forest, all_labels
from azmat.compose.head_word import HeadWord
from azmat.compose.levels import Batch, compose_levels, rows_of
from azmat.compose.plugin import Lesson, PluginFile, Weights, blamed
from azmat.progress import progress_bar
from azmat.trees.sentence import LABEL_SETS, Sentence, TreeKind
from azmat.trees.tree import Tree

LIBRARIES = ["torch"]

# What the plug-in's class may set for itself.
DEFAULTS: dict[str, Any] = {
    "label_set": "dependency",  # None if it reads no labels
    "epochs": 10,
    "most_updates": 600,
    "batch_size": 50,
    "learning_rate": 0.01,
    "weight_decay": 0.0,
}
_READOUT_RATE = 0.03
_SCORED_AT_ONCE = 25


def settings_of(kind: Any) -> dict[str, Any]:
    settings = {name: getattr(kind, name, value) for name, value in DEFAULTS.items()}
    for name, least in (("epochs", 1), ("most_updates", 1), ("batch_size", 4)):
        if not isinstance(settings[name], int) or settings[name] < least:
            raise ValueError(f"{name} must be a whole number from {least} up")
    if settings["label_set"] not in (*LABEL_SETS, None):
        raise ValueError(f"label_set must be {', '.join(LABEL_SETS)} or None")
    return settings


class NodeMatches(nn.Module):
    """The default readout. Like the paper, it compares the two trees' nodes, not their entries."""

    def __init__(self) -> None:
        super().__init__()
        hidden = nn.BatchNorm1d(24, affine=False), nn.Linear(24, 16), nn.Tanh()
        self.layers = nn.Sequential(*hidden, nn.Linear(16, 6))

    def forward(self, nodes: Tensor, rows: Any, is_leaf: Tensor, is_phrase: Tensor) -> Tensor:
        """``rows`` of ``nodes`` and both masks are by side, pair and node, with the root first."""
        lengths = (torch.linalg.vector_norm(nodes, dim=-1) + 1e-6)[torch.from_numpy(rows)]
        a, b = (rows_of(nodes, side.ravel()).unflatten(0, side.shape) for side in rows)
        cosines = a @ b.mT / (lengths[0, :, :, None] * lengths[1, :, None])
        root, size = cosines[:, 0, 0].expand(2, -1), lengths[..., 0]
        # The last says how much of each root lies along the other.
        found = [root, root**4, (root * size.flip(0) / size).tanh()]
        # A word counts by its length, which the composer can learn.
        for kind, weights in ((is_leaf, is_leaf * lengths), (is_phrase, is_phrase)):
            among = cosines.masked_fill(~(kind[0, :, :, None] & kind[1, :, None]), -1)
            best = torch.stack([among.max(2).values, among.max(1).values])
            found += [(weights * best**power).sum(-1) / weights.sum(-1) for power in (1, 4, 16)]
            found += [(weights * (1 - best)).sum(-1).add(1.1).log()]
        found += [(is_leaf * lengths).sum(-1).log1p()]
        return self.layers(torch.cat([*torch.stack(found, -1).sort(0).values], -1))


class Network(nn.Module):
    """With ``composes`` off, a sentence is only its leaves, and their mean is its root."""

    def __init__(self, kind: Any, words: HeadWord, labels: Sequence[str], composes: bool) -> None:
        super().__init__()
        self.words, self.labels, self.composes = words, labels, composes
        self.settings = settings_of(kind)
        self.composer = kind(words.vectors.dimensions, len(labels) + 1)
        self.matches = NodeMatches()

    @classmethod
    def restore(cls, kind: Any, words: HeadWord, weights: Weights, composes: bool) -> "Network":
        arrays = dict(weights)
        network = cls(kind, words, arrays.pop("labels").tolist(), composes)
        network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return network.eval()

    def weights(self) -> dict[str, np.ndarray]:
        arrays = {name: tensor.numpy() for name, tensor in self.state_dict().items()}
        return arrays | {"labels": np.array(self.labels, str)}

    def batch(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> Batch:
        label_set = self.settings["label_set"] or DEFAULTS["label_set"]
        return Batch.of(sentences, trees, self.words, label_set, self.labels)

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
        return self.matches(nodes, rows, *masks)

    def forward(self, batch: Batch) -> Tensor:
        """For a batch of all the pairs' first sentences, and then their second."""
        forest = batch.forest
        if hasattr(self.composer, "compare"):  # which spares the other nodes' vectors
            return self.composer.compare(*self.nodes(batch, forest.offsets[1:] - 1).chunk(2))
        pairs = np.arange(len(forest.offsets) - 1).reshape(2, -1)
        return self.read_out(self.nodes(batch, np.arange(len(forest))), forest, pairs)


class NetworkPlugin:
    learns = True

    def __init__(self, file: PluginFile, words: HeadWord) -> None:
        self.path, self.kind, self.words = file.path, file.names["Composer"], words
        with blamed(self.path):
            self.reads_labels = settings_of(self.kind)["label_set"] is not None

    def fit(self, lesson: Lesson, composes: bool, seed: int) -> Weights:
        with blamed(self.path):
            return train_network(self.kind, self.words, lesson, composes, seed).weights()

    def fitted(self, weights: Weights, composes: bool = True) -> "FittedNetwork":
        with blamed(self.path):
            network = Network.restore(self.kind, self.words, weights, composes)
        return FittedNetwork(self.path, network)


@dataclass(frozen=True)
class FittedNetwork:
    path: Path
    network: Network
    tree_kind: TreeKind = "gcg"

    @torch.no_grad()
    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        batch = self.network.batch(sentences, trees)
        with blamed(self.path):
            nodes = self.network.nodes(batch, np.arange(len(batch.forest)))
            if not nodes.isfinite().all():
                raise ValueError("some node vectors are not finite; scale them down")
        return batch.forest.split(nodes.numpy())

    @torch.no_grad()
    def rate(self, nodes: list[np.ndarray], trees: list[Tree], pairs: np.ndarray) -> np.ndarray:
        """Expected ratings, from 0 for the lowest in training to 1 for the highest."""
        table, forest = torch.from_numpy(np.concatenate(nodes)), Forest.of(trees)
        ratings = np.empty(pairs.shape[1])
        # By length, since a batch costs as much as its longest sentence.
        for rows in _cut(np.diff(forest.offsets)[pairs].max(0).argsort(), _SCORED_AT_ONCE):
            with blamed(self.path):
                probabilities = self.network.read_out(table, forest, pairs[:, rows]).softmax(-1)
            ratings[rows] = (probabilities @ torch.linspace(0, 1, probabilities.shape[1])).numpy()
        return ratings


def train_network(kind: Any, words: HeadWord, lesson: Lesson, composes: bool, seed: int) -> Network:
    """A fixed schedule, so that no held-out rating has a say in when it stops."""
    sentences, trees, pairs, ratings = lesson
    torch.manual_seed(seed)
    label_set = settings_of(kind)["label_set"]
    met = set(all_labels(sentences, trees, label_set) if label_set else ())
    network = Network(kind, words, sorted(met), composes)
    settings, everything = network.settings, network.batch(sentences, trees)
    targets = torch.tensor((ratings - ratings.min()) / (np.ptp(ratings) or 1), dtype=torch.float32)

    generator = np.random.default_rng(seed)
    epochs = (generator.permutation(len(ratings)) for _ in range(settings["epochs"]))
    batches = [rows for epoch in epochs for rows in _cut(epoch, settings["batch_size"])]
    del batches[settings["most_updates"] :]
    own = {"lr": settings["learning_rate"], "weight_decay": settings["weight_decay"]}
    readout = {"params": network.matches.parameters(), "lr": _READOUT_RATE, "weight_decay": 0}
    groups = [{"params": network.composer.parameters(), **own}, readout]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for rows in progress_bar(batches, "Training", unit="batches"):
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
    shares = (1 - (targets[:, None] * classes[-1] - classes).abs()).relu()
    return functional.cross_entropy(logits, shares)


def _cut(rows: np.ndarray, most: int) -> list[np.ndarray]:
    return np.array_split(rows, ceil(len(rows) / most))
