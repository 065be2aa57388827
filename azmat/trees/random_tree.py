"""Random binary trees: the control that tells syntax from mere pooling."""

import random

from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree


def random_tree(sentence: Sentence, kind: TreeKind, seed: int) -> Tree:
    """Merge random neighbours under a random head, until one phrase is left.

    Leaves keep their categories. The real tree's phrase labels are dealt out at random, so that
    a composer meets the same labels as often, but learns nothing from where they stand.
    """
    real = sentence.tree(kind)
    n = real.n_leaves
    # Python seeds from a string by SHA-512, and keeps random() the same across its versions.
    draw = random.Random(f"{seed} {sentence.text}").random
    dealt = sorted(range(n - 1), key=lambda _: draw())
    row, heads = list(range(n)), list(range(n))
    children, operations = [], []
    for node, phrase in enumerate(dealt, n):
        place = int(draw() * (len(row) - 1))
        left, right = row[place : place + 2]
        row[place : place + 2] = [node]
        head_is_left = draw() < 0.5
        children.append((left, right))
        heads.append(heads[left if head_is_left else right])
        operations.append(real.operations[phrase][0] + ("b" if head_is_left else "a"))
    return Tree(
        children=tuple(children),
        categories=real.categories[:n] + tuple(real.categories[n + phrase] for phrase in dealt),
        formal_heads=tuple(heads),
        content_heads=tuple(heads),
        operations=tuple(operations),
        relations=tuple(real.relations[phrase] for phrase in dealt),
    )
