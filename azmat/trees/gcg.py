"""Derive a GCG tree (Nguyen, van Schijndel and Schuler 2012) by the rules in rules/gcg.txt."""

import re
from functools import lru_cache

from azmat.trees.analysis import Analysis
from azmat.trees.constituents import attach, headed_tree
from azmat.trees.rulebook import CACHE_SIZE, Rule
from azmat.trees.tree import Tree

# What a node is labelled, and the category that it goes on as. They differ where the grammar has
# a unary rule: a noun phrase after a copula is labelled A-aN, and goes on as N.
Slot = tuple[str, str]

_NON_LOCAL = re.compile(r"(?:-[gh](?:[A-Z]|\{[^{}]*\}))+$")
_PART = re.compile(r"[{}]|-(?=[a-z])")
_OPERAND = re.compile(r"(?<=-[a-dgh])\$([XDF])")


def gcg_tree(analysis: Analysis) -> Tree:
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
        if word < head:
            outer, inner = children[phrase]
        else:
            inner, outer = children[phrase]
        slots[outer], slots[inner] = _split(
            rules[word], slots[n + phrase], forms[inner], profiles[word].category
        )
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
    if head == "=":
        return _fill(dependent, values, ""), parent
    return _fill(dependent, values, ""), _fill(head, values, gap)


def _fill(template: str, values: dict[str, str], gap: str) -> Slot:
    text = _OPERAND.sub(lambda match: _operand(values[match[1]]), template)
    for name, value in values.items():
        text = text.replace(f"${name}", value)
    label, _, working = text.partition(">")
    working = working or label
    # One non-local dependency at a time: a new one replaces that from above.
    if _NON_LOCAL.search(label):
        gap = ""
    return label + gap, working + gap


def _operand(category: str) -> str:
    return category if len(category) == 1 else f"{{{category}}}"
