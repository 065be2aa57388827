"""Run a PyTorch composer over many trees at once: one call for all the phrases of a depth."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from azmat.compose.composer import Forest, all_labels, all_words, groups
from azmat.compose.head_word import HeadWord


class Phrases(NamedTuple):
    """What a PyTorch composer may know about the phrases that it builds, one entry for each."""

    label: Tensor  # its number among the labels met in training, from 1; 0 for any other
    head_first: Tensor


class Batch(NamedTuple):
    forest: Forest  # whose children are a head, then a dependent
    vectors: Tensor  # one for each distinct word
    entries: np.ndarray  # by node: a leaf's row of vectors, or a phrase's label
    head_first: np.ndarray

    @classmethod
    def of(
        cls, sentences: Sequence, trees: Sequence, words: HeadWord, label_set: str, labels: Sequence
    ) -> "Batch":
        numbers = {label: number for number, label in enumerate(labels, 1)}
        rows: dict[str, int] = {}
        forest = Forest.by_heads(trees)
        entries = np.zeros(len(forest), dtype=int)
        entries[forest.leaves] = [rows.setdefault(word, len(rows)) for word in all_words(sentences)]
        named = all_labels(sentences, trees, label_set)
        entries[forest.phrases] = [numbers.get(label, 0) for label in named]
        head_first = forest.children[:, 0] == Forest.of(trees).children[:, 0]
        return cls(forest, torch.from_numpy(words.leaves(list(rows))), entries, head_first)

    def take(self, trees: np.ndarray) -> "Batch":
        forest, nodes = self.forest.take(trees)
        entries = self.entries[nodes]
        used, entries[forest.leaves] = np.unique(entries[forest.leaves], return_inverse=True)
        return Batch(forest, rows_of(self.vectors, used), entries, self.head_first[nodes])

    def phrases(self, nodes: np.ndarray) -> Phrases:
        return Phrases(*map(torch.from_numpy, (self.entries[nodes], self.head_first[nodes])))


def rows_of(table: Tensor, rows: np.ndarray) -> Tensor:
    """Like ``table[rows]``, whose gradient is several times slower."""
    return table.index_select(0, torch.from_numpy(rows))


def compose_levels(composer: Any, batch: Batch, wanted: np.ndarray) -> Tensor:
    """The states of the nodes ``wanted``."""
    # Each level is cut up among the levels that use it. With one table of all the nodes, every
    # level would get a gradient of the whole table's size.
    forest = batch.forest
    used_at = np.zeros(len(forest), dtype=int)  # 0 for a root
    used_at[forest.children[forest.phrases]] = forest.depths[forest.phrases, None]
    is_wanted = np.isin(np.arange(len(forest)), wanted)
    waiting: dict[int, list[tuple[np.ndarray, Tensor]]] = defaultdict(list)
    kept, place = [], np.empty(len(forest), dtype=int)

    def gather(parts: list[tuple[np.ndarray, Tensor]], nodes: np.ndarray) -> Tensor:
        held = np.concatenate([numbers for numbers, _ in parts])
        place[held] = np.arange(len(held))
        return rows_of(torch.cat([states for _, states in parts]), place[nodes])

    for depth, level in enumerate([forest.leaves, *forest.levels]):
        parts = [level[group] for group in groups(used_at[level])]
        level = np.concatenate(parts)
        if depth == 0:
            states = rows_of(composer.leaf(batch.vectors), batch.entries[level])
        else:
            head, dependent = gather(waiting.pop(depth), forest.children[level].T.ravel()).chunk(2)
            states = composer.compose(head, dependent, batch.phrases(level))
            if not isinstance(states, Tensor):
                raise TypeError(f"compose returned {type(states).__name__}, not a tensor")
            if states.shape != head.shape:
                shapes = f"{tuple(states.shape)}, not {tuple(head.shape)}"
                raise ValueError(f"compose returned shape {shapes} like its arguments")
        for nodes, part in zip(parts, states.split(list(map(len, parts))), strict=True):
            waiting[used_at[nodes[0]]].append((nodes, part))
            if is_wanted[nodes].any():
                kept.append((nodes, part))
    return gather(kept, wanted)
