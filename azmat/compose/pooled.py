"""Compact features for the phrase study, pooled from the cosines of two trees' nodes.

Every node is matched with its most similar leaf and phrase in the other sentence. Each sentence
gets weighted means of those cosines, and a pair the lower and the higher of its two sentences'
values, so the order of the two does not matter.

The leaves are given everything that is not composition: sentence length, frequency weights, and
the same powers of the cosines. Phrases cannot win just by bringing those in.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from azmat.compose.composer import Composer, unit_rows
from azmat.english.frequency import word_weights
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree

# Powers let a linear model treat near matches apart from loose ones, whatever a composer's range.
POWERS = (1, 4, 16)
IDENTICAL = 0.9999
# The feature that holds a trained network's own prediction.
OWN_RATING = "own_rating"

Columns = Iterator[tuple[str, np.ndarray]]


def random_tree(sentence: Sentence, kind: TreeKind, seed: int, labelled: bool = False) -> Tree:
    """Merge random neighbours under a random head, until one phrase is left.

    Leaves keep their categories. The real tree's phrase labels are dealt out at random, so that
    a composer meets the same labels as often, but learns nothing from where they stand.
    A ``labelled`` tree has the same brackets and heads, but each word joins under its real label.
    """
    real = sentence.tree(kind)
    n = real.n_leaves
    draw = _draws(sentence, seed)
    dealt = sorted(range(n - 1), key=lambda _: draw())
    row, heads = list(range(n)), list(range(n))
    children, operations, dependents = [], [], []
    for node in range(n, 2 * n - 1):
        place = int(draw() * (len(row) - 1))
        left, right = row[place : place + 2]
        row[place : place + 2] = [node]
        head_is_left = draw() < 0.5
        children.append((left, right))
        operations.append("Ab" if head_is_left else "Aa")
        dependents.append(heads[right if head_is_left else left])
        heads.append(heads[left if head_is_left else right])
    if labelled:
        joins = {real.content_heads[real.head_and_dependent(n + at)[1]]: at for at in range(n - 1)}
        # The real root has no label, so it takes the one that the random root leaves over.
        dealt = [joins[word if word in joins else heads[-1]] for word in dependents]
    heads_of: dict[str, Any] = dict.fromkeys(("formal_heads", "content_heads"), tuple(heads))
    shape = replace(real, children=tuple(children), operations=tuple(operations), **heads_of)
    return _with_labels(shape, real, dealt)


def random_labels(sentence: Sentence, kind: TreeKind, seed: int) -> Tree:
    """The real brackets and heads, with the phrase labels dealt out at random."""
    real, draw = sentence.tree(kind), _draws(sentence, seed)
    return _with_labels(real, real, sorted(range(real.n_leaves - 1), key=lambda _: draw()))


def _draws(sentence: Sentence, seed: int) -> Callable[[], float]:
    # Python seeds from a string by SHA-512, and keeps random() the same across its versions.
    return random.Random(f"{seed} {sentence.text}").random


def _with_labels(shape: Tree, real: Tree, dealt: Sequence[int]) -> Tree:
    """Phrase i of ``shape`` keeps its head's side, and gets the labels of phrase ``dealt[i]``."""
    n = real.n_leaves
    categories = real.categories[:n] + tuple(real.categories[n + phrase] for phrase in dealt)
    sides = zip(dealt, shape.operations, strict=True)
    operations = tuple(real.operations[phrase][0] + own[1] for phrase, own in sides)
    relations = tuple(real.relations[phrase] for phrase in dealt)
    return replace(shape, categories=categories, operations=operations, relations=relations)


_TREES: dict[str, Callable[[Sentence, TreeKind, int], Tree]] = {
    "phrases": lambda sentence, kind, _: sentence.tree(kind),
    "random": random_tree,
    "random-brackets": partial(random_tree, labelled=True),
    "random-labels": random_labels,
}


class PairChunk:
    """Some pairs, with what all composers share: distinct sentences, weights and random trees."""

    def __init__(self, pairs: Sequence[tuple[Sentence, Sentence]], seed: int) -> None:
        distinct = {sentence.text: sentence for pair in pairs for sentence in pair}
        position = {text: at for at, text in enumerate(distinct)}
        self.sentences = list(distinct.values())
        self.sides = [position[sentence.text] for pair in pairs for sentence in pair]
        self.weights = [np.asarray(word_weights(s.words), dtype=float) for s in self.sentences]
        self.seed = seed
        self._forests: dict[tuple[TreeKind, str], _Forest] = {}

    def pool(self, composer: Composer, reads_labels: bool = False) -> pd.DataFrame:
        return self.pool_arms(dict.fromkeys(arms_of(reads_labels), composer))

    def pool_arms(self, composers: Mapping[str, Composer]) -> pd.DataFrame:
        """By arm, since a composer that learns is fitted to each arm's own trees."""
        matches: dict[tuple[int, str], _Matches] = {}
        columns: dict[str, np.ndarray] = {}
        for arm, composer in composers.items():
            trees = "phrases" if arm == "leaves" else arm
            if (key := (id(composer), trees)) not in matches:
                matches[key] = _Matches(self, composer, self._forest(composer.tree_kind, trees))
            found = matches[key]
            named = chain(found.leaves() if arm == "leaves" else found.phrases(), found.own)
            columns |= {f"{arm}.{name}": values for name, values in named}
        columns["has_phrases"] = found.forest.words.reshape(-1, 2).min(axis=1) > 1
        return pd.DataFrame(columns, dtype=np.float32)

    def _forest(self, kind: TreeKind, arm: str) -> "_Forest":
        if (kind, arm) not in self._forests:
            trees = [arm_tree(sentence, kind, arm, self.seed) for sentence in self.sentences]
            self._forests[kind, arm] = _Forest(self, trees)
        return self._forests[kind, arm]


