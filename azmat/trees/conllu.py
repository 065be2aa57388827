"""Read CoNLL-U: UD v1 or v2, or spaCy's own labels."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from azmat.errors import AzmatError
from azmat.trees.brackets import unescape
from azmat.trees.dependencies import Dependencies, Scheme, dependents_of, join_roots, top_down

COLUMNS = 10
# Labels that UD lacks. A sentence with none of them reads the same in either scheme.
CLEARNLP_LABELS = frozenset(["prep", "pobj", "pcomp", "agent", "attr", "acomp", "oprd", "relcl"])
_TEXT = re.compile(r"#\s*text\s*=\s*(.*)")
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")

_PENN_BY_UPOS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "TO POS",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ", . : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "SYM $ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "XX FW LS ADD GW",
}
UPOS = {tag: upos for upos, tags in _PENN_BY_UPOS.items() for tag in tags.split()}
PENN = {upos: tags.split()[0] for upos, tags in _PENN_BY_UPOS.items()}
PENN |= {"SCONJ": "IN", "CONJ": "CC"}

_WORDS = {
    **dict.fromkeys(["who", "whom", "what"], "WP"),
    **dict.fromkeys(["when", "where", "why", "how"], "WRB"),
    **dict.fromkeys(["not", "n't", "n’t"], "RB"),
    "which": "WDT",
    "whose": "WP$",
}


@dataclass(frozen=True)
class ConlluSentence:
    line: int
    # The "# text" comment, or else the tokens.
    text: str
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
        raise AzmatError(
            f"{place}: a CoNLL-U word has {COLUMNS} columns separated by tabs; "
            f"this line has {len(cells)}"
        )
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
                raise AzmatError(
                    f"{name}, line {number}: expected word {len(words)}, found {found[1]}. "
                    "Words count up from 1, and a blank line ends each sentence."
                )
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
            raise AzmatError(
                f"{name}, line {number}: the head of {cells[1]!r} is {cells[6]!r}; "
                f"it must be a number from 0 to {len(words)}"
            )
    heads = [int(cells[6]) - 1 for _, cells in words]
    if unreached := set(range(len(heads))).difference(top_down(dependents_of(heads))):
        word = min(unreached)
        for _ in heads:  # Enough steps up to be inside the cycle.
            word = heads[word]
        number, cells = words[word]
        raise AzmatError(
            f"{name}, line {number}: the heads form a cycle, so {cells[1]!r} never reaches the root"
        )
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
