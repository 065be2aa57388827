"""The user's corrected parses, put in place of the parser's wherever a sentence matches."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.tables.decoding import read_lines
from azmat.text import normalise, text_batches
from azmat.trees import constituents
from azmat.trees.analysis import Analysis, analyse
from azmat.trees.constituents import Constituents, Spans, arcs_of, binarize, headed_tree, penn_tree
from azmat.trees.labels import BE
from azmat.trees.sentence import FALLBACK, Parser, Sentence
from azmat.trees.tree import Dependencies, Tree
from azmat.trees.treebanks import SKIPPED, read_bracketed, read_conllu, unescape

BATCH_WORDS = 20_000
# Treebanks write these in ASCII, and disagree on single and double quotes.
_PLAIN = str.maketrans({**dict.fromkeys('"“”„«»`‘’', "'"), **dict.fromkeys("–—", "--")})
TAG = re.compile(r"-l([AMCN])(?![a-z])")
_GCG_LABEL = re.compile(r"-l[A-Z]|-[abcd][A-Z{]")
# Head tags, node numbers, pending punctuation and lemma rules are not part of a category.
_EXTRA = re.compile(r"l[A-Z]+|[nm][0-9]+|p[A-Z].*|x.+")
FUNCTION_ROLES = frozenset(["det", "aux", "mark", "case", "cc"])


@dataclass(frozen=True, eq=False)
class OwnParse:
    kind: str  # conllu, penn or gcg
    place: str
    text: str
    content: Dependencies | Constituents


def read_own_parses(path: Path) -> list[OwnParse]:
    """The parses in a file, whose content tells its format."""
    lines, found = list(map(str.strip, read_lines(path))), list[Any]()
    first = next((line for line in lines if line and not line.startswith(SKIPPED)), "")
    if first.startswith("("):
        trees = list(read_bracketed(lines, str(path)))
        labels = (label for tree in trees for chain in tree.chains.values() for label in chain)
        kind = "gcg" if any(map(_GCG_LABEL.search, labels)) else "penn"
        found = [(tree.line, " ".join(tree.words), tree.constituents(kind)) for tree in trees]
    else:
        kind, found = "conllu", list(read_conllu(lines, str(path)))
    if not found:
        raise AzmatError(f"{path}: holds no CoNLL-U sentence and no bracketed tree")
    return [OwnParse(kind, f"{path}, line {line}", *parse) for line, *parse in found]


class OwnParses:
    """Of two parses of one kind for one sentence, the later is used."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.parses = [parse for path in paths for parse in read_own_parses(path)]
        self._by_key: dict[str, dict[str, OwnParse]] = {}
        for parse in self.parses:
            words = parse.content.words
            for text in (parse.text, " ".join(words), " ".join(_without_added_stops(words))):
                self._by_key.setdefault(sentence_key(text), {})[parse.kind] = parse

    def match(self, text: str) -> dict[str, OwnParse]:
        """The parses of a text, by kind."""
        return self._by_key.get(sentence_key(text), {}) if self._by_key else {}

    def summary(self, texts: Iterable[str]) -> str:
        used = {parse for text in texts for parse in self.match(text).values()}
        rest = [parse for parse in self.parses if parse not in used]
        unmatched = [parse for parse in rest if self.match(parse.text)[parse.kind] not in used]
        summary = f"own parses: {len(used)} used, {len(unmatched)} matched no sentence"
        if unmatched:
            summary += f" (the first at {unmatched[0].place})"
        if replaced := len(rest) - len(unmatched):
            summary += f", {replaced} gave way to a later parse of the same sentence"
        return summary

    def parse(self, parser: Parser, texts: Iterable[str]) -> Iterator[Sentence]:
        """One sentence per non-blank text. The parser supplies whatever the own parses lack."""
        if not self.parses:
            yield from parser.parse(texts)
            return
        for batch in text_batches(texts, BATCH_WORDS):
            matches = [(text, self.match(text)) for text in batch]
            plain = parser.parse(text for text, own in matches if not own)
            # A tree alone has no dependencies: the parser gives them, on the tree's own tokens.
            trees = (own for _, own in matches if own and "conllu" not in own)
            tokens = (" ".join(own[min(own)].content.words) for own in trees)
            supplied = parser.parse(tokens, tokenized=True)
            for text, own in matches:
                if not own:
                    yield next(plain)
                elif "conllu" in own and isinstance(given := own["conllu"].content, Dependencies):
                    yield _corrected(text, Sentence(text, given), own)
                else:
                    yield _corrected(text, next(supplied), own)


