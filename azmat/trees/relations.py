"""The label sets by which a phrase selects its associative matrix."""

from functools import lru_cache

from azmat.errors import AzmatError
from azmat.trees.constituents import valence
from azmat.trees.sentence import Sentence
from azmat.trees.tree import Tree

LABEL_SETS = ("gcg", "dependency", "fine")


def phrase_labels(sentence: Sentence, tree: Tree, label_set: str) -> tuple[str, ...]:
    """One label per phrase.

    gcg: the argument's number (1 subject, 2 object, 3 second object), mod, conj or nonlocal.
    dependency: the parser's label. fine: that and the content head's part of speech.
    """
    if label_set == "dependency":
        return tree.relations
    if label_set == "fine":
        upos, heads = sentence.dependencies.upos, tree.content_heads[tree.n_leaves :]
        return tuple(f"{r}/{upos[head]}" for r, head in zip(tree.relations, heads, strict=True))
    if label_set == "gcg":
        return tuple(
            _numbered(operation, tree.categories[left if operation[1] == "b" else right])
            for operation, (left, right) in zip(tree.operations, tree.children, strict=True)
        )
    raise AzmatError(f"unknown label set {label_set!r}: choose from {', '.join(LABEL_SETS)}")


@lru_cache(maxsize=4096)
def _numbered(operation: str, functor: str) -> str:
    if operation[0] != "A":
        return {"M": "mod", "C": "conj", "N": "nonlocal"}[operation[0]]
    # A functor takes its last argument first, so the number still wanted is this one's number.
    return str(min(max(valence(functor), 1), 3))
