"""Binary trees with heads: from dependencies, step by step, or from another tree's spans."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from heapq import merge
from typing import NamedTuple

from azmat.trees.analysis import CACHE_SIZE, PHRASE_RULES, Analysis, Rule
from azmat.trees.tree import Dependencies, Tree

# Roles whose word, not its head, carries the content: "in the *park*", "is *red*".
CONTENT_ROLES = frozenset(["pobj", "pcomp", "pred"])
LAST = 1000
# For each phrase, its two children, or the two words that it joins.
Pairs = list[tuple[int, int]]
# The label of each (first word, word after the last). Spans nest, and may be single words.
Spans = dict[tuple[int, int], str]
# The phrase that a word of each tag projects, by the tag's first two letters. Otherwise NP.
PROJECTIONS = {"VB": "VP", "MD": "VP", "JJ": "ADJP", "RB": "ADVP", "IN": "PP", "TO": "PP"}
# What a node is labelled, and the category that it goes on as. They differ where the grammar has
# a unary rule: a noun phrase after a copula is labelled A-aN, and goes on as N.
Slot = tuple[str, str]

_NON_LOCAL = re.compile(r"(?:-[gh](?:[A-Z]|\{[^{}]*\}))+$")
_PART = re.compile(r"[{}]|-(?=[a-z])")
_OPERAND = re.compile(r"(?<=-[a-dgh])\$([XDF])")


class Constituents(NamedTuple):
    words: tuple[str, ...]
    spans: Spans


def attach(analysis: Analysis, rules: list[Rule]) -> tuple[Pairs, Pairs]:
    """For each phrase, its two children, and the head word and dependent word that it joins."""
    n = len(rules)
    ranks = [rule.rank for rule in rules]
    top = list(range(n))
    children: Pairs = []
    arcs: Pairs = []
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


def headed_tree(analysis: Analysis, children: Pairs, labels: Sequence[str], arcs: Pairs) -> Tree:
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
    links = relations(analysis.dependencies, children, content)
    heads = tuple(formal), tuple(content)
    return Tree(tuple(children), tuple(labels), *heads, tuple(operations), links)


def depths(analysis: Analysis) -> list[int]:
    """How far each word is from the root. Punctuation counts as farthest."""
    depth = [0] * len(analysis.heads)
    for word in reversed(analysis.order):
        is_mark = analysis.roles[word] == "punct"
        depth[word] = len(depth) + 1 if is_mark else depth[analysis.heads[word]] + 1
    return depth


def arcs_of(analysis: Analysis, children: Pairs) -> Pairs:
    """For a tree from elsewhere: the child with the word nearest the root is the head."""
    depth = depths(analysis)
    top = list(range(len(depth)))
    arcs = []
    for left, right in children:
        a, b = top[left], top[right]
        arcs.append((a, b) if depth[a] <= depth[b] else (b, a))
        top.append(arcs[-1][0])
    return arcs


def relations(parse: Dependencies, children: Pairs, content: Sequence[int]) -> tuple[str, ...]:
    """The parser's own label for each phrase: that of the arc between its two children."""
    heads, labels = parse.heads, parse.labels
    top = list(range(len(heads)))
    found = []
    for node, (left, right) in enumerate(children, len(heads)):
        inner, outer = (left, right) if content[node] == content[left] else (right, left)
        head, dependent = top[inner], top[outer]
        # ClearNLP puts a preposition or a copula above its content word.
        if heads[head] == dependent or heads[dependent] < 0:
            head, dependent = dependent, head
        found.append(labels[dependent])
        top.append(head)
    return tuple(found)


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


def binarize(analysis: Analysis, spans: Spans) -> tuple[Pairs, list[str]]:
    """The children of each phrase and the label of each node, in a tree that has every span."""
    # A flat phrase is built outward from its head, and its inner nodes repeat its label.
    tags = analysis.dependencies.tags
    n = len(tags)
    ranks = [rule.rank for rule in PHRASE_RULES.for_words(analysis.heads, analysis.profiles)]
    depth = depths(analysis)
    children: Pairs = []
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


def gcg_tree(analysis: Analysis) -> Tree:
    """Derive one (Nguyen, van Schijndel and Schuler 2012) by the rules in rules/gcg.txt."""
    profiles, rules, roles = analysis.profiles, analysis.rules, analysis.roles
    children, arcs = attach(analysis, rules)
    n = len(profiles)

    # Upwards: a verb phrase has the form of its outermost auxiliary.
    forms = [profile.form for profile in profiles]
    for (left, right), (head, word) in zip(children, arcs, strict=True):
        forms.append(forms[word if roles[word] == "aux" else right if word < head else left])

    # Downwards: each rule splits its phrase's category between the two children.
    root = analysis.order[-1]
    slots: list[Slot] = [_split(rules[root], ("S", "S"), "V", profiles[root].category)[0]]
    slots *= len(forms)
    for phrase in range(n - 2, -1, -1):
        head, word = arcs[phrase]
        left, right = children[phrase]
        inner, outer = (right, left) if word < head else (left, right)
        own = profiles[word].category
        slots[outer], slots[inner] = _split(rules[word], slots[n + phrase], forms[inner], own)
    return headed_tree(analysis, children, [label for label, _ in slots], arcs)


def split_category(category: str) -> list[str]:
    """V-aN-b{A-aN} is its primitive and each outermost operator's part: V, aN, b{A-aN}."""
    parts, start, depth = [], 0, 0
    for match in _PART.finditer(category):
        depth += {"{": 1, "}": -1, "-": 0}[match.group()]
        if match.group() == "-" and depth == 0 and match.start() > 0:
            parts.append(category[start : match.start()])
            start = match.end()
    return [*parts, category[start:]]


def valence(category: str) -> int:
    """How many arguments the category still wants."""
    return sum(part[0] in "ab" for part in split_category(category)[1:])


@lru_cache(maxsize=CACHE_SIZE)
def _split(rule: Rule, parent: Slot, form: str, own: str) -> tuple[Slot, Slot]:
    """The slots of the dependent and of the head child. Gaps follow the head."""
    carried = _NON_LOCAL.search(parent[1])
    gap = carried.group() if carried else ""
    values = {"X": parent[1].removesuffix(gap), "F": form, "D": own}
    _, dependent, head = rule.result
    return _fill(dependent, values, ""), parent if head == "=" else _fill(head, values, gap)


def _fill(template: str, values: dict[str, str], gap: str) -> Slot:
    operands = {name: one if len(one) == 1 else f"{{{one}}}" for name, one in values.items()}
    text = _OPERAND.sub(lambda match: operands[match[1]], template)
    for name, value in values.items():
        text = text.replace(f"${name}", value)
    label, _, working = text.partition(">")
    working = working or label
    # One non-local dependency at a time: a new one replaces that from above.
    if _NON_LOCAL.search(label):
        gap = ""
    return label + gap, working + gap
