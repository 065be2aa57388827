"""Write a tree in brackets, as the Penn Treebank and ModelBlocks do."""

import re

from azmat.trees.sentence import Sentence, TreeKind

ESCAPES = {"(": "-LRB-", ")": "-RRB-", "{": "-LCB-", "}": "-RCB-", "[": "-LSB-", "]": "-RSB-"}
_UNESCAPES = {escape: bracket for bracket, escape in ESCAPES.items()}
_ESCAPED = re.compile("|".join(_UNESCAPES), re.IGNORECASE | re.ASCII)
_UNSAFE = re.compile(r"[()\s\x00-\x1f\x7f-\x9f]")


def to_brackets(sentence: Sentence, kind: TreeKind) -> str:
    """One line. In a GCG tree, the child without the formal head has -lA, -lM, -lC or -lN."""
    tree = sentence.tree(kind)
    labels = [_escape(category) or "X" for category in tree.categories]
    if kind == "gcg":
        for (left, right), operation in zip(tree.children, tree.operations, strict=True):
            labels[left if operation[1] == "a" else right] += f"-l{operation[0]}"
    texts = {i: f"({labels[i]} {_escape(word)})" for i, word in enumerate(sentence.words)}
    for node, (left, right) in enumerate(tree.children, tree.n_leaves):
        texts[node] = f"({labels[node]} {texts.pop(left)} {texts.pop(right)})"
    return texts[len(tree) - 1]


def _escape(text: str) -> str:
    return _UNSAFE.sub(lambda match: ESCAPES.get(match.group(), "_"), text)


def unescape(token: str) -> str:
    """The word that a treebank token stands for."""
    if token in ("``", "''"):
        return '"'
    token = _ESCAPED.sub(lambda match: _UNESCAPES[match.group().upper()], token)
    return token.replace("\\/", "/").replace("\\*", "*")
