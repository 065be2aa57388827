"""Give any binary tree its heads, operations and relations, from the sentence's dependencies."""

from collections.abc import Sequence

from azmat.trees.analysis import Analysis
from azmat.trees.dependencies import Dependencies
from azmat.trees.tree import Tree

# Roles whose word, not its head, carries the content: "in the *park*", "is *red*".
CONTENT_ROLES = frozenset(["pobj", "pcomp", "pred"])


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
