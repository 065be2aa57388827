"""The stage finds each result where the other stages leave it."""

from dataclasses import replace
from shutil import copy

import pandas as pd
import pytest

from azmat.artifacts import write_table
from azmat.experiment.report import tabulate
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.stages import layout
from azmat.experiment.stages.layout import Job
from azmat.experiment.stages.phrases import own_ratings
from azmat.experiment.stages.write_report import _resources, gather
from azmat.files import stamp, write_json
from azmat.resources.vector_files import import_vectors
from azmat.systems.system import Explainer, System, untrained
from azmat.trees.table import write_sentences
from tests.report.synthetic import make_results


class Lengths(Explainer):
    intercept, bounds = 5.0, (0.0, 5.0)

    def prepare(self, texts):
        return list(map(len, texts))

    def contributions(self, pairs):
        return pd.DataFrame({"length": -b / 2} for _, b in pairs)


SYSTEM = System(open=lambda *_: Lengths())


def test_gathering_a_workspace(parser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = {f"vectors.{it}": "tiny" for it in ("default", "U", "G", "A")}
    made = make_results(settings=settings | {"data.source": "sample", "parser.own_parses": ["x"]})
    (tmp_path / "tiny.txt").write_text("the 1 0\ndog 0 1\n")
    for folder in (
        layout.SEMEVAL,
        layout.PARSER,
        layout.WORDNET,
        layout.RAW / "encoder",
        layout.VECTORS,
    ):
        folder.mkdir(parents=True)
    (layout.VECTORS / "tiny").mkdir()
    import_vectors(tmp_path / "tiny.txt", layout.VECTORS / "tiny")
    for folder in (layout.SEMEVAL, layout.PARSER, layout.WORDNET, layout.RAW / "encoder"):
        stamp(folder, folder.name)
    stamp(layout.VECTORS / "tiny", "tiny")
    train, test = (made.pairs[made.pairs["split"] == it] for it in ("train", "test"))
    write_table(layout.PAIRS, train)
    write_table(layout.SETS / "semeval/pairs.parquet", test.assign(pair=test["pair"] - len(train)))
    write_sentences(layout.SETS / "semeval/trees/0.parquet", parser.parse(["barks"]))
    ours = made.predictions.query("system != 'token-cosine'")
    tested, held_out = ours.query("scheme == 'test'"), ours.query("scheme != 'test'")
    tested = tested.assign(pair=tested["pair"] - len(train))
    write_table(layout.PREDICTIONS / "replica-semeval.parquet", tested.query("system != 'static'"))
    write_table(layout.PREDICTIONS / "static-semeval.parquet", tested.query("system == 'static'"))
    declared = {"module": __name__, "resources": ["encoder"], "model": "toy.azmat"}
    systems = dict.fromkeys(["replica", "static"], declared)
    job = Job(made.params, declared={"systems": systems, "datasets": ["semeval", "new", "gone"]})
    untrained("toy", {}).save(tmp_path / "toy.azmat")
    write_sentences(layout.TREES / "0.parquet", parser.parse(["The dog barks", "barks"]))
    write_table(layout.AUTOENCODER / "loss.parquet", made.loss)
    # A set with no training pairs, parts or families, and one that could not be had.
    new = test.assign(pair=test["pair"] - len(train))
    write_table(layout.SETS / "new/pairs.parquet", new)
    [failed] = parser.parse(["barks"])
    failed.source = "fallback"
    write_sentences(layout.SETS / "new/trees/0.parquet", [failed])
    write_table(layout.SETS / "gone/pairs.parquet", new[:0])
    about = {"title": "New", "scale": [0, 5], "metric": "pearson", "terms": "", "published": []}
    write_json(layout.SETS / "new/about.json", about)
    write_json(layout.SETS / "gone/about.json", {"title": "Gone", "missing": "Offline."})
    for system in ("replica", "static"):
        copy(*(layout.PREDICTIONS / f"{system}-{it}.parquet" for it in ("semeval", "new")))
        write_json(layout.RESULTS / system / "model.json", {"data": {system: 1}})
    as_arms = {"leaf": "G/leaves", "static": "G/phrases", "SUG": "G/random"}
    arms = ours[ours["system"].isin(as_arms) & (ours["scheme"] == "test")].replace(
        {"system": as_arms}
    )
    studies = {
        "cross_validation": {"solver": made.solver},
        "replica": {"predictions": held_out},
        "static": {"contrasts": made.contrasts},
        "phrases/semeval": {"predictions": arms, "own_ratings": own_ratings({})},
        "phrases/new": {"predictions": arms, "own_ratings": own_ratings({})},
        "grouping": made.grouping,
        "regressor": {"solver": made.solver.assign(converged=False)},
    }
    for name, tables in studies.items():
        for table, rows in tables.items():
            write_table(layout.RESULTS / name / f"{table}.parquet", rows)

    with pytest.raises(FileNotFoundError):
        gather(job)
    write_json(layout.RESULTS / "saturation" / "not-run.json", {})
    found = gather(job)

    assert (found.ranking, found.saturation) == (None, {})
    expected = Evidence(made).test.r("static").value
    assert Evidence(found).test.r("static").value == pytest.approx(expected)
    pd.testing.assert_frame_equal(found.grouping["depth_pairs"], made.grouping["depth_pairs"])
    assert (~found.solver["converged"]).sum() == 10
    assert found.resources["data"].name == "semeval"
    own = {"data": made.params["data"] | {"train_domains": [], "own_test": ["exam"]}}
    assert "data" not in _resources(replace(job, params=made.params | own), ["tiny"], {})
    assert found.resources["encoder"].name == "encoder"
    assert found.trained["SUGA"] == declared | {"data": {"replica": 1}}
    [reasons] = found.explain("static", [("a dog", "a cat")])
    assert (reasons.model, reasons.score) == ("static", 2.5)
    assert found.explain("token-cosine", [("a", "b")]) == [None]
    assert found.word_vectors(["dog", "the"]).argmax(axis=1).tolist() == [1, 0]
    assert found.benchmarks["gone"].about["missing"] == "Offline."
    [benchmark] = Evidence(found).benchmarks.values()
    assert benchmark.test.r("static").value == pytest.approx(expected)
    assert benchmark.phrases.arm("phrases", "test")["G"].value == pytest.approx(expected)
    scores = benchmark.predictions(["static"])
    assert scores["G/phrases"].equals(scores["static"])
    assert (found.parse_sources["parser"], found.parse_sources["conllu"]) == (2, 0)
    assert found.fallbacks == {"new": 1}
    [row] = tabulate.coverage(found.coverage).rows
    assert row == ("tiny", 2, 0.5, pytest.approx(2 / 3), "'barks'\u00a0(2)")
