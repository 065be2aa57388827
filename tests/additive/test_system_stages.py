"""The three stages, on the sample."""

import numpy as np
import pytest

from azmat import Model
from azmat.artifacts import read_table, write_table
from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.experiment.stages import layout
from azmat.files import remove, sha256
from azmat.settings import default_params
from azmat.systems.model_file import ModelFile
from azmat.trees.parsers import caching
from azmat.trees.table import write_sentences
from azmat.vectors.encoder import Encoder
from tests.conftest import run_stage


@pytest.fixture
def pairs(tmp_path, monkeypatch, folders, parser):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(caching, "open_parser", lambda _: parser)  # Loading takes seconds.
    places = (layout.PARSER, layout.VECTORS / "en_core_web_lg", layout.WORDNET, layout.ENCODER)
    for place, folder in zip(places, folders.values(), strict=True):
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(folder)
    pairs = read_semeval(SAMPLE)
    for name, split in (("training", "train"), ("semeval", "test"), (layout.STRUCTURE, "none")):
        rows, folder = pairs[pairs["split"] == split], layout.set_folder(name)
        write_table(folder / "pairs.parquet", rows)
        write_sentences(folder / "trees/0.parquet", parser.parse(sorted({*rows["a"], *rows["b"]})))
    return pairs


@pytest.mark.parametrize("name", ["static", "contextual", "encoder-cosine"])
def test_saved_models_give_the_pipelines_predictions(pairs, folders, name):
    params, test = default_params(), pairs[pairs["split"] == "test"]
    for command in (("features", name), ("fit", name), ("predict", name, "semeval")):
        run_stage(params, *command)
    found = read_table(layout.PREDICTIONS / f"{name}-semeval.parquet")
    assert found["pair"].tolist() == test["pair"].tolist()
    expected = Model(ModelFile.read(layout.MODELS / f"{name}.azmat"), folders).score(
        test[["a", "b"]]
    )
    np.testing.assert_allclose(found["prediction"], expected, atol=1e-5)
    if name == "encoder-cosine":
        a, b = (Encoder(folders["encoder"]).sentence_vectors(test[it].tolist()) for it in "ab")
        np.testing.assert_allclose(expected, (a * b).sum(axis=1), atol=1e-5)

    # The test set plays no part in the model.
    before = sha256(layout.MODELS / f"{name}.azmat")
    remove(layout.set_folder("semeval"))
    run_stage(params, "fit", name)
    assert sha256(layout.MODELS / f"{name}.azmat") == before
