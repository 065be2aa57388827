"""Binary Penn-style trees: projected from dependencies, or made from another tree's spans."""

from collections import defaultdict
from dataclasses import dataclass

from azmat.trees.analysis import Analysis
from azmat.trees.heads import arcs_of, attach, depths, headed_tree, merge_sides
from azmat.trees.rulebook import PHRASE_RULES
from azmat.trees.tree import Tree

# The label of each (first word, word after the last). Spans nest, and may be single words.
Spans = dict[tuple[int, int], str]
# The phrase that a word of each tag projects, by the tag's first two letters. Otherwise NP.
PROJECTIONS = {"VB": "VP", "MD": "VP", "JJ": "ADJP", "RB": "ADVP", "IN": "PP", "TO": "PP"}


@dataclass(frozen=True)
class Constituents:
    words: tuple[str, ...]
    spans: Spans


def phrase_tree(analysis: Analysis) -> Tree:
    """Project one by the rules in rules/phrase.txt."""
    rules = PHRASE_RULES.for_words(analysis.heads, analysis.profiles)
    children, arcs = attach(analysis, rules)
    tags = analysis.dependencies.tags
    categories = list(tags)
    so_far = [PROJECTIONS.get(tag[:2], "NP") for tag in tags]
    for head, word in arcs:
        label = rules[word].result[0]
        if label != "=":
            so_far[head] = label
        categories.append(so_far[head])
    return headed_tree(analysis, children, categories, arcs)


def binarize(analysis: Analysis, spans: Spans) -> tuple[list[tuple[int, int]], list[str]]:
    """The children of each phrase and the label of each node, in a tree that has every span.

    A flat phrase is built outward from its head, and its inner nodes repeat its label.
    """
    tags = analysis.dependencies.tags
    n = len(tags)
    ranks = [rule.rank for rule in PHRASE_RULES.for_words(analysis.heads, analysis.profiles)]
    depth = depths(analysis)
    children: list[tuple[int, int]] = []
    labels = [spans.get((word, word + 1), tag) for word, tag in enumerate(tags)]
    starts, tops = list(range(n)), list(range(n))

    def join(a: int, b: int, label: str) -> int:
        left, right = (a, b) if starts[a] < starts[b] else (b, a)
        children.append((left, right))
        labels.append(label)
        starts.append(starts[left])
        tops.append(min(tops[left], tops[right], key=depth.__getitem__))
        return len(labels) - 1

    def combine(nodes: list[int], label: str) -> int:
        # "A and B" is (A (and B)), as in the projected trees.
        for place in range(len(nodes) - 2, 0, -1):
            if analysis.roles[tops[nodes[place]]] == "cc":
                nodes[place : place + 2] = [join(nodes[place], nodes[place + 1], label)]
        head = min(range(len(nodes)), key=lambda place: depth[tops[nodes[place]]])
        sides = list(range(head - 1, -1, -1)), list(range(head + 1, len(nodes)))
        node = nodes[head]
        for place in merge_sides(*sides, [ranks[tops[sister]] for sister in nodes]):
            node = join(node, nodes[place], label)
        return node

    ending = defaultdict(list)
    for (start, end), label in sorted({(0, n): "S", **spans}.items(), reverse=True):
        ending[end].append((start, label))
    open_nodes: list[int] = []
    for word in range(n):
        open_nodes.append(word)
        for start, label in ending[word + 1]:
            inside = []
            while open_nodes and starts[open_nodes[-1]] >= start:
                inside.append(open_nodes.pop())
            open_nodes.append(combine(inside[::-1], label))
    return children, labels


def penn_tree(analysis: Analysis, spans: Spans) -> Tree:
    """Binarize a Penn-style tree; its heads and relations come from the dependencies."""
    children, labels = binarize(analysis, spans)
    return headed_tree(analysis, children, labels, arcs_of(analysis, children))
