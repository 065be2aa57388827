"""How an additive system's features are stored, and how it is fitted and opened."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from azmat.artifacts import read_arrays, write_arrays
from azmat.batches import batches
from azmat.errors import AzmatError
from azmat.identity import identify
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import read_features, write_features
from azmat.systems.additive.first_release import FirstExtractor
from azmat.systems.additive.fitting import Fit, Start, fit_additive
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.lexicon import Space
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Fitted, Resources, System, Training, prepare_pairs

if TYPE_CHECKING:
    from azmat.vectors.encoder import Encoder

# Version 1 is in first_release.py. Version 3 only adds to 2, whose models give that no weight.
FEATURE_VERSION = 3
# A fit that has no pairs to teach it structure starts from these models' conflicts.
ASSETS = ("../pretrained/static.azmat", "../pretrained/contextual.azmat")


def additive_system(encoder: "type[Encoder] | None") -> System:
    def open_model(file: ModelFile, resources: Resources) -> AdditiveScorer:
        formula = _formula(file)
        file.check_shapes({"mean": "d", "axes": "dd"})
        space = Space(file.arrays["mean"], file.arrays["axes"])
        extractor = FirstExtractor if file.settings["features"] == 1 else Extractor
        return AdditiveScorer(formula, extractor(resources, open_encoder(resources), space))

    def extract(training: Training) -> None:
        extractor = Extractor(training.resources, open_encoder(training.resources))
        write_arrays(training.features / "space.npz", asdict(extractor.lexicon.space))
        chunks = (prepare_pairs(extractor.prepare, texts) for texts in batches(training.texts, 500))
        features = (batch for chunk in chunks for batch in extractor.batches(chunk))
        write_features(training.features / "features.parquet", features)

    def open_encoder(resources: Resources) -> "Encoder | None":
        return resources.open("encoder", encoder) if encoder else None

    return System(open_model, extract, lambda training: fit_model(training)[1], predict=_predict)


def _formula(file: ModelFile) -> Formula:
    if file.settings["features"] > FEATURE_VERSION:
        raise AzmatError(f"the model {file.name} has a later release's features. Upgrade AZMAT.")
    return Formula.from_settings(file.settings)


def _predict(file: ModelFile, training: Training) -> np.ndarray:
    chunks = read_features(training.features / "features.parquet")
    return np.concatenate(list(map(_formula(file).predict, chunks)))


def fit_model(training: Training) -> tuple[Fit, Fitted]:
    """From the features in ``training.features``, with the penalties under ``training.name``."""
    import pandas as pd

    name, pairs = training.name, training.pairs
    pairs = pairs.assign(purpose=pairs.get("purpose", "ratings"))
    penalties = training.params[name]["penalties"]
    chunks = partial(read_features, training.features / "features.parquet")
    start = _start(training, teaches_structure=(pairs["purpose"] == "structure").any())
    fit = fit_additive(chunks, pairs, training.folds, penalties, training.bounds, start)
    settings = {"features": FEATURE_VERSION, "penalty": fit.penalty, **fit.formula.settings()}
    resources = {role: identify(folder) for role, folder in training.resources.folders.items()}
    space = read_arrays(training.features / "space.npz")
    tuning = pd.DataFrame({"system": name, "penalty": penalties, "r": np.array(fit.tuning, float)})
    tuning["chosen"] = tuning["penalty"] == fit.penalty
    file = ModelFile(name, name, settings, space, resources, {})
    return fit, Fitted([file], fit.held_out, {"tuning": tuning})


def _start(training: Training, teaches_structure: bool) -> Start:
    if training.start is not None:
        if training.start.settings["features"] == 1:
            raise AzmatError(
                "the starting model has the first release's features, so it cannot be "
                f"adapted. Start from {training.name}."
            )
        formula = _formula(training.start)
        return Start(formula.words, formula.curves, formula.conflicts)
    if teaches_structure:
        return Start()
    shipped = Path(__file__).parent / ASSETS["encoder" in training.resources.folders]
    return Start(conflicts=_formula(ModelFile.read(shipped)).conflicts)
