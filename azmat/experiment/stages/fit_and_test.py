"""Fit the eight replica models on all training pairs, save them, and score the test pairs."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from azmat.artifacts import read_arrays, write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.predictions import prediction_table
from azmat.experiment.stages.replica_tables import feature_chunks, solver_table, training_set
from azmat.files import atomic
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.features import (
    MODELS,
    TREE_SUBSYSTEMS,
    Linear,
    clip_scores,
    contributions,
)
from azmat.systems.replica.fitting import fit_models
from azmat.systems.replica.surface import token_cosine
from azmat.systems.replica.training import model_file
from azmat.systems.seen_pairs import remember_pairs


def run(job: Job) -> None:
    blocks, svr = Blocks.every(job.params["blocks"]), job.params["svr"]
    pairs = read_pairs()
    train, features = training_set(pairs, blocks)
    fitted = fit_models(MODELS, features, train["gold"].to_numpy(), blocks, svr)
    test = pairs[pairs["split"] == "test"]
    models = {name: linear for name, (linear, _) in fitted.items()}
    predictions = [*_replica(models, test, blocks, svr), *_baseline(train, test)]
    solver = [solver_table(name, "test", fits) for name, (_, fits) in fitted.items()]

    learned = {
        "U": read_arrays(layout.AUTOENCODER / "model.npz"),
        "A": read_arrays(layout.MATRICES / "model.npz"),
    }
    folders = {"parser": layout.PARSER}
    folders |= {f"vectors.{subsystem}": job.vectors(subsystem) for subsystem in TREE_SUBSYSTEMS}
    with atomic(layout.REPLICA_MODELS) as folder:
        for name, (linear, fits) in fitted.items():
            file = model_file(name, linear, fits, learned, folders, job.params)
            file = remember_pairs(file, zip(train["a"], train["b"], strict=True))
            file.save(folder / f"{name}.azmat")
    with atomic(layout.RESULTS / "test") as folder:
        write_table(folder / "predictions.parquet", pd.concat(predictions))
        write_table(folder / "solver.parquet", pd.concat(solver))


def _replica(
    models: dict[str, Linear], test: pd.DataFrame, blocks: Blocks, svr: Mapping[str, Any]
) -> Iterator[pd.DataFrame]:
    sums: dict[str, list[float]] = {name: [] for name in models}
    for features in feature_chunks(test, 1000):
        added = contributions(list(models.values()), features, blocks)
        for name, parts in zip(models, added, strict=True):
            sums[name].extend(np.sum(list(parts.values()), axis=0))
    for name, model in models.items():
        scores = clip_scores(np.array(sums[name]) + model.intercept, svr)
        yield prediction_table(test["pair"], name, "test", scores)


def _baseline(train: pd.DataFrame, test: pd.DataFrame) -> Iterator[pd.DataFrame]:
    # It learns nothing, so every training domain is unknown to it.
    for scheme, pairs in (("unknown", train), ("test", test)):
        scores = list(map(token_cosine, pairs["a"], pairs["b"]))
        yield prediction_table(pairs["pair"], "token-cosine", scheme, scores)
