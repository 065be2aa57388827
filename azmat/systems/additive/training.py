"""Train the static or the contextual system on rated pairs, on any scale."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from azmat.identity import identify
from azmat.systems.additive.alignment.space import Space
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.fitting import Fit, fit_additive
from azmat.systems.additive.static_features import FEATURE_VERSION
from azmat.systems.model_file import ModelFile
from azmat.systems.system import ParsedPair
from azmat.version import __version__

ROLES = {
    "static": ("parser", "vectors", "wordnet"),
    "contextual": ("parser", "vectors", "wordnet", "encoder"),
}


def train_additive(
    name: str,
    pairs: Sequence[ParsedPair],
    gold: ArrayLike,
    domains: Sequence[str],
    folders: Mapping[str, Path],
    penalties: Sequence[float],
    folds: np.ndarray,
    bounds: tuple[float, float],
) -> tuple[ModelFile, np.ndarray]:
    """The model, and each pair's score from a model trained without its fold."""
    extractor = Extractor({role: folders[role] for role in ROLES[name]})
    batches = list(extractor.batches(pairs))
    fit = fit_additive(lambda: batches, gold, domains, folds, penalties, bounds)
    return model_file(name, fit, extractor.lexicon.space, folders), fit.held_out


def model_file(name: str, fit: Fit, space: Space, folders: Mapping[str, Path]) -> ModelFile:
    settings = {"features": FEATURE_VERSION, "penalty": fit.penalty, **fit.formula.settings()}
    resources = {role: identify(folders[role]) for role in ROLES[name]}
    provenance = {"azmat": __version__, "pairs": len(fit.held_out)}
    return ModelFile(name, "additive", settings, asdict(space), resources, provenance)
