from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVR

from azmat.artifacts import read_arrays, read_table
from azmat.compose.subsystems import open_subsystems, read_learned
from azmat.errors import AzmatError
from azmat.experiment.stages import layout
from azmat.files import sha256
from azmat.runtime.engine import Engine
from azmat.runtime.locate import find_resources
from azmat.systems.model_file import ModelFile
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.models import (
    ABLATIONS,
    MAX_PAIRS,
    MODELS,
    PairFeatures,
    check_capacity,
    parts_of,
)
from azmat.systems.replica.system import SYSTEM
from azmat.systems.system import Resources, Training, fit_system
from azmat.trees.table import write_sentences
from tests.compose.made_up import random_sentences, random_vectors, right_branching, sentence
from tests.replica.replica_workspace import (
    FEATURES,
    FIT_AND_TEST,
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
    tested = layout.PREDICTIONS / "replica-semeval.parquet"
    table = read_table(
        tested if folder == "test" else layout.RESULTS / folder / "predictions.parquet"
    )
    return table[(table["system"] == system) & (table["scheme"] == scheme)]["prediction"].to_numpy()


def saved(name):
    return ModelFile.read(layout.MODELS / "replica" / f"{name}.azmat")


def train_replica(name, pairs, parsed):
    by_text = {sentence.text: sentence for pair in parsed for sentence in pair}
    resources = Resources(FOLDERS, lambda texts: [by_text[text] for text in texts])
    training = Training(name, pairs, toy_params(), resources, Path("trained"))
    SYSTEM.extract(training)
    return fit_system(SYSTEM, training).models[0]


def matrix(parsed, model, params):
    composers = open_subsystems(read_learned(layout.COMPOSERS), FOLDERS, params)
    features, blocks = PairFeatures.of(parsed, composers), Blocks.every(params["blocks"])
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
    run(toy_params(**changes), *FEATURES, *FIT_AND_TEST)
    for name in MODELS:
        system, expected = Engine(saved(name), FOLDERS).scorer, predictions("test", name, "test")
        np.testing.assert_allclose(system.scores(parsed[60:]), expected, atol=1e-10)
        assert system.scores(parsed[-1:])[0] == pytest.approx(expected[-1], abs=1e-10)
        assert system.bounds == ((0, 5) if changes else None)
    assert saved("leaf").arrays["A/entries"].size == 0
    assert not any(key.startswith("A/") for key in saved("SUG").arrays)


def test_the_stages_match_scikit_learn_on_the_expanded_features():
    pairs, parsed = make_workspace()
    params = toy_params(svr=PRECISE)
    run(params, *FEATURES, "cross_validate", *FIT_AND_TEST)
    gold, news = pairs["gold"].to_numpy()[:60], (pairs["domain"] == "news").to_numpy()[:60]
    for name in MODELS:
        train, test = np.split(matrix(parsed, name, params), [60])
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
        run(toy_params(), *FEATURES, "cross_validate", *FIT_AND_TEST)
        sums.append(sha256(layout.DATA))
    assert sums[0] == sums[1]
    assert len(predictions("cross_validation", "SUGA", "unknown")) == 60


def test_composers_learn_from_the_corpus_but_not_from_test_sentences():
    def learned():
        run(toy_params(), "train matrices", "train autoencoder")
        return sha256(layout.COMPOSERS / "matrices"), sha256(layout.AUTOENCODER)

    make_workspace()
    first, triples = (
        learned(),
        read_arrays(layout.COMPOSERS / "matrices" / "model.npz")["triples"].sum(),
    )
    make_workspace(test_seed=2)
    assert learned() == first
    write_sentences(layout.CORPUS / "0.parquet", [right_branching(8), *random_sentences(1, 5, 1)])
    assert not set(learned()) & set(first)
    assert read_arrays(layout.COMPOSERS / "matrices" / "model.npz")["triples"].sum() == triples + 7


def test_training_from_pairs_gives_the_pipelines_model():
    pairs, parsed = make_workspace()
    run(toy_params(), *FEATURES, *FIT_AND_TEST)
    for name in ("SUGA", "comp"):
        file = train_replica(name, pairs[:60], parsed)
        scores = Engine(file, FOLDERS).scorer.scores(parsed[60:])
        np.testing.assert_allclose(scores, predictions("test", name, "test"), atol=1e-4)
        assert file.provenance["converged"]


def test_a_model_explains_itself_and_refuses_other_vectors(tmp_path):
    pairs, parsed = make_workspace()
    file = train_replica("SUGA", pairs[:60], parsed)
    system = Engine(file, FOLDERS).scorer
    a, b = (sentence(text, [(0, "amod", "right")]) for text in ("zzqx w2", "w2 zzqx"))
    assert list(system.contributions([(a, b)]))[:3] == ["S surface", "U leaf", "U cross"]
    assert system.contributions([]).shape == (0, 10)
    assert [link[:2] for link in system.compare(a, b).alignment] == [(0, 1), (1, 0), (2, 2)]
    assert system.compare(sentence("w1"), b).similarities.shape == (1, 3)
    assert system.unknown_words(sentence("w1 zzqx ?!")) == ["zzqx"]
    assert np.isfinite(system.scores([(right_branching(500), sentence("?!"))])).all()

    make_store(tmp_path / "other", random_vectors())
    with pytest.raises(AzmatError, match="trained with the vectors toy"):
        find_resources(file, None, [("vectors", tmp_path / "other")])
    with pytest.raises(AzmatError, match="SUGA is incomplete"):
        assert Engine(replace(file, arrays={}), FOLDERS).scorer


def test_too_many_pairs_are_refused_before_any_work():
    check_capacity(MAX_PAIRS)
    with pytest.raises(AzmatError, match=r"at most 14,000 pairs.*`static`"):
        train_replica("SUGA", pd.DataFrame(index=range(MAX_PAIRS + 1)), [])
    with pytest.raises(AzmatError, match=r"Lower blocks\.words"):
        check_capacity(MAX_PAIRS, Blocks.every(toy_params(blocks={"words": 200})["blocks"]))
