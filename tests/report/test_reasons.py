"""The predict stage keeps an explainer's contributions beside its scores."""

from types import SimpleNamespace

import pandas as pd

from azmat.artifacts import read_table, write_table
from azmat.experiment.stages import layout, predict
from azmat.experiment.stages.job import Job
from azmat.systems.system import Explainer, System, score_texts
from azmat.systems.training import untrained


class Lengths(Explainer):
    intercept, bounds = 5.0, (0.0, 5.0)
    compare = None

    def prepare(self, texts):
        return list(map(len, texts))

    def contributions(self, pairs):
        return pd.DataFrame({"first": -a, "second": -b / 2} for a, b in pairs)


def test_scores_and_reasons_follow_the_test_pairs_across_chunks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = pd.DataFrame({"pair": range(450), "split": ["train", "test", "test"] * 150, "b": "b"})
    pairs["a"] = ["a" * (n % 7 + 1) for n in range(450)]
    write_table(layout.SETS / "set/pairs.parquet", pairs)
    untrained("lengths", {}).save(tmp_path / "m.azmat")
    module = SimpleNamespace(SYSTEM=System(open=lambda *_: Lengths()))
    declared = {"model": "m.azmat", "resources": []}
    predict.run(Job({}, ("lengths", "set"), module=module, declared=declared))
    found, test = (
        read_table(layout.PREDICTIONS / "lengths-set.parquet"),
        pairs.query("split == 'test'"),
    )
    assert list(found["pair"]) == list(test["pair"])
    assert list(found["why.first"]) == list(-test["a"].str.len())
    assert list(found["prediction"]) == list(score_texts(Lengths(), [(a, "b") for a in test["a"]]))
