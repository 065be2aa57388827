"""Gather every result, and write the report."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from azmat.artifacts import read_table
from azmat.datasets.semeval import RANKING, read_ranking
from azmat.experiment.report.folder import write_report
from azmat.experiment.report.results import Results, Study
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.identity import Identity, identify
from azmat.trees.table import iter_sentences, parse_sources
from azmat.vectors.coverage import coverage
from azmat.vectors.store import open_store

_UNKNOWN_WORDS_SHOWN = 12


def run(job: Job) -> None:
    write_report(gather(job), layout.REPORT)


def gather(job: Job) -> Results:
    data, vectors = job.params["data"], sorted(set(job.params["vectors"].values()))
    official = data["source"] == "semeval" and not data["own_test"]
    systems = [_study(name) for name in ("cross_validation", "test", "static", "contextual")]
    regressor = _study("regressor")
    return Results(
        params=job.params,
        libraries=job.libraries,
        resources=_resources(vectors),
        pairs=read_pairs(),
        ranking=read_ranking(layout.SEMEVAL / RANKING) if official else None,
        predictions=_joined(systems, "predictions"),
        solver=_joined([*systems, regressor], "solver"),
        contrasts=_joined(systems, "contrasts"),
        loss=read_table(layout.AUTOENCODER / "loss.parquet"),
        phrases=_study("phrases"),
        saturation=_study("saturation"),
        grouping=_study("grouping"),
        regressor=regressor,
        coverage=_coverage(vectors),
        parse_sources=parse_sources(layout.TREES),
    )


def _study(name: str) -> Study:
    # Listing a missing folder fails, so it is never taken for an experiment that is switched off.
    files = sorted((layout.RESULTS / name).iterdir())
    return {path.stem: read_table(path) for path in files if path.suffix == ".parquet"}


def _joined(studies: list[Study], table: str) -> pd.DataFrame:
    return pd.concat([it[table] for it in studies if table in it], ignore_index=True)


def _resources(vectors: list[str]) -> dict[str, Identity]:
    folders: dict[str, Path] = {
        "data": layout.SEMEVAL,
        "parser": layout.PARSER,
        **{f"vectors {name}": layout.VECTORS / name for name in vectors},
        "WordNet": layout.WORDNET,
        "encoder": layout.ENCODER,
    }
    return {role: identify(folder) for role, folder in folders.items()}


def _coverage(vectors: list[str]) -> dict[str, dict[str, Any]]:
    words = Counter(word for sentence in iter_sentences(layout.TREES) for word in sentence.words)
    stores = {name: open_store(layout.VECTORS / name) for name in vectors}
    return {
        name: {"dimensions": store.dimensions, **coverage(store, words, _UNKNOWN_WORDS_SHOWN)}
        for name, store in stores.items()
    }
