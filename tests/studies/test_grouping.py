from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from pytest import approx

from azmat.compose.head_word import HeadWord
from azmat.experiment.stages import grouping as stage
from azmat.experiment.stages.grouping import (
    DEPTHS,
    depth_signal,
    fill_cells,
    groupings,
    pool_cells,
)
from azmat.experiment.stages.layout import Job
from azmat.experiment.stages.phrases import HeldOutDomains
from azmat.stats.correlation import pearson
from tests.studies.toys import ToyVectors, toy_pairs

HEAD_WORD = HeadWord(ToyVectors(), 0)
CELLS = list(combinations_with_replacement(range(DEPTHS), 2))


def test_worked_example_in_both_orders():
    texts = "red ball rolls", "blue ball"
    cells = pool_cells(HEAD_WORD, toy_pairs(texts, texts[::-1]))
    for pooled in cells.values():
        assert pooled[0] == approx(pooled[1])
    depth = dict(zip(CELLS, cells["depth"][0].tolist(), strict=True))
    assert depth[0, 0][0] == approx((0.6 + 1 + 0.8 + 0.8 + 1) / 5)
    assert depth[0, 2][0] == approx((0.8 + 0.8 + 0) / 3)
    assert [depth[1, 1], depth[1, 2], depth[2, 2]] == [[1, 1, 1], [0, 0, 1], [0, 0, 0]]
    # Nominal with verbal: the two nodes headed by rolls find blue; blue, ball and ball find rolls.
    assert cells["category"][0, 1, 0] == approx((0.8 + 0.8 + 0.8 + 0 + 0) / 5)


def test_partial_r_tells_new_signal_from_an_echo_of_the_leaves():
    leaves, new, noise = np.random.default_rng(0).normal(size=(3, 400))
    cells = np.zeros((400, len(CELLS), 3))
    for cell, values in {(0, 0): leaves, (0, 1): leaves + 0.1 * noise, (1, 1): new}.items():
        cells[:, CELLS.index(cell), 0], cells[:, CELLS.index(cell), 2] = values, 1
    cells[300:, CELLS.index((1, 1))] = 0
    pairs = pd.DataFrame({"gold": leaves + new, "domain": "one"})
    table = depth_signal(cells, pairs, resamples=200, seed=0).set_index(["depth_a", "depth_b"])
    assert table.loc[(1, 1), "pairs"] == 300
    assert table.loc[(1, 1), "r"] == approx(pearson(pairs["gold"][:300], new[:300]))
    assert table.loc[(1, 1), "partial_r"] == approx(1)
    echo = table.loc[(1, 0)]
    assert echo["r"] > 0.6 and echo["partial_low"] < 0 < echo["partial_high"]
    assert np.isnan(table.loc[(5, 6), "r"])


def test_depth_finds_a_rating_that_the_leaves_cannot():
    random = np.random.default_rng(0)
    orders = [random.permutation(["red", "ball", "rolls"]) for _ in range(90)]
    texts = [("red ball rolls", " ".join(order)) for order in orders]
    gold = [order[-1] == "rolls" for order in orders]
    pairs = pd.DataFrame({"gold": gold, "domain": list("xyz") * 30})
    chunks = [toy_pairs(*texts[:50]), toy_pairs(*texts[50:])]
    held_out, cells = HeldOutDomains(pairs, [0.001], 0), fill_cells(HEAD_WORD, chunks)
    predictions = {name: held_out.run(features)[0] for name, features in groupings(cells)}
    assert pearson(gold, predictions["depth"]) > 0.99
    assert np.ptp(predictions["leaves only"][::3]) < 1e-9


def test_switched_off_it_leaves_only_a_marker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stage.run_study_grouping(Job({"experiments": {"grouping": False}}))
    assert [path.name for path in (tmp_path / "data/results/grouping").iterdir()] == [
        "not-run.json"
    ]
