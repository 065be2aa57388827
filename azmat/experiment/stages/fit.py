"""Fit one system to the training pairs, holding out one domain at a time, and save it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from azmat.artifacts import write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import prediction_table
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.system_inputs import contrasts_of, training_of
from azmat.files import atomic, sha256, write_json
from azmat.stats.correlation import spearman
from azmat.stats.folds import unknown_folds
from azmat.systems.training import fit_system, predict


def run(job: Job) -> None:
    [name], system, target = job.items, job.module.SYSTEM, Path(job.declared["model"])
    training = training_of(job)
    pairs = training.pairs
    rated = (pairs["purpose"] == "ratings").to_numpy()
    folds = unknown_folds(pairs[rated], job.params["seed"])
    if not rated.all():  # Each fold also holds out some whole families of the other pairs.
        folds = np.append(folds, pairs["family"][~rated].astype(int) % (folds.max() + 1))
    fitted = fit_system(system, replace(training, folds=folds))

    made_with = {
        "data": {part: int(size) for part, size in pairs.groupby("dataset").size().items()},
        "parameters": job.params,
        "libraries": job.libraries,
    }
    with atomic(target) as partial:
        for file in fitted.models:
            path = partial if target.suffix else partial / f"{file.name}.azmat"
            replace(file, provenance=file.provenance | made_with).save(path)

    tables, figures = dict(fitted.tables), {}
    if fitted.held_out is not None:
        held_out = fitted.held_out[rated]
        tables["predictions"] = prediction_table(pairs["pair"][rated], name, "unknown", held_out)
        if not rated.all():
            structure = pairs.assign(prediction=fitted.held_out)[~rated]
            tables["structure"] = structure.dropna(subset="prediction")
            figures = _structure_figures(tables["structure"])
        if system.fit:
            contrasts = contrasts_of(training)
            scores = predict(system, fitted.models[0], contrasts)
            tables["contrasts"] = contrasts.pairs.assign(system=name, score=scores)
    with atomic(layout.RESULTS / name) as folder:
        # Predictions depend on this file, since dvc.yaml cannot name the model's path there.
        data = made_with["data"] if system.fit else {}
        write_json(folder / "model.json", {"sha256": sha256(target), "data": data, **figures})
        for stem, table in tables.items():
            write_table(folder / f"{stem}.parquet", table)


def _structure_figures(held_out: pd.DataFrame) -> dict[str, float | None]:
    from sklearn.metrics import roc_auc_score

    paws, adversarial = held_out.query("dataset == 'paws'"), held_out.query("part == 'adversarial'")
    near_copies = held_out.query("dataset == 'near-copies'")["prediction"].to_numpy()
    return {
        "near_copies": float(np.mean(near_copies[::2] > near_copies[1::2])),
        "auc": float(roc_auc_score(paws["gold"] > 0, paws["prediction"])),
        "adversarial": spearman(adversarial["gold"], adversarial["prediction"]),
    }
