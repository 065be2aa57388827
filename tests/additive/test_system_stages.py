"""The three stages, on the sample."""

import numpy as np
import pandas as pd
import pytest

from azmat.artifacts import read_table, write_table
from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.experiment.stages import features_contextual, features_static, layout, train_system
from azmat.experiment.stages.job import Job
from azmat.files import sha256
from azmat.settings import default_params
from azmat.systems.additive.scorer import open_system
from azmat.systems.model_file import ModelFile
from azmat.systems.system import predict
from azmat.trees.table import write_sentences
from azmat.vectors.encoder import Encoder


@pytest.fixture
def pairs(tmp_path, monkeypatch, folders, parser):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(train_system, "open_parser", lambda _: parser)  # Loading takes seconds.
    places = (layout.PARSER, layout.VECTORS / "en_core_web_lg", layout.WORDNET, layout.ENCODER)
    for place, folder in zip(places, folders.values(), strict=True):
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(folder)
    pairs = read_semeval(SAMPLE)
    write_table(layout.PAIRS, pairs)
    write_sentences(layout.TREES / "0.parquet", parser.parse(sorted({*pairs["a"], *pairs["b"]})))
    return pairs


def test_saved_models_give_the_pipelines_predictions(pairs, folders, parse_pairs):
    params, test = default_params(), pairs[pairs["split"] == "test"]
    features_static.run(Job(params))
    features_contextual.run(Job(params))
    parsed = parse_pairs(zip(test["a"], test["b"], strict=True))
    for name in ("static", "contextual"):
        train_system.run(Job(params, name))
        table = read_table(layout.RESULTS / name / "predictions.parquet")
        table = table[table["scheme"] == "test"].pivot(index="pair", columns="system")["prediction"]
        system = open_system(ModelFile.read(layout.MODELS / f"{name}.azmat"), folders)
        np.testing.assert_allclose(
            table.loc[test["pair"], name], predict(system, parsed), atol=1e-5
        )

    a, b = (Encoder(folders["encoder"]).sentence_vectors(test[side].tolist()) for side in "ab")
    np.testing.assert_allclose(table["encoder-cosine"], (a * b).sum(axis=1), atol=1e-5)
    pooled = read_table(layout.FEATURES / "contextual" / "pooled.parquet")
    assert pooled["pair"].tolist() == pairs.loc[pd.notna(pairs["gold"]), "pair"].tolist()

    # The test set's ratings play no part in the model.
    before = sha256(layout.MODELS / "static.azmat")
    write_table(layout.PAIRS, pairs.assign(gold=pairs["gold"].mask(pairs["split"] == "test", 1.0)))
    train_system.run(Job(params, "static"))
    assert sha256(layout.MODELS / "static.azmat") == before
