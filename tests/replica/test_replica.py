from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVR

from azmat.artifacts import read_arrays, read_table
from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.experiment.stages.replica_tables import feature_chunks
from azmat.files import sha256
from azmat.systems.model_file import ModelFile
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.features import ABLATIONS, MODELS, parts_of
from azmat.systems.replica.scorer import MAX_PAIRS, check_capacity, open_system
from azmat.systems.replica.training import train_replica
from azmat.systems.system import predict
from azmat.trees.table import write_sentences
from tests.compose.made_up import random_sentences, random_vectors, right_branching, sentence
from tests.replica.replica_workspace import (
    FEATURES,
    FOLDERS,
    make_store,
    make_workspace,
    run,
    toy_params,
)

PRECISE = {"tolerance": 1e-8, "max_iterations": 20_000}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def predictions(folder, system, scheme):
    table = read_table(layout.RESULTS / folder / "predictions.parquet")
    return table[(table["system"] == system) & (table["scheme"] == scheme)]["prediction"].to_numpy()


def saved(name):
    return ModelFile.read(layout.REPLICA_MODELS / f"{name}.azmat")


def matrix(pairs, model, params):
    features, blocks = next(feature_chunks(pairs, len(pairs))), Blocks.every(params["blocks"])
    return np.hstack([features.columns(part, blocks) for part in parts_of(model)], dtype=float)


def test_what_each_model_is_made_of():
    assert [it.name for it in parts_of("leaf")] == ["S surface", "U leaf", "G leaf", "A leaf"]
    assert {it.subsystem for it in parts_of("UGA")} == {"U", "G", "A"}
    assert len(parts_of("SUG")) == 7
    with pytest.raises(AzmatError, match="SUGA"):
        parts_of("sugar")


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {
            "matrices": {
                "embeddings": "svd",
                "svd_dimensions": 5,
                "labels": "fine",
                "centre": True,
            },
            "blocks": {"deep_nodes": "merge", "overfull": "largest", "empty": 0.3},
            "svr": {"clip": True, "C": 10},
        },
    ],
)
def test_saved_models_give_the_pipelines_predictions(changes):
    _, parsed = make_workspace()
    run(toy_params(**changes), *FEATURES, "fit_and_test")
    for name in MODELS:
        system, expected = open_system(saved(name), FOLDERS), predictions("test", name, "test")
        np.testing.assert_allclose(predict(system, parsed[60:]), expected, atol=1e-10)
        assert predict(system, parsed[-1:])[0] == pytest.approx(expected[-1], abs=1e-10)
        assert system.bounds == ((0, 5) if changes else None)
    assert saved("leaf").arrays["A/entries"].size == 0
    assert not any(key.startswith("A/") for key in saved("SUG").arrays)


def test_the_stages_match_scikit_learn_on_the_expanded_features():
    pairs, _ = make_workspace()
    params = toy_params(svr=PRECISE)
    run(params, *FEATURES, "cross_validate", "fit_and_test")
    gold, news = pairs["gold"].to_numpy()[:60], (pairs["domain"] == "news").to_numpy()[:60]
    for name in MODELS:
        train, test = np.split(matrix(pairs, name, params), [60])
        theirs = SVR(kernel="linear", tol=1e-7).fit(train, gold).predict(test)
        np.testing.assert_allclose(predictions("test", name, "test"), theirs, atol=3e-3)
        if name in ABLATIONS:
            theirs = SVR(kernel="linear", tol=1e-7).fit(train[~news], gold[~news])
            ours = predictions("cross_validation", name, "unknown")[news]
            np.testing.assert_allclose(ours, theirs.predict(train[news]), atol=3e-3)
    solver = read_table(layout.RESULTS / "cross_validation" / "solver.parquet")
    assert len(solver) == 5 * (3 + 3)
    assert (solver["gap"] <= 1e-8).all()


def test_a_rerun_writes_the_same_bytes_even_with_one_domain():
    make_workspace(domains=["mine"])
    sums = []
    for _ in range(2):
        run(toy_params(), *FEATURES, "cross_validate", "fit_and_test")
        sums.append(sha256(layout.DATA))
    assert sums[0] == sums[1]
    assert len(predictions("cross_validation", "SUGA", "unknown")) == 60


def test_composers_learn_from_the_corpus_but_not_from_test_sentences():
    def learned():
        run(toy_params(), "train_matrices", "train_autoencoder")
        return sha256(layout.MATRICES), sha256(layout.AUTOENCODER)

    make_workspace()
    first, triples = learned(), read_arrays(layout.MATRICES / "model.npz")["triples"].sum()
    make_workspace(test_seed=2)
    assert learned() == first
    write_sentences(layout.CORPUS / "0.parquet", [right_branching(8), *random_sentences(1, 5, 1)])
    assert not set(learned()) & set(first)
    assert read_arrays(layout.MATRICES / "model.npz")["triples"].sum() == triples + 7


def test_training_from_pairs_gives_the_pipelines_model():
    pairs, parsed = make_workspace()
    run(toy_params(), *FEATURES, "fit_and_test")
    for name in ("SUGA", "comp"):
        file = train_replica(name, parsed[:60], pairs["gold"][:60], FOLDERS, toy_params())
        scores = predict(open_system(file, FOLDERS), parsed[60:])
        np.testing.assert_allclose(scores, predictions("test", name, "test"), atol=1e-4)
        assert file.provenance["converged"]


def test_a_model_explains_itself_and_refuses_other_vectors(tmp_path):
    pairs, parsed = make_workspace()
    file = train_replica("SUGA", parsed[:60], pairs["gold"][:60], FOLDERS, toy_params())
    system = open_system(file, FOLDERS)
    a, b = (sentence(text, [(0, "amod", "right")]) for text in ("zzqx w2", "w2 zzqx"))
    assert list(system.contributions([(a, b)]))[:3] == ["S surface", "U leaf", "U cross"]
    assert system.contributions([]).shape == (0, 10)
    assert [link[:2] for link in system.compare(a, b).alignment] == [(0, 1), (1, 0), (2, 2)]
    assert system.compare(sentence("w1"), b).similarities.shape == (1, 3)
    assert system.unknown_words(sentence("w1 zzqx ?!")) == ["zzqx"]
    assert np.isfinite(predict(system, [(right_branching(500), sentence("?!"))])).all()

    make_store(tmp_path / "other", random_vectors())
    with pytest.raises(AzmatError, match="trained with the vectors toy"):
        open_system(file, {**FOLDERS, "vectors.G": tmp_path / "other"})
    with pytest.raises(AzmatError, match="not a complete replica model"):
        open_system(replace(file, arrays={}), FOLDERS)


def test_too_many_pairs_are_refused_before_any_work():
    check_capacity(MAX_PAIRS)
    with pytest.raises(AzmatError, match=r"at most 14,000 pairs.*`static`"):
        train_replica("SUGA", [None] * (MAX_PAIRS + 1), [], {}, toy_params())
    with pytest.raises(AzmatError, match=r"Lower blocks\.words"):
        check_capacity(MAX_PAIRS, Blocks.every(toy_params(blocks={"words": 200})["blocks"]))
