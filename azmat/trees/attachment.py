"""Turn a dependency tree into binary steps: each head takes its dependents in order of rank."""

from azmat.trees.analysis import Analysis
from azmat.trees.rulebook import Rule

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
    merged = []
    i = j = 0
    while i < len(left) and j < len(right):
        if ranks[left[i]] < ranks[right[j]]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]
