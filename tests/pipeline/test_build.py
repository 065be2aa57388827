"""The whole pipeline on the sample, under the real tools."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import azmat
from tests.pipeline.driver import TOOLS, sample_checkout, stages_run
from tests.trees.tiny_stanza import tiny_stanza

SYSTEMS = {
    *("token-cosine", "SUGA", "UGA", "SUA", "SGA", "SUG", "leaf", "comp", "cross"),
    *("static", "contextual", "entailment", "encoder-cosine"),
}


def held_out(workspace):
    return pd.read_parquet(workspace / "data/sets/semeval/pairs.parquet")


def official(workspace, system, domain):
    return np.loadtxt(workspace / f"data/report/predictions/{system}/STS.output.{domain}.txt")


def test_snakemake_runs_every_stage_and_leaves_dvc_nothing_to_do(origin):
    ran = stages_run((origin.root.parent / "build.log").read_text())
    assert len(ran) == len(list((origin / "data/plans").glob("*.json"))) > 25
    assert "Running stage" not in origin.run("dvc", "repro")
    origin.assert_up_to_date()
    assert origin.run("git", "status", "--porcelain") == ""
    jobs = pd.read_csv(origin / "logs/summary.tsv", sep="\t")
    assert len(jobs) == len(ran)


def test_the_metrics_follow_from_the_official_prediction_files(origin):
    metrics = json.loads((origin / "data/report/metrics.json").read_text())["test"]
    assert {folder.name for folder in (origin / "data/report/predictions").iterdir()} == SYSTEMS
    for system in SYSTEMS:
        correlations, sizes = [], []
        for domain, pairs in held_out(origin).groupby("domain"):
            scores, rated = official(origin, system, domain), pairs["gold"].notna().to_numpy()
            assert len(scores) == len(pairs)
            correlations.append(np.corrcoef(scores[rated], pairs["gold"][rated])[0, 1])
            sizes.append(rated.sum())
        expected = np.average(correlations, weights=sizes)
        assert metrics[system]["weighted_mean"] == pytest.approx(expected, abs=2e-4)
    assert metrics["static"]["weighted_mean"] > metrics["token-cosine"]["weighted_mean"]


@pytest.mark.parametrize(
    ("system", "file"),
    [
        ("static", "static"),
        ("contextual", "contextual"),
        ("entailment", "entailment"),
        ("SUGA", "replica/SUGA"),
        ("cross", "replica/cross"),
    ],
)
def test_a_saved_model_gives_the_pipelines_own_predictions(origin, system, file):
    domain, pairs = next(iter(held_out(origin).groupby("domain")))
    model = azmat.load(origin / f"data/models/{file}.azmat")
    scores = model.score(list(zip(pairs["a"], pairs["b"], strict=True)))
    assert scores == pytest.approx(official(origin, system, domain), abs=2e-3)


@pytest.mark.parametrize("tool", TOOLS)
def test_a_typo_is_refused_before_any_work(scratch, tool):
    workspace = sample_checkout(scratch / "typo")
    workspace.set({"svr.epsilom": 0.2})
    output = workspace.fail(*TOOLS[tool])
    assert "svr.epsilom: no such parameter. Did you mean svr.epsilon?" in output
    assert not (workspace / "data/raw").exists()


def test_a_dry_run_plans_for_a_preset_and_leaves_the_parameters_alone(clone):
    params = clone / "params.yaml"
    params.write_text("preset: sample\n")
    assert "download_semeval" in clone.scheduled("--config", "preset=none")
    assert params.read_text() == "preset: sample\n"
    (clone / "workflow/presets/low.yaml").write_text(
        "data: {source: sample, benchmarks: []}\nsvr: {C: 0.5}\n"
    )
    output = clone.run("snakemake", "--cores", "2", "cross_validate", "--config", "preset=low")
    assert stages_run(output) == {"cross_validate"}
    assert params.read_text().startswith("preset: low\n")
    assert "Running stage" not in clone.run("dvc", "repro", "cross_validate")


def test_the_rule_graph_is_clean_dot_from_download_to_report(scratch):
    workspace = sample_checkout(scratch / "graph")
    graph = workspace.run("sh", "-c", "snakemake --rulegraph 2>/dev/null")
    assert graph.startswith("digraph")
    rules = set(re.findall(r'label = "(\w+)"', graph))
    assert {"download_semeval", "parse_0", "train_matrices", "cross_validate", "report"} <= rules


@pytest.mark.slow
def test_the_papers_preset_with_real_stanza_own_vectors_parses_and_corpus(
    scratch, tmp_path_factory, origin, vectors
):
    workspace = sample_checkout(scratch / "paper", origin.env["AZMAT_CACHE"])
    sentences = pd.read_parquet(origin / "data/parsed/sentences.parquet")["text"]
    words = sorted(set(re.findall(r"\w+", " ".join(sentences).lower())))
    rows = zip(words, vectors.lookup(words)[0][:, :24], strict=True)
    (workspace / "small.txt").write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in rows))
    (workspace / "corpus.txt").write_text("The dog sees a cat.\nA child reads the book.\n")
    corrected = next(text for text in sentences if re.fullmatch(r"[A-Za-z ]+", text))
    leaves = " ".join(f"(NN {word})" for word in corrected.split())
    (workspace / "fixed.ptb").write_text(f"(ROOT (NP {leaves}))\n")
    files = {"small": "small.txt", "extra": "corpus.txt", "fixed": "fixed.ptb"}
    workspace.set(
        {
            "preset": "paper",
            "files": {**files, "tiny": str(tiny_stanza(tmp_path_factory))},
            "data.source": "sample",
            "data.benchmarks": [],
            "data.train_domains": sorted(training_domains(origin)),
            "data.corpus": ["extra"],
            "parser.model": "tiny",
            "parser.shards": [0],
            "parser.own_parses": ["fixed"],
            "vectors.default": "small",
            "matrices.svd_dimensions": 16,
            "experiments.widths": False,
        }
    )
    workspace.build("dvc")
    workspace.assert_up_to_date()
    ours, spacys = workspace.predictions(), origin.predictions()
    same = {name.partition("/")[0] for name in spacys if ours[name] == spacys[name]}
    assert "token-cosine" in same
    assert not same & {"SUGA", "static"}
    page = (workspace / "data/report/index.html").read_text().lower()
    assert "stanza" in page
    assert "not run" in page
    assert "private" in (workspace / "workflow/sharing.yaml").read_text()


def training_domains(workspace):
    pairs = pd.read_parquet(workspace / "data/parsed/pairs.parquet")
    return set(pairs.loc[pairs["split"] == "train", "domain"])
