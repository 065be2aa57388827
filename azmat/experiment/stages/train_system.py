"""Tune the static or the contextual system by held-out domain, fit it, and score the test set."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np
import pandas as pd

from azmat.artifacts import read_arrays, write_table
from azmat.experiment.stages import layout
from azmat.experiment.stages.inputs import read_pairs
from azmat.experiment.stages.job import Job
from azmat.experiment.stages.predictions import prediction_table
from azmat.experiment.studies.contrasts import score_contrasts
from azmat.stats.folds import unknown_folds
from azmat.systems.additive.alignment.space import Space
from azmat.systems.additive.features import Features, read_features, selected
from azmat.systems.additive.fitting import fit_additive
from azmat.systems.additive.ratings import SCALE
from azmat.systems.additive.scorer import open_system
from azmat.systems.additive.training import model_file
from azmat.systems.seen_pairs import remember_pairs
from azmat.trees.parsers import open_parser


def run(job: Job) -> None:
    name, pairs = job.item, read_pairs()
    is_train = (pairs["split"] == "train").to_numpy()
    train, test = pairs[is_train], pairs[~is_train]
    penalties = job.params[name]["penalties"]
    fit = fit_additive(
        lambda: cached_features(name, is_train),
        train["gold"],
        train["domain"].tolist(),
        unknown_folds(train, job.params["seed"]),
        penalties,
        _bounds(train["gold"]),
        groups=train["dataset"].tolist(),
    )
    folders = {
        "parser": layout.PARSER,
        "vectors": job.vectors(),
        "wordnet": layout.WORDNET,
        "encoder": layout.ENCODER,
    }
    space = Space(**read_arrays(layout.FEATURES / "static" / "space.npz"))
    file = model_file(name, fit, space, folders)
    trained_with = {
        "data": {part: int(size) for part, size in train.groupby("dataset").size().items()},
        "parameters": job.params,
        "libraries": job.libraries,
    }
    file = replace(file, provenance=file.provenance | trained_with)
    file = remember_pairs(file, zip(train["a"], train["b"], strict=True))
    file.save(layout.MODELS / f"{name}.azmat")

    scores = [fit.formula.predict(chunk) for chunk in cached_features(name, ~is_train)]
    tables = [
        prediction_table(train["pair"], name, "unknown", fit.held_out),
        prediction_table(test["pair"], name, "test", np.concatenate([[], *scores])),
    ]
    if name == "contextual":
        cosines = _encoder_cosines()
        tables += [
            prediction_table(train["pair"], "encoder-cosine", "unknown", cosines[is_train]),
            prediction_table(test["pair"], "encoder-cosine", "test", cosines[~is_train]),
        ]
    tuning = pd.DataFrame({"system": name, "penalty": penalties, "r": np.array(fit.tuning, float)})
    contrasts = score_contrasts(name, open_system(file, folders), open_parser(layout.PARSER))
    folder = layout.RESULTS / name
    write_table(folder / "predictions.parquet", pd.concat(tables))
    write_table(folder / "tuning.parquet", tuning.assign(chosen=tuning["penalty"] == fit.penalty))
    write_table(folder / "contrasts.parquet", contrasts)


def cached_features(name: str, chosen: np.ndarray) -> Iterator[Features]:
    """A system's features for the pairs under a mask, a chunk at a time."""
    parts = dict.fromkeys(("static", name))
    readers = (read_features(layout.FEATURES / part / "features.parquet") for part in parts)
    return selected((reduce(or_, chunks) for chunks in zip(*readers, strict=True)), chosen)


def _bounds(gold: pd.Series) -> tuple[float, float]:
    """SemEval's scale, unless a user's own ratings leave it."""
    low, high = float(gold.min()), float(gold.max())
    return (0.0, SCALE) if low >= 0 and high <= SCALE else (low, high)


def _encoder_cosines() -> np.ndarray:
    from azmat.systems.additive.encoder_features import ENCODER_DISTANCE

    chunks = read_features(layout.FEATURES / "contextual" / "features.parquet")
    return 1 - np.concatenate([chunk.pairs[ENCODER_DISTANCE] for chunk in chunks]).astype(float)