def _corrected(text: str, base: Sentence, own: dict[str, OwnParse]) -> Sentence:
    analysis = analyse(base.dependencies)
    gcg = modelblocks_tree(analysis, _spans(base, own["gcg"])) if "gcg" in own else base.gcg
    phrase = penn_tree(analysis, _spans(base, own["penn"])) if "penn" in own else base.phrase
    sources = sorted(own) + [FALLBACK] * (base.source == FALLBACK)
    return Sentence(text, base.dependencies, gcg, phrase, "+".join(sources))


def sentence_key(text: str) -> str:
    """The characters of a text, without white space and with one form of each mark."""
    text = text.replace("``", '"').replace("''", '"')
    plain = unicodedata.normalize("NFKD", "".join(map(unescape, normalise(text).split())))
    return plain.translate(_PLAIN).replace(" ", "")


def _without_added_stops(words: Sequence[str]) -> list[str]:
    """CoreNLP and the Penn Treebank end "in the U.S." with a second full stop; it becomes ""."""
    ends = [word.endswith(".") and word.strip(".") for word in ("", *words)]
    return ["" if word == "." and after else word for word, after in zip(words, ends, strict=False)]


def _spans(base: Sentence, parse: OwnParse) -> Spans:
    """A tree's spans over the sentence's own tokenisation, less those that would cut a word."""
    tree = parse.content
    assert isinstance(tree, Constituents)
    if base.words == tree.words:
        return tree.spans
    ours, theirs = list(map(sentence_key, base.words)), list(map(sentence_key, tree.words))
    if "".join(ours) != "".join(theirs):
        ours, theirs = _without_added_stops(ours), _without_added_stops(theirs)
    if "".join(ours) != "".join(theirs):
        cause = f"do not spell those of the sentence's CoNLL-U parse, {' '.join(base.words)!r}"
        raise AzmatError(f"{parse.place}: this tree's words {cause}. Mend or remove one of them.")
    word_at = {offset: word for word, offset in enumerate(accumulate(map(len, ours), initial=0))}
    moved = [word_at.get(offset, -1) for offset in accumulate(map(len, theirs), initial=0)]
    spans = {(moved[start], moved[end]): label for (start, end), label in tree.spans.items()}
    return {(start, end): label for (start, end), label in spans.items() if 0 <= start < end}


def bare_category(label: str) -> str:
    primitive, *parts = constituents.split_category(label)
    return "-".join([primitive, *(part for part in parts if not _EXTRA.fullmatch(part))])


def modelblocks_tree(analysis: Analysis, spans: Spans) -> Tree:
    """With the file's categories and heads. Without one head tag, the dependencies decide."""
    children, labels = binarize(analysis, spans)
    categories = tuple(map(bare_category, labels))
    fallback = headed_tree(analysis, children, categories, arcs_of(analysis, children))
    # Only a node that the file has carries a tag, not one that binarization added.
    tags = [TAG.search(spans.get((start, end), "")) for start, end in fallback.spans.tolist()]
    formal = list(range(fallback.n_leaves))
    content = formal.copy()
    operations = list(fallback.operations)
    for phrase, (left, right) in enumerate(children):
        on_left, on_right = tags[left], tags[right]
        if on_left and not on_right:
            operations[phrase] = f"{on_left[1]}a"
        elif on_right and not on_left:
            operations[phrase] = f"{on_right[1]}b"
        kind = operations[phrase][0]
        functor, other = (right, left) if operations[phrase][1] == "a" else (left, right)
        formal.append(formal[functor])
        is_empty = kind == "A" and _is_function_word(analysis, content[functor])
        content.append(content[other if kind == "C" or is_empty else functor])
    found = constituents.relations(analysis.dependencies, children, content)
    heads = tuple(formal), tuple(content)
    return Tree(tuple(children), categories, *heads, tuple(operations), found)


def _is_function_word(analysis: Analysis, at: int) -> bool:
    parse, role = analysis.dependencies, analysis.roles[at]
    return role in FUNCTION_ROLES or parse.tags[at] in ("IN", "TO") or parse.words[at].lower() in BE
