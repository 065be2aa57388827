"""Train a plug-in's PyTorch class on ratings, and use the result as a composer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from azmat.compose.forest import Forest
from azmat.compose.head_word import HeadWord
from azmat.compose.network import Network, settings_of
from azmat.compose.plugin_file import PluginFile, blamed
from azmat.progress import progress_bar
from azmat.trees.relations import phrase_labels
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree

_READOUT_RATE = 0.03
_SCORED_AT_ONCE = 25


class NetworkPlugin:
    learns = True

    def __init__(self, file: PluginFile, words: HeadWord) -> None:
        self.path, self.kind, self.words = file.path, file.names["Composer"], words
        with blamed(self.path):
            self.reads_labels = settings_of(self.kind)["label_set"] is not None

    def fit(self, *arguments: Any) -> dict[str, np.ndarray]:
        """Takes the arguments of ``Plugin.fit``."""
        with blamed(self.path):
            return train_network(self.kind, self.words, *arguments).weights()

    def fitted(self, weights: Mapping[str, np.ndarray], composes: bool = True) -> "FittedNetwork":
        with blamed(self.path):
            return FittedNetwork(
                self.path, Network.restore(self.kind, self.words, weights, composes)
            )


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
    def rate(
        self, nodes: Sequence[np.ndarray], trees: Sequence[Tree], pairs: np.ndarray
    ) -> np.ndarray:
        """Expected ratings, from 0 for the lowest in training to 1 for the highest."""
        table, forest = torch.from_numpy(np.concatenate(nodes)), Forest.of(trees)
        ratings = np.empty(pairs.shape[1])
        # By length, since a batch costs as much as its longest sentence.
        for rows in _cut(np.diff(forest.offsets)[pairs].max(0).argsort(), _SCORED_AT_ONCE):
            with blamed(self.path):
                chances = self.network.read_out(table, forest, pairs[:, rows]).softmax(-1)
            ratings[rows] = (chances @ torch.linspace(0, 1, chances.shape[1])).numpy()
        return ratings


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
    label_set, parsed = settings_of(kind)["label_set"], zip(sentences, trees, strict=True)
    met = {it for both in parsed if label_set for it in phrase_labels(*both, label_set)}
    network = Network(kind, words, sorted(met), composes)
    settings, everything = network.settings, network.batch(sentences, trees)
    targets = torch.tensor((ratings - ratings.min()) / (np.ptp(ratings) or 1), dtype=torch.float32)

    generator = np.random.default_rng(seed)
    epochs = (generator.permutation(len(ratings)) for _ in range(settings["epochs"]))
    batches = [rows for epoch in epochs for rows in _cut(epoch, settings["batch_size"])]
    del batches[settings["most_updates"] :]
    own = {"lr": settings["learning_rate"], "weight_decay": settings["weight_decay"]}
    optimiser = torch.optim.AdamW(
        [
            {"params": network.composer.parameters(), **own},
            {"params": network.matches.parameters(), "lr": _READOUT_RATE, "weight_decay": 0},
        ],
        fused=True,
    )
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
    return functional.cross_entropy(
        logits, (1 - (targets[:, None] * classes[-1] - classes).abs()).relu()
    )


def _cut(rows: np.ndarray, most: int) -> list[np.ndarray]:
    return np.array_split(rows, ceil(len(rows) / most))
