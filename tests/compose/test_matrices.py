import numpy as np
import pytest
from scipy.sparse import csr_array

from azmat.artifacts import read_arrays, write_arrays
from azmat.compose.matrices import (
    AssociativeMatrices,
    Matrices,
    positive_pmi,
    train_embeddings,
    train_matrices,
)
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

VECTORS = Vectors({"red": [1, 0], "big": [0, 2], "ball": [3, 4], "box": [1, 1]})


def modified(text, label="amod"):
    return sentence(text, [(0, label, "right")])


TRAINING = [modified("red ball"), modified("big box"), modified("zzqx box")]


def trained(sentences=TRAINING, vectors=VECTORS, **changes):
    settings = default_params()["matrices"] | changes
    model = train_matrices(sentences, vectors, settings, seed=1)
    return model, AssociativeMatrices(model, vectors, settings)


def test_a_matrix_sums_head_times_dependent_over_known_words():
    model, _ = trained()
    assert model.labels.tolist() == ["amod"]
    assert model.triples.tolist() == [2]
    assert model.matrix(0).tolist() == [[3, 2], [4, 2]]


@pytest.mark.parametrize(
    ("text", "label", "changes", "expected"),
    [
        ("red ball", "amod", {"normalise": False}, [9, 16]),
        ("red ball", "amod", {}, np.array([9, 16]) / np.hypot(9, 16)),
        ("zzqx ball", "amod", {"normalise": False}, [15, 24]),
        ("red zzqx", "amod", {"normalise": False}, [3, 4]),
        ("red ball", "new", {"normalise": False}, [3, 4]),
        ("red ball", "new", {"normalise": False, "unseen_labels": "pooled"}, [9, 16]),
    ],
)
def test_worked_examples(text, label, changes, expected):
    (nodes,) = compose(trained(**changes)[1], [modified(text, label)])
    np.testing.assert_allclose(nodes[-1], expected, rtol=1e-6)


def test_centring_subtracts_the_mean_token():
    model, composer = trained(centre=True)
    mean = np.array([6, 8]) / 5
    red, big, ball, box = (VECTORS.table[word] - mean for word in ("red", "big", "ball", "box"))
    expected = np.outer(ball, red) + np.outer(box, big)
    np.testing.assert_allclose(model.matrix(0), expected, rtol=1e-3)
    leaves = compose(composer, [modified("red zzqx")])[0][:2]
    np.testing.assert_allclose(leaves, [red, [1, 1]], rtol=1e-6)


def test_batched_levels_equal_one_node_at_a_time():
    sentences, vectors = random_sentences(40), random_vectors()
    model, composer = trained(sentences, vectors)
    for it, nodes in zip(sentences, compose(composer, sentences), strict=True):
        slow = [vectors.table.get(word, np.ones(6)) for word in it.words]
        for node, label in enumerate(it.gcg.relations, len(it.words)):
            head, dependent = it.gcg.head_and_dependent(node)
            phrase = model.matrix(model.labels.tolist().index(label)) @ slow[dependent] * slow[head]
            slow.append(phrase / np.linalg.norm(phrase))
        np.testing.assert_allclose(nodes, slow, atol=1e-6)


def test_streaming_in_small_batches_changes_nothing(monkeypatch):
    sentences, vectors = random_sentences(40), random_vectors()
    whole, _ = trained(sentences, vectors, centre=True)
    monkeypatch.setattr("azmat.compose.matrices._BATCH", 7)
    streamed, _ = trained(sentences, vectors, centre=True)
    np.testing.assert_allclose(streamed.matrix(1), whole.matrix(1), rtol=1e-3)


@pytest.mark.parametrize(("labels", "count"), [("gcg", 1), ("dependency", 3), ("fine", 6)])
def test_label_sets(labels, count):
    assert len(trained(random_sentences(40), random_vectors(), labels=labels)[0].labels) == count


def test_500_words_without_normalising_stay_finite_and_point_the_same_way():
    sentences, vectors = random_sentences(40), random_vectors(offset=3)
    unit, raw = (
        compose(trained(sentences, vectors, normalise=it)[1], [right_branching(500)])[0][-1]
        for it in (True, False)
    )
    assert np.linalg.norm(raw) > 1e6
    np.testing.assert_allclose(raw / np.linalg.norm(raw), unit, atol=1e-5)


def test_svd_embeddings_survive_saving(tmp_path):
    sentences = [*random_sentences(60), modified("naïve café")]
    model, composer = trained(sentences, embeddings="svd", svd_dimensions=5)
    write_arrays(tmp_path / "model.npz", model.arrays())
    loaded = Matrices.from_arrays(read_arrays(tmp_path / "model.npz"))
    again = AssociativeMatrices(loaded, VECTORS, default_params()["matrices"])
    for first, second in zip(compose(composer, sentences), compose(again, sentences), strict=True):
        assert first.shape[1] == 5
        assert (first == second).all()


def test_words_in_the_same_dependency_contexts_get_the_same_embedding():
    texts = ["red ball", "blue ball", "red box", "blue box", "fast car", "fast train"]
    embeddings = train_embeddings([modified(text) for text in texts], 300, seed=1)
    (red, blue, fast, unknown), known = embeddings.lookup(["red", "Blue", "fast", "zzqx"])
    assert red @ blue == pytest.approx(1, abs=0.01)
    assert red @ fast == pytest.approx(0, abs=0.01)
    assert known.tolist() == [True, True, True, False]
    assert not unknown.any()


def test_positive_pmi():
    pmi = positive_pmi(csr_array(np.array([[3.0, 1.0], [0.0, 4.0]]))).toarray()
    np.testing.assert_allclose(pmi, [[np.log(2), 0], [0, np.log(1.6)]])


def test_a_large_corpus_keeps_only_its_commonest_words(monkeypatch):
    for name, limit in {"MAX_WORDS": 2, "MAX_CONTEXTS": 3, "_COUNTED": 10}.items():
        monkeypatch.setattr(f"azmat.compose.matrices.{name}", limit)
    corpus = [modified(text) for n in range(60) for text in ("red ball", f"a{n} b{n}")]
    _, known = train_embeddings(corpus, 300, seed=1).lookup(["red", "ball", "a0", "b59"])
    assert known.tolist() == [True, True, False, False]


def test_svd_of_single_words_is_refused():
    with pytest.raises(AzmatError, match="too few dependencies"):
        train_embeddings([sentence("red"), sentence("ball")], 300, seed=1)
