"""The replica as a system. Under the name "replica" it fits all eight models, else that one."""

from pathlib import Path

import pandas as pd

from azmat.artifacts import write_arrays
from azmat.batches import batches
from azmat.compose.autoencoder import train_autoencoder
from azmat.compose.matrices import train_matrices
from azmat.compose.subsystems import Learned, open_subsystems, read_learned
from azmat.identity import identify
from azmat.systems.model_file import ModelFile
from azmat.systems.replica.blocks import Blocks
from azmat.systems.replica.features import (
    MODELS,
    PairFeatures,
    check_capacity,
    read_features,
    score_bounds,
    tree_subsystems,
    write_features,
)
from azmat.systems.replica.fitting import Linear, fit_models, summed_grams
from azmat.systems.replica.scorer import Replica, open_all
from azmat.systems.replica.svr import Fits, solver_table
from azmat.systems.system import Fitted, System, Training, prepare_pairs
from azmat.vectors.store import open_store

# The published C and epsilon are for ratings from 0 to 5.
PUBLISHED_RANGE = 5


def extract(training: Training) -> None:
    check_capacity(len(training.pairs))
    # The pipeline trains each composer in a stage of its own, on its corpus too.
    learned = read_learned(training.needs) if training.needs else _learn(training)
    for name, subsystem in (("autoencoder", "U"), ("matrices", "A")):
        write_arrays(training.features / name / "model.npz", learned[subsystem])
    resources = training.resources
    composers = open_subsystems(learned, resources.folders, training.params)
    parsed = (prepare_pairs(resources.parse, chunk) for chunk in batches(training.texts, 500))
    write_features(training.features, (PairFeatures.of(chunk, composers) for chunk in parsed))


def fit(training: Training) -> Fitted:
    params, (low, high) = training.params, training.bounds
    scaled = {key: params["svr"][key] * (high - low) / PUBLISHED_RANGE for key in ("C", "epsilon")}
    svr, blocks = params["svr"] | scaled, Blocks.every(params["blocks"])
    names = [training.name] if training.name in MODELS else MODELS
    gold = training.pairs["gold"].to_numpy()
    summed = training.resources.stand_ins.get("grams", summed_grams)
    fitted = fit_models(names, read_features(training.features, blocks), gold, blocks, svr, summed)
    settings = {key: params[key] for key in ("seed", "blocks", "matrices", "autoencoder")}
    settings |= {"svr": svr, "bounds": score_bounds(svr)}
    learned, folders = read_learned(training.features), dict(training.resources.folders)
    models = [_model_file(name, *fitted[name], learned, folders, settings) for name in fitted]
    solver = [solver_table(name, "test", fits) for name, (_, fits) in fitted.items()]
    return Fitted(models, tables={"solver": pd.concat(solver)})


SYSTEM = System(Replica, extract, fit, open_all, check_capacity)


def _learn(training: Training) -> Learned:
    params, resources = training.params, training.resources
    sentences = resources.parse(sorted({text for pair in training.texts for text in pair}))
    u, a = (open_store(resources.folders[f"vectors.{name}"]) for name in "UA")
    autoencoder, _ = train_autoencoder(sentences, u, params["autoencoder"], params["seed"])
    matrices = train_matrices(sentences, a, params["matrices"], params["seed"])
    return {"U": autoencoder.arrays(), "G": {}, "A": matrices.arrays()}


def _model_file(
    name: str, linear: Linear, fits: Fits, learned: Learned, folders: dict[str, Path], shared: dict
) -> ModelFile:
    """Everything that scoring needs but the parser and the word vectors."""
    arrays = {f"weights/{part.name}": weights for part, weights in linear.weights.items()}
    resources = {"parser": identify(folders["parser"])}
    for subsystem in tree_subsystems(name):
        own = dict(learned[subsystem])
        if subsystem == "A" and name == "leaf":
            # This model reads no phrase, so its file need not carry the matrices.
            own |= {key: own[key][:0] for key in ("labels", "triples", "entries", "scales")}
        arrays |= {f"{subsystem}/{key}": array for key, array in own.items()}
        resources[f"vectors.{subsystem}"] = identify(folders[f"vectors.{subsystem}"])
    settings = shared | {"model": name, "intercept": linear.intercept}
    provenance = {
        "duality_gap": float(fits.gap[0]),
        "iterations": int(fits.iterations[0]),
        "converged": bool(fits.converged[0]),
    }
    return ModelFile(name, "replica", settings, arrays, resources, provenance)
