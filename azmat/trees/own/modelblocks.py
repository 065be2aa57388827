"""Turn a ModelBlocks GCG tree into ours, keeping its categories and its choice of heads."""

import re

from azmat.trees.analysis import Analysis
from azmat.trees.brackets import BracketedTree
from azmat.trees.constituents import Constituents, Spans, arcs_of, binarize, headed_tree, relations
from azmat.trees.gcg import split_category
from azmat.trees.labels import BE
from azmat.trees.tree import Tree

TAG = re.compile(r"-l([AMCN])(?![a-z])")
_GCG_LABEL = re.compile(r"-l[A-Z]|-[abcd][A-Z{]")
# Head tags, node numbers, pending punctuation and lemma rules are not part of a category.
_EXTRA = re.compile(r"l[A-Z]+|[nm][0-9]+|p[A-Z].*|x.+")
FUNCTION_ROLES = frozenset(["det", "aux", "mark", "case", "cc"])


def is_gcg(tree: BracketedTree) -> bool:
    return any(_GCG_LABEL.search(label) for chain in tree.chains.values() for label in chain)


def gcg_constituents(tree: BracketedTree) -> Constituents:
    """Of a unary chain, the top label stays: it is the one that the sister combines with."""
    return Constituents(tree.words, {span: chain[0] for span, chain in tree.chains.items()})


def bare_category(label: str) -> str:
    primitive, *parts = split_category(label)
    return "-".join([primitive, *(part for part in parts if not _EXTRA.fullmatch(part))])


def modelblocks_tree(analysis: Analysis, spans: Spans) -> Tree:
    """Where a node has no head tag, or two, the dependencies decide its operation."""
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
    found = relations(analysis.dependencies, children, content)
    return Tree(
        tuple(children), categories, tuple(formal), tuple(content), tuple(operations), found
    )


def _is_function_word(analysis: Analysis, word: int) -> bool:
    return (
        analysis.roles[word] in FUNCTION_ROLES
        or analysis.dependencies.tags[word] in ("IN", "TO")
        or analysis.dependencies.words[word].lower() in BE
    )
