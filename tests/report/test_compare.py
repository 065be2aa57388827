"""azmat compare, on folders and on revisions."""

import json
import subprocess
import sys

import numpy as np
import pytest

from azmat.artifacts import write_table
from azmat.cli.main import main
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.metrics import FILE, scored_pairs
from tests.report.synthetic import NOISE, make_benchmark, make_results


@pytest.fixture(scope="module")
def runs():
    """In the second, static is worse."""
    return [
        Evidence(make_results(noise=noise, benchmarks={"roles": make_benchmark(noise=noise)}))
        for noise in (NOISE, NOISE | {"static": 1.5})
    ]


@pytest.fixture
def compare(runs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder, run in zip(("old", "data/report"), runs, strict=True):
        write_table(tmp_path / folder / FILE, scored_pairs(run))

    def run(*arguments):
        failed = main(["compare", *arguments])
        return capsys.readouterr()[failed]

    return run


def test_only_what_changed_is_tested_and_the_figures_are_the_reports(runs, compare):
    found = json.loads(compare("old", "--json"))
    assert [(it["set"], it["split"], it["part"], it["system"]) for it in found] == [
        ("semeval", "development", "all", "static"),
        *(("roles", "test", part, "static") for part in ("all", "hard", "plain")),
        ("semeval", "test", "all", "static"),
    ]
    for row, scores in (
        (found[0], [run.development for run in runs]),
        (found[2], [it.benchmarks["roles"].parts["hard"] for it in runs]),
    ):
        first, second = (it.r("static").value for it in scores)
        assert [row["first"], row["second"]] == pytest.approx([first, second], abs=1e-6)
        assert row["low"] < second - first < row["high"] < 0
    assert "semeval, development, all: Pearson, 120 pairs" in compare("old", "data/report")
    assert "are the same" in compare("old", "old")
    assert "are the same" in compare("old", "--system", "SUGA")


def test_pairs_are_matched_by_their_text_and_the_rest_are_counted(runs, compare, tmp_path):
    second = scored_pairs(runs[1]).query("set == 'semeval' and split == 'train'")
    write_table(tmp_path / "fewer" / FILE, second[:9:-1])
    [row] = json.loads(compare("old", "fewer", "--json"))
    assert (row["pairs"], row["unmatched"]) == (110, 10)
    assert row["high"] < 0
    write_table(tmp_path / "others" / FILE, second.assign(gold=np.pi))
    assert "no rated pair in common" in compare("old", "others")


def test_what_is_no_run_is_named(compare, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "empty: holds no report" in compare("empty")
    assert "HEAD~9: is no folder" in compare("HEAD~9")
    assert "'statik' is not in both runs" in compare("old", "--system", "statik")


def test_a_commit_is_read_from_the_dvc_cache(compare, tmp_path, monkeypatch):
    expected = compare("old")
    (tmp_path / "data/report").rename(tmp_path / "new")
    (tmp_path / "old").rename(tmp_path / "data/report")
    monkeypatch.setenv("DVC_NO_ANALYTICS", "1")
    git, dvc = ["git", "-c", "user.name=x", "-c", "user.email=x@x"], [sys.executable, "-m", "dvc"]
    for command in (
        [*git, "init"],
        [*dvc, "init"],
        [*dvc, "add", "data/report"],
        [*git, "add", "data", ".dvc"],
        [*git, "commit", "-m", "first"],
    ):
        subprocess.run(command, check=True, capture_output=True)
    (tmp_path / "data/report" / FILE).unlink()
    assert compare("HEAD", "new") == expected
    assert "nowhere: is no folder" in compare("nowhere", "new")
