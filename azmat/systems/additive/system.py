"""How an additive system's features are stored, and how it is fitted and opened."""

from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd

from azmat.artifacts import read_arrays, write_arrays
from azmat.batches import batches
from azmat.errors import AzmatError
from azmat.identity import identify
from azmat.systems.additive.alignment.space import Space
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import read_features, write_features
from azmat.systems.additive.fitting import fit_additive
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.additive.static_features import FEATURE_VERSION
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Fitted, Resources, System, Training, prepare_pairs


def additive_system(extractor: type[Extractor]) -> System:
    return System(partial(_open, extractor), partial(_extract, extractor), _fit)


def _open(extractor: type[Extractor], file: ModelFile, resources: Resources) -> AdditiveScorer:
    if file.settings["features"] > FEATURE_VERSION:
        raise AzmatError(f"the model {file.name} has a later release's features. Upgrade AZMAT.")
    space = Space(file.arrays["mean"], file.arrays["axes"])
    return AdditiveScorer(Formula.from_settings(file.settings), extractor(resources, space))


def _extract(kind: type[Extractor], training: Training) -> None:
    extractor = kind(training.resources)
    write_arrays(training.features / "space.npz", asdict(extractor.lexicon.space))
    chunks = (prepare_pairs(extractor.prepare, it) for it in batches(training.texts, 500))
    features = (batch for chunk in chunks for batch in extractor.batches(chunk))
    write_features(training.features / "features.parquet", features)


def _fit(training: Training) -> Fitted:
    name, pairs = training.name, training.pairs
    penalties = training.params[name]["penalties"]
    fit = fit_additive(
        lambda: read_features(training.features / "features.parquet"),
        pairs["gold"],
        pairs["domain"].tolist(),
        training.folds,
        penalties,
        training.bounds,
        groups=pairs["dataset"].tolist(),
    )
    settings = {"features": FEATURE_VERSION, "penalty": fit.penalty, **fit.formula.settings()}
    resources = {role: identify(it) for role, it in training.resources.folders.items()}
    space = read_arrays(training.features / "space.npz")
    tuning = pd.DataFrame({"system": name, "penalty": penalties, "r": np.array(fit.tuning, float)})
    tuning["chosen"] = tuning["penalty"] == fit.penalty
    file = ModelFile(name, name, settings, space, resources, {})
    return Fitted([file], fit.held_out, {"tuning": tuning})
