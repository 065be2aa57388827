"""Small sentences written by hand, and what must hold of any tree."""

from azmat.trees.sentence import Sentence
from azmat.trees.tree import Dependencies
from azmat.trees.treebanks import UPOS


def sentence(spec, scheme="clearnlp"):
    """From "word/TAG/head/label ...", with heads counted from 1."""
    words, tags, heads, labels = zip(*(item.split("/") for item in spec.split()), strict=True)
    upos = tuple(UPOS[tag] for tag in tags)
    heads = tuple(int(head) - 1 for head in heads)
    return Sentence(" ".join(words), Dependencies(words, words, upos, tags, heads, labels, scheme))


def conllu(spec):
    """The same notation, as a CoNLL-U sentence."""
    rows = [item.split("/") for item in spec.split()]
    lines = [
        f"{i}\t{word}\t_\t_\t{tag}\t_\t{head}\t{label}\t_\t_\n"
        for i, (word, tag, head, label) in enumerate(rows, 1)
    ]
    return "".join(lines) + "\n"


def shape(parsed, kind="gcg"):
    """The bracketing alone: ((the dog) barks)."""
    texts = list(parsed.words)
    for left, right in parsed.tree(kind).children:
        texts.append(f"({texts[left]} {texts[right]})")
    return texts[-1]


def assert_well_formed(tree, n_words):
    assert tree.n_leaves == n_words
    assert len(tree.categories) == len(tree.formal_heads) == len(tree.content_heads)
    assert len(tree) == 2 * n_words - 1
    assert len(tree.operations) == len(tree.relations) == n_words - 1
    assert sorted(child for pair in tree.children for child in pair) == list(range(len(tree) - 1))
    assert all(tree.categories) and all(tree.relations)
    for node, (left, right) in enumerate(tree.children, n_words):
        assert max(left, right) < node
        assert tree.spans[left][1] == tree.spans[right][0]
        kind, side = tree.operations[node - n_words]
        assert kind in "AMCN"
        assert tree.formal_heads[node] == tree.formal_heads[{"a": right, "b": left}[side]]
        assert tree.content_heads[node] in (tree.content_heads[left], tree.content_heads[right])
