import copy
import json
import zlib

import numpy as np
import pytest

from azmat.errors import AzmatError
from azmat.resources.word_vectors import export_spacy_table
from azmat.vectors.store import coverage, open_store, write_store


def store_of(folder, words):
    """Word i has the vector (i + 1, 1)."""
    vectors = np.array([[i + 1, 1] for i in range(len(words))])
    write_store(folder, [([word.encode() for word in words], vectors)])
    return open_store(folder)


def test_the_exact_form_comes_before_lower_case(tmp_path):
    store = store_of(tmp_path, ["us", "US", "Paris", "cafe\u0301"])
    words = ["us", "US", "Us", "paris", "Café", "", "\udc80"]
    for _ in ("looked up", "remembered"):
        assert store.rows(words).tolist() == [0, 1, 0, -1, 3, -1, -1]


def test_unknown_words_are_zero_and_marked(tmp_path):
    store = store_of(tmp_path, ["cat", "dog"])
    vectors, known = store.lookup(["dog", "zzqx"])
    assert (vectors.tolist(), known.tolist()) == ([[2, 1], [0, 0]], [True, False])
    assert vectors.dtype == np.float32
    assert store.lookup([])[0].shape == (0, 2)


def test_words_with_one_hash_are_kept_apart(tmp_path):
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    assert store_of(tmp_path / "both", ["plumless", "buckeroo"]).rows(["buckeroo"]) == [1]
    assert store_of(tmp_path / "one", ["plumless"]).rows(["buckeroo"]) == [-1]


def test_a_copy_maps_the_same_file(tmp_path):
    twin = copy.deepcopy(store_of(tmp_path, ["cat"]))
    assert twin.matrix.filename == tmp_path / "matrix.npy"


def test_it_opens_as_keyed_vectors(tmp_path):
    keyed = store_of(tmp_path, ["cat", "dog", "cow"]).keyed_vectors()
    assert keyed.index_to_key == ["cat", "dog", "cow"]
    assert keyed.most_similar("cow")[0] == ("dog", pytest.approx(7 / 50**0.5))


def test_a_damaged_or_newer_store_is_named(tmp_path):
    store_of(tmp_path, ["cat"])
    (tmp_path / "hashes.npy").write_bytes((tmp_path / "hashes.npy").read_bytes()[:-2])
    with pytest.raises(AzmatError, match=r"hashes\.npy: damaged"):
        open_store(tmp_path)
    (tmp_path / "store.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(AzmatError, match="Upgrade"):
        open_store(tmp_path)


def test_spacy_words_share_their_rows(tmp_path):
    from spacy.vocab import Vocab

    vocabulary = Vocab()
    vocabulary.set_vector("cat", np.array([1, 0], "f"))
    vocabulary.set_vector("number", np.array([0, 1], "f"))  # Also one of spaCy's symbols.
    vocabulary.vectors.add(vocabulary.strings.add("kitten"), row=0)
    vocabulary.vectors.resize((2, 2), inplace=True)
    vocabulary.to_disk(tmp_path / "vocab")
    export_spacy_table(tmp_path, tmp_path)
    store = open_store(tmp_path)
    assert (len(store), len(store.matrix)) == (3, 2)
    assert store.lookup(["kitten", "number"])[0].tolist() == [[1, 0], [0, 1]]
    keyed = store.keyed_vectors()
    assert keyed.index_to_key == ["cat", "number"]
    assert keyed.most_similar("kitten") == [("number", 0)]


def test_the_default_store_has_every_key_of_the_model(vectors):
    assert (len(vectors), vectors.matrix.shape) == (684_830, (342_918, 300))
    cat, dog, idea = (v / np.linalg.norm(v) for v in vectors.lookup(["cat", "dog", "idea"])[0])
    assert cat @ dog > 0.7 > 0.4 > cat @ idea


def test_coverage_counts_tokens_and_types(tmp_path):
    store = store_of(tmp_path, ["the", "cat"])
    assert coverage(store, ["The", "cat", "cat", "cat", "zz", "yy", "zz", "xx"]) == {
        "tokens": 8,
        "types": 5,
        "token_coverage": 0.5,
        "type_coverage": 0.4,
        "commonest_unknown": [["zz", 2], ["xx", 1], ["yy", 1]],
    }
    assert coverage(store, [])["token_coverage"] is None
