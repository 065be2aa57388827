"""Read and write trees in brackets, as the Penn Treebank and ModelBlocks have them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from azmat.errors import AzmatError
from azmat.trees.constituents import Constituents, Spans
from azmat.trees.sentence import Sentence, TreeKind

ESCAPES = {"(": "-LRB-", ")": "-RRB-", "{": "-LCB-", "}": "-RCB-", "[": "-LSB-", "]": "-RSB-"}
_UNESCAPES = {escape: bracket for bracket, escape in ESCAPES.items()}
_ESCAPED = re.compile("|".join(_UNESCAPES), re.IGNORECASE | re.ASCII)
_UNSAFE = re.compile(r"[()\s\x00-\x1f\x7f-\x9f]")
WRAPPERS = ("", "ROOT", "TOP", "S1")
EMPTY = "-NONE-"
# Between trees: ModelBlocks' article marks, the Treebank's file headers, and comments.
SKIPPED = ("!ARTICLE", "*x*", "#")
# A bracket, a label or a word. CoreNLP keeps "3 1/2" one word with a no-break space.
_ITEM = re.compile(r"[()]|(?<=\()[^\s()]+|[^\s()]+(?:\xa0+[^\s()]+)*")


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


@dataclass(frozen=True)
class BracketedTree:
    line: int
    words: tuple[str, ...]
    # Each span's unary chain of labels, from the top down.
    chains: dict[tuple[int, int], list[str]]


@dataclass
class _Open:
    start: int
    label: str = ""
    has_word: bool = False
    has_phrase: bool = False


def read_bracketed(lines: Iterable[str], name: str) -> Iterator[BracketedTree]:
    """Empty elements are dropped, with the phrases that held nothing else."""
    stack: list[_Open] = []
    words: list[str] = []
    chains: dict[tuple[int, int], list[str]] = {}
    first, previous = 0, ""
    for number, line in enumerate(lines, 1):
        if not stack and line.lstrip().startswith(SKIPPED):
            continue
        place = f"{name}, line {number}"
        for item in _ITEM.findall(line):
            if item == "(":
                if not stack:
                    first = number
                elif stack[-1].has_word:
                    raise AzmatError(f"{place}: a ')' is missing after a word")
                else:
                    stack[-1].has_phrase = True
                stack.append(_Open(len(words)))
            elif not stack:
                raise AzmatError(f"{place}: {item!r} stands outside any tree")
            elif item == ")":
                node = stack.pop()
                if not (node.has_word or node.has_phrase):
                    raise AzmatError(
                        f"{place}: ({node.label}) needs both a label and a word; "
                        "write brackets in the text as -LRB- and -RRB-"
                    )
                if node.start < len(words) and node.label not in WRAPPERS:
                    chains.setdefault((node.start, len(words)), []).insert(0, node.label)
                if not stack:
                    if words and words != ["!ARTICLE"]:
                        yield BracketedTree(first, tuple(words), chains)
                    words, chains = [], {}
            elif previous == "(":
                stack[-1].label = item
            elif stack[-1].has_word or stack[-1].has_phrase:
                raise AzmatError(f"{place}: the word {item!r} has no bracket and label of its own")
            else:
                stack[-1].has_word = True
                if stack[-1].label != EMPTY:
                    words.append(unescape(item))
            previous = item
    if stack:
        raise AzmatError(f"{name}, line {first}: the tree that starts here lacks {len(stack)} ')'")


def penn_constituents(tree: BracketedTree) -> Constituents:
    """A word keeps its tag, and a phrase its top label, without function tags or indices."""
    spans: Spans = {}
    for (start, end), chain in tree.chains.items():
        label = chain[-1 if end - start == 1 else 0]
        spans[start, end] = re.split(r"[-=|]", label)[0] or label
    return Constituents(tree.words, spans)
