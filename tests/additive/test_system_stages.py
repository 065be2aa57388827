"""From the sentences to each system's predictions, on the sample."""

import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from azmat import Model
from azmat.artifacts import read_table, write_table
from azmat.catalog import SYSTEMS
from azmat.datasets import sample
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stored.entailer import Stored as StoredEntailer
from azmat.files import remove, sha256, write_json
from azmat.settings import default_params
from azmat.systems.model_file import ModelFile
from azmat.systems.resources import DEFAULTS, fetch
from azmat.vectors.encoder import Encoder
from azmat.vectors.entailer import Entailer
from tests.conftest import run_stage

NAMES = [name for name in SYSTEMS if name != "replica"]
# The pipeline keeps the encoder's token states in 16 bits.
TOLERANCE = {"static": 1e-5, "encoder-cosine": 1e-5, "contextual": 2e-3, "entailment": 2e-3}


def run(*commands):
    params = default_params()
    params["data"] |= {"source": "sample", "train_domains": ["headlines", "images"]}
    for command in commands:
        run_stage(params, *command.split())


@pytest.fixture(scope="module")
def built(tmp_path_factory, parser):
    """A workspace, and how often each model was given each text in building it."""
    work = Counter()

    def counted(role, method):
        def count(self, texts, *more):
            texts = list(texts)
            work.update((role, text) for text in texts)
            return method(self, texts, *more)

        return count

    root = tmp_path_factory.mktemp("stages")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setattr("azmat.experiment.stored.parser.open_parser", lambda _: parser)
        for kind, method in ((type(parser), "parse"), (Encoder, "encode"), (Entailer, "judge")):
            patch.setattr(kind, method, counted(method, getattr(kind, method)))
        layout.VECTORS.mkdir(parents=True)
        for role, name in DEFAULTS.items():
            place = layout.VECTORS / name if role == "vectors" else layout.RAW / role
            place.symlink_to(fetch(role, name))
        layout.SEMEVAL.symlink_to(sample.DATASET.fetch())
        write_json(layout.RAW / "structure/missing.json", {"why": "Left out."})
        run("read_pairs", "parse 0", "parse 1", "parse structure", "parse semeval")
        write_table(layout.SETS / "semeval/pairs.parquet", read_pairs("semeval")[::2])
        run("encode 0", "encode 1", "encode semeval")
        for stage in ("features {}", "features {} semeval", "fit {}", "predict {} semeval"):
            run(*map(stage.format, NAMES))
    return root, work


@pytest.fixture(autouse=True)
def workspace(built, monkeypatch):
    monkeypatch.chdir(built[0])


def test_no_text_is_parsed_encoded_or_judged_twice(built):
    _, work = built
    assert set(work.values()) == {1}
    for text in pd.concat([read_pairs()["a"], read_pairs("semeval")["b"]]):
        assert work["parse", text] == work["encode", text] == 1


def test_stored_verdicts_are_the_entailers_own(tmp_path):
    pairs = [("A dog runs.", "An animal moves."), ("It is open.", "It is shut.")]
    stored = StoredEntailer(layout.RAW / "entailer", tmp_path / "store")
    stored.judge(pairs[1:])
    for ours, own in zip(stored.judge(pairs), stored._entailer.judge(pairs), strict=True):
        np.testing.assert_allclose(ours, own, atol=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_saved_models_give_the_pipelines_predictions(name):
    test, found = read_pairs("semeval"), read_table(layout.PREDICTIONS / f"{name}-semeval.parquet")
    assert found["pair"].tolist() == test["pair"].tolist()
    file = ModelFile.read(layout.MODELS / f"{name}.azmat")
    model = Model(file, {role: fetch(role, DEFAULTS[role]) for role in file.resources})
    expected = model.score(test[["a", "b"]])
    np.testing.assert_allclose(found["prediction"], expected, atol=TOLERANCE[name])
    if name == "encoder-cosine":
        a, b = (
            Encoder(layout.RAW / "encoder").sentence_vectors(test[side].tolist()) for side in "ab"
        )
        np.testing.assert_allclose(expected, (a * b).sum(axis=1), atol=1e-5)
    else:
        contrasts = read_table(layout.RESULTS / name / "contrasts.parquet")[:8]
        expected = model.score(contrasts[["a", "b"]])
        np.testing.assert_allclose(contrasts["score"], expected, atol=TOLERANCE[name])


@pytest.mark.parametrize("name", [name for name in NAMES if "fit" in SYSTEMS[name]])
def test_fitting_needs_no_test_set_and_predicting_no_model(name, tmp_path, monkeypatch):
    """As in a lab-mate's clone, which has the artifacts and not the stores."""
    shutil.copytree("data", tmp_path / "data", symlinks=True)
    monkeypatch.chdir(tmp_path)
    for opening in ("parser.open_parser", "encoder.Encoder", "entailer.Entailer"):
        monkeypatch.setattr(f"azmat.experiment.stored.{opening}", None)
    remove(layout.STORE)
    made = layout.MODELS / f"{name}.azmat", layout.PREDICTIONS / f"{name}-semeval.parquet"
    before = list(map(sha256, made))
    run(f"predict {name} semeval")
    for folder in (layout.SETS / "semeval", layout.TEST_FEATURES):
        remove(folder)
    run(f"fit {name}")
    assert list(map(sha256, made)) == before
