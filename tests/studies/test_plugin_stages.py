"""A plug-in from its file to the study and to a model, on the sample."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import azmat
from azmat.artifacts import read_arrays, read_table, write_table
from azmat.cli.main import main
from azmat.datasets.sample import SAMPLE
from azmat.datasets.semeval import read_semeval
from azmat.errors import AzmatError
from azmat.experiment.report.tabulate import phrase_seeds
from azmat.experiment.scores import seed_figures
from azmat.experiment.stages import layout, plugins
from azmat.experiment.stages.inputs import joined_rows, read_pairs
from azmat.experiment.stages.phrases import fit_arms, own_ratings
from azmat.files import sha256, write_json
from azmat.resources.word_vectors import fetch_spacy_model
from azmat.settings import default_params
from azmat.trees.table import write_sentences
from azmat.workspace.plan import write_plans
from azmat.workspace.recipes import make_plans
from tests.conftest import ROOT, run_stage
from tests.tasks.test_notebook import example

SETS = ("training", "semeval")
# It learns which words it was shown, and gives any other word a vector of zeros.
MEMORY = """
import numpy as np

def fit(pairs, seed):
    shown = [vector[:4] for a, b, _ in pairs for vector in (*a.vectors, *b.vectors)]
    return {"shown": np.array(shown), "ratings": np.array([it for *_, it in pairs]), "seed": seed}

def leaf_vector(vector, weights):
    return vector[:4] * (weights["shown"] == vector[:4]).all(axis=1).any()

def compose(head, dependent, phrase, weights):
    return head + dependent
"""


@pytest.fixture(scope="module")
def sample(parser):
    pairs = read_semeval(SAMPLE).dropna().groupby("domain").head(12)
    return pairs, {it.text: it for it in parser.parse(sorted({*pairs["a"], *pairs["b"]}))}


@pytest.fixture
def params(tmp_path, monkeypatch, sample, vectors):
    monkeypatch.chdir(tmp_path)
    layout.VECTORS.mkdir(parents=True)
    layout.PARSER.symlink_to(fetch_spacy_model())
    (layout.VECTORS / "en_core_web_lg").symlink_to(vectors.folder)
    pairs, sentences = sample
    for name, split in zip(SETS, ("train", "test"), strict=True):
        rows, folder = pairs[pairs["split"] == split], layout.set_folder(name)
        write_table(folder / "pairs.parquet", rows.assign(pair=range(len(rows))))
        write_sentences(folder / "trees/0.parquet", sentences.values())
    return default_params() | {"composers": {"my-own": "mine.py"}}


def build(params, source):
    """The plug-in's pooled features, with the pairs numbered as the study numbers them."""
    Path("mine.py").write_text(source, encoding="utf-8")
    write_plans({path: it for path, it in make_plans(params).items() if "plugin" in path.name})
    for name in SETS:
        run_stage(params, "fit_plugin", "my-own", name)
        run_stage(params, "pool", name, "my-own")
    sets = list(map(read_pairs, SETS))
    tables = [read_table(layout.POOLED / name / "my-own.parquet") for name in SETS]
    return (joined_rows(it, list(map(len, sets))) for it in (sets, tables))


@pytest.mark.parametrize("heading", ["A function", "A fit step", "A PyTorch class"])
def test_each_documented_kind_becomes_a_model_that_gives_the_studys_scores(params, heading, capsys):
    pairs, features = build(params, example("composers.md", heading))
    arms, _ = fit_arms(pairs, [("it", features)], params["phrases"]["penalties"], params["seed"])
    test = pairs["split"] == "test"
    model = azmat.load("my-own", composer="mine.py")
    scores = model.score(pairs[test][["a", "b"]])
    np.testing.assert_allclose(scores, arms["it/phrases"][test], atol=2e-3)
    assert len({tuple(arms[f"it/{arm}"]) for arm in ("leaves", "phrases", "random")}) == 3
    raw = model.matrix(pairs[test]["a"][:4], pairs[test]["b"][:4], unclipped=True).diagonal()
    np.testing.assert_allclose(raw.clip(0, 5), arms["it/phrases"][test][:4], atol=2e-3)

    pairs[test][["a", "b", "gold"]].to_csv("exam.csv", index=False)
    capsys.readouterr()
    assert (
        main(["evaluate", "exam.csv", "--model", "my-own", "--composer", "mine.py", "--json"]) == 0
    )
    assert f"{np.corrcoef(scores, pairs['gold'][test])[0, 1]:.6f}"[:-1] in capsys.readouterr().out


def test_a_shipped_composer_needs_no_asking_and_is_reported_seed_by_seed(params):
    source = (ROOT / "workflow/composers/tree_lstm.py").read_text(encoding="utf-8")
    pairs, features = build(params, source)
    model = azmat.load("my-own")
    assert np.isfinite(model.score([("Dog", "Cat"), ("A dog barks.", "A dog is barking.")])).all()
    assert azmat.parse("Dogs bark").nodes("my-own").shape == (3, 100)
    cut = {name: it[:1] if it.ndim == 2 else it for name, it in model._file.arrays.items()}
    replace(model._file, arrays=cut).save(Path("cut.azmat"))
    with pytest.raises(AzmatError, match=r"size mismatch|is damaged"):
        azmat.load("cut.azmat").score([("Dog", "Cat")])

    figures = seed_figures(pairs.assign(domain=""), own_ratings({"it": features}), "pearson")
    [row] = (row for row in phrase_seeds(figures).rows if row[1] == "With phrases")
    test, prefixes = pairs["split"] == "test", ("seed.1.", "seed.2.", "seed.3.", "")
    ratings = features[test][[f"{it}phrases.own_rating" for it in prefixes]]
    assert row[3:] == pytest.approx(list(ratings.corrwith(pairs["gold"])), abs=1e-5)
    assert len(set(row[2:])) == 5
    np.testing.assert_allclose(ratings.iloc[:, :3].mean(axis=1), ratings.iloc[:, 3], atol=1e-6)


