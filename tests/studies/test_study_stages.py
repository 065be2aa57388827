"""The stages that fit the phrase study and judge the paper's conclusions."""

import numpy as np
import pytest

from azmat.artifacts import read_table, write_table
from azmat.datasets.structure import read_near_copies
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.stages import conclusions, layout, phrases
from azmat.experiment.stages.inputs import minimal_pairs
from azmat.experiment.stages.layout import Job
from azmat.files import read_json, write_json
from azmat.settings import default_params
from tests.report.synthetic import NOISE, make_pairs, make_results


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("trains", "scale"), [(True, (1, 3)), (False, (0, 5))])
def test_an_outlier_is_clipped_to_the_scale_that_the_arms_learned(trains, scale):
    pairs = make_pairs(test=["new"])
    pairs["gold"] = np.random.default_rng(0).uniform(*scale, len(pairs))
    features = pairs[["pair"]].assign(has_phrases=True)
    features["leaves.x"] = features["phrases.x"] = pairs["gold"]
    features.loc[[178, 179], "phrases.x"] = -100, 100
    sets = {"new": pairs["pair"] >= 120 * (not trains), layout.TRAINING: pairs["pair"] < 120}
    for name, rows in sets.items():
        numbers = {"pair": range(rows.sum())}
        write_table(layout.set_folder(name) / "pairs.parquet", pairs[rows].assign(**numbers))
        for composer in phrases.BUILT_IN:
            path = layout.POOLED / name / "built-in" / f"{composer}.parquet"
            write_table(path, features[rows].assign(**numbers))
    write_json(layout.SETS / "new/about.json", {"scale": [1, 3]})
    phrases.run_study_phrases(Job(default_params(), ("new",), declared={"sets": ["new"]}))
    found = read_table(layout.RESULTS / "phrases/new/predictions.parquet")
    assert tuple(found.query("system == 'A/phrases'")["prediction"].tail(2)) == scale


def test_the_sweep_reads_the_verdicts_that_the_report_gives():
    results = make_results(noise=NOISE | {"cross": 0.5, "SUG": 30})
    train, test = (results.pairs[results.pairs["split"] == name] for name in ("train", "test"))
    write_table(layout.PAIRS, train)
    write_table(layout.SETS / "semeval/pairs.parquet", test)
    tested = results.predictions["scheme"] == "test"
    write_table(layout.PREDICTIONS / "replica-semeval.parquet", results.predictions[tested])
    write_table(
        layout.RESULTS / "cross_validation/predictions.parquet", results.predictions[~tested]
    )
    conclusions.run_study_conclusions(Job(results.params))
    found, evidence = read_json(layout.RESULTS / "conclusions.json"), Evidence(results)
    assert found.pop("SUGA_r") == round(evidence.test.r("SUGA").value, 4)
    assert found == {name: judged.verdict for name, judged in evidence.conclusions.items()}
    assert found == {
        "leaves_beat_phrases": "not confirmed",
        "full_model_overfits": "holds",
        "surface_complements": "holds",
        "matrices_do_not_help": "contradicted",
    }


def test_the_minimal_pairs_are_not_among_the_near_copies_that_train():
    tested, trained = (
        {*pairs["a"], *pairs["b"]} for pairs in (minimal_pairs(), read_near_copies())
    )
    assert not tested & trained
