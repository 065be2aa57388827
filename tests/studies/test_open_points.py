"""Saturation, the regulariser, the block layouts and the fixed widths."""

from dataclasses import replace

import numpy as np
import pytest

from azmat.artifacts import read_table
from azmat.compose.matrices import Matrices
from azmat.experiment.stages import layout
from azmat.experiment.stages.regressor import layout_grams, width_losses
from azmat.experiment.stages.saturation import spectra
from azmat.systems.replica.blocks import Blocks, NodeCosines
from azmat.systems.replica.models import read_features
from tests.replica.replica_workspace import FEATURES, make_workspace, run, toy_params

REGRESSOR, SATURATION = layout.RESULTS / "regressor", layout.RESULTS / "saturation"


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs, _ = make_workspace()
    run(toy_params(), *FEATURES)
    return pairs


def names(folder):
    return sorted(path.stem for path in folder.iterdir())


def test_the_spectrum_of_a_known_matrix():
    entries = np.array([[[0, 3], [1, 0]]], dtype=np.float16)
    table = spectra(Matrices(np.array(["amod"]), np.array([7]), entries, np.ones(1), 0, None))
    assert table["share"].tolist() == pytest.approx([0.9, 0.1])
    assert table[["label", "triples", "rank"]].to_numpy().tolist() == [
        ["amod", 7, 1],
        ["amod", 7, 2],
    ]


def test_centring_cures_vectors_that_share_an_offset(pairs):
    run(toy_params(), "study_saturation")
    first = read_table(SATURATION / "spectra.parquet").query("rank == 1").groupby("variant")
    assert first.size().to_dict() == {"plain": 3, "centred": 3, "finer labels": 6, "both": 6}
    assert first["share"].min()["plain"] > 0.98
    assert first["share"].max()["centred"] < 0.9
    scored = read_table(SATURATION / "predictions.parquet")
    assert scored["pair"].tolist() == [*range(60)] * 4


def test_what_the_widths_lose_on_a_lopsided_tree():
    # Five words against one; the blocks (0, 0), (0, 1), (1, 0), (1, 1) have 4, 2, 2, 1 slots.
    pair = NodeCosines(np.array([0] * 5 + [1, 2, 3, 4]), np.array([0]), np.zeros((9, 1)))
    blocks = Blocks.every(toy_params(blocks={"words": 2, "max_depth": 1})["blocks"])
    assert width_losses([pair], blocks) == pytest.approx(
        {
            "median_depth": 2,
            "sentences_too_deep": 1 / 2,
            "cosines_kept": 5 / 9,
            "cosines_too_deep": 3 / 9,
            "cosines_overfull": 1 / 9,
            "slots_used": 5 / 9,
            "slots_repeated": 1 / 9,
            "slots_empty": 3 / 9,
        }
    )


def test_each_layout_is_the_gram_matrix_of_its_own_features(pairs):
    blocks = Blocks.every(toy_params()["blocks"])
    features = read_features(layout.FEATURES / "replica", blocks)
    no_leaves = blocks.where(lambda x, y: x + y > 0)
    expected = {
        "published": [blocks] * 3,
        "one leaf block": [no_leaves, blocks, no_leaves],
        "near-equal depths": [blocks.where(lambda x, y: abs(x - y) < 2)] * 3,
        "deep nodes merged": [replace(blocks, deep_nodes="merge")] * 3,
    }
    for name, gram in layout_grams(features, blocks):
        own = zip(expected.pop(name), "UGA", strict=True)
        columns = [it.expand(features.cosines[subsystem]) for it, subsystem in own]
        x = np.hstack([features.surface, *columns], dtype=float)
        x -= x.mean(axis=0)
        np.testing.assert_allclose(gram.times(np.eye(60)), x @ x.T, atol=1e-9)
    assert not expected


def test_the_c_curve_rises_in_training_and_agrees_with_cross_validation(pairs):
    svr = {"tolerance": 1e-6, "max_iterations": 20_000}
    params = toy_params(experiments={"C_grid": [1, 0.0001]}, svr=svr)
    run(params, "study_regressor", "cross_validate")
    curve = read_table(REGRESSOR / "c_curve.parquet").groupby(["scheme", "C"])["prediction"]
    weak, strong = (curve.get_group(("train", it)) - pairs["gold"][:60].array for it in (1e-4, 1))
    assert strong.std() < 0.2 < weak.std()
    table = read_table(layout.RESULTS / "cross_validation" / "predictions.parquet")
    expected = table.query("system == 'SUGA' and scheme == 'unknown'")["prediction"]
    np.testing.assert_allclose(curve.get_group(("unknown", 1)), expected, atol=0.01)
    assert read_table(REGRESSOR / "solver.parquet")["converged"].all()


def test_experiments_can_be_switched_off(pairs):
    off = dict.fromkeys(("saturation", "regulariser", "widths"), False)
    run(toy_params(experiments=off), "study_saturation", "study_regressor")
    assert names(REGRESSOR) == names(SATURATION) == ["not-run"]
    run(toy_params(experiments={"widths": False}), "study_regressor")
    assert names(REGRESSOR) == ["c_curve", "solver"]
    run(toy_params(experiments={"regulariser": False}), "study_regressor")
    assert names(REGRESSOR) == ["predictions", "solver", "widths"]