def test_no_pair_gets_features_from_a_fit_that_saw_it_or_its_family(params, parser):
    names = ["dog", "cat", "horse", "pig", "cow", "hen", "fox", "owl", "rat", "bat", "elk", "yak"]
    rows = [(it, it) for it in names] + [(f"{it} {it}", f"{it} {it} {it}") for it in names]
    pairs = pd.DataFrame(rows, columns=["a", "b"])
    pairs = pairs.assign(pair=range(24), family=names * 2, gold=np.arange(24) / 5)
    write_table(layout.PAIRS, pairs.assign(split="train", dataset="zoo", domain="zoo"))
    write_sentences(layout.TREES / "0.parquet", parser.parse(sorted({*pairs["a"], *pairs["b"]})))

    _, features = build(params, MEMORY)
    assert not features[:24].filter(like=".mean").to_numpy().any()
    fits = [read_arrays(layout.PLUGINS / f"my-own-training/phrases/{it}.npz") for it in range(3)]
    assert sorted(np.concatenate([it["ratings"] for it in fits])) == sorted([*pairs["gold"]] * 2)
    assert [it["seed"] for it in fits] == [2015, 2016, 2017]


def test_a_set_with_its_own_training_split_is_fitted_to_that_alone(params):
    path, folder = layout.SETS / "semeval/pairs.parquet", layout.PLUGINS / "my-own-semeval"
    pairs = read_table(path).assign(split=lambda it: np.where(it.index % 3, "train", "test"))
    write_table(path, pairs)
    write_json(path.with_name("about.json"), {"scale": [0, 10]})
    build(params, MEMORY)
    seen = {it for fit in folder.glob("phrases/*") for it in read_arrays(fit)["ratings"].round(6)}
    assert seen == set((pairs.query("split == 'train'")["gold"] / 2).round(6))
    before = sha256(folder)
    assert (
        azmat.load("my-own-semeval", composer="mine.py").provenance["pairs"] == len(pairs) * 2 // 3
    )
    write_table(path, pairs.assign(gold=pairs["gold"].where(pairs["split"] == "train", 1.0)))
    run_stage(params, "fit_plugin", "my-own", "semeval")
    assert sha256(folder) == before


def test_an_interrupted_run_loses_one_fit_and_an_edit_loses_all(params, monkeypatch):
    started, real, stops = [], plugins._fit, {4, 8}

    def fit(*arguments):
        started.append(arguments[-1])
        if len(started) in stops:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(plugins, "_fit", fit)
    for source in (MEMORY + "# first draft", MEMORY):
        with pytest.raises(KeyboardInterrupt):
            build(params, source)
    build(params, MEMORY)
    assert len(started) == 4 + 15 + 1
    assert not list(layout.CHECKPOINTS.iterdir())


def test_a_model_runs_its_plug_in_only_if_asked_and_unchanged(params):
    Path("share.txt").write_text("0.5")
    params["files"] = {"share": "share.txt"}
    source = "open('ran', 'w').close()\nSHARE = float(open('share.txt').read())\n"
    build(params, source + "def compose(head, dependent, _): return head + SHARE * dependent")
    Path("ran").unlink()
    with pytest.raises(azmat.AzmatError, match=f"mine.py with SHA-256 {sha256(Path('mine.py'))}"):
        azmat.load("my-own")
    Path("other.py").write_text(source)
    with pytest.raises(azmat.AzmatError, match=r"other\.py: not run"):
        azmat.load("my-own", composer="other.py")

    model, pairs = azmat.load("my-own", composer="mine.py"), [("A dog barks.", "A cat sleeps.")]
    Path("share.txt").write_text("0.7")
    with pytest.raises(azmat.AzmatError, match=r"share\.txt: missing or changed"):
        model.score(pairs)
    Path("share.txt").write_text("0.5")
    Path("mine.py").write_text(source)
    with pytest.raises(azmat.AzmatError, match="not the composer that the model was trained with"):
        model.score(pairs)
    assert not Path("ran").exists()


def test_a_plug_in_is_planned_again_when_a_file_that_it_may_read_changes(params):
    Path("mine.py").write_text("open('named.csv')")
    params["files"] = {name: f"{name}.csv" for name in ("weights", "named", "exam")}
    params["data"]["own_test"] = ["named", "exam"]
    for path in params["files"].values():
        Path(path).write_text("1")

    def reruns(path):
        before = make_plans(params)
        Path(path).write_text("22")
        return {it.stem for it, plan in make_plans(params).items() if plan != before[it]}

    own = {it.stem for it in make_plans(params) if "my-own" in it.stem}
    assert reruns("weights.csv") == own > {"fit_plugin-my-own-training"}
    assert reruns("named.csv") == own | {"parse-own-named"}
    assert reruns("exam.csv") == {"parse-own-exam"}


def test_only_a_pytorch_plug_in_loads_pytorch():
    modules = "plugins", "composers", "phrases", "write_report"
    script = "".join(f"import azmat.experiment.stages.{it}\n" for it in modules)
    script += "import sys; print(int('torch' in sys.modules))"
    assert json.loads(subprocess.check_output([sys.executable, "-c", script])) == 0
