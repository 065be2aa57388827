"""Score one data set's test pairs with one system's saved models."""

from pathlib import Path

import numpy as np
import pandas as pd

from azmat.artifacts import write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.predictions import prediction_table
from azmat.experiment.stages.system_inputs import resources_of
from azmat.files import files_under
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Explainer, Scorer, prepare_pairs, score_texts
from azmat.text import TextPair, chunked


def run(job: Job) -> None:
    (name, test_set), system = job.items, job.module.SYSTEM
    pairs = read_pairs(test_set).query("split == 'test'")
    texts, resources = list(zip(pairs["a"], pairs["b"], strict=True)), resources_of(job, test_set)
    paths = files_under(Path(job.declared["model"]))
    files = [ModelFile.read(path) for path in paths if path.suffix == ".azmat"]
    reasons: dict[str, pd.DataFrame] = {}
    if not texts:
        scores = {name: np.empty(0)}
    elif system.open_all:
        chunks = list(map(system.open_all(files, resources), chunked(texts)))
        scores = {model: np.concatenate([it[model] for it in chunks]) for model in chunks[0]}
    else:
        scores = {}
        for it in files:
            scores[it.name], reasons[it.name] = _explained(system.open(it, resources), texts)
    tables = [
        pd.concat([prediction_table(pairs["pair"], model, "test", it), reasons.get(model)], axis=1)
        for model, it in scores.items()
    ]
    write_table(layout.PREDICTIONS / f"{name}-{test_set}.parquet", pd.concat(tables))


def _explained(scorer: Scorer, texts: list[TextPair]) -> tuple[np.ndarray, pd.DataFrame]:
    """The scores, and from the same pass a column ``why.NAME`` for each contribution."""
    if not isinstance(scorer, Explainer):
        return score_texts(scorer, texts), pd.DataFrame()
    chunks = (scorer.contributions(prepare_pairs(scorer.prepare, it)) for it in chunked(texts))
    parts = pd.concat(chunks, ignore_index=True).fillna(0)
    raw = parts.to_numpy(dtype=float).sum(axis=1) + scorer.intercept
    return raw.clip(*scorer.bounds or (-np.inf, np.inf)), parts.add_prefix("why.")
