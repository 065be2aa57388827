"""The one fit, which the pipeline and ``azmat train`` both call."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from azmat.identity import identify
from azmat.systems.model_file import ModelFile
from azmat.systems.system import Fitted, System, Training, score_texts
from azmat.version import __version__


def fit_system(system: System, training: Training) -> Fitted:
    """From features that ``system.extract`` has written."""
    texts = training.texts
    if system.fit is None:
        file = untrained(training.name, training.resources.folders)
        return Fitted([file], predict(system, file, training))
    fitted, made = system.fit(training), {"azmat": __version__, "pairs": len(texts)}
    if start := training.start:
        made["adapted_from"] = {"name": start.name, **start.provenance}
    models = [
        replace(file, provenance=made | file.provenance).having_seen(texts, start)
        for file in fitted.models
    ]
    return replace(fitted, models=models)


def predict(system: System, file: ModelFile, given: Training) -> np.ndarray:
    """From the features that ``system.extract`` has written, if the system can use them."""
    if system.predict:
        return system.predict(file, given)
    return score_texts(system.open(file, given.resources), given.texts)


def untrained(name: str, folders: Mapping[str, Path]) -> ModelFile:
    resources = {role: identify(folder) for role, folder in folders.items()}
    return ModelFile(name, name, {}, {}, resources, {"azmat": __version__})
