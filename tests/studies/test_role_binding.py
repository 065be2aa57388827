import numpy as np
from pytest import approx

from azmat.compose.composer import unit_rows
from azmat.compose.head_word import HeadWord
from azmat.compose.pooled import random_labels, random_tree
from azmat.compose.role_binding import RoleBinding
from azmat.compose.weighted_sum import WeightedSum
from benchmarks.simulation import RandomVectors, clause

VECTORS = RandomVectors(np.random.default_rng(0))


def test_a_swap_changes_the_sentence_and_a_passive_does_not(parser, vectors):
    texts = ["The dog chased the man.", "The man chased the dog.", "The man was chased by the dog."]
    sentences = list(parser.parse(texts))

    def against_the_first(composer):
        nodes = composer.compose(sentences, [it.gcg for it in sentences])
        first, *others = unit_rows(np.array([it[-1] for it in nodes]))
        return [it @ first for it in others]

    for blind in (HeadWord, WeightedSum):
        assert against_the_first(blind(vectors, 0))[0] == approx(1)
    swap, passive = against_the_first(RoleBinding(vectors, 0))
    assert swap < 0.8 and passive > 0.95


def test_a_role_keeps_lengths_and_the_leaves_are_the_head_words():
    sentence = clause("noun1", "verb1", "noun2", passive=False)
    nodes, plain = (
        it(VECTORS, 0).compose([sentence], [sentence.gcg])[0] for it in (RoleBinding, HeadWord)
    )
    assert (nodes[:3] == plain[:3]).all()
    assert np.linalg.norm(nodes[-1] - nodes[-2]) == approx(1, abs=1e-3)  # agent ⊛ noun1


def test_the_labelled_control_has_the_random_brackets_and_each_words_own_label():
    def labels(tree):
        dependents = (tree.head_and_dependent(node)[1] for node in range(tree.n_leaves, len(tree)))
        return {tree.content_heads[it]: r for it, r in zip(dependents, tree.relations, strict=True)}

    sentence = clause("noun1", "verb1", "noun2", passive=True)
    real, scrambled = labels(sentence.gcg), 0
    for seed in range(20):
        plain, labelled = (random_tree(sentence, "gcg", seed, it) for it in (False, True))
        assert (labelled.children, labelled.content_heads) == (plain.children, plain.content_heads)
        assert sorted(labelled.relations) == sorted(sentence.gcg.relations)
        assert all(real.get(word, label) == label for word, label in labels(labelled).items())
        scrambled += labels(plain) != labels(labelled)
    assert scrambled > 15


def test_random_labels_leave_the_brackets_and_heads():
    sentence = clause("noun1", "verb1", "noun2", passive=True)
    real, trees = sentence.gcg, [random_labels(sentence, "gcg", seed) for seed in range(20)]
    assert {(it.children, it.content_heads) for it in trees} == {
        (real.children, real.content_heads)
    }
    assert all(sorted(it.relations) == sorted(real.relations) for it in trees)
    assert len({it.relations for it in trees}) > 8
