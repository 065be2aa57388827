"""Random binary trees: the controls that tell syntax from mere pooling."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree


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
    shape = replace(
        real,
        children=tuple(children),
        formal_heads=tuple(heads),
        content_heads=tuple(heads),
        operations=tuple(operations),
    )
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
    return replace(
        shape,
        categories=real.categories[:n] + tuple(real.categories[n + phrase] for phrase in dealt),
        operations=tuple(
            real.operations[phrase][0] + own[1]
            for phrase, own in zip(dealt, shape.operations, strict=True)
        ),
        relations=tuple(real.relations[phrase] for phrase in dealt),
    )
