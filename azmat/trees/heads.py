"""Order each head's dependents into binary steps, and give any binary tree its heads."""

from collections.abc import Sequence
from heapq import merge

from azmat.trees.analysis import Analysis
from azmat.trees.dependencies import Dependencies
from azmat.trees.rulebook import Rule
from azmat.trees.tree import Tree

# Roles whose word, not its head, carries the content: "in the *park*", "is *red*".
CONTENT_ROLES = frozenset(["pobj", "pcomp", "pred"])
LAST = 1000


def attach(
    analysis: Analysis, rules: list[Rule]
) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """For each phrase, its two children, and the head word and dependent word that it joins."""
    n = len(rules)
    ranks = [rule.rank for rule in rules]
    top = list(range(n))
    children: list[tuple[int, int]] = []
    arcs: list[tuple[int, int]] = []
    for head in analysis.order:
        left, right = analysis.left[head], analysis.right[head]
        if not (left or right):
            continue
        node = head
        for word in merge_sides(left, right, ranks) if left and right else left or right:
            children.append((top[word], node) if word < head else (node, top[word]))
            node = n + len(arcs)
            arcs.append((head, word))
        top[head] = node
    return children, arcs


def merge_sides(left: list[int], right: list[int], ranks: list[int]) -> list[int]:
    """Take from the side whose nearest dependent ranks lower; the right wins a tie."""
    # Rank 0 (punctuation) means: just before the next dependent out, or else last of all.
    for side, outer in ((left, LAST - 1), (right, LAST)):
        for word in reversed(side):
            outer = ranks[word] = ranks[word] or outer
    return list(merge(right, left, key=ranks.__getitem__))


def headed_tree(
    analysis: Analysis,
    children: Sequence[tuple[int, int]],
    categories: Sequence[str],
    arcs: Sequence[tuple[int, int]],
) -> Tree:
    """``arcs`` holds, for each phrase, the head word and the dependent word that it joins."""
    roles, rules = analysis.roles, analysis.rules
    formal = list(range(len(roles)))
    content = formal.copy()
    operations = []
    for (left, right), (head, word) in zip(children, arcs, strict=True):
        inner, outer = (right, left) if word < head else (left, right)
        operation = rules[word].result[0]
        # A starred operation makes the dependent the functor: "the", "will", "and".
        functor = outer if operation[-1] == "*" else inner
        formal.append(formal[functor])
        content.append(content[outer if roles[word] in CONTENT_ROLES else inner])
        operations.append(operation[0] + ("b" if functor == left else "a"))
    return Tree(
        tuple(children),
        tuple(categories),
        tuple(formal),
        tuple(content),
        tuple(operations),
        relations(analysis.dependencies, children, content),
    )


def depths(analysis: Analysis) -> list[int]:
    """How far each word is from the root. Punctuation counts as farthest."""
    depth = [0] * len(analysis.heads)
    for word in reversed(analysis.order):
        is_mark = analysis.roles[word] == "punct"
        depth[word] = len(depth) + 1 if is_mark else depth[analysis.heads[word]] + 1
    return depth


def arcs_of(analysis: Analysis, children: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """For a tree from elsewhere: the child with the word nearest the root is the head."""
    depth = depths(analysis)
    top = list(range(len(depth)))
    arcs = []
    for left, right in children:
        a, b = top[left], top[right]
        arcs.append((a, b) if depth[a] <= depth[b] else (b, a))
        top.append(arcs[-1][0])
    return arcs


def relations(
    dependencies: Dependencies, children: Sequence[tuple[int, int]], content: Sequence[int]
) -> tuple[str, ...]:
    """The parser's own label for each phrase: that of the arc between its two children."""
    heads, labels = dependencies.heads, dependencies.labels
    top = list(range(len(heads)))
    found = []
    for node, (left, right) in enumerate(children, len(heads)):
        if content[node] == content[left]:
            head, dependent = top[left], top[right]
        else:
            head, dependent = top[right], top[left]
        # ClearNLP puts a preposition or a copula above its content word.
        if heads[head] == dependent or heads[dependent] < 0:
            head, dependent = dependent, head
        found.append(labels[dependent])
        top.append(head)
    return tuple(found)