def arms_of(reads_labels: bool) -> list[str]:
    """Only a composer that reads labels needs the controls that part them from brackets."""
    return ["leaves", *(_TREES if reads_labels else ("phrases", "random"))]


def arm_tree(sentence: Sentence, kind: TreeKind, arm: str, seed: int) -> Tree:
    return _TREES["phrases" if arm == "leaves" else arm](sentence, kind, seed)


class _Forest:
    """One tree per sentence, and the nodes of all the pairs' sides laid end to end."""

    def __init__(self, chunk: PairChunk, trees: list[Tree]) -> None:
        self.trees = trees
        # A lone word stands in for the phrase that it lacks; `has_phrases` marks such pairs.
        spans = [tree.spans if len(tree) > 1 else tree.spans[[0, 0]] for tree in trees]
        totals = [np.concatenate([[0], weights.cumsum()]) for weights in chunk.weights]
        start, end = np.concatenate([spans[s] for s in chunk.sides]).T
        self.size = end - start
        self.information = np.diff(np.concatenate([totals[s][spans[s]] for s in chunk.sides]))[:, 0]
        self.side = np.repeat(np.arange(len(chunk.sides)), [len(spans[s]) for s in chunk.sides])
        self.starts = np.flatnonzero(np.diff(self.side, prepend=-1))
        self.words = np.array([trees[s].n_leaves for s in chunk.sides])
        self.is_leaf = np.arange(len(self.side)) < (self.starts + self.words)[self.side]

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts)


class _Matches:
    """For every node of a forest, its best cosine with a leaf and with a phrase of its partner."""

    def __init__(self, chunk: PairChunk, composer: Composer, forest: _Forest) -> None:
        self.forest = forest
        composed = composer.compose(chunk.sentences, forest.trees)
        self.own: list[tuple[str, np.ndarray]] = []
        if hasattr(composer, "rate"):
            pairs = np.reshape(chunk.sides, (-1, 2)).T
            self.own = [(OWN_RATING, composer.rate(composed, forest.trees, pairs))]
        units = np.split(unit_rows(np.concatenate(composed)), np.cumsum([*map(len, composed)])[:-1])
        units = [nodes if len(nodes) > 1 else nodes[[0, 0]] for nodes in units]
        best, overall = [], []
        for a, b in zip(chunk.sides[::2], chunk.sides[1::2], strict=True):
            cosines = units[a] @ units[b].T
            m, n = forest.trees[a].n_leaves, forest.trees[b].n_leaves
            best.append(np.maximum.reduceat(cosines, [0, n], axis=1))
            best.append(np.maximum.reduceat(cosines, [0, m], axis=0).T)
            leaves, phrases = cosines[:m, :n], cosines[m:, n:]
            means = leaves.sum() / leaves.size, phrases.sum() / phrases.size
            overall.append((*means, cosines[-1, -1]))
        self.to_leaf, self.to_phrase = np.concatenate(best).astype(float).T
        self.leaf_mean, self.phrase_mean, self.root = np.array(overall, dtype=float).T

    def leaves(self) -> Columns:
        forest, best = self.forest, self.to_leaf
        information = forest.is_leaf * forest.information
        weightings = {"plain": forest.is_leaf, "informative": information, "rare": information**2}
        for name, weights in weightings.items():
            yield from self._means(name, best, weights)
            yield from self._mean(f"{name}.identical", best > IDENTICAL, weights)
        yield "mean", self.leaf_mean
        worst = np.minimum.reduceat(np.where(forest.is_leaf, best, 1), forest.starts)
        yield from _unordered("worst", worst)
        unmatched = forest.total(information * (1 - best).clip(0))
        yield from _unordered("unmatched", np.log1p(unmatched))
        for name, length in (("words", forest.words), ("information", forest.total(information))):
            yield from _unordered(name, np.log1p(length))
            yield from _unordered(f"{name}.inverse", 1 / (1 + length))

    def phrases(self) -> Columns:
        forest = self.forest
        phrase = ~forest.is_leaf
        weightings = {"short": phrase / forest.size**2, "plain": phrase}
        weightings["informative"] = phrase * forest.information
        for name, weights in weightings.items():
            yield from self._means(name, self.to_phrase, weights)
        yield from self._means("to_leaf", self.to_leaf, phrase)
        yield from self._means("from_leaf", self.to_phrase, forest.is_leaf * forest.information)
        yield "mean", self.phrase_mean
        for power in POWERS:
            yield f"root.{power}", _signed_power(self.root, power)

    def _means(self, name: str, cosines: np.ndarray, weights: np.ndarray) -> Columns:
        for power in POWERS:
            yield from self._mean(f"{name}.{power}", _signed_power(cosines, power), weights)

    def _mean(self, name: str, values: np.ndarray, weights: np.ndarray) -> Columns:
        weights = weights.astype(float)
        total = np.maximum(self.forest.total(weights), 1e-12)
        yield from _unordered(name, self.forest.total(weights * values) / total)


def _signed_power(values: np.ndarray, power: int) -> np.ndarray:
    return np.sign(values) * np.abs(values) ** power


def _unordered(name: str, by_side: np.ndarray) -> Columns:
    yield f"{name}.low", np.minimum(by_side[::2], by_side[1::2])
    yield f"{name}.high", np.maximum(by_side[::2], by_side[1::2])
