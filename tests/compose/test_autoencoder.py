import numpy as np
import pytest
from sklearn.decomposition import PCA

from azmat.compose import autoencoder
from azmat.compose.autoencoder import (
    RecursiveEncoder,
    Weights,
    loss,
    loss_and_gradient,
    principal_components,
    reconstructions,
    train_autoencoder,
)
from azmat.compose.composer import Forest
from azmat.errors import AzmatError
from azmat.settings import default_params
from tests.compose.made_up import (
    Vectors,
    compose,
    random_sentences,
    random_vectors,
    right_branching,
    sentence,
)

SIZE = 3


def problem():
    generator = np.random.default_rng(3)
    shapes = (2 * SIZE, SIZE), (SIZE,), (SIZE, 2 * SIZE), (2 * SIZE,)
    weights = Weights(*(generator.normal(0, 0.6, shape) for shape in shapes))
    trees = [it.phrase for it in [*random_sentences(6), sentence("w1")]]
    return weights, trees, [generator.normal(0, 0.5, (it.n_leaves, SIZE)) for it in trees]


def train(sentences, **changes):
    settings = default_params()["autoencoder"] | {"batch_size": 16, "held_out": 0.2} | changes
    return train_autoencoder(sentences, random_vectors(), settings, seed=1)


def test_every_phrase_unfolds_to_all_its_leaves():
    weights, trees, leaves = problem()

    def errors(tree, words, node, vector):
        if node < tree.n_leaves:
            return [np.sum((vector - words[node]) ** 2)]
        halves = np.tanh(vector @ weights.decoder + weights.decoder_bias).reshape(2, -1)
        below = zip(tree.children[node - tree.n_leaves], halves, strict=True)
        return [error for child, half in below for error in errors(tree, words, child, half)]

    slow = []
    for tree, words in zip(trees, leaves, strict=True):
        nodes = list(words)
        for left, right in tree.children:
            both = np.concatenate([nodes[left], nodes[right]])
            nodes.append(np.tanh(both @ weights.encoder + weights.encoder_bias))
            slow += errors(tree, words, len(nodes) - 1, nodes[-1])
    assert loss(weights, Forest.of(trees), np.vstack(leaves)) == pytest.approx(sum(slow))
    assert reconstructions(Forest.of(trees)).sum() == len(slow)


def test_gradient_matches_finite_differences():
    weights, trees, leaves = problem()
    batch = Forest.of(trees), np.vstack(leaves)
    _, gradient = loss_and_gradient(weights, *batch)
    for array, slopes in zip(weights, gradient, strict=True):
        for index in np.ndindex(array.shape):
            array[index] += 1e-6
            above = loss(weights, *batch)
            array[index] -= 2e-6
            below = loss(weights, *batch)
            array[index] += 1e-6
            assert slopes[index] == pytest.approx((above - below) / 2e-6, rel=1e-5, abs=1e-6)


def test_a_part_of_a_forest_is_the_forest_of_those_trees():
    _, trees, _ = problem()
    part, _ = Forest.of(trees).take(np.array([4, 6, 1]))
    expected = Forest.of([trees[4], trees[6], trees[1]])
    assert (part.children == expected.children).all()
    assert (part.depths == expected.depths).all()


def test_principal_components_match_scikit_learn():
    sentences, vectors = random_sentences(50), random_vectors(offset=2)
    words = [word for it in sentences for word in it.words if word in vectors.table]
    ours = principal_components(sentences, vectors, 3).leaves(vectors, [*words, "zzqx"])
    theirs = PCA(3).fit_transform(vectors.lookup(words)[0].astype(float))
    np.testing.assert_allclose(abs(ours[:-1]), abs(theirs) * 0.5 / theirs[:, 0].std(), atol=1e-8)
    assert not ours[-1].any()


@pytest.mark.parametrize("window", [20_000, 50])
def test_training_lowers_the_held_out_loss_and_repeats_exactly(monkeypatch, window):
    monkeypatch.setattr(autoencoder, "WINDOW", window)
    (model, curve), (again, _) = (train(random_sentences(200), max_epochs=6) for _ in range(2))
    assert curve["epoch"].tolist() == [1, 2, 3, 4, 5, 6]
    assert curve["held_out"].iloc[-1] < 0.9 * curve["held_out"].iloc[0]
    assert (model.weights.encoder == again.weights.encoder).all()


def test_splitting_a_batch_into_passes_changes_nothing(monkeypatch):
    whole, _ = train(random_sentences(60), max_epochs=2)
    monkeypatch.setattr(autoencoder, "_PASS", 30)
    split, _ = train(random_sentences(60), max_epochs=2)
    np.testing.assert_allclose(split.weights.encoder, whole.weights.encoder, atol=1e-5)


def test_early_stopping_keeps_the_best_epoch():
    sentences = random_sentences(40)
    model, curve = train(sentences, max_epochs=200, patience=3, learning_rate=0.1)
    best = int(curve.loc[curve["held_out"].idxmin(), "epoch"])
    assert len(curve) == best + 3 < 200
    stopped, _ = train(sentences, max_epochs=best, patience=3, learning_rate=0.1)
    assert (model.weights.decoder == stopped.weights.decoder).all()


def test_weight_decay_shrinks_the_matrices():
    free, decayed = (train(random_sentences(60), weight_decay=it)[0] for it in (0, 10))
    assert np.linalg.norm(decayed.weights.encoder) < 0.9 * np.linalg.norm(free.weights.encoder)


def test_500_words_train_and_compose():
    long = right_branching(500)
    model, curve = train([long], max_epochs=1, dimensions=4)
    one, nodes = compose(RecursiveEncoder(model, random_vectors()), [sentence("w1"), long])
    assert (one.shape, nodes.shape) == ((1, 4), (999, 4))
    root = np.tanh(nodes[[0, -2]].ravel() @ model.weights.encoder + model.weights.encoder_bias)
    np.testing.assert_allclose(nodes[-1], root, atol=1e-6)
    assert curve["held_out"].isna().all()


def test_nothing_to_learn_from_is_refused():
    with pytest.raises(AzmatError, match="two words or more"):
        train([sentence("w1"), sentence("w2")])
    with pytest.raises(AzmatError, match="know fewer than two words"):
        principal_components(random_sentences(5), Vectors({"other": [1, 2]}), 2)
