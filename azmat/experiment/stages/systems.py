"""Cache a system's features, fit it, and score a test set with its saved models."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from azmat.artifacts import write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import minimal_pairs, prediction_table, read_pairs
from azmat.files import atomic, files_under, sha256, write_json
from azmat.stats.correlation import spearman
from azmat.stats.folds import unknown_folds
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Resources, Training, fit_system, predict
from azmat.text import chunked
from azmat.trees.sentence import Sentence
from azmat.trees.table import read_sentences


def run_features(job: layout.Job) -> None:
    system, tests = job.module.SYSTEM, job.items[1:]
    given = testing_of(job) if tests else training_of(job)
    with atomic(given.features) as folder:
        given = replace(given, features=folder)
        # Each system gets a folder, and one that builds on it notices new ratings.
        sets = tests or job.declared["learns_from"]
        pairs = {name: sha256(layout.set_folder(name) / "pairs.parquet") for name in sets}
        write_json(folder / "about.json", {"pairs": pairs})
        if not tests or (system.predict and len(given.pairs)):
            system.extract(given)
        if not tests and system.predict:
            system.extract(contrasts_of(given))


def run_fit(job: layout.Job) -> None:
    [name], system, target = job.items, job.module.SYSTEM, Path(job.declared["model"])
    training = training_of(job)
    pairs = training.pairs
    rated = (pairs["purpose"] == "ratings").to_numpy()
    folds = unknown_folds(pairs[rated], job.params["seed"])
    if not rated.all():  # Each fold also holds out some whole families of the other pairs.
        folds = np.append(folds, pairs["family"][~rated].astype(int) % (folds.max() + 1))
    fitted = fit_system(system, replace(training, folds=folds))

    made_with = job.provenance(pairs)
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


def run_predict(job: layout.Job) -> None:
    (name, data), system, test = job.items, job.module.SYSTEM, testing_of(job)
    paths = files_under(Path(job.declared["model"]))
    files = [ModelFile.read(path) for path in paths if path.suffix == ".azmat"]
    if test.pairs.empty:
        scores = {name: np.empty(0)}
    elif system.open_all:
        chunks = list(map(system.open_all(files, test.resources), chunked(test.texts)))
        scores = {model: np.concatenate([chunk[model] for chunk in chunks]) for model in chunks[0]}
    else:
        scores = {file.name: predict(system, file, test) for file in files}
    ids = test.pairs["pair"]
    tables = [prediction_table(ids, model, "test", values) for model, values in scores.items()]
    write_table(layout.PREDICTIONS / f"{name}-{data}.parquet", pd.concat(tables))


def resources_of(job: layout.Job, *names: str) -> Resources:
    """Parses come from the named data sets, and all else that a model works out from the stores."""
    roles = job.declared["resources"]
    models = {role: job.stored(role) for role in job.editions}

    @cache
    def trees() -> Mapping[str, Sentence]:
        folders = (layout.set_folder(name) / "trees" for name in names)
        return ChainMap(*map(read_sentences, folders))  # type: ignore[arg-type]

    def parse(texts: Sequence[str]) -> list[Sentence]:
        others = models["parser"].parse([text for text in texts if text not in trees()])
        return [trees()[text] if text in trees() else next(others) for text in texts]

    def is_corrected(text: str) -> bool:
        return text in trees() and "conllu" in trees()[text].source

    return Resources(job.folders(roles), parse, job.threads, is_corrected, models)


def training_of(job: layout.Job) -> Training:
    """The training pairs, then those of any other data set that the system learns from."""
    name, sets = job.items[0], job.declared["learns_from"]
    ratings, *more = map(read_pairs, sets)
    pairs = pd.concat([ratings.assign(purpose="ratings"), *filter(len, more)], ignore_index=True)
    needs, resources = Path(job.declared["needs"]), resources_of(job, *sets)
    return Training(name, pairs, job.params, resources, layout.FEATURES / name, needs)


def contrasts_of(training: Training) -> Training:
    """The features of the minimal pairs lie within those of the training pairs."""
    features, needs = training.features / "contrasts", training.needs
    if needs and needs.parent == layout.FEATURES:
        needs /= features.name
    return replace(training, pairs=minimal_pairs(), features=features, needs=needs)


def testing_of(job: layout.Job) -> Training:
    """One data set's test pairs, without their ratings."""
    (name, data), needs = job.items, Path(job.declared["needs"])
    pairs = read_pairs(data).query("split == 'test'").drop(columns="gold").reset_index(drop=True)
    folder = layout.TEST_FEATURES / data
    if needs.parent == layout.FEATURES:
        needs = folder / needs.name
    return Training(name, pairs, job.params, resources_of(job, data), folder / name, needs)
