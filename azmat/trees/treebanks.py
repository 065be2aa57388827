"""Treebanks' formats: brackets, as in the Penn Treebank and ModelBlocks, and CoNLL-U."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from azmat.errors import AzmatError
from azmat.trees.constituents import Constituents
from azmat.trees.labels import RULES, read_rows
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Dependencies, Scheme, dependents_of, join_roots, top_down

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

COLUMNS = 10
# Labels that UD lacks. A sentence with none of them reads the same in either scheme.
CLEARNLP_LABELS = frozenset(["prep", "pobj", "pcomp", "agent", "attr", "acomp", "oprd", "relcl"])
_TEXT = re.compile(r"#\s*text\s*=\s*(.*)")
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")

_TAGS = [row for _, row in read_rows(RULES / "tags.txt")]
UPOS = {tag: upos for upos, *tags in _TAGS for tag in tags} | {"#": "SYM"}
PENN = {upos: usual for upos, usual, *_ in _TAGS} | {"SCONJ": "IN", "CONJ": "CC"}

_WORDS = {
    **dict.fromkeys(["who", "whom", "what"], "WP"),
    **dict.fromkeys(["when", "where", "why", "how"], "WRB"),
    **dict.fromkeys(["not", "n't", "n’t"], "RB"),
    "which": "WDT",
    "whose": "WP$",
}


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


class BracketedTree(NamedTuple):
    line: int
    words: tuple[str, ...]
    chains: dict[tuple[int, int], list[str]]  # each span's unary chain of labels, from the top down

    def constituents(self, kind: str = "penn") -> Constituents:
        """A phrase keeps its top label, which is the one that its sister combines with."""
        # In a Penn tree a word keeps its tag, and no label its function tags or indices.
        spans = {span: chain[0] for span, chain in self.chains.items()}
        for (start, end), chain in self.chains.items() if kind == "penn" else ():
            label = chain[-1 if end - start == 1 else 0]
            spans[start, end] = re.split(r"[-=|]", label)[0] or label
        return Constituents(self.words, spans)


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
                    cause = f"{place}: ({node.label}) needs both a label and a word"
                    raise AzmatError(f"{cause}; write brackets in the text as -LRB- and -RRB-")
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


class ConlluSentence(NamedTuple):
    line: int
    text: str  # the "# text" comment, or else the tokens
    dependencies: Dependencies


def looks_like_conllu(line: str) -> bool:
    cells = line.split("\t")
    return len(cells) >= COLUMNS and bool(_ID.fullmatch(cells[0]))


def read_conllu(lines: Iterable[str], name: str) -> Iterator[ConlluSentence]:
    """Multiword tokens give way to their words; empty nodes are left out."""
    rows: list[tuple[int, list[str]]] = []
    text = ""
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if line and not line.startswith("#"):
            rows.append((number, _cells(line, f"{name}, line {number}")))
        elif not line and rows:
            yield _sentence(rows, text, name)
            rows, text = [], ""
        elif not rows and (comment := _TEXT.match(line)):
            text = comment[1]
    if rows:
        yield _sentence(rows, text, name)


def _cells(line: str, place: str) -> list[str]:
    cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()
    if len(cells) != COLUMNS:
        wanted = f"a CoNLL-U word has {COLUMNS} columns separated by tabs"
        raise AzmatError(f"{place}: {wanted}; this line has {len(cells)}")
    if "" in cells[:8]:
        raise AzmatError(f"{place}: column {cells.index('') + 1} is empty; write _ for no value")
    return cells


def _sentence(rows: list[tuple[int, list[str]]], text: str, name: str) -> ConlluSentence:
    words: list[tuple[int, list[str]]] = []
    tokens = []
    covered = 0
    for number, cells in rows:
        if not (found := _ID.fullmatch(cells[0])):
            raise AzmatError(f"{name}, line {number}: {cells[0]!r} is not a word number")
        if found[2] == "-":
            tokens.append(cells[1])
            covered = int(found[3])
        elif not found[2]:
            words.append((number, cells))
            if int(found[1]) != len(words):
                cause = f"{name}, line {number}: expected word {len(words)}, found {found[1]}."
                raise AzmatError(f"{cause} Words count up from 1; a blank line ends each sentence.")
            if len(words) > covered:
                tokens.append(cells[1])
    if not words:
        raise AzmatError(f"{name}, line {rows[0][0]}: this sentence has no words")

    heads = _heads(words, name)
    forms = tuple(unescape(cells[1]) for _, cells in words)
    lemmas = tuple(f if c[2] == "_" else c[2] for f, (_, c) in zip(forms, words, strict=True))
    upos, tags = zip(*(both_tags(c[1], c[3], c[4], c[5], c[7]) for _, c in words), strict=True)
    labels = ["dep" if cells[7] == "_" else cells[7] for _, cells in words]
    scheme: Scheme = "ud" if CLEARNLP_LABELS.isdisjoint(labels) else "clearnlp"
    dependencies = Dependencies(forms, lemmas, upos, tags, *join_roots(heads, labels, upos), scheme)
    return ConlluSentence(rows[0][0], text or " ".join(tokens), dependencies)


def _heads(words: list[tuple[int, list[str]]], name: str) -> list[int]:
    valid = {str(head) for head in range(len(words) + 1)}
    for number, cells in words:
        if cells[6] not in valid:
            head = f"{name}, line {number}: the head of {cells[1]!r} is {cells[6]!r}"
            raise AzmatError(f"{head}; it must be a number from 0 to {len(words)}")
    heads = [int(cells[6]) - 1 for _, cells in words]
    if unreached := set(range(len(heads))).difference(top_down(dependents_of(heads))):
        word = min(unreached)
        for _ in heads:  # Enough steps up to be inside the cycle.
            word = heads[word]
        number, cells = words[word]
        cause = f"the heads form a cycle, so {cells[1]!r} never reaches the root"
        raise AzmatError(f"{name}, line {number}: {cause}")
    return heads


def both_tags(word: str, upos: str, xpos: str, features: str, label: str) -> tuple[str, str]:
    """The universal tag and the Penn tag, of which a treebank may leave either out."""
    if xpos not in UPOS:
        # Some treebanks put Penn tags in the UPOS column.
        known = upos in UPOS and upos not in PENN
        xpos = upos if known else _penn_tag(word.lower(), upos, features, label)
    return upos if upos in PENN else UPOS[xpos], xpos


def _penn_tag(word: str, upos: str, features: str, label: str) -> str:
    if upos in ("VERB", "AUX"):
        if "VerbForm=Inf" in features or "Mood=Imp" in features:
            return "VB"
        if "VerbForm=Fin" in features:
            return "VBD" if "Tense=Past" in features else "VBP"
        if word.endswith("ing"):
            return "VBG"
        return "VBN" if "VerbForm=Part" in features else "VBP"
    if word in _WORDS:
        return _WORDS[word]
    if upos == "PRON" and "PronType=Rel" in features:
        return "WDT"
    if upos == "PART":
        return "POS" if label == "case" else "TO"
    return PENN.get(upos, "XX")
