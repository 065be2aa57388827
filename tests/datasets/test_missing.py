"""A data set that cannot be had."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from azmat.artifacts import read_table
from azmat.datasets import sick
from azmat.experiment.stages import datasets, layout, sentences
from azmat.experiment.stages.layout import Job
from azmat.files import read_json, stamp
from azmat.resources.sources import Unavailable


def job(name):
    def fetch():
        raise Unavailable("No source has it.")

    module = SimpleNamespace(DATASET=replace(sick.DATASET, fetch=fetch))
    return Job({"parser": {"own_parses": []}}, (name,), module=module, declared={"used": True})


def test_a_benchmark_becomes_an_empty_set_that_says_why(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    datasets.run_download(job("sick"))
    layout.PARSER.mkdir()
    stamp(layout.PARSER, "never opened")
    sentences.run_parse(replace(job("sick"), editions={"parser": "test"}))
    assert "No source has it.\n  The report is built without it." in capsys.readouterr().err
    assert read_table(layout.SETS / "sick/pairs.parquet").empty
    why = read_json(layout.SETS / "sick/about.json")["missing"]
    assert "dvc repro --force --single-item download@sick" in why


def test_the_training_set_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Unavailable):
        datasets.run_download(job("semeval"))
    assert not layout.SEMEVAL.exists()
